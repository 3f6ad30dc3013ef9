// Python's numbers and operators.

const isNumber = (value) => typeof value === "bigint" || typeof value === "number" || typeof value === "boolean";

/** A NumPy scalar that stays an array of no dimensions, as Python's own number. Anything else is left as it is. */
const plain = (value) => (value instanceof NDArray && value.size === 1 ? value.values()[0] : value);

const isIntEnum = (value) => value instanceof NDArray && Boolean(value.type.cases);

function toNumber(value) {
  value = plain(value);
  return isNumber(value) ? Number(value) : raise(WrongType, `'${typeOf(value).title}' is not a number`);
}

function truth(value) {
  if (typeof value !== "object" || value === null) return Boolean(value) || Number.isNaN(value);
  const { mro } = typeOf(value);
  const test = lookUp(mro, "__bool__") ?? lookUp(mro, "__len__");
  return !test || Boolean(test(value));
}

const bitLength = (value) => BigInt(value ? absolute(BigInt(value)).toString(2).length : 0);
const int = defineType("int", toInteger, {
  bit_length: bitLength,
  bit_count: (self) => BigInt(absolute(BigInt(self)).toString(2).replaceAll("0", "").length),
});
const bool = defineType("bool", (value = false) => truth(value), {}, int.mro);
const float = defineType("float", toFloat, { is_integer: (self) => Number.isInteger(self) });

function toInteger(value = 0n, base = 10n) {
  value = plain(value);
  if (typeof value === "number")
    return Number.isFinite(value) ? BigInt(Math.trunc(value)) : raise(ValueError, "no int");
  if (typeof value !== "string") return isNumber(value) ? BigInt(value) : BigInt(toNumber(value));
  const [, sign, digits = ""] = /^\s*([-+]?)([0-9a-z]+)\s*$/i.exec(value) ?? [];
  const places = [...digits].map((digit) => BigInt(parseInt(digit, 36)));
  if (!digits || places.some((place) => place >= base)) raise(ValueError, `invalid literal for int(): ${repr(value)}`);
  return places.reduce((total, place) => total * base + place, 0n) * (sign === "-" ? -1n : 1n);
}

function toFloat(value = 0) {
  if (typeof value !== "string") return toNumber(value);
  const number = value.trim() ? Number(value.replace(/inf$/i, "Infinity")) : NaN;
  return Number.isNaN(number) && value !== "nan" ? raise(ValueError, `${repr(value)} is not a number`) : number;
}

// Arithmetic

/** A special method's answer, or undefined. */
const special = (value, name, ...given) => lookUp(typeOf(value).mro, name)?.(value, ...given);

function binary(name, onIntegers, onFloats = onIntegers, kind = undefined) {
  const [forward, reflected] = [`__${name}__`, `__r${name}__`];
  const logical = ["and", "or", "xor"].includes(name);
  const operation = (a, b) => {
    if (isNumber(a) && isNumber(b)) {
      if (typeof a === "number" || typeof b === "number") return onFloats(Number(a), Number(b));
      const result = onIntegers(BigInt(a), BigInt(b));
      return logical && typeof a === "boolean" && typeof b === "boolean" ? result === 1n : result;
    }
    if (isIntEnum(a)) return operation(plain(a), b);
    if (isIntEnum(b)) return operation(a, plain(b));
    if (a instanceof NDArray || b instanceof NDArray) return elementwise(operation, [a, b], kind);
    const result = special(a, forward, b) ?? special(b, reflected, a);
    if (result !== undefined) return result;
    if (name === "or" && [a, b].flat().every((each) => each === null || each.mro))
      return [a ?? NoneType, b ?? NoneType];
    if ([a, b].some(isNumber) && [a, b].some(Array.isArray)) return elementwise(operation, [a, b], kind);
    raise(WrongType, `cannot ${name} '${typeOf(a).title}' and '${typeOf(b).title}'`);
  };
  return Object.assign(operation, { inPlace: `__i${name}__` });
}

const nonzero = (divisor) => divisor || raise(ZeroDivisionError, "division by zero");

function remainder(a, b) {
  const rest = a % b;
  return rest && rest < 0 !== b < 0 ? rest + b : rest;
}

