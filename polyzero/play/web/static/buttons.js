// Moves that are made with a button.

import { byId, capitalized, element } from "./dom.js";

const MOST_PLACES = 16;

function button(move, title, choose) {
  const note = move.note && element("small", {}, move.note);
  return element("button", { value: move.name, onclick: () => choose(move) }, title, note);
}

/** A button keeps its place for the whole game, so that no other moves in under a finger. */
export class MoveButtons {
  viewer = null;
  #known = new Map(); // by name, in the order in which they were first legal
  #choose;

  constructor(choose) {
    this.#choose = choose;
  }

  /** The moves that one person had are no business of the next. */
  forget(viewer) {
    this.viewer = viewer;
    this.#known.clear();
  }

  draw(moves) {
    const names = new Set(moves.map(({ name }) => name));
    if (new Set([...names, ...this.#known.keys()]).size > MOST_PLACES && moves.length) this.#known.clear();
    for (const move of moves) this.#known.set(move.name, move);
    const focused = byId("buttons").contains(document.activeElement) && document.activeElement.value;
    const buttons = [...this.#known.values()].map((move) => {
      return Object.assign(button(move, move.name, this.#choose), { disabled: !names.has(move.name) });
    });
    byId("buttons").replaceChildren(...buttons);
    buttons.find(({ value }) => value === focused)?.focus({ preventScroll: true });
  }
}

/** Offer the moves that have the same clicks, as a pawn's promotions do. */
export function drawChoices(moves, choose, cancel) {
  const buttons = moves.map((move) => button(move, capitalized(move.badge) || move.name, choose));
  byId("choices").replaceChildren(...buttons, element("button", { className: "quiet", onclick: cancel }, "Cancel"));
  byId("choices").hidden = !moves.length;
  buttons[0]?.focus({ preventScroll: true });
}
