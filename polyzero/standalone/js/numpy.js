// NumPy's functions and the methods of its arrays, as far as drawings and the search's driver use them.

// Making arrays

const zeros = (shape, dtype = float) => new NDArray(dtypeOf(dtype), shapeOf(shape));

function full(shape, fill_value, dtype = null) {
  const array = zeros(shape, dtype ?? asarray(fill_value).dtype);
  array.assign(fill_value);
  return array;
}

function array(object, dtype = null, ndmin = 0n) {
  const made = asarray(object, dtype).copy();
  return made.reshape([...filled(Number(ndmin) - made.shape.length, () => 1), ...made.shape]);
}

function arange(start, stop = null, step = 1n, dtype = null) {
  if (stop === null) [start, stop] = [0n, start];
  const length = Math.ceil(toNumber(truediv(sub(stop, start), step)));
  const values = filled(length, (at) => add(start, mul(step, BigInt(at))));
  return asarray(values, dtype ?? commonDtype([start, stop, step].map(plain)));
}

function linspace(start, stop, num = 50n, endpoint = true) {
  const step = truediv(sub(stop, start), max(sub(num, endpoint), 1n));
  return asarray(
    range(num).map((at) => (endpoint && at && at === num - 1n ? mul(stop, 1) : add(mul(at, step), start))),
  );
}

const shaped = (a) => asarray(a).shape;

const zeros_like = (a, dtype = null) => zeros(shaped(a), dtype ?? asarray(a).dtype);

offer("numpy", { zeros, zeros_like, full, array, asarray, arange, linspace, dtype: DType.prototype.type });
offer("numpy", {
  ones: (shape, dtype = float) => full(shape, 1n, dtype),
  empty: zeros,
  empty_like: zeros_like,
  ones_like: (a, dtype = null) => full(shaped(a), 1n, dtype ?? asarray(a).dtype),
  full_like: (a, fill_value, dtype = null) => full(shaped(a), fill_value, dtype ?? asarray(a).dtype),
  ascontiguousarray: (a, dtype = null) => (asarray(a).isContiguous ? asarray : array)(a, dtype),
  integer: int,
  floating: float,
});

for (const [code, dtype] of Object.entries(DTYPES)) {
  const title = code === "b1" ? "bool_" : { i: "int", u: "uint", f: "float" }[dtype.kind] + 8 * dtype.itemsize;
  library[`numpy.${title}`] = Object.assign(
    defineType(title, (value) => asarray(value, dtype).scalar),
    { dtype },
  );
}

// Element by element

const ufunc =
  (operation, kind) =>
  (...operands) =>
    elementwise(operation, operands, kind);
const NUMPY_NAMES = { asin: "arcsin", acos: "arccos", atan: "arctan", atan2: "arctan2" };
const rounding = (change) => ufunc((x) => (typeof x === "number" ? change(x) : x));
const [minimum, maximum] = [ufunc((a, b) => min(a, b)), ufunc((a, b) => max(a, b))];

for (const [name, change] of Object.entries(REAL_FUNCTIONS)) {
  library[`numpy.${NUMPY_NAMES[name] ?? name}`] = ufunc(onNumbers(change), "f");
}
for (const [name, test] of Object.entries(REAL_TESTS)) library[`numpy.${name}`] = ufunc(onNumbers(test), "b");

function where(condition, x, y) {
  if (x === undefined) return nonzeroIndices(asarray(condition));
  const dtype = commonDtype([x, y].map((each) => (isNumber(each) ? each : asarray(each))));
  return elementwise((test, a, b) => (truth(test) ? a : b), [condition, x, y], null, dtype);
}

function isin(element, test_elements) {
  const among = setOf(asarray(test_elements).values());
  return elementwise((value) => among.has(value), [element], "b");
}

const isclose = (a, b, rtol = 1e-5, atol = 1e-8) =>
  le(absolute(sub(asarray(a), b)), add(atol, mul(rtol, absolute(asarray(b)))));

