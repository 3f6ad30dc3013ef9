// Python's strings, its formatting, and JSON.

/** By code point, as Python counts. */
const letters = (text) => (/[\ud800-\udfff]/.test(text) ? [...text] : text);

function toText(value = "") {
  return typeof value === "string" ? value : (special(value, "__str__") ?? repr(value));
}

function repr(value) {
  if (value === null) return "None";
  if (typeof value === "boolean") return value ? "True" : "False";
  if (typeof value === "bigint") return String(value);
  if (typeof value === "number") return floatText(value);
  if (typeof value !== "string") return special(value, "__repr__") ?? unsupported(`A ${typeOf(value).title} as text`);
  const inner = JSON.stringify(value).slice(1, -1).replaceAll('\\"', '"');
  return value.includes("'") && !value.includes('"') ? `"${inner}"` : `'${inner.replaceAll("'", "\\'")}'`;
}

// Numbers as text

const signOf = (number) => (number < 0 || Object.is(number, -0) ? "-" : "");
const scientific = (size, places) => size.toExponential(places).replace(/(e[-+])(\d)$/, "$10$2");

function floatText(number) {
  const size = Math.abs(number);
  if (!Number.isFinite(size)) return Number.isNaN(size) ? "nan" : `${signOf(number)}inf`;
  if (size && (size < 1e-4 || size >= 1e16)) return signOf(number) + scientific(size);
  return signOf(number) + size + (Number.isInteger(size) ? ".0" : "");
}

/** JavaScript rounds a tie up, and Python to the even digit. */
function fixed(size, places) {
  if ((size * 2 ** (places + 1)) % 2 !== 1) return size.toFixed(places);
  const down = size.toFixed(places + 1).replace(/\.?5$/, "");
  return down.at(-1) % 2 ? size.toFixed(places) : down;
}

function general(size, digits) {
  const exponent = Number(size.toExponential(digits - 1).split("e")[1]);
  const text = exponent < -4 || exponent >= digits ? scientific(size, digits - 1) : fixed(size, digits - 1 - exponent);
  return text.replace(/(\.\d*?)0*(?=e|$)/, "$1").replace(/\.(?=e|$)/, "");
}

function digitsOf(value, type, precision) {
  const base = { d: 10, x: 16, X: 16, o: 8, b: 2 }[type || (typeof value === "number" ? "" : "d")];
  if (base) return absolute(value).toString(base)[type === "X" ? "toUpperCase" : "toLowerCase"]();
  const [size, places] = [Math.abs(Number(value)), Number(precision ?? 6)];
  if (!Number.isFinite(size) || (!type && precision === undefined)) return floatText(size);
  if (type === "f" || type === "%") return type === "f" ? fixed(size, places) : `${fixed(size * 100, places)}%`;
  if (type === "e") return scientific(size, places);
  return general(size, places || 1).replace(/^\d+$/, type ? "$&" : "$&.0");
}

const SPECIFICATION = /^(?:(.)?([<>^=]))?([-+ ])?(0)?(\d+)?([,_])?(?:\.(\d+))?([sdxXobfeg%])?$/su;

function format(value, specification = "") {
  if (!specification) return toText(value);
  const [, filler, alignment, plus, zero, width = 0, separator, precision, type] =
    SPECIFICATION.exec(specification) ?? unsupported(`The format ${specification}`);
  value = plain(value);
  if (!isNumber(value)) return padded(toText(value).slice(0, precision), width, filler, alignment ?? "<");
  const sign = signOf(value) || (plus === "-" ? "" : (plus ?? ""));
  let digits = digitsOf(value, type, precision);
  if (separator) digits = digits.replace(/^\d+/, (whole) => whole.replace(/\B(?=(\d{3})+$)/g, separator));
  if (alignment === "=" || (zero && !alignment)) return sign + padded(digits, width - sign.length, filler ?? zero, ">");
  return padded(sign + digits, width, filler ?? zero, alignment ?? ">");
}

function padded(text, width, filler = " ", alignment) {
  const room = Math.max(Number(width) - letters(text).length, 0);
  const before = { "<": 0, ">": room, "^": room >> 1 }[alignment];
  return filler.repeat(before) + text + filler.repeat(room - before);
}

// Strings

function formatFields(self, ...given) {
  const keywords = keywordsOf(this);
  let next = 0;
  return self.replace(/\{\{|\}\}|\{([^{}!:]*)(![rs])?(?::([^{}]*))?\}/g, (whole, name, conversion, specification) => {
    if (name === undefined) return whole[0];
    const value = /^\d*$/.test(name) ? given[name || next++] : keywords.get(name);
    if (value === undefined) unsupported(`The field ${whole}`);
    return format(conversion === "!r" ? repr(value) : value, specification);
  });
}

