// NumPy's arrays: their memory, dtypes and indexing. An array has the layout that it has in Python, so compiled code
// can work on it in place.
//
// A scalar is Python's own number, unless it is a uint64, a float32 or a record: those stay arrays of no dimensions.

/** Bytes of its own, until compiled code first needs them. Then they move to that code's memory for good. */
class Storage {
  address = 0;

  constructor(size, fill = null) {
    [this.size, this.fill] = [size, fill];
  }

  get view() {
    if (this.address) return machine.view;
    if (!this.own) {
      this.own = new DataView(new ArrayBuffer(this.size));
      this.fill?.(this.own.buffer, 0);
    }
    return this.own;
  }
}

class DType {
  /** `fields` maps a record's names to each one's dtype, offset and shape. */
  constructor(kind, itemsize, fields = null) {
    Object.assign(this, { kind, itemsize, fields });
    const name =
      (itemsize === 8 && kind !== "f" ? "Big" : "") + ({ f: "Float", i: "Int" }[kind] ?? "Uint") + 8 * itemsize;
    const [get, set] = [DataView.prototype[`get${name}`], DataView.prototype[`set${name}`]];
    const read = { b: Boolean, f: Number }[kind] ?? BigInt;
    const whole = itemsize === 8 ? int : (value) => Number(BigInt.asIntN(32, int(value)));
    const written = { b: truth, f: toNumber }[kind] ?? whole;
    this.get = (view, at) => read(get.call(view, at, true));
    this.set = (view, at, value) => set.call(view, at, written(value), true);
    this.staysArray = kind === "V" || ["u8", "f4"].includes(kind + itemsize);
  }
}

const DTYPES = Object.fromEntries(
  "b1 i1 i2 i4 i8 u1 u2 u4 u8 f4 f8".split(" ").map((code) => [code, new DType(code[0], Number(code[1]))]),
);
[bool.dtype, int.dtype, float.dtype] = [DTYPES.b1, DTYPES.i8, DTYPES.f8];

function dtypeOf(given) {
  const named = typeof given === "string" ? (DTYPES[given] ?? library[`numpy.${given}`]?.dtype) : given.dtype;
  return given instanceof DType ? given : (named ?? unsupported("This dtype"));
}

/** The dtype of a record's field, which may be that of a whole array. */
function fieldType(record, name) {
  const [base, , shape] = record.fields.get(name) ?? raise(KeyError, name);
  return shape.length ? Object.assign(new DType("V", base.itemsize * sizeOf(shape)), { base, shape }) : base;
}

DType.prototype.type = defineType("dtype", dtypeOf, {
  __eq__: (self, other) => self === (other?.dtype ?? other),
  __getitem__: fieldType,
  base: property((self) => self.base ?? self),
  shape: property((self) => tupleOf((self.shape ?? []).map(BigInt))),
  fields: property((self) => {
    const entry = ([name, [, offset]]) => [name, tupleOf([fieldType(self, name), BigInt(offset)])];
    return self.fields && new Dict([...self.fields].map(entry));
  }),
  kind: property((self) => self.kind),
  itemsize: property((self) => BigInt(self.itemsize)),
  names: property((self) => self.fields && tupleOf([...self.fields.keys()])),
});

const sizeOf = (shape) => shape.reduce((size, length) => size * length, 1);
const stridesOf = (shape, itemsize) => shape.map((_, axis) => itemsize * sizeOf(shape.slice(axis + 1)));
const shapeOf = (given) => (Array.isArray(given) || given.shape?.length ? itemsOf(given) : [given]).map(toNumber);

class NDArray {
  constructor(dtype, shape, storage, offset = 0, strides = stridesOf(shape, dtype.itemsize)) {
    [this.dtype, this.shape, this.offset, this.strides, this.size] = [dtype, shape, offset, strides, sizeOf(shape)];
    this.storage = storage ?? new Storage(this.size * dtype.itemsize);
  }

