// The gallery of games.

import { ask } from "./api.js";
import { byId, counted, element } from "./dom.js";
import { renderScene } from "./scene.js";

export class Chooser {
  #missing = []; // the cards that have no picture yet
  #fetching = false;

  constructor(games, pick) {
    for (const entry of games) {
      const picture = element("div", { className: "picture" });
      const players = counted(entry.sides.length, "player");
      const heading = element("div", {}, element("strong", {}, entry.title), element("small", {}, players));
      const card = element("button", { className: "game", value: entry.name, onclick: () => pick(entry.name) });
      card.append(picture, heading, element("p", {}, entry.rules[0]));
      byId("games").append(card);
      this.#missing.push([entry.name, picture]);
    }
  }

  /** One at a time and only while the gallery is on show, so that a game never waits for them. */
  async fetchPictures() {
    if (this.#fetching) return;
    this.#fetching = true;
    while (this.#missing.length && !byId("chooser").hidden) {
      const [game, picture] = this.#missing.shift();
      const scene = await ask("picture", { game }).catch(() => null); // a card does without its picture
      if (scene) picture.append(renderScene(scene));
    }
    this.#fetching = false;
  }
}
