// Python's sets. A drawing may depend on the order of their items, so they grow, probe and combine as CPython's do.

const [UNUSED, REMOVED] = [Symbol("unused"), Symbol("removed")];
const wrapped = (whole) => BigInt.asUintN(64, whole);

/** CPython's, for whole numbers, and tuples and dataclasses of them. Any other differs from process to process. */
function hashOf(value) {
  value = plain(value);
  if (value instanceof Instance && lookUp(value.type.mro, "__key__")) value = special(value, "__key__").slice(1);
  if (isWhole(value)) return wrapped(value == -1 ? -2n : BigInt(value) % (2n ** 61n - 1n));
  if (!Array.isArray(value)) return [...String(keyOf(value))].reduce((all, one) => wrapped(31n * all + ord(one)), 0n);
  let mixed = 2870177450012600261n;
  for (const part of value) {
    mixed = wrapped(mixed + hashOf(part) * 14029467366897019727n);
    mixed = wrapped(((mixed << 31n) | (mixed >> 33n)) * 11400714785074694791n);
  }
  return wrapped(mixed + (BigInt(value.length) ^ 2870177450012600261n ^ 3527539n));
}

class Table {
  finger = 0; // where `pop` looks first

  constructor(type, slots = Array(8).fill(UNUSED)) {
    this.type = type;
    this.lay(slots);
  }

  lay(slots) {
    this.slots = [...slots];
    this.places = new Map(slots.flatMap((item, slot) => (typeof item === "symbol" ? [] : [[keyOf(item), slot]])));
    this.fill = slots.filter((item) => item !== UNUSED).length;
    return this;
  }

  get size() {
    return this.places.size;
  }

  has(item) {
    return this.places.has(keyOf(item));
  }

  items() {
    return this.slots.filter((item) => typeof item !== "symbol");
  }

  add(item) {
    if (this.has(item)) return;
    const slot = this.#slotFor(item);
    this.fill += this.slots[slot] === UNUSED;
    this.slots[slot] = item;
    this.places.set(keyOf(item), slot);
    this.makeRoom(0, 4);
  }

  discard(item) {
    if (this.has(item)) this.slots[this.places.get(keyOf(item))] = REMOVED;
    this.places.delete(keyOf(item));
  }

  makeRoom(more, growth) {
    if ((this.fill + more) * 5 >= (this.slots.length - 1) * 3) this.resize((this.size + more) * growth);
  }

  resize(least) {
    const items = this.items();
    this.lay(Array(Math.max(8, 2 ** Number(bitLength(least)))).fill(UNUSED));
    for (const item of items) this.add(item);
  }

  #slotFor(item) {
    const mask = this.slots.length - 1;
    let [hash, free] = [hashOf(item), undefined];
    for (
      let first = Number(hash & BigInt(mask));
      ;
      first = (5 * first + 1 + Number((hash >>= 5n) & BigInt(mask))) & mask
    ) {
      for (let slot = first; slot <= first + (first + 9 <= mask ? 9 : 0); slot++) {
        if (this.slots[slot] === UNUSED) return free ?? slot;
        if (this.slots[slot] === REMOVED) free = slot;
      }
    }
  }
}

function merge(self, ...others) {
  for (const other of others) {
    if (other instanceof Table || other instanceof Dict) self.makeRoom(other.size, 2);
    if (!self.fill && other.slots?.length === self.slots.length && other.fill === other.size) self.lay(other.slots);
    else for (const item of itemsOf(other)) self.add(item);
  }
  return self;
}

function removeAll(self, ...others) {
  for (const item of others.flatMap(itemsOf)) self.discard(item);
  if (self.fill - self.size > (self.slots.length - 1) >> 2) self.resize(4 * self.size);
  return self;
}

function toggle(self, other) {
  for (const item of itemsOf(other)) self[self.has(item) ? "discard" : "add"](item);
  return self;
}

const setOf = (items, type = set) => merge(new Table(type), items);
const asSet = (items) => (items instanceof Table ? items : setOf(items));
const union = (self, ...others) => merge(setOf(self, self.type), ...others);
const sifted = (items, among, wanted) => itemsOf(items).filter((item) => among.has(item) === wanted);
const isSubset = (self, other) => !sifted(self, asSet(other), false).length;
const isSuperset = (self, other) => !sifted(other, self, false).length;

function common(self, other) {
  const isLarger = other instanceof Table && other.size > self.size;
  return setOf(isLarger ? sifted(self, other, true) : sifted(other, self, true), self.type);
}

function without(self, other) {
  const isSmall = !(other instanceof Table) || self.size >> 2 > other.size;
  return isSmall ? removeAll(union(self), other) : setOf(sifted(self, other, false), self.type);
}

const SET = {
  __len__: (self) => BigInt(self.size),
  __contains__: (self, item) => self.has(item),
  __iter__: (self) => self.items(),
  __or__: union,
  __and__: common,
  __sub__: without,
  __xor__: (self, other) => toggle(setOf(other, self.type), self),
  __eq__: (self, other) => other instanceof Table && self.size === other.size && isSubset(self, other),
  __le__: isSubset,
  __lt__: (self, other) => self.size < other.size && isSubset(self, other),
  copy: union,
  union,
  intersection: (self, ...others) => others.reduce(common, self),
  difference: (self, ...others) => others.reduce(without, self),
  symmetric_difference: (self, other) => bitxor(self, other),
  issubset: isSubset,
  issuperset: isSuperset,
  isdisjoint: (self, other) => !sifted(other, self, true).length,
};

const set = defineType("set", (items = []) => setOf(items), {
  ...SET,
  __ior__: merge,
  __isub__: removeAll,
  __ixor__: toggle,
  __iand__: (self, other) => self.lay(common(self, other).slots),
  add: procedure((self, item) => self.add(item)),
  update: procedure(merge),
  difference_update: procedure(removeAll),
  clear: procedure((self) => self.lay(setOf([]).slots)),
  discard: procedure((self, item) => self.discard(item)),
  remove: procedure((self, item) => (self.has(item) ? self.discard(item) : raise(KeyError, repr(item)))),
  pop(self) {
    if (!self.size) raise(KeyError, "pop from an empty set");
    let slot = self.finger % self.slots.length;
    while (typeof self.slots[slot] === "symbol") slot = (slot + 1) % self.slots.length;
    const item = self.slots[slot];
    self.discard(item);
    self.finger = slot + 1;
    return item;
  },
});

const frozenset = defineType("frozenset", (items = []) => setOf(items, frozenset), {
  ...SET,
  __key__: (self) => sorted(self, repr),
});

/** A dict's keys are a set that keeps their order. */
const keysView = defineType("dict_keys", (keys) => Object.assign(setOf(keys, keysView), { keys }), {
  ...SET,
  __iter__: (self) => self.keys ?? self.items(),
});

offer("builtins", { set, frozenset });