offer("numpy", { minimum, maximum, where, isin, isclose, deg2rad: library["numpy.radians"] });
offer("numpy", {
  add: ufunc(add),
  subtract: ufunc(sub),
  multiply: ufunc(mul),
  divide: ufunc(truediv, "f"),
  mod: ufunc(mod),
  power: ufunc(pow),
  divmod: (a, b) => divmod(asarray(a), b),
  absolute: ufunc(absolute),
  square: ufunc((x) => mul(x, x)),
  sign: ufunc((x) => Math.sign(Number(x)) + 0),
  floor: rounding(Math.floor),
  ceil: rounding(Math.ceil),
  rint: rounding((x) => round(x, 0n)),
  logical_not: ufunc((a) => !truth(a), "b"),
  logical_and: ufunc((a, b) => truth(a) && truth(b), "b"),
  logical_or: ufunc((a, b) => truth(a) || truth(b), "b"),
});

// Along axes

const wide = (dtype) => ({ f: dtype, u: DTYPES.u8 })[dtype.kind] ?? DTYPES.i8;
const placeOf = (best) =>
  reduction(
    (values) => BigInt(values.indexOf(best(values))),
    () => DTYPES.i8,
  );
const ravel = (a) => asarray(a).reshape([-1]);
const lengthsOf = (given) => (given.length === 1 ? shapeOf(given[0]) : given.map(toNumber));

function reductionFrom(best) {
  return (a, axis = null, keepdims = false, initial = null) => {
    return reduction((values) => best(initial === null ? values : [...values, initial]))(a, axis, keepdims);
  };
}

function matmul(a, b) {
  [a, b] = [asarray(a), asarray(b)];
  if (b.shape.length > 2) unsupported("A product of stacks of matrices");
  return b.shape.length === 1 ? METHODS.sum(mul(a, b), -1n) : METHODS.sum(mul(a.reshape([...a.shape, 1]), b), -2n);
}

function repeat(a, repeats, axis = null) {
  const spread = (values) => asarray(repeats).broadcastTo([values.length]).values();
  return alongAxis(a, axis, (values) => spread(values).flatMap((times, at) => mul([values[at]], times)));
}

function take(a, indices, axis = null) {
  if (axis === null) return ravel(a).get(indices);
  const whole = filled(placeIn(shaped(a).length, axis), () => new Slice(null, null, null));
  return asarray(a).get(tupleOf([...whole, indices]));
}

function searchsorted(a, v, side = "left") {
  const [values, goesBefore] = [asarray(a).values(), side === "left" ? lt : le];
  return elementwise((x) => BigInt(values.filter((each) => goesBefore(each, x)).length), [v], null, DTYPES.i8);
}

function diagonal(a, offset = 0n) {
  const [top, left] = [max(negative(offset), 0n), max(offset, 0n)].map(toNumber);
  const { shape, strides, offset: start } = (a = asarray(a));
  const length = Math.max(Math.min(shape[0] - top, shape[1] - left), 0);
  return a.with([length], [strides[0] + strides[1]], start + top * strides[0] + left * strides[1]);
}

function pad(array, pad_width, constant_values = 0n) {
  const widths = asarray(pad_width).broadcastTo([shaped(array).length, 2]);
  const edge = (width) => mul([constant_values], width);
  return itemsOf(widths).reduce((grown, sides, axis) => {
    const [before, after] = sides.values().map(edge);
    return alongAxis(grown, BigInt(axis), (values) => [...before, ...values, ...after]);
  }, array);
}

/** Those that are functions too, as `a.sum()` is `np.sum(a)`. */
const METHODS = {
  sum: reduction(sum, wide),
  prod: reduction(prod, wide),
  mean: reduction((values) => truediv(sum(values), values.length), floating),
  min: reductionFrom(min),
  max: reductionFrom(max),
  argmin: placeOf(min),
  argmax: placeOf(max),
  any: reduction(
    (values) => values.some(truth),
    () => DTYPES.b1,
  ),
  all: reduction(
    (values) => values.every(truth),
    () => DTYPES.b1,
  ),
  cumsum: (a, axis = null) => alongAxis(a, axis, (values) => itemsOf(accumulate(values)), wide(asarray(a).dtype)),
  argsort: (a, axis = -1n, kind) => alongAxis(a, axis, (all) => sorted(range(len(all)), (at) => all[at]), DTYPES.i8),
  round: (a, decimals = 0n) => rounding((x) => round(x * 10 ** Number(decimals), 0n) / 10 ** Number(decimals))(a),
  clip: (a, min = null, max = null) => minimum(maximum(a, min ?? a), max ?? maximum(a, min ?? a)),
  nonzero: (a) => nonzeroIndices(asarray(a)),
  copy: (a) => asarray(a).copy(),
  reshape: (a, ...shape) => asarray(a).reshape(lengthsOf(shape)),
  transpose: (a, ...axes) =>
    asarray(a).transpose(axes.length ? lengthsOf(axes) : shaped(a).map((_, axis) => -1 - axis)),
  take,
  searchsorted,
  diagonal,
  trace: (a, offset) => METHODS.sum(diagonal(a, offset)),
  dot: matmul,
  ravel,
  repeat,
};

