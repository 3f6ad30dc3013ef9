// The gallery and the table, as entries in the browser's history, so that Back leaves a game and not the site.

import { byId } from "./dom.js";

/** With no title, show the gallery. */
export function showScreen(title, resumable) {
  const atTable = Boolean(title);
  byId("table").hidden = !atTable;
  byId("chooser").hidden = atTable;
  byId("resume").hidden = atTable || !resumable;
  for (const button of document.querySelectorAll(".at-table")) button.hidden = !atTable;
  byId("title").textContent = title;
  document.title = atTable ? `${title} · polyzero` : "polyzero";
  window.scrollTo(0, 0);
}

/** Enter a match in the history, in place of any other, or with none, the gallery. */
export function visit(match) {
  if (history.state?.id === match?.id) return;
  try {
    const enter = history.state && match ? "replaceState" : "pushState";
    history[enter](match && { id: match.id }, "", match ? `#${encodeURIComponent(match.game)}` : "#");
  } catch {
    // A page in a mail program may have no history.
  }
}

/** `arrive` gets the id of the match that Back or Forward has led to, if there is one. */
export function listenToHistory(arrive) {
  window.onpopstate = ({ state }) => {
    for (const dialog of document.querySelectorAll("dialog[open]")) dialog.close();
    arrive(state?.id);
  };
}