  static of(values, dtype, shape = [values.length]) {
    const array = new NDArray(dtype, shape);
    const { view } = array.storage;
    values.forEach((value, at) => dtype.set(view, at * dtype.itemsize, value));
    return array;
  }

  /** Another view of its memory. */
  with(shape, strides, offset = this.offset, dtype = this.dtype) {
    return new NDArray(dtype, shape, this.storage, offset, strides);
  }

  get isContiguous() {
    const packed = stridesOf(this.shape, this.dtype.itemsize);
    return this.strides.every((stride, axis) => stride === packed[axis] || this.shape[axis] <= 1);
  }

  get bytes() {
    return new Uint8Array(
      this.storage.view.buffer,
      this.storage.address + this.offset,
      this.size * this.dtype.itemsize,
    );
  }

  /** Where in its storage each element lies, row by row. */
  offsets() {
    let found = [this.offset];
    this.shape.forEach((length, axis) => {
      const [outer, stride] = [found, this.strides[axis]];
      found = [];
      for (const start of outer) for (let at = 0; at < length; at++) found.push(start + at * stride);
    });
    return found;
  }

  values(offsets = this.offsets()) {
    const [{ view, address }, { get }] = [this.storage, this.dtype];
    return offsets.map((offset) => get(view, address + offset));
  }

  assign(source, offsets = null, shape = this.shape) {
    source = asarray(source, source instanceof NDArray ? null : this.dtype);
    const whole = !offsets && source.dtype === this.dtype && source.size === this.size;
    if (whole && this.isContiguous && source.isContiguous) return this.size && this.bytes.set(source.bytes);
    const [values, { view, address }] = [source.broadcastTo(shape).values(), this.storage];
    (offsets ?? this.offsets()).forEach((offset, at) => this.dtype.set(view, address + offset, values[at]));
  }

  copy(dtype = this.dtype) {
    const other = new NDArray(dtype, this.shape);
    other.assign(this);
    return other;
  }

  broadcastTo(shape) {
    const strides = shape.map((length, axis) => {
      const own = this.shape[axis - shape.length + this.shape.length] ?? 1;
      if (own !== 1 && own !== length) raise(ValueError, "operands could not be broadcast together");
      return own === 1 ? 0 : this.strides[axis - shape.length + this.shape.length];
    });
    return this.with(shape, strides);
  }

  reshape(shape) {
    shape = shape.map((length) => (length < 0 ? this.size / -sizeOf(shape) : length));
    if (sizeOf(shape) !== this.size) raise(ValueError, "cannot reshape the array");
    return (this.isContiguous ? this : this.copy()).with(shape);
  }

  transpose(axes) {
    return this.with(
      axes.map((axis) => this.shape.at(axis)),
      axes.map((axis) => this.strides.at(axis)),
    );
  }

  /** As an element or a result is given to Python. */
  get scalar() {
    if (this.shape.length || this.dtype.kind === "V") return this;
    return this.dtype.staysArray ? this.copy() : this.values()[0];
  }

  row(at) {
    return this.with(this.shape.slice(1), this.strides.slice(1), this.offset + at * this.strides[0]).scalar;
  }

  field(name) {
    const [dtype, offset, shape] = this.dtype.fields.get(name) ?? raise(KeyError, name);
    const strides = [...this.strides, ...stridesOf(shape, dtype.itemsize)];
    return this.with([...this.shape, ...shape], strides, this.offset + offset, dtype);
  }

