// Stands in for the server. Workers answer the page's questions, so that no search holds the page up.

globalThis.polyzeroBackend = (() => {
  function unpack(id) {
    const text = document.getElementById(id).textContent;
    const bytes = Uint8Array.fromBase64?.(text) ?? decode(text);
    return new Response(new Blob([bytes]).stream().pipeThrough(new DecompressionStream("deflate")));
  }

  function decode(text) {
    const letters = atob(text);
    const bytes = new Uint8Array(letters.length);
    for (let at = 0; at < bytes.length; at++) bytes[at] = letters.charCodeAt(at);
    return bytes;
  }

  let parts;

  /** A function that calls a method of the backend in a new worker, one call at a time. */
  async function startWorker() {
    parts ??= Promise.all([unpack("packed-worker").blob(), unpack("packed-data").arrayBuffer()]);
    const [source, data] = await parts;
    const worker = new Worker(URL.createObjectURL(new Blob([source], { type: "text/javascript" })));
    const broken = new Promise((_, reject) => (worker.onerror = reject));
    worker.postMessage(data);
    return (method, given) => {
      worker.postMessage([method, JSON.stringify(given)]);
      return Promise.race([new Promise((resolve) => (worker.onmessage = (sent) => resolve(sent.data))), broken]);
    };
  }

  /** A worker with its queue of questions, in which an evaluation gives way to any later one. */
  class Desk {
    #worker;
    #queue = Promise.resolve();
    #waiting = 0;

    ask(question, body) {
      this.#waiting += 1;
      return (this.#queue = this.#queue.then(() => this.#answer(question, body)));
    }

    async #answer(question, body) {
      if (--this.#waiting && question === "evaluation") return { cut_short: true };
      try {
        const call = await (this.#worker ??= startWorker());
        const { result, error } = JSON.parse(await call("answer", [question, body]));
        return result ?? { error };
      } catch (error) {
        return { error: `This browser cannot run the game (${error.message}). Try a newer one.` };
      }
    }
  }

  // A worker hears nothing while it searches, so no question waits behind a search that it does not need.
  const [table, bot, adviser] = [new Desk(), new Desk(), new Desk()];
  const desks = { move: bot, hint: adviser, evaluation: adviser };

  return Object.assign((question, body) => (desks[question] ?? table).ask(question, body), { startWorker });
})();
