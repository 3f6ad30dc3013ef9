// The clicks, taps and keys that add up to a move, and the look at it that comes first.

import { Board } from "./board.js";
import { MoveButtons, drawChoices } from "./buttons.js";
import { byId, pause, showText } from "./dom.js";
import { describe, foreseen, isSteered, merged, sharedBadge } from "./words.js";

const DIRECTIONS = { ArrowLeft: [-1, 0], ArrowRight: [1, 0], ArrowUp: [0, -1], ArrowDown: [0, 1] };
const DWELL = 100; // milliseconds on a move before its preview is asked for
const REST = 1500; // the same on the place just played, whose result is to be seen first
const FINGER = 26; // pixels. A smaller target is easily missed

const startsWith = (move, path) => path.every((target, index) => move.clicks[index] === target);

export class Picker {
  #board = new Board();
  #buttons = new MoveButtons((move) => this.#attempt(move));
  #match = null;
  #frame = null;
  #shown = {}; // the hint and the heat map's shares, as `show` was last given them
  #path = []; // the targets clicked so far
  #pointed = null; // the target or the button's move that the pointer or the keyboard is on
  #pending = null; // the move that waits for a second tap
  #looks = 0; // counts changes of what is looked at, so that a preview of something else is dropped
  #last = {}; // the move that was last tried, its mover, and how many times it has been asked for again
  #byKeyboard = false; // if so, focus returns to the board after each move
  #byTouch = false;

