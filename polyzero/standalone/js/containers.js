// Python's lists, tuples, ranges and dicts.

const ELLIPSIS = new Instance(defineClass("ellipsis"));

class Slice {
  constructor(start, stop, step) {
    [this.start, this.stop, this.step] = [start, stop, step].map((bound) => (bound === null ? null : toNumber(bound)));
  }

  /** Where it starts in a sequence of this length, how many items it takes, and its step. */
  within(length) {
    const step = this.step ?? 1;
    const [least, most] = step > 0 ? [0, length] : [-1, length - 1];
    const clamped = (bound) => Math.min(Math.max(bound < 0 ? bound + length : bound, least), most);
    const start = this.start === null ? (step > 0 ? least : most) : clamped(this.start);
    const stop = this.stop === null ? (step > 0 ? most : least) : clamped(this.stop);
    return [start, Math.max(Math.ceil((stop - start) / step), 0), step];
  }

  places(length) {
    const [start, count, step] = this.within(length);
    return filled(count, (at) => start + at * step);
  }
}

Slice.prototype.type = defineType("slice", (...bounds) => {
  return bounds.length === 1 ? new Slice(null, bounds[0], null) : new Slice(bounds[0], bounds[1], bounds[2] ?? null);
});

function filled(length, item) {
  const items = [];
  for (let at = 0; at < length; at++) items.push(item(at));
  return items;
}

function placeIn(length, index) {
  const at = toNumber(index);
  return at >= -length && at < length ? (at < 0 ? at + length : at) : raise(IndexError, "index out of range");
}

// Sequences

const tupleOf = (items) => Object.assign(items, { type: tuple });
const isTuple = (value) => Array.isArray(value) && Boolean(value.type) && value.type !== deque;
const like = (model, items) => (isTuple(model) ? tupleOf(items) : items);
const isWhole = (value) => typeof value === "bigint" || typeof value === "boolean";
const repeated = (self, times) => {
  return isWhole(times)
    ? like(
        self,
        filled(Number(times), () => self).flatMap((items) => items),
      )
    : undefined;
};

function indexIn(items, item, start = 0n) {
  const at = items.findIndex((each, place) => place >= start && same(each, item));
  return at < 0 ? raise(ValueError, `${repr(item)} is not in the list`) : BigInt(at);
}

const SEQUENCE = {
  __len__: (self) => BigInt(self.length),
  __getitem__(self, key) {
    if (!(key instanceof Slice)) return self[placeIn(self.length, key)];
    return like(
      self,
      key.places(self.length).map((at) => self[at]),
    );
  },
  __add__: (self, other) => (Array.isArray(other) ? like(self, [...self, ...other]) : undefined),
  __mul__: repeated,
  __rmul__: repeated,
  __eq__(self, other) {
    const alike = Array.isArray(other) && isTuple(self) === isTuple(other) && self.length === other.length;
    return alike && self.every((item, at) => same(item, other[at]));
  },
  index: indexIn,
  count: (self, item) => BigInt(self.filter((each) => same(each, item)).length),
};

function sorted(items, key = null, reverse = false) {
  const keyed = itemsOf(items).map((item) => [key ? callable(key)(item) : item, item]);
  const sign = truth(reverse) ? -1 : 1;
  keyed.sort(([a], [b]) => sign * (truth(lt(b, a)) - truth(lt(a, b))));
  return keyed.map(([, item]) => item);
}

function extend(self, items) {
  for (const item of itemsOf(items)) self.push(item);
  return self;
}

/** A method that is called for its effect. */
function procedure(method) {
  const quiet = (...given) => (method(...given), null);
  return Object.assign(quiet, { signature: signatureOf(method) });
}

const tuple = defineType("tuple", (items = []) => tupleOf(itemsOf(items)), {
  ...SEQUENCE,
  __repr__: (self) => `(${self.map(repr).join(", ")}${self.length === 1 ? "," : ""})`,
});

