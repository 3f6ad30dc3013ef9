// Runs the compiled rules and search: the WebAssembly from machine_code.py, its memory, and calls into it.

const PAGE = 2 ** 16;
const [STACK_BYTES, ARENA_BYTES, LINE] = [2 ** 23, 2 ** 26, 64];
const aligned = (size) => Math.ceil(Math.max(size, 1) / LINE) * LINE;

/** A block that is preceded by its size. */
function malloc(size) {
  const start = machine.allocate(LINE + Number(size));
  machine.write(start, [LINE + Number(size)]);
  return start + LINE;
}

const free = (block) => block && machine.free(block - LINE, ...machine.read(block - LINE, 1));

/** numba's block of counted memory: its references, its destructor, an unused word, its data and its size. */
function newMemInfo(size, destructor = 0) {
  const info = malloc(LINE);
  machine.write(info, [1, destructor, 0, malloc(size), size]);
  return info;
}

function renewData(info, size) {
  const data = malloc(size);
  machine.write(info + 24, [data, size]);
  return data;
}

/** What compiled code may call of C's and numba's libraries. */
const IMPORTS = {
  __multi3(out, aLow, aHigh, bLow, bHigh) {
    const joined = (low, high) => (high << 64n) | BigInt.asUintN(64, low);
    const whole = joined(aLow, aHigh) * joined(bLow, bHigh);
    machine.write(out, [whole, whole >> 64n]);
  },
  __powidf2: Math.pow,
  NRT_MemInfo_alloc_aligned: (size) => newMemInfo(size),
  NRT_MemInfo_new_varsize_dtor: newMemInfo,
  NRT_MemInfo_varsize_alloc: renewData,
  NRT_MemInfo_varsize_realloc(info, size) {
    const [[old, oldSize], data] = [machine.read(info + 24, 2), renewData(info, size)];
    new Uint8Array(machine.memory.buffer).copyWithin(data, old, old + Math.min(oldSize, Number(size)));
    free(old);
    return data;
  },
  NRT_MemInfo_varsize_free(info, data) {
    free(data);
    if (data === machine.read(info + 24, 1)[0]) machine.write(info + 24, [0]);
  },
  NRT_MemInfo_call_dtor(info) {
    const [, destructor, , data, size] = machine.read(info, 5);
    if (destructor) machine.table.get(destructor)(data, BigInt(size), 0);
    [data, info].forEach(free);
  },
  numba_attempt_nocopy_reshape(axes, shape, strides, newAxes, newShape, newStrides, itemsize) {
    const [lengths, steps] = [shape, strides].map((address) => machine.read(address, axes));
    machine.write(newStrides, stridesOf(machine.read(newShape, newAxes), Number(itemsize)));
    return stridesOf(lengths, Number(itemsize)).every((step, axis) => step === steps[axis] || lengths[axis] <= 1);
  },
};
for (const [name, change] of Object.entries({
  ...Object.fromEntries(
    "sin cos tan asin acos atan atan2 sinh cosh tanh exp expm1 log log2 log10 log1p pow hypot cbrt"
      .split(" ")
      .map((name) => [name, Math[name]]),
  ),
  exp2: (x) => 2 ** x,
  ldexp: (x, power) => x * 2 ** power,
  fmod: (x, y) => x % y,
  fmin: Math.min,
  fmax: Math.max,
  round: (x) => Math.sign(x) * Math.round(Math.abs(x)),
})) {
  IMPORTS[name] = IMPORTS[`${name}f`] = change;
}

/** Python's own functions give nothing, so that a `print` in the rules does nothing. */
const importOf = (name) => IMPORTS[name] ?? (/^(_?Py|numba_gil_|numba_unpickle)/.test(name) ? () => 0 : missing(name));

class Machine {
  #spare = new Map(); // freed blocks, by their size
  #kept = new Set();
  #collector = new FinalizationRegistry(([address, size]) => this.free(address, size));

  /** The code is an object file, which is a module that imports its memory, its stack and its table. */
  constructor(code, functions) {
    const module = new WebAssembly.Module(code);
    this.end = aligned(code.length) + STACK_BYTES; // its constants lie first, and are no longer than the file
    this.memory = new WebAssembly.Memory({ initial: Math.ceil(this.end / PAGE) });
    this.view = new DataView(this.memory.buffer);
    this.table = new WebAssembly.Table({ initial: functions + 1, element: "anyfunc" });
    const imported = WebAssembly.Module.imports(module).map(({ name }) => [name, importOf(name)]);
    const env = {
      ...Object.fromEntries(imported),
      __linear_memory: this.memory,
      __indirect_function_table: this.table,
      __stack_pointer: new WebAssembly.Global({ value: "i32", mutable: true }, this.end),
    };
    this.symbol = new WebAssembly.Instance(module, { env }).exports.symbol;
    this.result = this.allocate(2 * LINE);
  }