function concatenate(arrays, axis = 0n) {
  const parts = itemsOf(arrays).map((each) => asarray(each));
  const lanes = parts.map((part) => lanesOf(part, axis).lanes);
  const dtype = parts.map((part) => part.dtype).reduce(promoted);
  return alongAxis(parts[0], axis, () => lanes.flatMap((own) => own.shift()), dtype);
}

function stack(arrays, axis = 0n) {
  const stacked = asarray(itemsOf(arrays));
  const order = stacked.shape.slice(1).map((_, each) => each + 1);
  order.splice(placeIn(stacked.shape.length, axis), 0, 0);
  return stacked.transpose(order);
}

function diff(a, axis = -1n, prepend, append) {
  const ends = (end) => (end === undefined ? [] : asarray(end).values());
  const steps = (values) => values.slice(1).map((value, at) => sub(value, values[at]));
  const dtype = commonDtype([asarray(a), ...ends(prepend), ...ends(append)]);
  return alongAxis(a, axis, (values) => steps([...ends(prepend), ...values, ...ends(append)]), dtype);
}

function unique(ar, return_index = false, return_inverse = false, return_counts = false) {
  const all = asarray(ar).values();
  const counts = Counter(sorted(all));
  const parts = [NDArray.of(counts.keys(), asarray(ar).dtype)];
  const firsts = () => counts.keys().map((value) => indexIn(all, value));
  if (return_index) parts.push(asarray(firsts(), int));
  if (return_inverse) parts.push(searchsorted(parts[0], ar));
  if (return_counts) parts.push(asarray(invoke(counts, "values"), int));
  return parts.length > 1 ? tupleOf(parts) : parts[0];
}

function bincount(x, minlength = 0n) {
  const counts = Counter(asarray(x).values());
  return NDArray.of(
    range(max([minlength - 1n, ...counts.keys()]) + 1n).map((each) => counts.get(each, 0n)),
    DTYPES.i8,
  );
}

function meshgrid(x, y) {
  const shape = [len(y), len(x)].map(Number);
  return tupleOf([asarray(x), asarray(y).reshape([shape[0], 1])].map((each) => each.broadcastTo(shape).copy()));
}

function triangle(keeps) {
  return (m, k = 0n) => {
    const [rows, columns] = shaped(m).map((length) => arange(BigInt(length)));
    return where(keeps(columns, add(rows.reshape([-1, 1]), k)), m, false);
  };
}

const flip = (m, axis = null) => alongAxis(m, axis, (values) => values.reverse()).reshape(shaped(m));
const rot90 = (m, k = 1n) => (mod(k, 4n) ? rot90(flip(m, 1n).transpose([1, 0]), sub(k, 1n)) : asarray(m));
const rolled = (values, shift) => values.map((_, at) => values[remainder(at - toNumber(shift), values.length)]);

