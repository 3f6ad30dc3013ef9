// The screen on which a game is played: it joins a match to the board, the panels, the buttons and the keyboard.

import { byId } from "./dom.js";
import { clearEvaluation, drawEvaluation, drawPreferences } from "./evaluation.js";
import { Match } from "./match.js";
import * as panels from "./panels.js";
import { Picker } from "./picker.js";
import { drawPad, guardAgainstDoubleTaps, listenForSteering } from "./touch.js";

const KEYS_AHEAD = 2; // steering keys that may wait for the server
const TAPPED_ONCE = ".target, #stage button:not(#pad *), #status button, #start, .game, .shelf button";

export class Table {
  match = null;
  #picker = new Picker();
  #frame = null; // the one on show
  #known = {}; // the `movers` and `names` of moves, as far as frames for this `viewer` have told them
  #keys = [];
  #levels;
  #onChange;

  /** `keepLine` is given a match that is about to lose its later moves. */
  constructor({ levels, onChange, keepLine }) {
    this.#levels = levels;
    this.#onChange = onChange;
    this.keepLine = keepLine;
    const actions = [
      ["undo", "u", () => this.match.undo()],
      ["hint", "h", () => this.match.hint()],
      ["to-start", "Home", () => this.match.step(0)],
      ["back", ",", () => this.match.step(this.match.cursor - 1)],
      ["forward", ".", () => this.match.step(this.match.cursor + 1)],
      ["to-end", "End", () => this.match.step(this.match.moves.length)],
      ["play-on", null, () => this.match.playOn()],
      ["reveal", null, () => this.match.reveal()],
    ];
    for (const [id, , action] of actions) byId(id).onclick = action;
    byId("heat").onchange = byId("evaluate").onchange = () => {
      this.draw();
      this.match.evaluate();
    };
    const shortcuts = new Map(actions.map(([, key, action]) => [key, action]));
    document.addEventListener("keydown", (event) => this.#press(event, shortcuts));
    listenForSteering((key) => this.#steerSoon(key));
    guardAgainstDoubleTaps(TAPPED_ONCE, () => this.match && this.#picker.again());
  }

  /** Begin or take up a game, and say whether it is the one on show. If it is refused, the last game stays. */
  async open(saved) {
    const earlier = this.match;
    const match = new Match(saved, this);
    earlier?.leave();
    this.match = match;
    this.#keys = [];
    this.#known = {};
    clearEvaluation();
    byId("table").inert = true;
    try {
      await match.show();
    } finally {
      if (this.match === match) {
        byId("table").inert = false;
        if (!match.frame) this.match = earlier?.frame ? earlier : null;
      }
    }
    return this.match === match;
  }

  showBusy(busy) {
    byId("table").ariaBusy = String(busy);
  }

  wantsAdvice() {
    return byId("heat").checked || (byId("evaluate").checked && !this.match.secret);
  }

  draw() {
    const { match } = this;
    const { frame, advice, viewer } = match;
    const shares = byId("heat").checked && advice && new Map(advice.moves.map(({ name, share }) => [name, share]));
    this.#picker.show(match, { hint: match.hinted ? advice.best : null, shares });
    drawEvaluation(match);
    drawPreferences(match);
    if (frame === this.#frame) return;
    this.#frame = frame;
    const { movers = [], names = [] } = this.#known.viewer === viewer ? this.#known : {};
    const joined = (told, remembered) => [...told, ...remembered.slice(told.length, match.moves.length)];
    this.#known = { viewer, movers: joined(frame.movers, movers), names: joined(frame.names ?? match.moves, names) };
    panels.drawStatus(match);
    panels.drawPlayers(match, this.#levels);
    panels.drawNotes(frame);
    panels.drawTold(frame);
    panels.drawMoves(match, this.#known);
    drawPad(frame);
    const turn = match.passing ? "passing" : match.personToMove ? "person" : match.level ? "bot" : "over";
    Object.assign(byId("table").dataset, { moves: match.cursor, turn });
    this.#onChange(match);
  }

  /** A new position is on show, so a key or a click that came meanwhile gets its turn. */
  settled() {
    while (this.#keys.length && !this.match.busy) this.#steer(this.#keys.shift());
    this.#picker.settled();
  }

  #press(event, shortcuts) {
    const elsewhere = byId("table").hidden || byId("table").inert || document.querySelector("dialog[open]");
    if (elsewhere || event.ctrlKey || event.metaKey || event.altKey || event.target.matches("select")) return;
    const key = event.key.length === 1 ? event.key.toLowerCase() : event.key;
    const steering = [event.key, key].find((name) => Object.hasOwn(this.match.frame.keys, name));
    if (steering) {
      if (!(event.repeat && this.match.busy)) this.#steerSoon(steering);
    } else if (shortcuts.has(key)) {
      shortcuts.get(key)();
    } else if (!this.#picker.press(key, event.target)) {
      return;
    }
    event.preventDefault();
  }

  #steerSoon(key) {
    if (!this.match.busy) this.#steer(key);
    else if (this.#keys.length < KEYS_AHEAD) this.#keys.push(key);
  }

  #steer(key) {
    const { keys, legal } = this.match.frame;
    const move = keys[key]?.find((name) => legal.some((known) => known.name === name));
    if (move) this.match.play(move);
  }
}
