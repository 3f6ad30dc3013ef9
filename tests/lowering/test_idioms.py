"""Python's meaning is the law: each case gives the same numbers, or the same error, compiled and not."""

import importlib.util
import random
import sys
from pathlib import Path

import numpy as np
import pytest

from polyzero.jit import compiled
from polyzero.jit.pointers import call, pointer_to
from polyzero.lowering import Compiler

spec = importlib.util.spec_from_file_location("idioms", Path(__file__).with_name("idioms.py"))
idioms = sys.modules[spec.name] = importlib.util.module_from_spec(spec)
spec.loader.exec_module(idioms)

COMPILER = Compiler({})


@compiled
def run(address, given, first, second, k, out):
    return call(address, (given, first, second, k, out, 0))


def compile_case(case):
    def entry(given, first, second, k, where, unused):
        numbers, out, count = pointer_to(given, np.int64), pointer_to(where, np.int64), 0
        for number in case([numbers[n] for n in range(first)], [numbers[first + n] for n in range(second)], k):
            out[count] = number
            count += 1
        return count

    address = COMPILER.address(entry)

    def compiled_case(xs, ys, k):
        given, out = np.array([*xs, *ys], np.int64), np.zeros(10_000, np.int64)
        return out[: run(address, given.ctypes.data, len(xs), len(ys), k, out.ctypes.data)].tolist()

    return compiled_case


def outcome(case, xs, ys, k):
    try:
        return [int(number) for number in case(list(xs), list(ys), k)]
    except (LookupError, ValueError) as error:
        return type(error)


@pytest.mark.parametrize("name", idioms.CASES)
def test_compiled_code_means_what_python_does(name):
    case, pick, answers = idioms.CASES[name], random.Random(name), []
    twin = compile_case(case)
    for _ in range(300):
        xs, ys = ([pick.randrange(pick.choice([8, 50])) for _ in range(pick.choice([0, 1, 3, 8, 25]))] for _ in "xy")
        k = pick.randrange(10)
        answers.append(outcome(case, xs, ys, k))
        assert outcome(twin, xs, ys, k) == answers[-1], (xs, ys, k)
    assert sum(isinstance(answer, list) for answer in answers) > 30
