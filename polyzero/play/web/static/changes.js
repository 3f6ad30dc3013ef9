// What differs between two pictures of a game. It goes by the drawing alone, so it works for any game, and it can
// show nothing that the pictures hide.

import { measure } from "./marks.js";
import { renderShapes, svgElement } from "./scene.js";

const SLACK = 1.25; // a shape that is larger than a target by more than this is not on it
const FEW = 12; // places. Beyond that, marks on over half of a board would say nothing
const CORNERS = 20; // of the outline of a round shape

export const isOnPanel = (target) => target.startsWith("@");

/**
 * The places where `after` differs from `before`, by the name of their target. Each has an `outline`, and `ghosts`:
 * the shapes that have gone, if nothing took their place.
 */
export function changedPlaces(before, after, targets) {
  const places = Object.entries(targets).map(([name, outline]) => ({ name, outline, ...measure(outline) }));
  const found = new Map();
  for (const [kind, shapes] of Object.entries({ gone: missing(before, after), come: missing(after, before) })) {
    for (const box of boxesOf(shapes)) {
      const place = placeOf(box, places);
      if (!place) continue;
      if (!found.has(place)) found.set(place, { gone: [], come: [] });
      found.get(place)[kind].push(box);
    }
  }
  if (found.size > Math.max(FEW, places.length / 2)) return new Map();
  return new Map([...found].map(([place, boxes]) => [place.name, change(place, boxes)]));
}

function change(place, { gone, come }) {
  const emptied = !come.length && !isOnPanel(place.name) && gone.some(({ shape }) => shape.tag !== "text");
  const [piece] = [...come, ...gone].sort((one, other) => other.width - one.width);
  const long = Math.max(place.width, place.height) > 3 * place.size && piece.shape.tag === "circle"; // such as a column
  return { outline: long ? around(piece) : place.outline, ghosts: emptied ? gone.map(({ shape }) => shape) : [] };
}

/** The shapes of one picture that the other lacks. */
function missing(picture, other) {
  const known = new Set(other.shapes.map((shape) => JSON.stringify(shape)));
  return picture.shapes.filter((shape) => !shape.attributes.decoration && !known.has(JSON.stringify(shape)));
}

/** Only a browser can measure a path, and only in the document. Text counts as a point. */
function boxesOf(shapes) {
  const svg = document.body.appendChild(svgElement("svg", { class: "ruler" }));
  const groups = shapes.map((shape) => svg.appendChild(renderShapes([shape])));
  const boxes = shapes.map((shape, index) => {
    const { x, y, width = 0, height = 0 } = shape.tag === "text" ? shape.attributes : groups[index].getBBox();
    return { shape, x: x + width / 2, y: y + height / 2, width, height };
  });
  svg.remove();
  return boxes;
}

/** The target whose middle is nearest, of those that the box lies on. */
function placeOf(box, places) {
  const under = places.filter(
    ({ x, y, width, height }) =>
      Math.abs(box.x - x) <= width / 2 &&
      Math.abs(box.y - y) <= height / 2 &&
      box.width <= SLACK * width &&
      box.height <= SLACK * height,
  );
  const distance = ({ x, y }) => Math.hypot(box.x - x, box.y - y);
  return under.sort((one, other) => distance(one) - distance(other))[0];
}

function around({ x, y, width }) {
  const angles = Array.from({ length: CORNERS }, (_, corner) => (2 * Math.PI * corner) / CORNERS);
  return angles.map((angle) => [x + 0.64 * width * Math.cos(angle), y + 0.64 * width * Math.sin(angle)]);
}
