// One tab's game: its moves, the place being looked at, whose view it is, and the bot's turns. It draws nothing.

import { ask, askPatiently, report } from "./api.js";
import { pause } from "./dom.js";
import { isSteered } from "./words.js";

const BOT_PACE = 350; // milliseconds that a bot's move takes at least, so that it can be followed
const STEERED_PACE = 120; // the same in a game that is steered with keys
const PICTURED_PACE = 1400; // and in one that shows a picture of each move
const QUIET = 200; // milliseconds without a move before a position is evaluated
const SPECTATOR = -1;

// `usual` are the game's own options in that `edition` of its file. `players` are the names in a loaded record.
const KEPT = "id game edition secret usual options seed seats players moves cursor finished".split(" ");

export class Match {
  frame = null; // the backend's account of the position at `cursor`
  viewer = SPECTATOR; // the seat that the frame is for
  advice = null; // the bot's view of that position
  hinted = false;
  busy = false; // whether `frame` is about to be replaced
  #visit = 0; // counts changes of position, so that an answer about an earlier one is dropped
  #previews = new Map();

  /** `view` has `draw`, `showBusy`, `settled`, `wantsAdvice` and `keepLine`. */
  constructor({ seats, players = [], moves = [], cursor = moves.length, finished = false, ...saved }, view) {
    Object.assign(this, saved, { seats: [...seats], players: [...players], moves, cursor, finished, view });
  }

  toJSON() {
    return Object.fromEntries(KEPT.map((key) => [key, this[key]]));
  }

  get reviewing() {
    return this.cursor < this.moves.length;
  }

  get people() {
    return this.seats.flatMap((level, seat) => (level ? [] : [seat]));
  }

  /** The level of the bot that is to move, if one is. */
  get level() {
    return this.seats[this.frame.mover] ?? null;
  }

  /** Whether the device must change hands before the game goes on. */
  get passing() {
    return this.secret && !this.reviewing && this.people.includes(this.frame.mover) && this.viewer !== this.frame.mover;
  }

  get personToMove() {
    return this.people.includes(this.frame.mover) && !this.passing && !(this.secret && this.reviewing);
  }

  get advisable() {
    return this.secret ? this.personToMove : this.frame.mover !== null;
  }

  /** How many moves stand before the last one that a person made, or -1. What was seen cannot be taken back. */
  get undoPoint() {
    return this.secret ? -1 : this.frame.movers.findLastIndex((seat) => !this.seats[seat]);
  }

  /** Show the position after `cursor` of `moves`. The match changes only once the backend has accepted them. */
  async show(cursor = this.cursor, moves = this.moves, holder = this.viewer) {
    const visit = ++this.#visit;
    this.#setBusy(true);
    const found = await this.#fetch(cursor, moves, holder).catch((error) => ({ error }));
    if (visit !== this.#visit) return;
    this.#setBusy(false);
    if (found.error) throw found.error;
    Object.assign(this, found, { advice: null, hinted: false });
    if (!this.reviewing) this.finished = this.frame.mover === null;
    this.#previews = new Map();
    this.view.draw();
    this.view.settled();
    if (this.level && !this.reviewing) this.#letBotMove(visit).catch((error) => this.#fail(error));
    else this.evaluate();
  }

  play(move) {
    if (!this.busy && this.personToMove) this.#append(move);
  }

  /** In the middle of a game it only steps back, since the later moves were not asked about. */
  undo() {
    const point = this.undoPoint;
    if (point >= 0) this.#go(point, this.reviewing ? this.moves : this.moves.slice(0, point));
  }

  step(cursor) {
    if (cursor >= 0 && cursor <= this.moves.length && cursor !== this.cursor) this.#go(cursor);
  }

  /** Leave the moves after the place being looked at. */
  playOn(...moves) {
    if (this.reviewing) this.view.keepLine(this);
    this.#go(this.cursor + moves.length, [...this.moves.slice(0, this.cursor), ...moves]);
  }

  /** The person to move has taken the device. */
  reveal() {
    if (this.passing && !this.busy) this.#go(this.cursor, this.moves, this.frame.mover);
  }

  seat(seat, level) {
    this.seats[seat] = level;
    this.players[seat] = null;
    if (!this.busy) this.#go();
  }

  /** What a move would do, or null if that cannot be had. */
  preview(move) {
    if (!this.#previews.has(move)) {
      this.#previews.set(move, ask("preview", { ...this.#request(), viewer: this.viewer, move }).catch(() => null));
    }
    return this.#previews.get(move);
  }

  async hint() {
    const visit = this.#visit;
    if (this.busy || !this.advisable) return;
    const advice = await ask("hint", this.#request()).catch(report);
    if (visit !== this.#visit || !advice) return;
    Object.assign(this, { advice, hinted: true });
    this.view.draw();
  }

  /** A search that gave way to another question is tried again, but not for ever: two tabs could take turns. */
  async evaluate(retries = 3) {
    const visit = this.#visit;
    await pause(QUIET);
    if (visit !== this.#visit || this.advice || !this.advisable || !this.view.wantsAdvice()) return;
    const advice = await ask("evaluation", this.#request()).catch(report);
    if (visit !== this.#visit || !advice || this.hinted) return;
    if (advice.cut_short && retries) return this.evaluate(retries - 1);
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

  #go(...where) {
    this.show(...where).catch((error) => this.#fail(error));
  }

  #fail(error) {
    report(error, () => this.#go());
  }

  /** Where people have secrets from each other, the device's `holder` loses their view on another's turn. */
  async #fetch(cursor, moves, holder) {
    const { people, secret } = this;
    const shared = secret && people.length !== 1;
    const viewer = shared ? holder : (people[0] ?? 0);
    const frame = await askPatiently("frame", { ...this.#request(moves.slice(0, cursor)), viewer });
    const unknown = cursor + frame.ahead - moves.length; // moves whose answer was lost, or that another tab made
    if (unknown > 0) return this.#fetch(cursor + frame.ahead, [...moves, ...Array(unknown).fill("?")], holder);
    const handsOver = cursor === moves.length && frame.mover !== viewer && !this.seats[frame.mover];
    if (shared && handsOver && viewer !== SPECTATOR) return this.#fetch(cursor, moves, SPECTATOR);
    return { frame, cursor, moves, viewer };
  }

  #setBusy(busy) {
    this.busy = busy;
    this.view.showBusy(busy);
  }

  async #letBotMove(visit) {
    const paced = pause(isSteered(this.frame) ? STEERED_PACE : this.frame.played ? PICTURED_PACE : BOT_PACE);
    const { move, advice } = await ask("move", { ...this.#request(), level: this.level });
    if (visit !== this.#visit) return;
    this.advice = advice;
    this.players[this.frame.mover] = null; // a record may have named another bot
    this.view.draw();
    await paced;
    if (visit === this.#visit) this.#append(move);
  }

  #append(move) {
    if (this.moves[this.cursor] === move) this.#go(this.cursor + 1);
    else this.playOn(move);
  }

  #request(moves = this.moves.slice(0, this.cursor)) {
    return { game: this.game, edition: this.edition, options: this.options, seed: this.seed, moves };
  }
}
