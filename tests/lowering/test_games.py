from collections import Counter
from pathlib import Path

import numpy as np
import pytest

from polyzero import Position, VectorEnv, kit, load_game
from polyzero.checker import CheckBudget, examine
from polyzero.errors import RulesError
from polyzero.jit.random import streams

EVERYDAY = Path(__file__).parents[1] / "files" / "everyday.py"
GAME = """import numpy as np
from polyzero import kit
{top}
def setup(options):
    return kit.Spec(moves=kit.Moves(other=2), state={{"n": kit.number(dtype=np.int64)}})
def legal(rules, state, moves):
    moves.append(0)
def play(rules, state, move, rng):
    state.over = True
    {play}
"""


@pytest.fixture
def game_with(tmp_path):
    def game_with(play, top=""):
        (tmp_path / "game.py").write_text(GAME.format(top=top, play=play))
        return load_game(tmp_path / "game.py")

    return game_with


def test_an_everyday_game_compiles_and_plays_as_plain_python_does():
    game = load_game(EVERYDAY)
    envs, rng = [VectorEnv(each, 8, seed=1) for each in (game, game.uncompiled_twin())], np.random.default_rng(0)
    results = set()
    for _ in range(100):
        moves = envs[0].random_moves(rng)
        step, _ = (env.step(moves) for env in envs)
        assert np.array_equal(envs[0].states, envs[1].states)
        results.update(map(tuple, step.returns[step.finished].tolist()))
    assert not game.uncompiled and results == {(1, -1, 1, -1), (-1, 1, -1, 1)}
    verdict = examine(game, CheckBudget(games=100))
    assert (verdict.breach, verdict.warnings, verdict.uncompiled) == (None, [], []) and verdict.compared > 0


def test_code_is_cached_for_each_value_of_a_string_option(game_with):
    top = "from typing import NamedTuple\nclass Options(NamedTuple):\n    road: str = 'up'"
    game = game_with("state.n = len(rules.road)", top)
    assert [Position.start(each).play(0).fields.n for each in (game, game.variant({"road": "down"}))] == [2, 4]


def test_a_difference_of_unsigned_numbers_can_be_negative(game_with):
    game = game_with("small = np.full(2, 3, np.uint8); small[1] = 5; state.n = small[0] - small[1] < 0")
    assert Position.start(game).play(0).fields.n == 1 and not game.uncompiled


def test_rng_chooses_with_the_right_odds():
    rng, draws = kit.Rng(streams(0)), 4000
    weighted = Counter(rng.choice("abc", p=[0.75, 0, 0.25]) for _ in range(draws))
    assert set(weighted) == {"a", "c"} and weighted["a"] / draws == pytest.approx(0.75, abs=0.03)
    pairs = Counter(tuple(rng.sample([1, 2, 3], 2)) for _ in range(draws))
    assert len(pairs) == 6 and all(a != b and abs(n / draws - 1 / 6) < 0.03 for (a, b), n in pairs.items())
    assert set(rng.integers(2, 5, size=(9, 9)).flat) == {2, 3, 4}
    with pytest.raises(ValueError, match="nothing left"):
        rng.sample([1], 2)


def test_check_lists_every_obstacle_at_once(game_with):
    top = """import statistics
def tried():
    try:
        return statistics.median([1])
    except ValueError:
        return 0
def mixed(n):
    first = [n, "one"]
    second = (1, 2) if n else "two"
    return len(first) + len(second)
import enum
Side = enum.IntEnum("Side", "LEFT RIGHT")
def sided(n):
    return isinstance(Side.LEFT, Side)"""
    verdict = examine(game_with("state.n = tried() + mixed(move) + sided(move)", top), CheckBudget(games=16))
    found = {int(each.line.split(", line ")[1].partition(":")[0]): each.message for each in verdict.warnings}
    assert verdict.uncompiled == ["play"] and not verdict.breach and list(found) == [5, 6, 10, 11, 16]
    assert "`if`" in found[5] and "`median`" in found[6] and "one type" in found[10] and "one type" in found[11]


def test_a_chain_of_objects_is_an_obstacle_and_no_endless_compile(game_with):
    top = "from dataclasses import dataclass\n@dataclass\nclass Node:\n    parent: object"
    game = game_with("node = None\n    for _ in range(move): node = Node(node)", top)
    assert Position.start(game).play(0).finished and "chain of others" in game.obstacles[0].remedy


@pytest.mark.parametrize("step", [1, 2])  # an edit to a private method must not be hidden by the cache
def test_rules_may_copy_the_state_and_have_abstract_classes(game_with, step):
    top = f"""import abc, copy
class Rule(abc.ABC):
    def apply(self, state):
        state.n += self._step()
    @abc.abstractmethod
    def worth(self): ...
class Count(Rule):
    worth = 0
    def _step(self):
        return {step}"""
    game = game_with("after = copy.deepcopy(state); Count().apply(after); state.n = after.n + 2 * state.n", top)
    verdict = examine(game, CheckBudget(games=16))
    assert (verdict.breach, verdict.uncompiled, Position.start(game).play(0).fields.n) == (None, [], step)


@pytest.mark.parametrize(
    "play",
    ["state.n = (1 << (70 + move)) % 1001", "small = np.full(1, 100, np.int8); state.n = small[0] + small[move]"],
)
def test_check_tells_where_compiled_rules_and_python_part(game_with, play):
    found = examine(game_with(play), CheckBudget(games=16)).breach
    assert found.kind == "not as in Python" and "state.n" in found.message and found.moves == ["0"]


@pytest.mark.parametrize(
    ("top", "play", "words"),
    [
        ("DECK = [1]", "deck = DECK; deck.append(2)", "change a constant list"),
        ("def down(n):\n    return down(n + 1) if n >= 0 else 0", "state.n = down(0)", "RecursionError"),
    ],
)
def test_what_would_corrupt_memory_is_a_short_error(game_with, top, play, words):
    game = game_with(play, top)
    with pytest.raises(RulesError, match=words):
        Position.start(game).play(0)
    assert not game.uncompiled


def test_what_only_numba_has_still_compiles(game_with):
    game = game_with("heap = [2, 3]; state.n = heapq.heapreplace(heap, 4)", "import heapq")
    assert Position.start(game).play(0).fields.n == 2 and not game.uncompiled


def test_a_pass_on_a_handful_of_games_says_so(cli):
    verdict = examine(load_game(EVERYDAY), CheckBudget(seconds=1e-9))
    assert [warning.kind for warning in verdict.warnings] == ["few games"]
    assert "too few games to trust" in cli("check", "game=tic_tac_toe", "games=5").out
