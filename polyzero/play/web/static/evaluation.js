// The bot's view of a position: who is ahead, and which moves it prefers.

import { byId, element, percent, signed } from "./dom.js";
import { sideColor } from "./seats.js";

const PREFERENCES_SHOWN = 5;
const LEVEL_MARGIN = 0.1; // a lead in value below this is called even

const number = (value) => value.toLocaleString("en", { maximumFractionDigits: Math.abs(value) < 10 ? 1 : 0 });

/** Those who compete: the teams, or else the sides. Each has a name, and a seat that stands for it. */
function rivals({ teams, sides }) {
  if (!teams) return sides.map((name, seat) => ({ name, seat }));
  return teams.map(({ name, players }) => ({ name, seat: players[0], plural: players.length > 1 }));
}

/** Without advice for the position, the bar keeps what it last showed. */
export function drawEvaluation({ frame, advice, secret }) {
  byId("evaluate").parentElement.hidden = Boolean(secret);
  byId("evaluation").hidden = secret || !byId("evaluate").checked;
  if (secret) return;
  const finished = frame.mover === null;
  byId("evaluation").classList.toggle("stale", !advice && !finished);
  if (!advice && !finished) return;
  const totals = frame.returns.map((earned, seat) => earned + (finished ? 0 : advice.values[seat]));
  const [least, most] = frame.bounds;
  const colors = frame.sides.map((_, seat) => sideColor(frame.sides, seat));
  if (sharesOneResult(frame)) {
    const [earned, total] = [frame.returns[0], totals[0]];
    const shares = least === null || most === null ? [earned, total - earned] : [total - least, most - total];
    drawBar(shares, [totals.length === 1 ? colors[0] : "var(--accent)", "var(--line)"]);
  } else {
    const floor = least ?? 2 * Math.min(0, ...totals); // so that a score below 0 still has a part
    const seats = rivals(frame).map(({ seat }) => seat);
    drawBar(seats.map((seat) => totals[seat] - floor), seats.map((seat) => colors[seat]));
  }
  byId("verdict").textContent = finished ? frame.outcome : verdict(frame, totals, advice.proven);
}

export function clearEvaluation() {
  byId("bar").replaceChildren();
  byId("verdict").textContent = "Evaluating";
}

const sharesOneResult = ({ sides, payoff }) => sides.length === 1 || payoff === "cooperative";

function drawBar(shares, colors) {
  const bar = byId("bar");
  if (bar.children.length !== shares.length) bar.replaceChildren(...shares.map(() => element("span")));
  const sum = shares.reduce((total, share) => total + Math.max(share, 0), 0) || 1;
  shares.forEach((share, index) => {
    Object.assign(bar.children[index].style, { flexGrow: Math.max(share, 0) / sum, background: colors[index] });
  });
}

function verdict(frame, totals, proven) {
  const { sides, scored, returns, payoff, bounds } = frame;
  if (scored && sharesOneResult(frame)) {
    const ahead = totals[0] - returns[0];
    return `The bot expects to ${ahead < 0 ? "lose" : "gain"} ${number(Math.abs(ahead))} from here`;
  }
  if (sharesOneResult(frame)) {
    const who = sides.length === 1 ? "You" : "Everyone";
    if (proven && totals[0] === bounds[1]) return `${who} can win`;
    if (proven && totals[0] === bounds[0]) return `${who} will lose`;
    if (sides.length === 1) return `Expected result ${signed(totals[0])}`;
    return `The table's chances: ${percent((totals[0] - bounds[0]) / (bounds[1] - bounds[0]))}`;
  }
  if (scored || (payoff === "general" && !frame.teams)) {
    const expected = rivals(frame).map(({ name, seat }) => `${name} ${(scored ? number : signed)(totals[seat])}`);
    return `Expected: ${expected.join(", ")}`;
  }
  const [leader, second] = rivals(frame).sort((one, other) => totals[other.seat] - totals[one.seat]);
  const best = totals[leader.seat];
  if (proven) return best > 0 ? `${leader.name} can force a win` : "A draw with best play";
  if (best - totals[second.seat] < 2 * LEVEL_MARGIN && best < LEVEL_MARGIN) return "About even";
  return `${leader.name} ${leader.plural ? "are" : "is"} ahead (${signed(best)})`;
}

/** In a game with secrets they are the bot's odds, without which a hint would mislead. */
export function drawPreferences({ frame, advice, secret, hinted }) {
  const wanted = byId("heat").checked || (secret && hinted);
  const moves = wanted && advice ? advice.moves.slice(0, PREFERENCES_SHOWN) : [];
  const rows = moves.map(({ name, share }) =>
    element("li", {}, element("code", {}, name), element("progress", { value: share }), percent(share)),
  );
  byId("preferences").replaceChildren(...rows);
  byId("preferences").hidden = !wanted || frame.mover === null;
}
