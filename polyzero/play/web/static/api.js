// Asks the server, and tells people when it is slow or refuses.

import { byId, capitalized } from "./dom.js";

const PATIENCE = 1500; // milliseconds

export async function ask(question, body = {}) {
  const request = { method: "POST", headers: { "Content-Type": "application/json" }, body: JSON.stringify(body) };
  const response = await fetch(`/api/${question}`, request).catch(() => {
    throw new Error("The server does not answer. Is `polyzero play` still running?");
  });
  const answer = await response.json();
  if (answer.error) throw new Error(answer.error);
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

/** Show an error, or with none, clear the last. */
export function report(error) {
  byId("problem").hidden = !error;
  byId("problem").firstChild.textContent = error ? capitalized(error.message) : "";
}
