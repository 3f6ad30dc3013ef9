// Asks the backend, and tells people when it is slow, silent or refuses.

import { send } from "./backend.js";
import { byId, capitalized, showMessage } from "./dom.js";

const PATIENCE = 1500; // milliseconds
const NEWS_LASTS = 12_000;

/** A refusal is thrown as an error with the answer's other fields, such as `playable`. */
export async function ask(question, body = {}) {
  const answer = await send(question, body, (silent) => (byId("silent").hidden = !silent));
  if (answer.error) throw Object.assign(new Error(answer.error), answer);
  return answer;
}

let slowQuestions = 0;

/** For a question that is quick unless a game is being compiled. */
export async function askPatiently(question, body) {
  let slow = false;
  const timer = setTimeout(() => {
    slow = true;
    slowQuestions += 1;
    byId("waiting").hidden = false;
  }, PATIENCE);
  try {
    return await ask(question, body);
  } finally {
    clearTimeout(timer);
    if (slow) slowQuestions -= 1;
    byId("waiting").hidden = slowQuestions === 0;
  }
}

/** Show an error, or with none, clear the last. An edit of the game's file is no error, but the event `stale`. */
export function report(error, retry) {
  if (error?.stale) document.dispatchEvent(new Event("stale"));
  else toast("problem", error && capitalized(error.message), retry && "Try again", retry);
}

let newsTimer;

/** Say something for a while, perhaps with a button. With no text, take it away. */
export function announce(text, label, action) {
  toast("news", text, label, action);
  clearTimeout(newsTimer);
  newsTimer = setTimeout(() => toast("news"), NEWS_LASTS);
}

function toast(id, text, label, action) {
  const [words, button, close] = byId(id).children;
  byId(id).hidden = !text;
  showMessage(words, text);
  Object.assign(button, { hidden: !label, textContent: label });
  close.onclick = () => toast(id);
  button.onclick = () => {
    toast(id);
    action();
  };
}
