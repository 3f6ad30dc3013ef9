// Python's other built-in functions, and the parts of its standard library that drawings use.

function* lazily(items) {
  yield* iterate(items);
}

function* zip(...sequences) {
  const strict = keywordsOf(this).get("strict");
  const sources = sequences.map((items) => lazily(items));
  while (sources.length) {
    const steps = sources.map((source) => source.next());
    if (steps.some((step) => step.done)) {
      return strict && !steps.every((step) => step.done) && raise(ValueError, "zip() got sequences of other lengths");
    }
    yield tupleOf(steps.map((step) => step.value));
  }
}

function* enumerate(items, start = 0n) {
  for (const item of iterate(items)) yield tupleOf([start++, item]);
}

function* starmap(change, items) {
  for (const given of iterate(items)) yield callable(change)(...iterate(given));
}

function* filter(test, items) {
  for (const item of iterate(items)) if (truth(test ? callable(test)(item) : item)) yield item;
}

function extreme(beats) {
  return function (...given) {
    const keywords = keywordsOf(this);
    const [items, key] = [given.length > 1 ? given : itemsOf(given[0]), keywords.get("key")];
    if (!items.length) return keywords.has("default") ? keywords.get("default") : raise(ValueError, "it is empty");
    const keys = key ? items.map((item) => callable(key)(item)) : items;
    return items[keys.reduce((best, each, at) => (truth(beats(each, keys[best])) ? at : best), 0)];
  };
}

const [min, max] = [extreme(lt), extreme(gt)];
const sum = (items, start = 0n) => itemsOf(items).reduce((total, item) => add(total, item), start);
const prod = (items, start = 1n) => itemsOf(items).reduce((total, item) => mul(total, item), start);

function round(number, ndigits = null) {
  number = plain(number);
  if (ndigits < 0) return mul(round(truediv(number, 10n ** -ndigits), 0n), 10n ** -ndigits);
  if (typeof number !== "number") return int(number);
  const rounded = Number.isFinite(number) ? Number(signOf(number) + fixed(Math.abs(number), Number(ndigits))) : number;
  return ndigits === null ? int(rounded) : rounded;
}

function getattr(owner, name, default$) {
  const found = default$ === undefined ? getAttribute(owner, name) : findAttribute(owner, name);
  return found === undefined ? default$ : found;
}

offer("builtins", {
  zip,
  enumerate,
  filter,
  min,
  max,
  sum,
  round,
  getattr,
  next,
  iter: lazily,
  isinstance: isInstance,
});
offer("builtins", {
  map: (change, ...sequences) => starmap(change, zip(...sequences)),
  reversed: (items) => lazily(itemsOf(items).reverse()),
  any: (items) => !filter(null, items).next().done,
  all: (items) => filter((item) => !truth(item), items).next().done,
  callable: (value) => typeof value === "function" || findAttribute(value, "__call__") !== undefined,
  hasattr: (owner, name) => findAttribute(owner, name) !== undefined,
  setattr: procedure((owner, name, value) => setAttribute(value, owner, name)),
  vars: (owner) => new Dict(Object.entries(owner.attributes)),
  print: () => null,
});
library["builtins.print"].signature = { names: [], takesMore: true };

// math

const onNumbers =
  (change) =>
  (...given) =>
    change(...given.map(toNumber));
const gcd = (a, b) => (b ? gcd(b, a % b) : absolute(a));
const factorial = (n) => prod(range(1n, n + 1n));
const REAL_FUNCTIONS = {
  ...Object.fromEntries(
    "sin cos tan asin acos atan atan2 tanh exp log2 log10 sqrt hypot".split(" ").map((name) => [name, Math[name]]),
  ),
  log: (x, base = Math.E) => Math.log(x) / Math.log(base),
  radians: (x) => x * (Math.PI / 180),
  degrees: (x) => x * (180 / Math.PI),
  fabs: Math.abs,
  copysign: (x, y) => Math.abs(x) * (signOf(y) ? -1 : 1),
};
const REAL_TESTS = { isfinite: Number.isFinite, isnan: Number.isNaN, isinf: (x) => Math.abs(x) === Infinity };

