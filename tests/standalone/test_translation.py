"""Python's meaning is the law: translated to JavaScript, each case gives the same values, or the same error."""

import json
import random
from pathlib import Path

import pytest

from polyzero.runtime.snapshot import Sources
from polyzero.standalone.machine_code import MachineCode
from polyzero.standalone.program import Program
from polyzero.standalone.v8 import V8, library

TESTS = Path(__file__).parents[1]
RULES, DRAWINGS = (
    Sources.take("cases", str(TESTS / name))[1].CASES for name in ("lowering/idioms.py", "standalone/drawing_idioms.py")
)


class Cases:
    def outcome(self, name, xs, ys, k):
        try:
            if name.startswith("drawing "):
                return list(DRAWINGS[name.removeprefix("drawing ")](xs, ys, k))
            return [int(number) for number in RULES[name](xs, ys, k)]
        except (LookupError, ValueError) as error:
            return type(error).__name__


@pytest.fixture(scope="module")
def v8():
    machine = MachineCode()
    program = Program(library(), machine, [])
    with V8(program.bundle(program.include(Cases(), ["outcome"]), machine.link())) as v8:
        yield v8


@pytest.mark.parametrize("name", [*RULES, *(f"drawing {name}" for name in DRAWINGS)])
def test_a_translation_means_what_python_does(v8, name):
    pick, answers = random.Random(name), []
    for _ in range(30):
        xs, ys = ([pick.randrange(pick.choice([8, 50])) for _ in range(pick.choice([0, 1, 3, 8, 25]))] for _ in "xy")
        k = pick.randrange(10)
        answers.append(json.dumps(Cases().outcome(name, list(xs), list(ys), k)))
        assert json.dumps(v8("outcome", name, xs, ys, k)) == answers[-1], (xs, ys, k)
    assert sum(answer.startswith("[") for answer in answers) > 2
