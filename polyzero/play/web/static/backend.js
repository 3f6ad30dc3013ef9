// Carries a question to the server, or to the worker of an exported game. Any question can safely be sent twice.

import { pause } from "./dom.js";

const FIRST_RETRY = 250; // milliseconds
const SLOWEST_RETRY = 2000;
const WATCH = 2500; // between two looks at a server that has not answered

/** Tries until there is an answer. `onSilence` hears whether the server is out of reach. */
export async function send(question, body, onSilence) {
  if (globalThis.polyzeroBackend) return globalThis.polyzeroBackend(question, body);
  for (let wait = FIRST_RETRY; ; wait = Math.min(2 * wait, SLOWEST_RETRY)) {
    const answer = await watched(question, body).catch(() => null);
    onSilence(!answer && wait > FIRST_RETRY);
    if (answer) return answer;
    await pause(wait);
  }
}

/** Compiling can take minutes, so a request counts as lost only when the server twice has nothing to do. */
async function watched(question, body) {
  const lost = new AbortController();
  let idle = 0;
  const watch = setInterval(async () => {
    const { busy } = await post("busy", {}).catch(() => ({ busy: true }));
    idle = busy ? 0 : idle + 1;
    if (idle === 2) lost.abort();
  }, WATCH);
  return post(question, body, lost.signal).finally(() => clearInterval(watch));
}

async function post(question, body, signal) {
  const headers = { "Content-Type": "application/json" };
  return (await fetch(`/api/${question}`, { method: "POST", headers, body: JSON.stringify(body), signal })).json();
}
