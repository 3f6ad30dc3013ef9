// The board: a frame's picture, and over it what has changed, a preview, the marks and the areas to click.

import { changedPlaces, isOnPanel } from "./changes.js";
import { byId, element } from "./dom.js";
import { area, arrow, badge, cross, heat, measure, nearest, ring } from "./marks.js";
import { renderScene, renderShapes, svgElement } from "./scene.js";
import { isSteered } from "./words.js";

const CROWD = 40; // with more legal targets than this, their marks are fainter
const LEAST_HEAT = 0.005;

export class Board {
  #frame = null;
  #cursor = null; // the target that the keyboard is on
  #history = svgElement("g", { class: "marks history" });
  #preview = svgElement("g", { class: "marks" });
  #marks = svgElement("g", { class: "marks" });
  #areas = svgElement("g");

  drawPicture(frame) {
    const earlier = this.#frame;
    this.#frame = frame;
    if (!frame.picture.shapes.length) {
      byId("board").replaceChildren(element("pre", {}, frame.diagram));
      return;
    }
    const svg = renderScene(frame.picture);
    const fades = earlier && !isSteered(frame); // in a steered game that would look like flicker
    if (fades) fadeInChanges(svg, frame.picture.shapes, earlier.picture.shapes);
    this.#drawHistory();
    svg.append(this.#history, this.#preview, this.#marks, this.#areas);
    byId("board").replaceChildren(svg);
  }

  /** The places that differ in another picture. */
  changesTo(picture) {
    return changedPlaces(this.#frame.picture, picture, this.#frame.targets);
  }

  /** How large a target is on the screen. */
  pixels(name) {
    return measure(this.#frame.targets[name]).size * this.#areas.getScreenCTM().a;
  }

  /** Each area has the `name` of a target, a `kind` and a `label`. */
  drawAreas(areas) {
    const made = areas.map(({ name, kind, label }) => {
      const polygon = area(this.#frame.targets[name], kind);
      polygon.dataset.target = name;
      return Object.assign(polygon, { role: kind === "tip" ? "img" : "button", ariaLabel: label || name });
    });
    this.#areas.replaceChildren(...made);
  }

  /** One open target at a time takes part in the tab order. Says whether there is any. */
  placeCursor({ near = this.#cursor, direction, focus }) {
    const { targets } = this.#frame;
    const open = [...this.#areas.querySelectorAll(".open")];
    if (!open.length) return false;
    const outlines = open.map(({ dataset }) => [dataset.target, targets[dataset.target]]);
    const from = targets[near] ?? Object.values(targets).flat();
    const stepped = direction && this.#areas.contains(document.activeElement) && nearest(from, outlines, direction);
    this.#cursor = stepped || nearest(from, outlines);
    const current = open.find(({ dataset }) => dataset.target === this.#cursor);
    current.tabIndex = 0;
    if (focus) current.focus({ preventScroll: true });
    for (const other of open) if (other !== current) other.removeAttribute("tabindex");
    return true;
  }

  /** `open` are the targets to click next. `selected` and `hinted` name targets, and `shares` pairs them with heat. */
  drawMarks({ open, begun, selected, hinted, shares }) {
    const { targets } = this.#frame;
    const strength = begun ? "chosen" : open.length > CROWD ? "crowded" : "";
    const most = Math.max(...shares.map(([, share]) => share));
    this.#marks.replaceChildren(
      ...open.map(({ name, special }) => ring(targets[name], `legal ${strength} ${special ? "special" : ""}`)),
      ...shares.filter(([, share]) => share > LEAST_HEAT).map(([name, share]) => heat(targets[name], share, most)),
      ...selected.map((name) => ring(targets[name], "selected")),
      ...hinted.map((name) => ring(targets[name], "hint")),
      ...hinted.slice(1).map((name, index) => arrow(targets[hinted[index]], targets[name])),
      ...open.filter((target) => target.badge).map((target) => badge(targets[target.name], target.badge)),
    );
  }

  /** A move of cards or dice gets only words, as its next picture would shift them under the pointer. */
  drawPreview(preview, clicks) {
    const drawn = [];
    if (preview?.picture) {
      drawn.push(renderShapes(preview.picture.shapes));
    } else if (preview?.after && !clicks.every(isOnPanel)) {
      const elsewhere = [...this.changesTo(preview.after.picture)].filter(([name]) => !clicks.includes(name));
      const lost = elsewhere.filter(([, { ghosts }]) => ghosts.length);
      drawn.push(renderShapes(preview.after.picture.shapes, "next"), ...lost.flatMap(([, place]) => remains(place)));
    }
    this.#preview.replaceChildren(...drawn);
    this.#history.classList.toggle("covered", drawn.length > 0);
  }

  /** The last turn: where it was played, what else it changed, and for a moment the game's own picture of it. */
  #drawHistory() {
    const { earlier, picture, targets, last, played } = this.#frame;
    const clicked = new Map(last.map((outline) => [String(outline), outline]));
    const changes = earlier && !played ? changedPlaces(earlier, picture, targets) : [];
    const marks = [...changes].flatMap(([name, place]) => {
      const wasClicked = clicked.delete(String(targets[name]));
      if (wasClicked) return [renderShapes(place.ghosts, "ghost"), ring(place.outline, "last")];
      return [...(place.ghosts.length ? remains(place) : []), ring(place.outline, "last changed")];
    });
    marks.push(...[...clicked.values()].map((outline) => ring(outline, "last")));
    this.#history.replaceChildren(...marks, ...(played ? [renderShapes(played.shapes, "played")] : []));
  }
}

const remains = ({ ghosts, outline }) => [renderShapes(ghosts, "ghost"), cross(outline)];

function fadeInChanges(svg, shapes, earlier) {
  const known = new Set(earlier.map((shape) => JSON.stringify(shape)));
  [...svg.firstChild.children].forEach((drawn, index) => {
    if (!known.has(JSON.stringify(shapes[index]))) drawn.classList.add("fresh");
  });
}
