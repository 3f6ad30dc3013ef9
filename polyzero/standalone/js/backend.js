// Runs the program that program.py wrote, with questions and answers as JSON.

/** Stands in for NumPy's generator, which bots draw their own randomness from. */
const Generator = defineClass("Generator", [], {
  random: (self, size = null) => (size === null ? Math.random() : elementwise(Math.random, [zeros(size)])),
  uniform: (self, low, high, size = null) => add(low, mul(sub(high, low), invoke(self, "random", size))),
  integers(self, low, high = null) {
    return high === null
      ? elementwise((limit) => Math.random() * Number(limit), [low], null, DTYPES.i8)
      : add(low, invoke(self, "integers", sub(high, low)));
  },
  choice(self, a, p = null) {
    const items = isNumber(a) ? range(a) : a;
    const totals = itemsOf(accumulate(p === null ? mul([1], len(items)) : asarray(p).values()));
    const drawn = Math.random() * totals.at(-1);
    return getItem(items, BigInt(totals.findIndex((total) => total > drawn)));
  },
});

offer("numpy.random", { Generator, default_rng: () => Generator() });

/** Calls the Python object that `program` returns: from a method's name and its arguments, to its result or error. */
function start(program, data) {
  const backend = program(data);
  return (method, given) => {
    try {
      return `{"result": ${dumps(invoke(backend, method, ...loads(given)), false)}}`;
    } catch (error) {
      return JSON.stringify({ error: describe(error), trace: error.trace ?? [] });
    }
  };
}
