// All that stands beside the board: the status, what has happened, the players, the notes, the moves and the rules.

import { byId, element, showMessage, showText } from "./dom.js";
import { chip, seatRow, sideColor } from "./seats.js";
import { optionsText } from "./setup.js";
import { endingText, isSteered, told } from "./words.js";

const MOVES_SHOWN = 1000; // around the cursor, so that a step in a long game stays quick
const LINES_TOLD = 4; // or one for each player
const STEPS_NOTED = 6; // for how long the status tells of an event in a game that is steered

export function drawStatus(match) {
  const { frame, passing } = match;
  const finished = frame.mover === null;
  const leaders = frame.returns.flatMap((value, seat) => (value === Math.max(...frame.returns) ? [seat] : []));
  const seat = finished ? leaders[0] : frame.mover;
  const news = isSteered(frame) && frame.recent.slice(-STEPS_NOTED).findLast(({ account }) => account)?.account;
  byId("status").className = finished ? "finished" : match.level && !match.reviewing ? "thinking" : "";
  byId("status-chip").hidden = finished && leaders.length > 1;
  byId("status-chip").style.background = sideColor(frame.sides, seat);
  byId("turn").textContent = finished ? frame.outcome : turnText(match);
  byId("prompt").textContent = finished ? endingText(frame) : news || (passing ? "" : frame.prompt);
  byId("prompt").className = news && !finished ? "event" : "";
  byId("play-on").hidden = !match.reviewing || match.secret;
  byId("again").hidden = !finished;
  byId("undo").disabled = match.undoPoint < 0;
  byId("undo").hidden = match.secret;
  byId("hint").disabled = !match.advisable;
  byId("pass").hidden = !passing;
  byId("pass-to").textContent = passing ? `Pass the device to ${frame.sides[seat]}` : "";
  byId("reveal").textContent = passing ? `Show ${frame.sides[seat]}'s view` : "";
}

function turnText({ frame, level, seats, reviewing }) {
  const side = frame.sides[frame.mover];
  if (reviewing) return `${side} to move`;
  if (level) return `${side} is thinking`;
  if (seats.length === 1) return "Your move";
  return seats.filter((seat) => !seat).length === 1 ? `Your move, ${side}` : `${side} to move`;
}

/** In a game with secrets nobody changes seats, as they would see another's cards. */
export function drawPlayers(match, levels) {
  const { sides, teams, mover, bot, notice } = match.frame;
  const key = JSON.stringify([sides, match.seats, match.players, bot]);
  const players = byId("players");
  if (players.match !== match || players.key !== key) {
    // Rebuilt only when they change, or a bot's move would close an open menu.
    const rows = match.seats.map((level, seat) => {
      const partners = teams?.find((team) => team.players.includes(seat)).players.filter((other) => other !== seat);
      const team = partners?.length && `with ${partners.map((other) => sides[other]).join(", ")}`;
      const name = match.players[seat] ?? (level && bot);
      const detail = [team, name !== "human" && name].filter(Boolean).join(" · ");
      const onChange = !match.secret && ((chosen) => match.seat(seat, chosen));
      return seatRow({ sides, seat, level, levels: match.secret ? [level] : levels, detail, onChange });
    });
    Object.assign(players, { match, key }).replaceChildren(...rows);
  }
  [...players.children].forEach((row, seat) => row.classList.toggle("moving", seat === mover));
  showMessage(byId("notice"), notice);
}

const definitions = (pairs) =>
  pairs.map(([term, meaning]) => element("div", {}, element("dt", {}, term), element("dd", {}, meaning)));

export function drawNotes({ notes, legend }) {
  byId("notes").replaceChildren(...definitions(notes));
  byId("notes").hidden = !notes.length;
  byId("legend").lastElementChild.replaceChildren(...definitions(legend));
  byId("legend").hidden = !legend.length;
}

/** The latest first. */
export function drawTold(frame) {
  const lines = told(frame).slice(-Math.max(LINES_TOLD, frame.sides.length)).reverse();
  byId("told").replaceChildren(...lines.map((line) => element("li", {}, line)));
  byId("told").hidden = !lines.length;
}

export function showRules({ frame, options }) {
  byId("rules-title").textContent = frame.title;
  byId("rules-text").replaceChildren(...frame.rules.map((paragraph) => element("p", {}, paragraph)));
  showText(byId("rules-options"), optionsText(options) && `In this game: ${optionsText(options)}`);
  byId("rules").showModal();
}

/** The moves, in one group for each turn. `movers` and `names` lack those that the viewer has not seen. */
export function drawMoves(match, { movers, names }) {
  const { cursor, moves, frame } = match;
  const list = byId("moves");
  const turns = [];
  const first = Math.max(0, Math.min(cursor - MOVES_SHOWN / 2, moves.length - MOVES_SHOWN));
  moves.slice(first, first + MOVES_SHOWN).forEach((_, offset) => {
    const index = first + offset;
    const [seat, name] = [movers[index], names[index] ?? "?"];
    if (!offset || seat === undefined || seat !== movers[index - 1] || frame.sides.length === 1) {
      turns.push(element("li", {}, frame.sides.length > 1 && seat !== undefined && chip(frame.sides, seat)));
    }
    const className = index === cursor - 1 ? "current" : index >= cursor ? "ahead" : "";
    turns.at(-1).append(element("button", { className, tabIndex: -1, onclick: () => match.step(index + 1) }, name));
  });
  list.replaceChildren(...turns);
  list.scrollTop = (list.querySelector(".current")?.offsetTop ?? 0) - list.clientHeight / 2;
  byId("count").textContent = moves.length ? `Move ${cursor} of ${moves.length}` : "No moves yet";
  byId("to-start").disabled = byId("back").disabled = cursor === 0;
  byId("to-end").disabled = byId("forward").disabled = !match.reviewing;
}
