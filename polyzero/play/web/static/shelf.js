// Keeps every game in the browser, so that a reload, a new game or a change of mind loses none.

import { counted, element } from "./dom.js";

const MOST_KEPT = 40;
const PREFIX = "polyzero.game.";
const CURRENT = "polyzero.current";

/** A browser may refuse storage, as it does to a page in a mail. Then games are kept until the page closes. */
function store(name) {
  const spare = {};
  const use = (action) => {
    try {
      return action(window[name]);
    } catch {
      return action(spare);
    }
  };
  return {
    all: () => use((items) => ({ ...items })),
    put: (key, value) => use((items) => (items[key] = JSON.stringify(value))),
    remove: (key) => use((items) => delete items[key]),
  };
}

const ofBrowser = store("localStorage");
const ofTab = store("sessionStorage");

export const newId = () => crypto.getRandomValues(new Uint32Array(2)).join("-");

/** The latest first. */
export function shelved() {
  const games = Object.entries(ofBrowser.all()).filter(([key]) => key.startsWith(PREFIX));
  return games.map(([, text]) => JSON.parse(text)).sort((one, other) => other.time - one.time);
}

export function shelve(saved) {
  if (saved.moves.length) ofBrowser.put(PREFIX + saved.id, { ...saved, time: Date.now() });
  else ofBrowser.remove(PREFIX + saved.id);
}

/** Finished games are the first to go. */
export function trimShelf() {
  const games = shelved().sort((one, other) => one.finished - other.finished);
  for (const { id } of games.slice(MOST_KEPT)) ofBrowser.remove(PREFIX + id);
}

/** `command` stands for the command line that served the page. */
export function keepForTab(saved, command) {
  ofTab.put(CURRENT, { saved, command });
}

export function keptForTab(command) {
  const kept = JSON.parse(ofTab.all()[CURRENT] ?? "null");
  return kept?.command === command ? kept.saved : null;
}

/** Fill `box` with a button for each shelved game of these catalog entries. */
export function drawShelf(box, entries, open) {
  const buttons = shelved().flatMap((saved) => {
    const entry = entries.find(({ name }) => name === saved.game);
    if (!entry) return [];
    const when = new Date(saved.time).toLocaleString([], { dateStyle: "medium", timeStyle: "short" });
    const detail = `${counted(saved.moves.length, "move")}${saved.finished ? ", finished" : ""} · ${when}`;
    const words = [entry.title, element("small", {}, detail)];
    return [element("button", { type: "button", onclick: () => open(saved) }, ...words)];
  });
  box.querySelector(".shelf").replaceChildren(...buttons);
  box.hidden = !buttons.length;
}