const list = defineType("list", (items = []) => itemsOf(items), {
  ...SEQUENCE,
  __repr__: (self) => `[${self.map(repr).join(", ")}]`,
  __iadd__: extend,
  __setitem__(self, key, value) {
    if (!(key instanceof Slice)) return void (self[placeIn(self.length, key)] = value);
    const [[start, count, step], items] = [key.within(self.length), itemsOf(value)];
    if (step === 1) self.splice(start, count, ...items);
    else key.places(self.length).forEach((at, index) => (self[at] = items[index]));
  },
  __delitem__(self, key) {
    const places = key instanceof Slice ? key.places(self.length) : [placeIn(self.length, key)];
    for (const at of places.sort((a, b) => b - a)) self.splice(at, 1);
  },
  append: procedure((self, item) => self.push(item)),
  extend: procedure(extend),
  insert: procedure((self, at, item) => self.splice(toNumber(at), 0, item)),
  remove: procedure((self, item) => self.splice(Number(indexIn(self, item)), 1)),
  clear: procedure((self) => self.splice(0)),
  reverse: procedure((self) => self.reverse()),
  sort: procedure((self, key, reverse) => extend(self, sorted(self.splice(0), key, reverse))),
  pop: (self, at = -1n) => self.splice(placeIn(self.length, at), 1)[0],
  copy: (self) => [...self],
});

const deque = defineType(
  "deque",
  (items = [], maxlen = null) => Object.assign(itemsOf(items), { type: deque, most: Number(maxlen ?? Infinity) }),
  {
    append: procedure((self, item) => self.push(item) > self.most && self.shift()),
    appendleft: procedure((self, item) => self.unshift(item) > self.most && self.pop()),
    rotate: procedure((self, n = 1n) => self.push(...self.splice(0, remainder(-toNumber(n), self.length)))),
    popleft: (self) => invoke(self, "pop", 0n),
  },
  list.mro,
);

function makeRange(...bounds) {
  const [start, stop, step = 1] = (bounds.length === 1 ? [0, ...bounds] : bounds).map(toNumber);
  return Object.assign(
    filled(Math.ceil((stop - start) / step), (at) => BigInt(start + at * step)),
    { type: range },
  );
}

const range = defineType("range", makeRange, SEQUENCE);

function recordText({ type }, values) {
  const parts = fieldsOf(type).map(([name], at) => `${name}=${repr(values[at])}`);
  return `${type.title}(${parts.join(", ")})`;
}

/** A named tuple has `fields` and reads each by its name. */
function nameFields(type, fields) {
  type.fields = fields;
  const names = fields.map(([name]) => name);
  names.forEach((name, at) => (type.members[name] = property((self) => self[at])));
  Object.assign(type.members, {
    __repr__: (self) => recordText(self, self),
    _fields: tupleOf(names),
    _make: classMethod((own, items) => own(...iterate(items))),
    _asdict: (self) => new Dict(names.map((name, at) => [name, self[at]])),
    _replace(self) {
      const changes = keywordsOf(this);
      return type(...names.map((name, at) => changes.get(name, self[at])));
    },
  });
}

// Dicts

const identities = new WeakMap();
let identitiesGiven = 0n;

function id(value) {
  if (!identities.has(value)) identities.set(value, ++identitiesGiven);
  return identities.get(value);
}

/** What a Map tells apart exactly when Python does. */
function keyOf(value) {
  value = plain(value);
  if (typeof value === "string") return value[0] === "\0" ? `\0"${value}` : value;
  if (isNumber(value)) return typeof value === "number" && !Number.isInteger(value) ? value : BigInt(value);
  const parts = Array.isArray(value) ? value : value && special(value, "__key__");
  if (!parts) return value;
  const spelled = (key) =>
    Object(key) === key ? `#${id(key)}` : typeof key === "string" ? `${key.length}"${key}` : key;
  return `\0(${parts.map((part) => spelled(keyOf(part)))})`;
}

class Dict {
  #entries = new Map();

  constructor(entries = [], type = dict) {
    this.type = type;
    for (const [key, value] of entries) this.set(key, value);
  }

  get size() {
    return this.#entries.size;
  }

  has(key) {
    return this.#entries.has(keyOf(key));
  }

  get(key, fallback) {
    const entry = this.#entries.get(keyOf(key));
    return entry ? entry[1] : fallback;
  }

  set(key, value) {
    const hashed = keyOf(key);
    const entry = this.#entries.get(hashed);
    if (entry) entry[1] = value;
    else this.#entries.set(hashed, [key, value]);
    return value;
  }

  take(key, fallback) {
    const value = this.get(key, fallback);
    this.#entries.delete(keyOf(key));
    return value === undefined ? raise(KeyError, repr(key)) : value;
  }