function formatPercent(self, values) {
  const given = isTuple(values) ? [...values] : [values];
  return self.replace(/%([-+]?)([\d.]*)(.)/g, (whole, flag, size, type) => {
    if (type === "%") return type;
    const value = ({ s: toText, r: repr, d: int, i: int }[type] ?? plain)(given.shift());
    const alignment = flag === "-" ? "<" : size[0] === "0" ? "" : ">";
    return format(value, alignment + flag.replace("-", "") + size + type.replace(/[ri]/, ""));
  });
}

function stripped(text, unwanted, left, right) {
  const goes = (letter) => (unwanted === null ? /\s/.test(letter) : unwanted.includes(letter));
  let [start, end] = [0, text.length];
  while (left && start < end && goes(text[start])) start++;
  while (right && start < end && goes(text[end - 1])) end--;
  return text.slice(start, end);
}

function split(self, sep = null, maxsplit = -1n) {
  const parts = sep === null ? (self.match(/\S+/g) ?? []) : self.split(sep);
  if (maxsplit < 0 || parts.length <= maxsplit) return parts;
  const rest = parts.splice(Number(maxsplit));
  return [...parts, sep === null ? self.replace(RegExp(`^\\s*(\\S+\\s+){${maxsplit}}`), "") : rest.join(sep)];
}

const backward = (text) => [...text].reverse().join("");
const ord = (letter) => BigInt(letter.codePointAt(0));
const around = (text, mark, at) => tupleOf([text.slice(0, at), mark, text.slice(at + mark.length)]);
const position = (text, at) => BigInt(at < 0 ? at : letters(text.slice(0, at)).length);
const capitalize = (self) => self.slice(0, 1).toUpperCase() + self.slice(1).toLowerCase();
const repeatedText = (self, times) => (isWhole(times) ? self.repeat(Math.max(Number(times), 0)) : undefined);
const matching = (pattern) => (self) => pattern.test(self);

const str = defineType("str", toText, {
  __len__: (self) => BigInt(letters(self).length),
  __iter__: (self) => [...self],
  __contains__: (self, part) => self.includes(part),
  __getitem__(self, key) {
    const all = letters(self);
    return key instanceof Slice
      ? key
          .places(all.length)
          .map((at) => all[at])
          .join("")
      : all[placeIn(all.length, key)];
  },
  __add__: (self, other) => (typeof other === "string" ? self + other : undefined),
  __mul__: repeatedText,
  __rmul__: repeatedText,
  __mod__: formatPercent,
  format: formatFields,
  join: (self, items) => itemsOf(items).join(self),
  split,
  rsplit(self, sep = null, maxsplit = -1n) {
    const parts = split(backward(self), sep && backward(sep), maxsplit);
    return parts.map(backward).reverse();
  },
  splitlines: (self) => (self ? self.replace(/\r?\n$/, "").split(/\r?\n/) : []),
  partition: (self, mark) => (self.includes(mark) ? around(self, mark, self.indexOf(mark)) : tupleOf([self, "", ""])),
  rpartition: (self, mark) =>
    self.includes(mark) ? around(self, mark, self.lastIndexOf(mark)) : tupleOf(["", "", self]),
  strip: (self, unwanted = null) => stripped(self, unwanted, true, true),
  lstrip: (self, unwanted = null) => stripped(self, unwanted, true, false),
  rstrip: (self, unwanted = null) => stripped(self, unwanted, false, true),
  removeprefix: (self, start) => (self.startsWith(start) ? self.slice(start.length) : self),
  removesuffix: (self, end) => (self.endsWith(end) ? self.slice(0, self.length - end.length) : self),
  replace: (self, old, other, count = -1n) => split(self, old, count).join(other),
  startswith: (self, starts) => [starts].flat().some((start) => self.startsWith(start)),
  endswith: (self, ends) => [ends].flat().some((end) => self.endsWith(end)),
  find: (self, part, start = 0n) => position(self, self.indexOf(part, Number(start))),
  rfind: (self, part) => position(self, self.lastIndexOf(part)),
  index: (self, part) => (self.includes(part) ? position(self, self.indexOf(part)) : raise(ValueError, "not found")),
  count: (self, part) => BigInt(self.split(part).length - 1),
  lower: (self) => self.toLowerCase(),
  casefold: (self) => self.toLowerCase(),
  upper: (self) => self.toUpperCase(),
  swapcase: (self) => self.replace(/./gsu, (one) => (/\p{Ll}/u.test(one) ? one.toUpperCase() : one.toLowerCase())),
  capitalize,
  title: (self) => self.replace(/\p{L}+/gu, capitalize),
  ljust: (self, width, filler) => padded(self, width, filler, "<"),
  rjust: (self, width, filler) => padded(self, width, filler, ">"),
  center: (self, width, filler) =>
    padded(width % 2n ? padded(self, width - 1n, filler, "^") : self, width, filler, width % 2n ? ">" : "^"),
  zfill: (self, width) =>
    self.replace(/^([-+]?)(.*)/, (_, sign, rest) => sign + rest.padStart(Number(width) - sign.length, 0)),
  isdigit: matching(/^\p{Nd}+$/u),
  isalpha: matching(/^\p{L}+$/u),
  isalnum: matching(/^[\p{L}\p{N}]+$/u),
  isspace: matching(/^\s+$/),
  isascii: matching(/^[\0-\x7f]*$/),
  isprintable: matching(/^(?: |[^\p{C}\p{Z}])*$/u),
  isupper: (self) => self !== self.toLowerCase() && self === self.toUpperCase(),
  islower: (self) => self !== self.toUpperCase() && self === self.toLowerCase(),
});

