// Builds the page's elements. Strings only ever become text nodes.

export const byId = (id) => document.getElementById(id);

export function element(tag, properties = {}, ...children) {
  const made = Object.assign(document.createElement(tag), properties);
  made.append(...children.filter(Boolean));
  return made;
}

/** Fill an element with text, and hide it if there is none. */
export function showText(target, text) {
  target.textContent = text ?? "";
  target.hidden = !text;
}

/** The same for a message of the backend's, in which backticks enclose a command. */
export function showMessage(target, text) {
  const parts = (text ?? "").split(/`([^`]+)`/);
  target.replaceChildren(...parts.map((part, index) => (index % 2 ? element("code", {}, part) : part)));
  target.hidden = !text;
}

export const capitalized = (text) => text.charAt(0).toUpperCase() + text.slice(1);
export const percent = (share) => `${Math.round(100 * share)}%`;
export const signed = (value) => value.toLocaleString("en", { signDisplay: "exceptZero", maximumFractionDigits: 2 });
export const counted = (count, noun) => `${count} ${noun}${count === 1 ? "" : "s"}`;
export const pause = (milliseconds) => new Promise((resolve) => setTimeout(resolve, milliseconds));
