// One tab's game: its moves, the place being looked at, and the bot's turns. It draws nothing.

import { ask, askPatiently, report } from "./api.js";

const BOT_PACE = 350; // milliseconds that a bot's move takes at least, so that it can be followed
const STEERED_PACE = 120; // the same in a game that is steered with keys
const QUIET = 200; // milliseconds without a move before a position is evaluated

const pause = (milliseconds) => new Promise((resolve) => setTimeout(resolve, milliseconds));

export class Match {
  frame = null; // the server's account of the position at `cursor`
  advice = null; // the bot's view of that position
  hinted = false;
  busy = false; // whether `frame` is about to be replaced
  #visit = 0; // counts changes of position, so that an answer about an earlier one is dropped

  /** `view` has `draw`, `showBusy`, `settled` and `wantsAdvice`. `players` are the names in a loaded record. */
  constructor({ game, options, seed, seats, moves = [], cursor = moves.length, players = [] }, view) {
    Object.assign(this, { game, options, seed, seats, moves, cursor, players, view });
  }

  toJSON() {
    const { game, options, seed, seats, moves, cursor, players } = this;
    return { game, options, seed, seats, moves, cursor, players };
  }

  get reviewing() {
    return this.cursor < this.moves.length;
  }

  /** The level of the bot that is to move, if one is. */
  get level() {
    return this.seats[this.frame.mover] ?? null;
  }

  get personToMove() {
    return this.frame.mover !== null && !this.level;
  }

  /** How many moves stand before the last one that a person made, or -1. */
  get undoPoint() {
    return this.frame.movers.findLastIndex((seat) => !this.seats[seat]);
  }

  /** Show the position after `cursor` of `moves`. The match changes only once the server has accepted them. */
  async go(cursor = this.cursor, moves = this.moves) {
    const visit = ++this.#visit;
    this.#setBusy(true);
    const viewer = Math.max(0, this.seats.findIndex((level) => !level)); // the first person at the table
    const frame = await askPatiently("frame", { ...this.#request(moves.slice(0, cursor)), viewer }).catch(report);
    if (visit !== this.#visit) return;
    this.#setBusy(false);
    if (!frame) return;
    Object.assign(this, { frame, cursor, moves, advice: null, hinted: false });
    this.view.draw();
    this.view.settled();
    if (this.level && !this.reviewing) this.#letBotMove(visit).catch(report);
    else this.evaluate();
  }

  play(move) {
    if (!this.busy && this.personToMove) this.#append(move);
  }

  undo() {
    if (this.undoPoint >= 0) this.go(this.undoPoint, this.moves.slice(0, this.undoPoint));
  }

  step(cursor) {
    if (cursor >= 0 && cursor <= this.moves.length && cursor !== this.cursor) this.go(cursor);
  }

  /** Drop the moves after the place being looked at. */
  playOn() {
    this.go(this.cursor, this.moves.slice(0, this.cursor));
  }

  seat(seat, level) {
    this.seats[seat] = level;
    this.players[seat] = null;
    if (!this.busy) this.go();
  }

  async hint() {
    const visit = this.#visit;
    if (this.busy || this.frame.mover === null) return;
    const advice = await ask("hint", this.#request()).catch(report);
    if (visit !== this.#visit || !advice) return;
    Object.assign(this, { advice, hinted: true });
    this.view.draw();
  }

  async evaluate() {
    const visit = this.#visit;
    await pause(QUIET);
    if (visit !== this.#visit || this.advice || this.frame.mover === null || !this.view.wantsAdvice()) return;
    const advice = await ask("evaluation", this.#request()).catch(report);
    if (visit !== this.#visit || !advice || this.hinted) return;
    this.advice = advice;
    this.view.draw();
  }

  /** The whole game as a record's text. */
  async record() {
    const named = (level, seat) => this.players[seat] ?? (level ? `${this.frame.bot} (${level})` : "human");
    return (await ask("save", { ...this.#request(this.moves), players: this.seats.map(named) })).record;
  }

  /** Ignore every answer that is still on its way. */
  leave() {
    this.#visit += 1;
    this.#setBusy(false);
  }

  #setBusy(busy) {
    this.busy = busy;
    this.view.showBusy(busy);
  }

  async #letBotMove(visit) {
    const paced = pause(Object.keys(this.frame.keys).length ? STEERED_PACE : BOT_PACE);
    const { move, advice } = await ask("move", { ...this.#request(), level: this.level });
    if (visit !== this.#visit) return;
    this.advice = advice;
    this.view.draw();
    await paced;
    if (visit === this.#visit) this.#append(move);
  }

  #append(move) {
    const followsRecord = this.moves[this.cursor] === move;
    this.go(this.cursor + 1, followsRecord ? this.moves : [...this.moves.slice(0, this.cursor), move]);
  }

  #request(moves = this.moves.slice(0, this.cursor)) {
    return { game: this.game, options: this.options, seed: this.seed, moves };
  }
}