for (const [name, change] of Object.entries({ ...REAL_FUNCTIONS, ...REAL_TESTS, pow: Math.pow })) {
  library[`math.${name}`] = onNumbers(change);
}
for (const name of ["floor", "ceil", "trunc"]) library[`math.${name}`] = (x) => int(Math[name](toNumber(x)));
offer("math", {
  prod,
  gcd: (a, b) => gcd(int(a), int(b)),
  lcm: (a, b) => absolute(mul(a, b)) / gcd(int(a), int(b)),
  factorial,
  comb: (n, k) => (k > n ? 0n : factorial(n) / factorial(k) / factorial(n - k)),
  isqrt: (n) => int(Math.sqrt(toNumber(n))),
  dist: (p, q) => Math.hypot(...itemsOf(zip(p, q)).map(([a, b]) => toNumber(sub(a, b)))),
  isclose: (a, b, rel_tol = 1e-9, abs_tol = 0) =>
    le(absolute(sub(a, b)), max(mul(rel_tol, max(absolute(a), absolute(b))), abs_tol)),
});

// itertools, functools and operator

function* islice(items, ...bounds) {
  const { start, stop, step } = library["builtins.slice"](...bounds);
  const source = lazily(items);
  for (let at = 0; at < (stop ?? Infinity); at++) {
    const { done, value } = source.next();
    if (done) return;
    if (at >= start && (at - start) % (step ?? 1) === 0) yield value;
  }
}

function* flattened(sequences) {
  for (const items of iterate(sequences)) yield* iterate(items);
}

function product(...sequences) {
  const pools = mul(sequences.map(itemsOf), keywordsOf(this).get("repeat", 1n));
  const grown = (rows, pool) => rows.flatMap((row) => pool.map((item) => [...row, item]));
  return lazily(pools.reduce(grown, [[]]).map(tupleOf));
}

/** Every way to pick `count` items, where `rest` says which are left after each. */
function picks(items, count, rest) {
  if (!count) return [tupleOf([])];
  return items.flatMap((item, at) => picks(rest(items, at), count - 1n, rest).map((more) => tupleOf([item, ...more])));
}

function* accumulate(items, func = add, initial = null) {
  let total = initial;
  if (total !== null) yield total;
  for (const item of iterate(items)) yield (total = total === null ? item : func(total, item));
}

function groupby(items, key = null) {
  const groups = [];
  for (const item of iterate(items)) {
    const mark = key ? key(item) : item;
    if (!groups.length || !same(groups.at(-1)[0], mark)) groups.push(tupleOf([mark, []]));
    groups.at(-1)[1].push(item);
  }
  return lazily(groups);
}

offer("itertools", {
  islice,
  product,
  accumulate,
  groupby,
  starmap,
  chain: defineType("chain", (...sequences) => flattened(sequences), { from_iterable: staticMethod(flattened) }),
  pairwise: (items) => ((all) => zip(all, all.slice(1)))(itemsOf(items)),
  combinations: (items, r) => lazily(picks(itemsOf(items), r, (all, at) => all.slice(at + 1))),
  permutations: (items, r) =>
    lazily(picks(itemsOf(items), r ?? len(items), (all, at) => all.filter((_, i) => i !== at))),
  zip_longest(...sequences) {
    const [rows, filler] = [sequences.map(itemsOf), keywordsOf(this).get("fillvalue", null)];
    const column = (at) => tupleOf(rows.map((row) => (at < row.length ? row[at] : filler)));
    return lazily(filled(Math.max(...rows.map((row) => row.length)), column));
  },
  *takewhile(test, items) {
    for (const item of iterate(items)) {
      if (!truth(test(item))) return;
      yield item;
    }
  },
  dropwhile(test, items) {
    let begun = false;
    return filter((item) => (begun ||= !truth(test(item))), items);
  },
  *count(start = 0n, step = 1n) {
    for (; ; start = add(start, step)) yield start;
  },
  *cycle(items) {
    for (const all = itemsOf(items); all.length;) yield* all;
  },
  *repeat(item, times = Infinity) {
    for (let done = 0; done < times; done++) yield item;
  },
});

