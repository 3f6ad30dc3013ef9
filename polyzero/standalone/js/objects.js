// Python's objects, for the code that translation.py writes. The files of this folder share one scope.
//
// None, bool, int, float and str are null, boolean, bigint, number and string. A list is an array, and so is a tuple,
// which has a `type`. Whatever Python can call is a function.

/** What this runtime offers, by the name that Python imports it under. */
const library = Object.create(null);

function offer(module, members) {
  for (const [name, member] of Object.entries(members)) library[`${module}.${name}`] = member;
}

/** For what Python can do and this runtime cannot. No `except` catches it. */
function unsupported(what) {
  throw new Error(`${what} does not run in a browser`);
}

const missing = (what) => () => unsupported(what);

// Classes

class Instance {
  constructor(type, attributes = {}) {
    this.type = type;
    this.attributes = Object.assign(Object.create(null), attributes);
  }
}

class Descriptor {
  /** `get` takes the object, if there is one, and its class. */
  constructor(get, set) {
    [this.get, this.set] = [get, set];
  }
}

/** The names of all members of the classes that this runtime defines. */
const knownMembers = new Set();

function defineType(title, make, members = {}, ancestors = []) {
  for (const name of Object.keys(members)) knownMembers.add(name);
  const own = Object.assign(Object.create(null), members);
  return Object.assign(make, { title, members: own, mro: [make, ...ancestors] });
}

function defineClass(title, ancestors = [], members = {}) {
  function type(...given) {
    if (type.cases) return caseOf(type, given[0]);
    if (type.mro.includes(tuple)) return Object.assign(fieldValues(type, given, keywordsOf(this)), { type });
    const made = new Instance(type);
    const initialize = lookUp(type.mro, "__init__");
    if (initialize) callWith(initialize, [made, ...given], keywordsOf(this));
    return made;
  }
  return defineType(title, type, members, ancestors);
}

/** Of a named tuple or a dataclass, whose `fields` are each a name and a function that gives its default. */
function fieldValues(type, given, keywords) {
  return fieldsOf(type).map(([name, fallback], at) => {
    return at < given.length ? given[at] : keywords.has(name) ? keywords.get(name) : fallback();
  });
}

const fieldsOf = (type) => type.mro.find((each) => each.fields)?.fields;

/** What a class pattern's part at this place stands for: a field, or as in `int(x)` the value itself. */
const matched = (value, at) => (value.type?.fields ? getAttribute(value, value.type.fields[at][0]) : value);

function typeOf(value) {
  if (value === null) return NoneType;
  if (typeof value === "object") return value.type ?? (Array.isArray(value) ? list : iterator);
  if (typeof value === "function") return value.mro ? metaclass : functionType;
  return PRIMITIVES[typeof value] ?? raise(NameError, "a variable is read before it has a value");
}

function isInstance(value, type) {
  return [type].flat(Infinity).some((each) => each === object || typeOf(value).mro.includes(each));
}

const object = defineClass("object", [], {
  __setattr__: (self, name, value) => ((self.attributes[name] = value), null), // as a frozen dataclass needs it
});
const NoneType = defineType("NoneType", () => null);
const functionType = defineType("function", missing("FunctionType"));
const metaclass = defineType("type", (value) => typeOf(value), {
  // An enum is a collection. For any other class, `list[int]` is `list`.
  __getitem__: (self, name) => (self.cases ? (self.members[name] ?? raise(KeyError, name)) : self),
  __iter__: (self) => invoke(self.cases, "values"),
  __len__: (self) => len(self.cases),
});

// Attributes

const property = (get, set) => new Descriptor((self) => get(self), set);
const staticMethod = (method) => new Descriptor(() => method);
const classMethod = (method) => new Descriptor((self, type) => bind(method, type));
const cachedProperty = (name, get) => new Descriptor((self) => (self.attributes[name] = get(self)));

function lookUp(mro, name) {
  for (const type of mro) if (name in type.members) return type.members[name];
}

/** The attribute, or undefined. A number has those of NumPy's scalars, from which it cannot be told apart. */
function findAttribute(owner, name, mro = undefined) {
  if (!mro && owner instanceof Instance && name in owner.attributes) return owner.attributes[name];
  if (!mro && owner?.mro) {
    const member = name === "__name__" ? owner.title : lookUp(owner.mro, name);
    return member instanceof Descriptor ? member.get(undefined, owner) : member;
  }
  const member = lookUp(mro ?? typeOf(owner).mro, name);
  if (member instanceof Descriptor) return member.get(owner, typeOf(owner));
  if (member === undefined && isNumber(owner) && name[0] !== "_") return findAttribute(asarray(owner), name);
  return typeof member === "function" && !member.mro ? bind(member, owner) : member;
}

