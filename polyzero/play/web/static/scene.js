// Turns a scene (polyzero/kit/scene.py) into SVG. It needs no other file, and no text in a scene becomes markup.

const TAGS = new Set(["circle", "path", "polygon", "rect", "text"]);
const ATTRIBUTES = new Set(
  `x y cx cy r rx ry width height points d transform opacity paint-order fill fill-opacity fill-rule
   stroke stroke-width stroke-opacity stroke-dasharray stroke-dashoffset stroke-linecap stroke-linejoin
   font-family font-size font-style font-weight letter-spacing text-anchor dominant-baseline`.split(/\s+/),
);
const REFERENCE = /url|\\/i; // a paint may not point outside the picture, plainly or through an escape
const MARGIN = 0.12;

const isAllowed = ([name, value]) => ATTRIBUTES.has(name) && !REFERENCE.test(value);

export function svgElement(tag, attributes = {}) {
  const element = document.createElementNS("http://www.w3.org/2000/svg", tag);
  for (const [name, value] of Object.entries(attributes)) element.setAttribute(name, value);
  return element;
}

/** An <svg> that scales to its box, from a scene's `shapes` and `bounds`. */
export function renderScene({ shapes, bounds }) {
  const [left, top, right, bottom] = bounds ?? [0, 0, 1, 1];
  const viewBox = [left - MARGIN, top - MARGIN, right - left + 2 * MARGIN, bottom - top + 2 * MARGIN].join(" ");
  const svg = svgElement("svg", { viewBox, "text-rendering": "geometricPrecision" });
  svg.append(renderShapes(shapes));
  return svg;
}

export function renderShapes(shapes, className = "") {
  const drawing = svgElement("g", { class: className, "aria-hidden": "true" });
  for (const { tag, attributes, text } of shapes) {
    if (!TAGS.has(tag)) continue;
    const allowed = Object.entries(attributes).filter(isAllowed);
    drawing.appendChild(svgElement(tag, centred(Object.fromEntries(allowed)))).textContent = text ?? "";
  }
  return drawing;
}

/** Browsers round a font's metrics, which puts the central baseline of text a fraction of a unit high far off. */
function centred(attributes) {
  if (attributes["dominant-baseline"] !== "central") return attributes;
  return { ...attributes, "dominant-baseline": "auto", dy: 0.35 * attributes["font-size"] };
}