  /** Gives lowered rules the memory that they make their lists in. */
  openArena(words) {
    const first = this.allocate(ARENA_BYTES);
    this.write(words, [first, first, first + ARENA_BYTES, 0]);
  }

  read(address, count) {
    return filled(Number(count), (at) => Number(this.view.getBigInt64(address + 8 * at, true)));
  }

  write(address, words) {
    words.forEach((word, at) => this.view.setBigInt64(Number(address) + 8 * at, BigInt(word), true));
  }

  /** Zeros. */
  allocate(size) {
    size = aligned(size);
    const reused = this.#spare.get(size)?.pop();
    if (reused) return new Uint8Array(this.memory.buffer, reused, size).fill(0).byteOffset;
    const lacking = this.end + size - this.view.byteLength;
    if (lacking > 0) {
      this.memory.grow(Math.ceil(lacking / PAGE) + 64);
      this.view = new DataView(this.memory.buffer);
    }
    return (this.end += size) - size;
  }

  free(address, size) {
    if (!this.#spare.has(aligned(size))) this.#spare.set(aligned(size), []);
    this.#spare.get(aligned(size)).push(address);
  }

  addressOf(storage) {
    if (!storage.address) {
      storage.address = this.allocate(storage.size);
      if (storage.own) new Uint8Array(this.memory.buffer).set(new Uint8Array(storage.own.buffer), storage.address);
      else storage.fill?.(this.memory.buffer, storage.address);
      storage.own = storage.fill = null;
      this.#collector.register(storage, [storage.address, storage.size]);
    }
    return storage.address;
  }

  /** The address of a storage that compiled code knows by that address alone. */
  keep(storage) {
    this.#kept.add(storage);
    return this.addressOf(storage);
  }

  /** numba passes a tuple part by part, and an array as the fields of its header. */
  flatten(value, kind, out) {
    if (Array.isArray(kind)) return kind.every((part, at) => this.flatten(value[at], part, out));
    if (typeof kind === "string")
      return out.push({ i: int, f: toNumber, b: (each) => Number(truth(each)) }[kind](value));
    const { dtype, shape, strides, size, storage, offset } = value;
    if (dtype.kind + dtype.itemsize !== kind.code || shape.length !== kind.axes) return false;
    if (kind.contiguous && !value.isContiguous) return false;
    const header = [BigInt(size), BigInt(dtype.itemsize), this.addressOf(storage) + offset];
    return out.push(0, 0, ...header, ...shape.map(BigInt), ...strides.map(BigInt));
  }

  /** A `@compiled` function, from each of its overloads: its symbol, its parameters, and the dtypes of its results. */
  compiled(name, overloads) {
    return (...given) => {
      for (const [symbol, parameters, results] of overloads) {
        const flat = [];
        if (!this.flatten(given, parameters, flat)) continue;
        if (this.table.get(this.symbol(symbol))(this.result, this.result + LINE, ...flat) > 0) this.raise();
        const values = results.map(([code, offset]) => DTYPES[code].get(this.view, this.result + offset));
        return values.length > 1 ? tupleOf(values) : (values[0] ?? null);
      }
      unsupported(`This call of ${name}`);
    };
  }

  /** numba keeps an exception pickled. Its first strings are its module, its class and its message. */
  raise() {
    const info = this.view.getUint32(this.result + LINE, true);
    const pickle = new Uint8Array(
      this.memory.buffer,
      this.view.getUint32(info, true),
      this.view.getUint32(info + 8, true),
    );
    const texts = [];
    for (let at = pickle.indexOf(0x8c, 11); at > 0 && texts.length < 3; at = pickle.indexOf(0x8c, at)) {
      texts.push(String.fromCharCode(...pickle.subarray(at + 2, (at += 2 + pickle[at + 1]))));
    }
    raise(RuntimeError, `${texts[1]} in the rules: ${texts[2] ?? ""}`);
  }
}

let machine;

/** Fills a `Storage` with items of `width` bytes, from all their first bytes, then all their second, and so on. */
function fromPlanes(planes, width, at) {
  return (buffer, address) => {
    const [bytes, count] = [new Uint8Array(buffer, address + at, planes.length), planes.length / width];
    for (let plane = 0; plane < width; plane++) {
      for (let item = 0; item < count; item++) bytes[item * width + plane] = planes[plane * count + item];
    }
  };
}
