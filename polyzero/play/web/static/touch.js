// What fingers need: swipes, a pad of arrows, and a guard against a tap that comes twice.

import { byId, element } from "./dom.js";

const SWIPE = 24; // pixels
const DOUBLE_TAP = 400; // milliseconds
const ARROWS = { ArrowLeft: "←", ArrowUp: "↑", ArrowDown: "↓", ArrowRight: "→" };

/** Swipes on the board and the buttons of the pad call `steer` with the name of an arrow key. */
export function listenForSteering(steer) {
  const pad = Object.entries(ARROWS).map(([key, sign]) => {
    return element("button", { value: key, ariaLabel: key.replace("Arrow", ""), onclick: () => steer(key) }, sign);
  });
  byId("pad").replaceChildren(...pad);
  let start = null;
  byId("board").onpointerdown = (event) => (start = event);
  byId("board").onpointerup = ({ clientX, clientY, pointerType }) => {
    if (!start || pointerType === "mouse") return;
    const [across, down] = [clientX - start.clientX, clientY - start.clientY];
    if (Math.hypot(across, down) < SWIPE) return;
    if (Math.abs(across) > Math.abs(down)) steer(across > 0 ? "ArrowRight" : "ArrowLeft");
    else steer(down > 0 ? "ArrowDown" : "ArrowUp");
  };
}

export function drawPad({ keys, mover }) {
  for (const button of byId("pad").children) {
    Object.assign(button, { hidden: !keys[button.value], disabled: mover === null });
  }
  byId("pad").hidden = Object.keys(ARROWS).every((key) => !keys[key]);
  byId("board").classList.toggle("steered", !byId("pad").hidden);
}

/** Just after a click on one of `selector`, another on that spot goes to `again`, whatever lies there by then. */
export function guardAgainstDoubleTaps(selector, again) {
  const shield = byId("shield");
  let timer;
  const raise = ({ target, detail, clientX, clientY }) => {
    if (target === shield) again();
    else if (!detail || !target.closest(selector)) return; // a key's click has no detail
    Object.assign(shield.style, { left: `${clientX}px`, top: `${clientY}px` });
    shield.hidden = false;
    clearTimeout(timer);
    timer = setTimeout(() => (shield.hidden = true), DOUBLE_TAP);
  };
  document.addEventListener("click", raise, { capture: true });
}