const add = binary("add", (a, b) => a + b);
const sub = binary("sub", (a, b) => a - b);
const mul = binary("mul", (a, b) => a * b);
const truediv = binary("truediv", (a, b) => Number(a) / Number(b), undefined, "f");
const floordiv = binary(
  "floordiv",
  (a, b) => (a - remainder(a, nonzero(b))) / b,
  (a, b) => Math.round((a - remainder(a, b)) / b),
);
const mod = binary("mod", (a, b) => remainder(a, nonzero(b)), remainder);
const pow = binary("pow", (a, b) => (b < 0 ? Number(a) ** Number(b) : a ** b), Math.pow);
const bitand = binary("and", (a, b) => a & b);
const bitor = binary("or", (a, b) => a | b);
const bitxor = binary("xor", (a, b) => a ^ b);
const lshift = binary("lshift", (a, b) => a << b);
const rshift = binary("rshift", (a, b) => a >> b);
const divmod = (a, b) => tupleOf([floordiv(a, b), mod(a, b)]);

function inPlace(operation, a, b) {
  if (!(a instanceof NDArray && a.shape.length)) return special(a, operation.inPlace, b) ?? operation(a, b);
  a.assign(operation(a, b));
  return a;
}

function unary(name, onNumbers) {
  return (a) => (isNumber(a) ? onNumbers(a) : a instanceof NDArray ? elementwise(onNumbers, [a]) : invoke(a, name));
}

const counted = (a) => (typeof a === "boolean" ? BigInt(a) : a);
const positive = unary("__pos__", counted);
const negative = unary("__neg__", (a) => -counted(a));
const absolute = unary("__abs__", (a) => (typeof a === "number" ? Math.abs(a) : a < 0 ? -a : BigInt(a)));
const invert = unary("__invert__", (a) => (typeof a === "boolean" ? !a : ~a)); // only NumPy's bools are inverted

// Comparison

function eq(a, b) {
  if (isNumber(a) && isNumber(b)) return a == b;
  if (a instanceof NDArray || b instanceof NDArray) {
    return [a, b].every(isArrayLike) && elementwise(eq, [a, b], "b");
  }
  return a === b || Boolean(special(a, "__eq__", b));
}

const ne = (a, b) => invert(eq(a, b));
const same = (a, b) => a === b || truth(eq(a, b));

function ordering(name, mirrored, test) {
  return function compare(a, b) {
    if ((isNumber(a) && isNumber(b)) || (typeof a === "string" && typeof b === "string")) return test(a, b);
    if (a instanceof NDArray || b instanceof NDArray) return elementwise(compare, [a, b], "b");
    if (Array.isArray(a) && Array.isArray(b)) {
      const at = a.findIndex((item, index) => index < b.length && !same(item, b[index]));
      return at < 0 ? test(a.length, b.length) : compare(a[at], b[at]);
    }
    return special(a, name, b) ?? special(b, mirrored, a) ?? raise(WrongType, "these cannot be ordered");
  };
}

const lt = ordering("__lt__", "__gt__", (a, b) => a < b);
const le = ordering("__le__", "__ge__", (a, b) => a <= b);
const gt = ordering("__gt__", "__lt__", (a, b) => a > b);
const ge = ordering("__ge__", "__le__", (a, b) => a >= b);
const is = (a, b) => a === b;
const isNot = (a, b) => a !== b;

function isIn(item, items) {
  const answer = special(items, "__contains__", item);
  return answer === undefined ? itemsOf(items).some((each) => same(each, item)) : truth(answer);
}

const notIn = (item, items) => !isIn(item, items);

// Items

const getItem = (owner, key) => invoke(isNumber(owner) ? asarray(owner) : owner, "__getitem__", key);
const setItem = (value, owner, key) => invoke(owner, "__setitem__", key, value);
const len = (items) => invoke(items, "__len__");

offer("builtins", { int, bool, float, len, divmod, pow, abs: absolute });
offer("operator", { add, sub, mul, truediv, floordiv, mod, neg: negative, and_: bitand, or_: bitor, xor: bitxor });
offer("operator", { eq, ne, lt, le, gt, ge });
