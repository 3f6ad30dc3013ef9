// Starts the page, and moves between the gallery and the games.

import { announce, askPatiently, report } from "./api.js";
import { Chooser } from "./chooser.js";
import { byId, counted, element, showMessage } from "./dom.js";
import { Lobby } from "./lobby.js";
import { showRules } from "./panels.js";
import { listenToHistory, showScreen, visit } from "./screens.js";
import { openSetup } from "./setup.js";
import { drawShelf, keepForTab, keptForTab, newId, shelve, shelved, trimShelf } from "./shelf.js";
import { Table } from "./table.js";

const MAX_RECORD_BYTES = 2 ** 20;

const lobby = new Lobby();
await lobby.refresh().catch((error) => {
  report(error);
  throw error;
});
const hasGallery = lobby.catalog.games.length > 1;
const table = new Table({ levels: lobby.catalog.levels, onChange: keep, keepLine });
const chooser = new Chooser(lobby.catalog.games, (game) => setUp({ game }).catch(report));

function keep(match) {
  shelve(match.toJSON());
  keepForTab(match.toJSON(), lobby.catalog.command);
  showMessage(byId("trouble"), match.frame.trouble);
}

function keepLine(match) {
  const line = { ...structuredClone(match.toJSON()), id: newId(), cursor: match.moves.length };
  shelve(line);
  announce(`The line of ${counted(line.cursor, "move")} is kept as another game.`, "Go back to it", () => resume(line));
}

function showGallery() {
  byId("setup").close();
  table.match?.leave();
  visit(null);
  showScreen("", table.match);
  drawShelf(byId("kept"), lobby.catalog.games, resume);
  chooser.fetchPictures();
}

/** A game that no longer replays goes on as far as it does, and stays on the shelf as it was. */
async function open(kept) {
  report(null);
  const saved = await lobby.fit(kept);
  const news = saved.edition === kept.edition ? [] : ["The game's file has changed, and its new rules now apply."];
  const opened = await table.open(saved).catch(async (error) => {
    if (error.playable === undefined) throw error;
    if (saved.secret) {
      news.push(`This is a new game, as ${error.message}`);
      return table.open(await lobby.begin(saved));
    }
    news.push(`Move ${error.playable + 1} can no longer be played, so the game goes on from before it.`);
    return table.open({ ...saved, id: newId(), moves: saved.moves.slice(0, error.playable), cursor: error.playable });
  });
  if (!opened) return;
  announce(news.join(" "));
  visit(table.match);
  showScreen(table.match.frame.title);
}

function resume(saved) {
  byId("setup").close();
  return open(saved).catch((error) => {
    report(error, () => resume(saved));
    if (hasGallery) showGallery();
  });
}

async function replace(saved) {
  const earlier = table.match?.toJSON();
  trimShelf();
  await resume(saved);
  if (!earlier?.moves.length || earlier.finished || earlier.id === table.match?.id) return;
  announce(`Your game of ${counted(earlier.moves.length, "move")} is kept.`, "Go back to it", () => resume(earlier));
}

const start = (choice) => lobby.begin(choice).then(replace, report);

async function setUp(match) {
  const entry = await lobby.latest(match.game);
  const { options, seats } = match.seats ? await lobby.fit(match) : {};
  drawShelf(byId("setup-kept"), [entry], resume);
  openSetup({ entry, catalog: lobby.catalog, options, seats, start });
}

let following = false;

async function followEdits() {
  const { match } = table;
  if (following || !match?.edition || byId("table").hidden) return;
  following = true;
  try {
    const { edition } = await lobby.latest(match.game);
    showMessage(byId("trouble"), lobby.catalog.trouble);
    if (match === table.match && match.edition !== edition) await open(match.toJSON());
  } catch (error) {
    report(error, followEdits);
  }
  following = false;
}

async function save() {
  const address = URL.createObjectURL(new Blob([await table.match.record(), "\n"], { type: "application/json" }));
  element("a", { href: address, download: `${table.match.game}.json` }).click();
  URL.revokeObjectURL(address);
}

async function load(file) {
  if (file.size > MAX_RECORD_BYTES) throw new Error(`${file.name} is larger than the limit of 1 MB for a record.`);
  const { game, options } = table.match ?? {};
  await replace(lobby.adopt(await askPatiently("load", { record: await textOf(file), game, options })));
}

/** Some editors save UTF-16. */
async function textOf(file) {
  const bytes = new Uint8Array(await file.arrayBuffer());
  return new TextDecoder({ 0xff: "utf-16le", 0xfe: "utf-16be" }[bytes[0]] ?? "utf-8").decode(bytes);
}

const newGame = () => setUp(table.match.toJSON()).catch(report);

byId("home").onclick = byId("setup-others").onclick = showGallery;
byId("home").disabled = byId("setup-others").hidden = !hasGallery;
byId("resume").onclick = () => resume(table.match.toJSON());
byId("again").onclick = () => start(table.match);
byId("new-game").onclick = newGame;
byId("show-rules").onclick = () => showRules(table.match);
byId("close-rules").onclick = () => byId("rules").close();
byId("save").onclick = () => save().catch(report);
byId("load").onclick = () => byId("file").click();
byId("file").onchange = ({ target }) => {
  if (target.files.length) load(target.files[0]).catch(report);
  target.value = "";
};
byId("stage").addEventListener("pointerdown", () => announce()); // on a phone, news covers the last moves
document.addEventListener("stale", followEdits);
window.onfocus = followEdits;
listenToHistory((id) => {
  const saved = id === table.match?.id ? table.match?.toJSON() : shelved().find((other) => other.id === id);
  if (saved && lobby.entry(saved.game)) resume(saved);
  else if (hasGallery) showGallery();
  else newGame();
});

const { first, command } = lobby.catalog;
const kept = keptForTab(command);
if (kept) resume(kept);
else if (first) start({ ...first, options: lobby.entry(first.game).options });
else showGallery();
