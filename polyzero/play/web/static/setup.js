// The dialog that sets a game up: its rules, who sits where, and its options.

import { askPatiently } from "./api.js";
import { byId, capitalized, element, showMessage } from "./dom.js";
import { seatRow } from "./seats.js";

/** Calls `start` with the game's name, options and seats once the server has accepted them. */
export function openSetup({ entry, catalog, options = entry.options, seats = [null], start }) {
  const dialog = byId("setup");
  const levels = entry.secret ? [catalog.level] : catalog.levels; // such a game's bot does not search
  const chosen = seats.map((level) => level && (levels.includes(level) ? level : catalog.level));
  const inputs = entry.inputs.map((input) => [input, control(input, options[input.name])]);
  const typed = () => ({ ...options, ...Object.fromEntries(inputs.map(([, made]) => [made.name, valueOf(made)])) });
  let checks = 0;

  const seatsFor = (sides) => sides.map((_, seat) => (chosen[seat] === undefined ? catalog.level : chosen[seat]));

  function drawSeats(sides) {
    const rows = seatsFor(sides).map((level, seat) =>
      seatRow({ sides, seat, level, levels, onChange: (now) => (chosen[seat] = now) }),
    );
    byId("setup-seats").replaceChildren(...rows);
  }

  function drawRules({ title, rules }) {
    byId("setup-title").textContent = title;
    byId("setup-summary").textContent = rules[0];
    byId("setup-rules").hidden = rules.length < 2;
    byId("setup-rules").lastElementChild.replaceChildren(...rules.slice(1).map((text) => element("p", {}, text)));
  }

  let shownSides = entry.sides;
  async function check() {
    const mine = ++checks;
    const answer = await askPatiently("setup", { game: entry.name, options: typed() }).catch((error) => ({ error }));
    if (mine !== checks || !dialog.open) return null;
    showMessage(byId("setup-notice"), answer.error?.message ?? answer.notice);
    byId("setup-notice").classList.toggle("wrong", Boolean(answer.error));
    if (answer.error) return null;
    drawRules(answer);
    if (String(answer.sides) !== String(shownSides)) drawSeats((shownSides = answer.sides));
    return answer;
  }

  drawRules(entry);
  byId("setup-more").hidden = !inputs.length;
  byId("setup-options").replaceChildren(...inputs.map(([input, made]) => labelled(input, made)));
  byId("setup-options").onchange = check;
  byId("setup-cancel").onclick = () => dialog.close();
  dialog.querySelector("form").onsubmit = async (event) => {
    event.preventDefault();
    const answer = await check();
    if (!answer) return;
    dialog.close();
    start({ game: entry.name, options: answer.options, seats: seatsFor(answer.sides) });
  };
  showMessage(byId("setup-notice"), "");
  drawSeats(shownSides);
  dialog.showModal();
  check();
}

/** Options in a line, as in `width 7 · gravity`. Those that are off, empty or long are left out. */
export function optionsText(options) {
  const shown = Object.entries(options).filter(([, value]) => value !== false && /^.{1,24}$/.test(value));
  return shown.map(([name, value]) => (value === true ? name : `${name}\u00a0${value}`)).join(" · ");
}

function control({ name, kind }, value) {
  if (kind === "switch") return element("input", { name, type: "checkbox", checked: value });
  const shared = { name, value: String(value ?? "null"), spellcheck: false };
  if (kind === "lines") return element("textarea", { ...shared, rows: 4, wrap: "off", placeholder: "Paste the text" });
  return element("input", kind === "number" ? { type: "number", step: "any", ...shared } : shared);
}

const valueOf = (made) => (made.type === "checkbox" ? made.checked : made.value);

function labelled({ name, meaning }, made) {
  const title = element("strong", {}, capitalized(name.replaceAll("_", " ")));
  const wide = made.type === "textarea" || made.value.length > 12;
  const words = element("span", {}, title, element("small", {}, meaning));
  return element("label", { className: wide ? "option wide" : "option" }, words, made);
}