/** For `functools.cache`. */
function remembering(target) {
  const known = new Dict();
  return function (...given) {
    const key = tupleOf([...given, ...keywordsOf(this).entries()]);
    return known.has(key) ? known.get(key) : known.set(key, callWith(target, given, keywordsOf(this)));
  };
}

offer("functools", {
  reduce: (change, items, ...first) => [...first, ...iterate(items)].reduce((total, item) => change(total, item)),
  partial(target, ...first) {
    const fixed = keywordsOf(this);
    return function (...given) {
      return callWith(target, [...first, ...given], bitor(fixed, keywordsOf(this)));
    };
  },
});

const getter =
  (get) =>
  (...keys) =>
  (owner) =>
    keys.length > 1 ? tupleOf(keys.map((key) => get(owner, key))) : get(owner, keys[0]);
offer("operator", { itemgetter: getter(getItem), attrgetter: getter(getAttribute) });

// heapq, which leaves a list in the order that CPython's does

function rise(heap, top, at) {
  for (let parent; at > top && truth(lt(heap[at], heap[(parent = (at - 1) >> 1)])); at = parent) {
    [heap[at], heap[parent]] = [heap[parent], heap[at]];
  }
}

/** To the bottom along the smaller children, and then up to its place. */
function sink(heap, top) {
  let at = top;
  for (let child; (child = 2 * at + 1) < heap.length; at = child) {
    if (child + 1 < heap.length && !truth(lt(heap[child], heap[child + 1]))) child++;
    [heap[at], heap[child]] = [heap[child], heap[at]];
  }
  rise(heap, top, at);
}

function heapreplace(heap, item) {
  const least = getItem(heap, 0n);
  heap[0] = item;
  sink(heap, 0);
  return least;
}

offer("heapq", {
  heapreplace,
  heappush: procedure((heap, item) => rise(heap, 0, heap.push(item) - 1)),
  heappop: (heap) => (heap.length > 1 ? heapreplace(heap, heap.pop()) : invoke(heap, "pop")),
  heappushpop: (heap, item) => (heap.length && truth(lt(heap[0], item)) ? heapreplace(heap, item) : item),
  heapify: procedure((heap) => {
    for (let top = (heap.length >> 1) - 1; top >= 0; top--) sink(heap, top);
  }),
  nsmallest: (n, items, key) => sorted(items, key).slice(0, toNumber(n)),
  nlargest: (n, items, key) => sorted(items, key, true).slice(0, toNumber(n)),
});

// bisect

function bisection(goesBefore) {
  return (a, x, lo = 0n, hi = null, key = null) => {
    const items = itemsOf(a).slice(Number(lo), Number(hi ?? len(a)));
    return lo + BigInt(items.filter((item) => truth(goesBefore(key ? key(item) : item, x))).length);
  };
}

offer("bisect", {
  bisect_left: bisection(lt),
  bisect_right: bisection(le),
  insort: (a, x) => invoke(a, "insert", bisection(le)(a, x), x),
});

// Objects

const SimpleNamespace = defineClass("SimpleNamespace", [], {
  __init__(self) {
    Object.assign(self.attributes, Object.fromEntries(keywordsOf(this).entries()));
  },
});

/** Gives a dataclass the methods that Python writes for it. */
function writeMethods(type, fields, comparable, ordered) {
  const values = (self) => fields.map(([name]) => self.attributes[name]);
  type.fields = fields;
  type.members.__init__ = function (self, ...given) {
    fieldValues(type, given, keywordsOf(this)).forEach((value, at) => (self.attributes[fields[at][0]] = value));
    special(self, "__post_init__");
  };
  type.members.__repr__ = (self) => recordText(self, values(self));
  if (!comparable) return;
  type.members.__eq__ = (self, other) => typeOf(other) === self.type && eq(values(self), values(other));
  type.members.__key__ = (self) => [self.type, ...values(self)];
  for (const [name, compare] of Object.entries(ordered ? { lt, le, gt, ge } : {})) {
    type.members[`__${name}__`] = (self, other) => compare(values(self), values(other));
  }
}

