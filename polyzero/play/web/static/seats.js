// How a seat looks, and who sits in it: null for a person, or the name of a bot's level.

import { capitalized, element } from "./dom.js";

// The kit's PLAYER_COLORS, in their order. A side that is named for one of them gets it.
const COLORS = {
  black: "#23272e",
  white: "#f7f3ea",
  red: "#c8452f",
  blue: "#2f7fc1",
  green: "#3f9b58",
  yellow: "#e0a82e",
  purple: "#8a5bb5",
  teal: "#36a9a5",
};

export function sideColor(sides, seat) {
  const name = sides[seat].toLowerCase();
  if (Object.hasOwn(COLORS, name)) return COLORS[name];
  if (sides.length === 1) return COLORS.teal;
  const number = Number(/^player (\d+)$/.exec(name)?.[1] ?? seat + 1); // the colour follows a side through a swap
  return Object.values(COLORS)[(number - 1) % 8];
}

export function chip(sides, seat) {
  const made = element("span", { className: "chip" });
  made.style.background = sideColor(sides, seat);
  return made;
}

/** A side's colour and name, with a menu of who plays it. Without `onChange` that is fixed. */
export function seatRow({ sides, seat, level, levels, detail, onChange }) {
  const choices = levels.map((name) => new Option(levels.length > 1 ? `Bot: ${capitalized(name)}` : "Bot", name));
  const menu = element("select", { ariaLabel: `Who plays ${sides[seat]}`, disabled: !onChange });
  menu.append(new Option("Person", ""), ...choices);
  menu.value = level ?? "";
  menu.onchange = () => onChange(menu.value || null);
  const name = element("div", {}, element("strong", {}, sides[seat]), detail && element("small", {}, detail));
  return element("div", { className: "seat" }, chip(sides, seat), name, menu);
}