function getAttribute(owner, name, mro = undefined) {
  const found = findAttribute(owner, name, mro);
  return found === undefined ? raise(AttributeError, `'${typeOf(owner).title}' has no attribute '${name}'`) : found;
}

const inherited = (type, self, name) => getAttribute(self, name, self.type.mro.slice(self.type.mro.indexOf(type) + 1));

function setAttribute(value, owner, name) {
  const member = owner instanceof Instance ? lookUp(owner.type.mro, name) : unsupported(`Setting .${name}`);
  if (member instanceof Descriptor && member.set) member.set(owner, value);
  else owner.attributes[name] = value;
}

// Calls. Keywords that name no positional parameter arrive as `this`.

const keywordsOf = (self) => (self instanceof Dict ? self : new Dict());
const callable = (value) => (typeof value === "function" ? value : getAttribute(value, "__call__"));

function bind(method, ...first) {
  return function (...given) {
    return callWith(method, [...first, ...given], keywordsOf(this));
  };
}

function invoke(owner, name, ...given) {
  const member = owner?.attributes?.[name] === undefined ? lookUp(typeOf(owner).mro, name) : undefined;
  if (typeof member === "function" && !member.mro) return member(owner, ...given);
  return callable(getAttribute(owner, name))(...given);
}

function callWith(target, given, keywords) {
  target = callable(target);
  if (!keywords.size) return target(...given);
  const { names, takesMore } = (target.signature ??= signatureOf(target));
  const others = new Dict();
  for (const [name, value] of keywords.entries()) {
    if (names.includes(name)) given[names.indexOf(name)] = value;
    else if (takesMore) others.set(name, value);
    else unsupported(`The keyword ${name}=`);
  }
  return target.apply(others, given);
}

/** Read from its source, so no default may hold a comma or a bracket. A name may end in `$`, as `default$` must. */
function signatureOf(target) {
  const source = String(target);
  const names = source.slice(source.indexOf("(") + 1, source.indexOf(")")).split(",");
  return { names: names.map((each) => each.split(/[$=]/)[0].trim()), takesMore: source.includes("keywordsOf(this)") };
}

// Exceptions

const Exception = defineClass("Exception", [], {
  __init__: (self, ...given) => void (self.attributes.args = tupleOf(given)),
  __str__: (self) => str(self.attributes.args?.[0] ?? ""),
});
const errorClass = (title, base = Exception) => (library[`builtins.${title}`] = defineClass(title, base.mro));
const [LookupError, ArithmeticError] = ["LookupError", "ArithmeticError"].map((title) => errorClass(title));
const [KeyError, IndexError] = ["KeyError", "IndexError"].map((title) => errorClass(title, LookupError));
const ZeroDivisionError = errorClass("ZeroDivisionError", ArithmeticError);
const [ValueError, WrongType, AttributeError, NameError, AssertionError, StopIteration, RuntimeError] =
  "ValueError TypeError AttributeError NameError AssertionError StopIteration RuntimeError"
    .split(" ")
    .map((title) => errorClass(title));
for (const title of ["OverflowError", "RecursionError", "NotImplementedError", "OSError"]) errorClass(title);
offer("builtins", { Exception, BaseException: Exception, type: metaclass, object });

function raise(error, ...given) {
  throw error.mro ? error(...given) : error;
}

const catches = (error, type) => error instanceof Instance && isInstance(error, type);

/** Notes each line that an error passes, the innermost first. */
function traced(error, file, line) {
  (error.trace ??= []).push([file, line]);
  return error;
}

const describe = (error) => (error instanceof Instance ? `${error.type.title}: ${str(error)}` : error.message);

// Iterators are JavaScript's own.

const iterator = defineType("iterator", missing("Iterator"), {
  // A loop that breaks would close a generator, and Python's stays open.
  __iter__: (self) => ({ next: () => self.next(), [Symbol.iterator]: returnThis }),
  __next__: (self) => next(self),
});

function returnThis() {
  return this;
}

const iterate = (items) => (Array.isArray(items) ? items : invoke(items, "__iter__"));
const itemsOf = (items) => [...iterate(items)];

function next(items, default$) {
  const { done, value } = items.next();
  return !done ? value : default$ === undefined ? raise(StopIteration) : default$;
}

/** For `count` targets, of which the one at `starred` takes a list. */
function unpack(value, count, starred = -1) {
  const items = itemsOf(value);
  if (starred >= 0 && items.length >= count - 1)
    items.splice(starred, 0, items.splice(starred, items.length - count + 1));
  return items.length === count ? items : raise(ValueError, `expected ${count} values to unpack`);
}