/** Gives an enum its `cases`, by value. That of an IntEnum is an array of no dimensions, which counts as a number. */
function nameCases(type, entries) {
  const [isInt, isText] = [int, str].map((base) => type.mro.includes(base));
  const labels = new Map();
  type.cases = new Dict();
  for (const [name, value] of entries) {
    const made = isInt ? Object.assign(asarray(value), { type }) : isText ? value : new Instance(type);
    if (!type.cases.has(value)) labels.set(type.cases.set(value, made), { name, value });
    type.members[name] = type.cases.get(value);
  }
  type.members.name = property((self) => labels.get(self).name);
  type.members.value = property((self) => labels.get(self).value);
  if (isInt) type.mro.splice(1, 0, NDArray.prototype.type);
  else type.members.__str__ = (self) => `${type.title}.${labels.get(self).name}`;
}

function caseOf(type, value) {
  const found = typeOf(value) === type ? value : type.cases.get(value);
  return found ?? raise(ValueError, `${repr(value)} is not a valid ${type.title}`);
}

const fieldEntries = (self) => fieldsOf(self.type).map(([name]) => [name, self.attributes[name]]);

function replace(self) {
  return callWith(self.type, [], update(new Dict(fieldEntries(self)), keywordsOf(this)));
}

/** One level of a copy, in which `part` makes each part. */
function rebuilt(value, part) {
  if (value?.type?.cases) return value;
  if (value instanceof Table) return union(value);
  if (value instanceof NDArray) return value.copy();
  if (Array.isArray(value))
    return Object.assign(
      value.map((item) => part(item)),
      value.type && { type: value.type },
    );
  if (value instanceof Dict)
    return Object.assign(new Dict(value.entries().map(([key, item]) => [key, part(item)])), value);
  if (!(value instanceof Instance)) return value;
  return new Instance(
    value.type,
    Object.fromEntries(Object.entries(value.attributes).map(([name, item]) => [name, part(item)])),
  );
}

const deepcopy = (value) => special(value, "__deepcopy__", null) ?? rebuilt(value, deepcopy);
const asdict = (value) => rebuilt(value instanceof Instance ? new Dict(fieldEntries(value)) : value, asdict);

offer("types", { SimpleNamespace });
offer("dataclasses", { replace, asdict });
offer("copy", { deepcopy, copy: (value) => rebuilt(value, (part) => part) });
offer("typing", { get_args: (choices) => choices, cast: (type, value) => value });
offer("collections.abc", { Mapping: dict, Sequence: [list, tuple, range, str] });

/** A `with` block, which leaves its manager once. */
class Context {
  constructor(manager) {
    this.manager = manager;
  }

  enter() {
    return invoke(this.manager, "__enter__");
  }

  exit(error = null) {
    const { manager } = this;
    if (!manager) return;
    this.manager = null;
    const known = error instanceof Instance ? error : null;
    const swallowed = truth(invoke(manager, "__exit__", known && known.type, known, null));
    if (error && !(known && swallowed)) throw error;
  }
}

const nullcontext = defineClass("nullcontext", [], { __enter__: () => null, __exit__: () => false });
const suppress = defineClass("suppress", nullcontext.mro, {
  __init__: (self, ...types) => void (self.attributes.types = types),
  __exit__: (self, type, error) => isInstance(error, self.attributes.types),
});

offer("contextlib", { nullcontext, suppress });
offer("numpy", { errstate: nullcontext });

const clock = () => (globalThis.performance ?? Date).now() / 1000;
offer("time", { monotonic: clock, perf_counter: clock });