  entries() {
    return [...this.#entries.values()];
  }

  keys() {
    return this.entries().map(([key]) => key);
  }
}

const entriesOf = (items) => (items?.type?.mro.includes(dict) ? items.entries() : itemsOf(items).map(itemsOf));

function update(self, items = []) {
  for (const [key, value] of [...entriesOf(items), ...keywordsOf(this).entries()]) self.set(key, value);
  return self;
}

function makeDict(items = []) {
  return update.call(keywordsOf(this), new Dict(), items);
}

const dict = defineType("dict", makeDict, {
  __len__: (self) => BigInt(self.size),
  __contains__: (self, key) => self.has(key),
  copy: (self) => Object.assign(new Dict(self.entries()), self),
  clear: procedure((self) => self.keys().forEach((key) => self.take(key))),
  __iter__: (self) => self.keys(),
  __repr__: (self) =>
    `{${self
      .entries()
      .map(([key, value]) => `${repr(key)}: ${repr(value)}`)
      .join(", ")}}`,
  __getitem__: (self, key) => (self.has(key) ? self.get(key) : invoke(self, "__missing__", key)),
  __missing__: (self, key) => raise(KeyError, repr(key)),
  __setitem__: (self, key, value) => self.set(key, value),
  __delitem__: (self, key) => self.take(key),
  __or__: (self, other) => update(new Dict(self.entries()), other),
  __ior__: (self, other) => update(self, other),
  __eq__(self, other) {
    const agrees = ([key, value]) => other.has(key) && same(value, other.get(key));
    return isInstance(other, dict) && self.size === other.size && self.entries().every(agrees);
  },
  keys: (self) => keysView(self.keys()),
  values: (self) => self.entries().map(([, value]) => value),
  items: (self) => self.entries().map((entry) => tupleOf([...entry])),
  get: (self, key, default$ = null) => self.get(key, default$),
  pop: (self, key, default$) => self.take(key, default$),
  popitem(self) {
    const key = self.size ? self.keys().at(-1) : raise(KeyError, "the dictionary is empty");
    return tupleOf([key, self.take(key)]);
  },
  setdefault: (self, key, default$ = null) => (self.has(key) ? self.get(key) : self.set(key, default$)),
  update(self, items) {
    update.call(keywordsOf(this), self, items);
    return null;
  },
  fromkeys: staticMethod((keys, value = null) => new Dict(itemsOf(keys).map((key) => [key, value]))),
});

const defaultdict = defineType(
  "defaultdict",
  (factory, items = []) => Object.assign(new Dict(entriesOf(items), defaultdict), { factory }),
  { __missing__: (self, key) => self.set(key, self.factory()) },
  dict.mro,
);

function tally(self, items = [], change = add) {
  const counts = isInstance(items, dict) ? items.entries() : itemsOf(items).map((item) => [item, 1n]);
  for (const [item, count] of counts) self.set(item, change(self.get(item, 0n), count));
  return self;
}

/** Each item of either counter, with `combine` of its two counts. */
function pairedCounts(one, other, combine) {
  const items = update(new Dict(one.entries()), other).keys();
  return items.map((item) => [item, combine(one.get(item, 0n), other.get(item, 0n))]);
}

function counterOperator(combine) {
  return (self, other) => {
    const kept = pairedCounts(self, other, combine).filter(([, count]) => count > 0);
    return new Dict(kept, Counter);
  };
}

const counterTest = (test) => (self, other) => pairedCounts(self, other, test).every(([, holds]) => holds);

const Counter = defineType(
  "Counter",
  (items) => tally(new Dict([], Counter), items),
  {
    __missing__: () => 0n,
    __add__: counterOperator(add),
    __sub__: counterOperator(sub),
    __and__: counterOperator((a, b) => min(a, b)),
    __or__: counterOperator((a, b) => max(a, b)),
    __le__: counterTest(le),
    __ge__: counterTest(ge),
    update: procedure(tally),
    subtract: procedure((self, items) => tally(self, items, sub)),
    elements: (self) => self.entries().flatMap(([item, count]) => mul([item], count)),
    total: (self) => sum(invoke(self, "values")),
    most_common: (self, n = null) =>
      sorted(invoke(self, "items"), (item) => item[1], true).slice(0, Number(n ?? self.size)),
  },
  dict.mro,
);

offer("builtins", { list, tuple, range, dict, sorted, id, slice: Slice.prototype.type });
offer("collections", { deque, defaultdict, Counter });
