// A game in sentences: what was played, what a move would do, and how it all ended.

import { capitalized, counted, signed } from "./dom.js";

export const isSteered = ({ keys }) => Object.keys(keys).length > 0;

const joined = (...parts) => parts.filter(Boolean).join(" ");
const listed = (names) => new Intl.ListFormat("en-GB").format(names);
const points = (gain, { scored }) => scored && gain && `${signed(gain)} ${Math.abs(gain) === 1 ? "point" : "points"}.`;

/** A line for each of a frame's `recent` moves. One player's moves share a line until something comes of one. */
export function told(frame) {
  const steps = frame.recent;
  const alone = frame.sides.length === 1;
  const accounts = steps.map(({ account }) => account).filter(Boolean);
  if (alone && isSteered(frame)) return accounts.filter((account, index) => account !== accounts[index - 1]);
  const lines = [];
  let names = [];
  steps.forEach(({ seat, side, name, account, gain }, index) => {
    names.push(name ?? "a hidden move");
    const closing = !alone && frame.mover === null && index === steps.length - 1; // the outcome has the score
    const result = joined(account, !closing && points(gain, frame));
    if (!result && !alone && steps[index + 1]?.seat === seat) return;
    lines.push(joined(`${alone ? "You play" : `${side} plays`} ${listed(names)}.`, result));
    names = [];
  });
  return lines;
}

/** The game's own sentence, or else one from its last move and its word for the ending. */
export function endingText({ reason, ending, recent, movers, sides }) {
  if (reason) return reason;
  const last = recent.at(-1);
  const by = last?.name && ` with ${sides.length > 1 ? `${last.side}'s move ` : ""}${last.name}`;
  return `The game ended${by || ""}, after ${counted(movers.length, "move")}${ending && `: ${ending}`}.`;
}

export const describe = ({ name, note }) => (note ? `${name} (${note})` : name);

/** What a preview adds to a move's name and note. */
export function foreseen({ after }, frame) {
  return after ? joined(after.account, points(after.gain, frame), after.outcome && `${after.outcome}.`) : "";
}

/** Notes in one line. Those that differ in a single word share the rest: `scores 4 / 9`. */
export function merged(notes) {
  const split = notes.map((note) => note.split(" "));
  const columns = (split[0] ?? []).map((_, index) => [...new Set(split.map((words) => words[index]))]);
  const sameLength = split.every((words) => words.length === columns.length);
  if (!sameLength || columns.filter((words) => words.length > 1).length > 1) return capitalized(notes.join(" · "));
  return capitalized(columns.map((words) => words.join(" / ")).join(" "));
}

/** The words that the badges of several moves have in common. */
export function sharedBadge(moves) {
  const [first = [], ...others] = moves.map(({ badge }) => badge.split(" "));
  return first.filter((word) => others.every((words) => words.includes(word))).join(" ");
}