const PRIMITIVES = { boolean: bool, bigint: int, number: float, string: str };

const bytes = defineType("bytes", missing("bytes()"), {
  fromhex: staticMethod((text) => {
    if (!/^([0-9a-f]{2})*$/i.test(text)) raise(ValueError, "non-hexadecimal number found in fromhex()");
    return tupleOf((text.match(/../g) ?? []).map((pair) => BigInt(`0x${pair}`)));
  }),
});

// JSON, in which 1 and 1.0 differ and a seed keeps all its digits

function dumps(value, allow_nan = true, sort_keys = false) {
  const inner = (part) => dumps(part, allow_nan, sort_keys);
  if (value instanceof NDArray && !value.shape.length) value = plain(value);
  if (typeof value === "string") {
    return JSON.stringify(value).replace(/[^\0-~]/g, (unit) => `\\u${unit.charCodeAt(0).toString(16).padStart(4, 0)}`);
  }
  if (typeof value === "number" && Number.isFinite(value)) return floatText(value);
  if (typeof value === "number" && !allow_nan) raise(ValueError, "Out of range float values are not JSON compliant");
  if (value === null || isNumber(value)) return String(value);
  if (Array.isArray(value)) return `[${value.map(inner).join(", ")}]`;
  if (!isInstance(value, dict)) raise(WrongType, `a ${typeOf(value).title} is not JSON serializable`);
  const keys = sort_keys ? sorted(value) : value.keys();
  return `{${keys.map((key) => `${inner(toText(key))}: ${inner(value.get(key))}`).join(", ")}}`;
}

function loads(text) {
  const tagged = (token) => (token[0] === '"' ? `"s${token.slice(1)}` : `"n${token}"`);
  const revived = (_, value) => {
    if (typeof value !== "string") {
      const isObject = value !== null && typeof value === "object" && !Array.isArray(value);
      return isObject ? new Dict(Object.entries(value).map(([key, part]) => [key.slice(1), part])) : value;
    }
    return value[0] === "s" ? value.slice(1) : (/[.eE]/.test(value) ? Number : BigInt)(value.slice(1));
  };
  try {
    JSON.parse(text);
    return JSON.parse(text.replace(/"[^"\\]*(?:\\.[^"\\]*)*"|-?\d[-+.\deE]*/g, tagged), revived);
  } catch (error) {
    raise(ValueError, error.message);
  }
}

/** It breaks lines at spaces alone. */
function wrap(text, width = 70n, subsequent_indent = "", break_on_hyphens) {
  const lines = [];
  for (const word of split(text)) {
    if (lines.length && lines.at(-1).length + word.length < width) lines.push(`${lines.pop()} ${word}`);
    else lines.push((lines.length ? subsequent_indent : "") + word);
  }
  return lines;
}

const inBase = (prefix, base) => (value) => signOf(value) + prefix + absolute(int(value)).toString(base);

offer("builtins", { str, bytes, repr, format, hex: inBase("0x", 16), bin: inBase("0b", 2) });
offer("builtins", { chr: (code) => String.fromCodePoint(toNumber(code)), ord });
offer("textwrap", { wrap });
offer("json", { dumps, loads });