  constructor() {
    const stage = byId("stage");
    const under = ({ target }) => target.dataset.target ?? this.#move(target.closest("#buttons button")?.value) ?? null;
    stage.onpointerdown = ({ pointerType }) => {
      this.#byTouch = pointerType !== "mouse";
      this.#byKeyboard = false;
    };
    stage.onpointermove = (event) => event.pointerType === "mouse" && this.#point(under(event));
    stage.onpointerleave = (event) => event.pointerType === "mouse" && this.#point(null);
    stage.addEventListener("focusin", (event) => this.#byKeyboard && this.#point(under(event)));
    byId("board").onclick = ({ target }) => this.#click(target.dataset.target);
    byId("confirm-play").onclick = () => this.#match.play(this.#pending.name);
    byId("confirm-cancel").onclick = () => this.#select([]);
  }

  /** `hint` names a move to point out, and `shares` are the heat map's, by move. */
  show(match, shown) {
    this.#shown = shown;
    if (match.frame === this.#frame) return this.#drawMarks();
    if (match !== this.#match || match.viewer !== this.#buttons.viewer) {
      this.#buttons.forget(match.viewer);
      this.#last = {};
    }
    this.#match = match;
    this.#frame = match.frame;
    this.#board.drawPicture(match.frame);
    this.#buttons.draw(this.#legal().filter((move) => move.button));
    this.#select([]);
  }

  /** A second click on a button, such as a roll, counts if the same player can make that move again. */
  again() {
    this.#last.repeats += 1;
    if (!this.#match.busy && this.#frame !== this.#last.frame) this.settled();
  }

  /** A new position is on show. */
  settled() {
    const { name, frame, repeats } = this.#last;
    const move = this.#move(name);
    this.#last.repeats = 0;
    if (repeats && move?.button && frame.mover === this.#frame.mover) this.#attempt(move, repeats - 1);
  }

  /** Handle a key, and say whether it meant something here. */
  press(key, focused) {
    [this.#byKeyboard, this.#byTouch] = [true, false];
    if (key === "Escape" && (this.#path.length || this.#pending)) {
      this.#select([], this.#path[0]);
    } else if ((key === "Enter" || key === " ") && focused.dataset.target) {
      this.#click(focused.dataset.target);
    } else {
      const free = DIRECTIONS[key] && !byId("choices").contains(focused);
      return free && this.#board.placeCursor({ direction: DIRECTIONS[key], focus: true });
    }
    return true;
  }

  /** Of two moves with the same clicks and the same result, one is enough. */
  #legal(active = this.#match.personToMove) {
    return active ? this.#frame.legal.filter((move) => !move.twin) : [];
  }

  #move(name) {
    return name === undefined ? undefined : this.#legal().find((move) => move.name === name);
  }

  /** Each target that can be clicked next, with the moves through it. */
  #next(path = this.#path, legal = this.#legal()) {
    const found = new Map();
    for (const move of legal.filter((move) => move.clicks.length > path.length && startsWith(move, path))) {
      const target = move.clicks[path.length];
      found.set(target, [...(found.get(target) ?? []), move]);
    }
    return found;
  }

  /** Those of the moves through a next target that end there. */
  #ending(moves = []) {
    return moves.filter((move) => move.clicks.length === this.#path.length + 1);
  }

  /** A note sets a move apart only where other moves have none. */
  #special(moves) {
    return moves.every((move) => move.note) && this.#frame.legal.some((move) => move.clicks.length && !move.note);
  }

  #click(target) {
    if (this.#match.busy) return target === this.#last.target && this.again();
    if (target !== undefined && target === this.#pending?.clicks.at(-1)) return this.#match.play(this.#pending.name);
    const restarts = target !== this.#path[0] && this.#next([]).has(target);
    const path = this.#next().has(target) ? [...this.#path, target] : restarts ? [target] : [];
    const moves = path.length ? this.#legal().filter((move) => startsWith(move, path)) : [];
    const complete = moves.length === 1 && moves[0].clicks.length === path.length;
    this.#last = {};
    this.#select(complete ? path.slice(0, -1) : path, target);
    if (complete) this.#attempt(moves[0]);
    else this.#point(target ?? null);
  }

  /** Play a move, unless it should be looked at first. */
  async #attempt(move, repeats = 0) {
    if (this.#match.busy) return move.name === this.#last.name && this.again();
    if (move === this.#pending) return this.#match.play(move.name);
    const last = (this.#last = { name: move.name, target: move.clicks.at(-1), frame: this.#frame, repeats });
    const asks = move.warning || (this.#byTouch && !isSteered(this.#frame) && (await this.#mayCost(move)));
    if (last !== this.#last || last.frame !== this.#frame) return;
    if (!asks) return this.#match.play(move.name);
    this.#last = {};
    this.#pending = move;
    drawChoices([]);
    this.#drawMarks();
    this.#look();
  }

  /** A finger cannot hover, so its first tap only shows a move that could be regretted. */
  async #mayCost(move) {
    const { pictured, scored } = this.#frame;
    const isRisky = (target) => pictured || this.#match.secret || this.#board.pixels(target) < FINGER;
    if (!move.button && (isRisky(move.clicks.at(-1)) || this.#special([move]))) return true;
    const after = (await this.#match.preview(move.name))?.after;
    if (!after) return Boolean(scored && move.note && move.clicks.length);
    const changes = [...this.#board.changesTo(after.picture)];
    return after.gain < 0 || changes.some(([name, { ghosts }]) => ghosts.length && !move.clicks.includes(name));
  }

  #select(path, near) {
    this.#path = path;
    this.#pending = this.#pointed = null;
    const [next, { tips, targets }] = [this.#next(), this.#frame];
    const others = [...this.#next([]).keys()].filter((name) => !next.has(name));
    const idle = Object.keys(tips).filter((name) => targets[name] && !next.has(name) && !others.includes(name));
    const label = (moves) => this.#ending(moves).map(describe).join(" · ");
    this.#board.drawAreas([
      ...idle.map((name) => ({ name, kind: "tip", label: tips[name] })),
      ...others.map((name) => ({ name, kind: "target" })),
      ...[...next].map(([name, moves]) => ({ name, kind: "target open", label: label(moves) })),
    ]);
    const complete = this.#legal().filter((move) => path.length && move.clicks.length === path.length);
    const choices = complete.filter((move) => startsWith(move, path));
    drawChoices(choices, (move) => this.#attempt(move), () => this.#select([]));
    this.#drawMarks();
    this.#look();
    this.#board.placeCursor({ near, focus: this.#byKeyboard && document.activeElement === document.body });
  }

  #point(thing) {
    if (thing === this.#pointed || this.#pending || !this.#frame || this.#match.busy) return;
    this.#pointed = thing;
    this.#look();
  }

  /** The moves that the next click would make. */
  #inView() {
    if (this.#pending) return [this.#pending];
    return this.#pointed?.clicks ? [this.#pointed] : this.#ending(this.#next().get(this.#pointed));
  }

  async #look() {
    const look = ++this.#looks;
    const moves = this.#inView();
    this.#board.drawPreview(null);
    this.#drawCaption();
    if (moves.length !== 1 || isSteered(this.#frame)) return;
    await pause(this.#pointed === this.#last.target ? REST : DWELL);
    const preview = look === this.#looks && !this.#match.busy && (await this.#match.preview(moves[0].name));
    if (!preview || look !== this.#looks) return;
    this.#board.drawPreview(preview, moves[0].clicks);
    this.#drawCaption(preview);
  }

  #drawMarks() {
    const { hint, shares } = this.#shown;
    const open = [...this.#next()].map(([name, moves]) => {
      return { name, special: this.#special(moves), badge: sharedBadge(this.#ending(moves)) };
    });
    const total = (moves) => moves.reduce((sum, move) => sum + (shares.get(move.name) ?? 0), 0);
    this.#board.drawMarks({
      open,
      begun: this.#path.length > 0,
      selected: this.#pending?.clicks ?? this.#path,
      hinted: this.#frame.legal.find((move) => move.name === hint)?.clicks ?? [],
      shares: shares ? [...this.#next(this.#path, this.#frame.legal)].map(([name, moves]) => [name, total(moves)]) : [],
    });
    if (!this.#inView().length) this.#drawCaption();
  }

  /** The move in view, or else the tip under the pointer, the hint, or what the marks of special moves mean. */
  #drawCaption(preview) {
    const { legal, tips } = this.#frame;
    const hint = legal.find((move) => move.name === this.#shown.hint);
    const special = [...this.#next().values()].filter((moves) => this.#path.length && this.#special(moves)).flat();
    const named = this.#inView().map(describe).join(" · ");
    const captions = [
      ["warning", this.#pending?.warning],
      ["", preview?.words || (this.#pending ? `Play ${named}?` : named)],
      ["special", merged([...new Set(special.map((move) => move.note))])],
      ["", Object.hasOwn(tips, this.#pointed) && tips[this.#pointed]],
      ["hint", hint && `Hint: ${describe(hint)}`],
    ];
    const [className, text] = captions.find(([, words]) => words) ?? ["", ""];
    Object.assign(byId("caption"), { className, textContent: text });
    showText(byId("foresight"), preview && !preview.words && className !== "warning" && foreseen(preview, this.#frame));
    byId("confirm").hidden = !this.#pending;
  }
}
