// Begins games, and fits a game that was kept to what the backend offers now. Its file may have been edited since.

import { askPatiently } from "./api.js";
import { newId } from "./shelf.js";

export class Lobby {
  catalog = null;

  async refresh() {
    this.catalog = await askPatiently("catalog");
  }

  entry(game) {
    return this.catalog.games.find(({ name }) => name === game);
  }

  /** The entry as the game's file now stands. */
  async latest(game) {
    if (this.entry(game).edition) await this.refresh();
    return this.entry(game);
  }

  /** A match for a loaded record, or for one of a new game. */
  adopt({ game, options, seed, seats, players, moves }) {
    const { edition, secret, options: usual } = this.entry(game);
    return { id: newId(), game, edition, secret, usual, options, seed, seats, players, moves };
  }

  async begin({ game, options, seats }) {
    const people = seats.flatMap((level, seat) => (level ? [] : [seat]));
    const { seed } = this.entry(game).secret ? await askPatiently("deal", { game, options, people }) : this.catalog;
    return this.adopt({ game, options, seats, seed: seed ?? String(crypto.getRandomValues(new Uint32Array(1))[0]) });
  }

  /** An option that was left as the file had it follows the file. */
  async fit(saved) {
    const { name: game, edition, secret, options: usual, sides } = await this.latest(saved.game);
    const { levels, level: usualLevel } = this.catalog;
    const seated = (level) => (level === null || levels.includes(level) ? level : usualLevel);
    if (saved.edition === edition) return { ...saved, seats: saved.seats.map(seated) };
    const own = (name) => name in saved.usual && String(saved.options[name]) !== String(saved.usual[name]);
    const options = { ...usual };
    for (const name of Object.keys(usual).filter(own)) options[name] = saved.options[name];
    const setup = await askPatiently("setup", { game, options }).catch(() => ({ options: usual, sides }));
    const seats = setup.sides.map((_, seat) => seated(saved.seats[seat]));
    const fitted = { ...saved, edition, usual, options: setup.options, seats };
    return saved.secret === secret ? fitted : this.begin(fitted);
  }
}