offer("numpy", { ...METHODS, matmul, concatenate, stack, diff, unique, bincount, flip, rot90, meshgrid, pad });
offer("numpy", {
  shape: (a) => tupleOf(shaped(a).map(BigInt)),
  ndim: (a) => BigInt(shaped(a).length),
  count_nonzero: reduction(
    (values) => BigInt(values.filter(truth).length),
    () => DTYPES.i8,
  ),
  flatnonzero: (a) => nonzeroIndices(ravel(a))[0],
  argwhere: (a) => stack(nonzeroIndices(asarray(a)), 1n),
  sort: (a, axis = -1n, kind) => alongAxis(a, axis, sorted),
  roll: (a, shift, axis = null) => alongAxis(a, axis, (values) => rolled(values, shift)).reshape(shaped(a)),
  tile: (a, reps) => (isNumber(reps) ? concatenate(mul([array(a, null, 1n)], reps), -1n) : unsupported("This tiling")),
  append: (arr, values, axis = null) => concatenate([arr, values], axis),
  vstack: (arrays) => concatenate(itemsOf(arrays).map((each) => array(each, null, 2n))),
  hstack: (arrays) =>
    concatenate(
      itemsOf(arrays).map((each) => array(each, null, 1n)),
      -1n,
    ),
  column_stack: (arrays) =>
    concatenate(
      itemsOf(arrays).map((each) => asarray(each).reshape([shaped(each)[0], -1])),
      1n,
    ),
  flipud: (m) => flip(m, 0n),
  fliplr: (m) => flip(m, 1n),
  triu: triangle(ge),
  tril: triangle(le),
  outer: (a, b) => mul(ravel(a).reshape([-1, 1]), ravel(b)),
  broadcast_to: (a, shape) => asarray(a).broadcastTo(shapeOf(shape)),
  array_equal: (a, b) => String(shaped(a)) === String(shaped(b)) && METHODS.all(eq(asarray(a), b)),
  allclose: (a, b, rtol, atol) => METHODS.all(isclose(a, b, rtol, atol)),
  indices: (dimensions) => stack(nonzeroIndices(full(dimensions, true))).reshape([-1, ...shapeOf(dimensions)]),
  unravel_index: (indices, shape) => tupleOf(nonzeroIndices(full(shape, true)).map((along) => along.get(indices))),
  ndindex: (...shape) => product(...lengthsOf(shape).map((length) => range(length))),
  ndenumerate: (arr) => zip(product(...shaped(arr).map((length) => range(length))), ravel(arr)),
});
offer("numpy.linalg", {
  norm: reduction((values) => Math.sqrt(toNumber(sum(values.map((x) => mul(x, x))))), floating),
});

// The class

function tolist(self) {
  if (self.shape.length < 2) return self.shape.length ? self.values() : plain(self);
  return filled(self.shape[0], (at) => tolist(self.row(at)));
}

function viewAs(self, dtype) {
  dtype = dtypeOf(dtype);
  const length = (self.shape.at(-1) * self.dtype.itemsize) / dtype.itemsize;
  return self.with(
    [...self.shape.slice(0, -1), length],
    [...self.strides.slice(0, -1), dtype.itemsize],
    self.offset,
    dtype,
  );
}

/** A float32 has the fewest digits that tell it from its neighbours. */
function scalarText(self) {
  const value = plain(self);
  if (self.dtype !== DTYPES.f4) return repr(value);
  const nearby = filled(9, (digits) => Number(value.toPrecision(digits + 1)));
  return repr(nearby.find((each) => Math.fround(each) === value) ?? value);
}

/** As NumPy prints one short row of whole numbers. */
function arrayText(self) {
  if (!self.shape.length) return scalarText(self);
  const items = self.values().map(repr);
  const width = Math.max(0, ...items.map((item) => item.length));
  const text = `[${items.map((item) => item.padStart(width)).join(" ")}]`;
  const isPlain = self.shape.length === 1 && "iu".includes(self.dtype.kind) && text.length <= 75;
  return isPlain ? text : unsupported("Such an array as text");
}

const lengthOf = (self) => self.shape[0] ?? raise(WrongType, "a scalar has no length");

NDArray.prototype.type = library["numpy.ndarray"] = defineType("ndarray", missing("np.ndarray()"), {
  ...METHODS,
  __len__: (self) => BigInt(lengthOf(self)),
  __iter__: (self) => filled(lengthOf(self), (at) => self.row(at)),
  __bool__: (self) => (self.size === 1 ? truth(plain(self)) : raise(ValueError, "an array is neither true nor false")),
  __contains__: (self, item) => self.size > 0 && METHODS.any(eq(self, item)),
  __getitem__: (self, key) => self.get(key),
  __setitem__: (self, key, value) => self.set(key, value),
  __str__: arrayText,
  __repr__: (self) => (self.shape.length ? unsupported("An array's repr()") : scalarText(self)),
  shape: property(library["numpy.shape"]),
  ndim: property(library["numpy.ndim"]),
  size: property((self) => BigInt(self.size)),
  dtype: property((self) => self.dtype),
  T: property(METHODS.transpose),
  flat: property(ravel),
  item: (self, ...key) => plain(key.length ? self.get(tupleOf(key)) : self),
  astype: (self, dtype, copy) => self.copy(dtypeOf(dtype)).scalar,
  flatten: (self) => ravel(self).copy(),
  fill: procedure((self, value) => self.assign(value)),
  sort: procedure((self, axis = -1n) => self.assign(alongAxis(self, axis, sorted))),
  view: viewAs,
  tolist,
});
