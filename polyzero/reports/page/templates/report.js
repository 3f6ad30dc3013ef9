// Steps through the sample games. A frame lists the numbers of its shapes, which wait in the board's <defs>.
for (const replay of document.querySelectorAll(".replay")) {
  const views = [JSON.parse(replay.dataset.frames), ...JSON.parse(replay.dataset.views)];
  const part = (selector) => replay.querySelector(selector);
  const slider = part("input");
  const viewer = part("select"); // only in a game with secrets
  const board = part(".board");

  const show = () => {
    const frame = views[viewer?.selectedIndex ?? 0][slider.valueAsNumber];
    if (board) {
      const shapes = part("defs").children;
      board.setAttribute("viewBox", frame.viewBox);
      part("g").replaceChildren(...frame.shapes.map((number) => shapes[number].cloneNode(true)));
    }
    part("pre").textContent = frame.diagram;
    part("output").textContent = frame.caption;
    part(".notes").textContent = frame.notes;
    for (const end of ["x1", "x2"]) part(".trace line").setAttribute(end, 100 * frame.at);
  };

  for (const control of [slider, viewer]) control?.addEventListener("input", show);
  for (const button of replay.querySelectorAll("button")) {
    button.addEventListener("click", () => {
      slider.valueAsNumber += Number(button.dataset.step);
      show();
    });
  }
  show();
}
