// What the page draws over a scene. An outline is a target's list of [x, y] corners.

import { percent } from "./dom.js";
import { svgElement } from "./scene.js";

const INSET = 0.07; // of a target's narrow side
const LEAST_LABELLED = 0.03;

export function measure(outline) {
  const [xs, ys] = [0, 1].map((axis) => outline.map((corner) => corner[axis]));
  const [left, top] = [Math.min(...xs), Math.min(...ys)];
  const [width, height] = [Math.max(...xs) - left, Math.max(...ys) - top];
  return { x: left + width / 2, y: top + height / 2, width, height, size: Math.min(width, height) };
}

export function area(outline, className) {
  return svgElement("polygon", { points: outline.join(" "), class: className });
}

/** The outline drawn a little inside itself, so that the marks of neighbours do not touch. */
export function ring(outline, className) {
  const { x, y, width, height, size } = measure(outline);
  const [across, down] = [width, height].map((extent) => 1 - (2 * INSET * size) / (extent || 1));
  const inner = outline.map(([px, py]) => [x + (px - x) * across, y + (py - y) * down]);
  return area(inner, className);
}

/** A tint that grows with the share, and the share in figures. `most` is the largest share on the board. */
export function heat(outline, share, most) {
  const { x, y, width, height, size } = measure(outline);
  const tall = height > 2 * width; // such as a column, where a tint of it all would recolour the pieces in it
  const middle = tall ? y - (height - width) / 2 : y;
  const tint = tall ? svgElement("circle", { cx: x, cy: middle, r: 0.4 * width }) : ring(outline, "");
  const group = svgElement("g", { class: "heat" });
  group.appendChild(tint).setAttribute("fill-opacity", 0.7 * Math.sqrt(share / most));
  if (share >= LEAST_LABELLED) {
    const em = 0.26 * Math.min(size, 1);
    const label = svgElement("text", { x, y: middle + 0.35 * em, "font-size": em, "stroke-width": 0.2 * em });
    group.appendChild(label).textContent = percent(share);
  }
  return group;
}

/** A word along the bottom of a target. */
export function badge(outline, word) {
  const { x, y, width, height, size } = measure(outline);
  const em = 0.27 * size;
  const fit = { textLength: Math.min(0.6 * em * word.length, 0.92 * width), lengthAdjust: "spacingAndGlyphs" };
  const place = { x, y: y + height / 2 - 0.45 * em, "font-size": em, "stroke-width": 0.25 * em, ...fit };
  return Object.assign(svgElement("text", { ...place, class: "badge" }), { textContent: word });
}

/** For a piece that is taken off the board. */
export function cross(outline) {
  const { x, y, size } = measure(outline);
  const arm = 0.17 * size;
  const d = `M${x - arm} ${y - arm}l${2 * arm} ${2 * arm}m0 ${-2 * arm}l${-2 * arm} ${2 * arm}`;
  return svgElement("path", { d, class: "cross", "stroke-width": 0.08 * size });
}

export function arrow(from, to) {
  const [start, end] = [measure(from), measure(to)];
  const length = Math.hypot(end.x - start.x, end.y - start.y) / start.size;
  const degrees = (Math.atan2(end.y - start.y, end.x - start.x) * 180) / Math.PI;
  return svgElement("path", {
    d: `M.25 -.08H${length - 0.4}v-.14l.38 .22l-.38 .22v-.14H.25z`,
    transform: `translate(${start.x} ${start.y}) rotate(${degrees}) scale(${start.size})`,
    class: "arrow",
  });
}

/** The name of the nearest of `outlines`. With a direction, it must lie that way, and straying aside costs extra. */
export function nearest(from, outlines, direction) {
  const origin = measure(from);
  const costs = outlines.map(([name, outline]) => {
    const { x, y } = measure(outline);
    if (!direction) return { name, cost: Math.hypot(x - origin.x, y - origin.y) };
    const [dx, dy] = direction;
    const ahead = (x - origin.x) * dx + (y - origin.y) * dy;
    const aside = Math.abs((x - origin.x) * dy - (y - origin.y) * dx);
    return { name, cost: ahead > 0.01 ? ahead + 2 * aside : Infinity };
  });
  return costs.filter(({ cost }) => cost < Infinity).sort((a, b) => a.cost - b.cost)[0]?.name;
}