  /** What a key picks: a `view`, or else the `offsets` of its elements and their `shape`. */
  select(key) {
    if (typeof key === "string") return { view: this.field(key) };
    const parts = indexParts(key, this.shape.length);
    const isAdvanced = parts.some((part) => part instanceof NDArray);
    const [shape, strides, picked] = [[], [], []];
    let [axis, offset] = [0, this.offset];
    for (const part of parts) {
      const [length, stride] = part === null ? [1, 0] : [this.shape[axis], this.strides[axis++]];
      if (part === null || part instanceof Slice) {
        const [start, count, step] = part ? part.within(length) : [0, 1, 1];
        offset += count && start * stride;
        shape.push(count);
        strides.push(step * stride);
      } else if (isAdvanced) picked.push({ indices: asarray(part), length, stride, place: shape.length });
      else offset += placeIn(length, part) * stride;
    }
    if (!isAdvanced) return { view: this.with(shape, strides, offset) };
    // The axes of the index arrays take their place if they stood side by side, and otherwise come first.
    const place = picked.every((each) => each.place === picked[0].place) ? picked[0].place : 0;
    const common = broadcastShape(picked.map(({ indices }) => indices));
    const shifts = filled(sizeOf(common), () => 0);
    for (const { indices, length, stride } of picked) {
      indices
        .broadcastTo(common)
        .values()
        .forEach((index, at) => (shifts[at] += placeIn(length, index) * stride));
    }
    const before = this.with(shape.slice(0, place), strides.slice(0, place), offset).offsets();
    const after = this.with(shape.slice(place), strides.slice(place), 0).offsets();
    const offsets = before.flatMap((a) => shifts.flatMap((b) => after.map((c) => a + b + c)));
    return { offsets, shape: [...shape.slice(0, place), ...common, ...shape.slice(place)] };
  }

  get(key) {
    if (typeof key === "bigint" && this.shape.length) return this.row(placeIn(this.shape[0], key));
    const { view, offsets, shape } = this.select(key);
    return view ? view.scalar : NDArray.of(this.values(offsets), this.dtype, shape);
  }

  set(key, value) {
    const { view = this, offsets, shape } = this.select(key);
    view.assign(value, offsets, shape);
  }
}

/** One for each axis, and null for each new one: a slice, a number or an array of numbers. */
function indexParts(key, axes) {
  const parts = (key?.type?.mro.includes(tuple) ? key : [key]).flatMap((part) => {
    if (!Array.isArray(part) && !(part instanceof NDArray && part.shape.length))
      return [part instanceof NDArray ? plain(part) : part];
    const indices = asarray(part);
    return indices.dtype.kind === "b" ? [...nonzeroIndices(indices)] : [indices];
  });
  const spare = axes - parts.filter((part) => part !== null && part !== ELLIPSIS).length;
  if (spare < 0) raise(IndexError, "too many indices for the array");
  const gap = parts.includes(ELLIPSIS) ? parts.indexOf(ELLIPSIS) : parts.length;
  parts.splice(gap, 1, ...filled(spare, () => new Slice(null, null, null)));
  return parts;
}

function nonzeroIndices(array) {
  const flat = array.values().flatMap((value, at) => (truth(value) ? [at] : []));
  const along = (stride, axis) => flat.map((at) => Math.floor(at / stride) % array.shape[axis]);
  return tupleOf(stridesOf(array.shape, 1).map((stride, axis) => NDArray.of(along(stride, axis), DTYPES.i8)));
}

const isArrayLike = (value) => isNumber(value) || Array.isArray(value) || value instanceof NDArray;

function asarray(a, dtype = null) {
  dtype &&= dtypeOf(dtype);
  if (a instanceof NDArray) return !dtype || dtype === a.dtype ? a : a.copy(dtype);
  const [values, shape, dtypes] = [[], [], new Set()];
  (function gather(part, depth) {
    if (!isArrayLike(part)) unsupported(`An array of ${typeOf(part).title}`);
    if (Array.isArray(part)) {
      shape[depth] = part.length;
      return part.forEach((inner) => gather(inner, depth + 1));
    }
    dtypes.add(part.dtype ?? typeOf(part).dtype);
    if (isNumber(part)) return values.push(part);
    shape.splice(depth, part.shape.length, ...part.shape);
    extend(values, part.values());
  })(a, 0);
  if (values.length !== sizeOf(shape)) raise(ValueError, "the rows of an array must be of one length");
  return NDArray.of(values, dtype ?? (dtypes.size ? [...dtypes].reduce(promoted) : DTYPES.f8), shape);
}

// Operations

function promoted(a, b) {
  if (a.kind === "b" || b.kind === "b") return a.kind === "b" ? b : a;
  if (a.kind === b.kind) return a.itemsize > b.itemsize ? a : b;
  const kind = a.kind === "f" || b.kind === "f" ? "f" : "i";
  return DTYPES[kind + Math.max(...[a, b].map((each) => each.itemsize * (each.kind === kind ? 1 : 2)))] ?? DTYPES.f8;
}

/** Python's own numbers take the dtype of the arrays beside them, if it is of their kind. */
function commonDtype(operands) {
  const strong = operands
    .filter((each) => !isNumber(each))
    .map((each) => each.dtype)
    .reduce(promoted, DTYPES.b1);
  if (strong.kind !== "f" && operands.some((each) => typeof each === "number")) return DTYPES.f8;
  return strong.kind === "b" && operands.some((each) => typeof each === "bigint") ? DTYPES.i8 : strong;
}

const floating = (dtype) => (dtype.kind === "f" ? dtype : DTYPES.f8);

function broadcastShape(arrays) {
  const axes = Math.max(0, ...arrays.map((array) => array.shape.length));
  return filled(
    axes,
    (axis) => arrays.map((array) => array.shape.at(axis - axes) ?? 1).find((length) => length !== 1) ?? 1,
  );
}

/** Applies a function of Python's numbers. `kind` is "b" if it gives bools, and "f" if it gives floats. */
function elementwise(operation, operands, kind, dtype = null) {
  operands = operands.map((each) => (isNumber(each) ? each : asarray(each)));
  const shape = broadcastShape(operands.filter((each) => !isNumber(each)));
  const columns = operands.map((each) => (isNumber(each) ? null : each.broadcastTo(shape).values()));
  const values = filled(sizeOf(shape), (at) => operation(...operands.map((each, side) => columns[side]?.[at] ?? each)));
  dtype ??= kind === "b" ? DTYPES.b1 : kind === "f" ? floating(commonDtype(operands)) : commonDtype(operands);
  return NDArray.of(values, dtype, shape).scalar;
}

/** The lists of values along some axes, or along all for null, and the shape of the axes that are left. */
function lanesOf(array, axis) {
  const all = array.shape.map((_, each) => each);
  const along = axis === null ? all : shapeOf(axis).map((each) => placeIn(all.length, each));
  const others = all.filter((each) => !along.includes(each));
  const [values, shape] = [array.transpose([...others, ...along]).values(), others.map((each) => array.shape[each])];
  const length = sizeOf(along.map((each) => array.shape[each]));
  return { lanes: filled(sizeOf(shape), (at) => values.slice(at * length, (at + 1) * length)), shape, along };
}

/** A function such as `sum`, from one of a list of values, and one that gives its dtype. */
function reduction(reduce, resultOf = (dtype) => dtype) {
  return (a, axis = null, keepdims = false) => {
    const array = asarray(a);
    const { lanes, shape, along } = lanesOf(array, axis);
    const kept = keepdims ? array.shape.map((length, each) => (along.includes(each) ? 1 : length)) : shape;
    return NDArray.of(
      lanes.map((lane) => reduce(lane)),
      resultOf(array.dtype),
      kept,
    ).scalar;
  };
}

/** Changes each list of values along an axis into another list. With no axis, the array is flattened. */
function alongAxis(a, axis, change, dtype = null) {
  const array = asarray(a);
  const { lanes, shape, along } = lanesOf(array, axis);
  const changed = lanes.map((lane) => change(lane));
  const result = NDArray.of(changed.flat(), dtype ?? array.dtype, [...shape, changed[0]?.length ?? 0]);
  const order = shape.map((_, each) => each);
  order.splice(along[0], 0, shape.length);
  return result.transpose(order);
}
