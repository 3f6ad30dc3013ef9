"""The questions that are put to a `Probe` in Python and in V8, so that no file plays otherwise than its game."""

import json
import math
import random
import re
from collections.abc import Iterator
from typing import Any, NamedTuple

from polyzero.errors import clip
from polyzero.play.web.lobby import stated_options
from polyzero.runtime.game import Game
from polyzero.runtime.position import Position
from polyzero.runtime.records import Record
from polyzero.runtime.secrets import SPECTATOR
from polyzero.standalone.coverage import Coverage
from polyzero.standalone.hooks import SHOWING
from polyzero.standalone.probe import Probe

_PLIES = 4  # of each game, at which V8 is asked in any case
_SCOUTED_PLIES = 40  # at which Python looks for lines that have not yet run
_NUMBER = re.compile(r"(-?[0-9]*\.?[0-9]+(?:e[-+][0-9]+)?)")
_SLACK = 2e-3  # drawings round to three places, and the last bit of a sine may tip that


class Question(NamedTuple):
    method: str  # of `Probe`
    given: list[Any]
    hook: str = ""  # the game's function that it tries, if only one
    compared: bool = True  # or else the answer is up to chance, and it only must not fail


def random_game(game: Game, seed: int, most_moves: int = 1000) -> list[Position]:
    """Its positions, from the start."""
    positions, pick = [Position.start(game, seed)], random.Random(seed)
    while not positions[-1].finished and len(positions) <= most_moves:
        positions.append(positions[-1].play(pick.choice(positions[-1].legal)))
    return positions


def some_plies(positions: list[Position], count: int = _PLIES) -> list[int]:
    """The first, the last, and some between."""
    between = random.Random(positions[0].seed).sample(range(len(positions)), min(count - 2, len(positions)))
    return sorted({0, *between, len(positions) - 1})


def following(positions: list[Position]) -> Question:
    return Question("follow", [positions[0].seed, list(positions[-1].moves)])


def questions(games: list[list[Position]], game: Game, native: Probe, *, has_net: bool) -> Iterator[Question]:
    """The parts come before the page's whole answers, so that the first to fail is the cause."""
    coverages = {hook: Coverage(getattr(game.module, hook)) for hook in filter(game.hook, SHOWING)}
    for positions in games:
        yield (question := following(positions))
        native.follow(*question.given)
        for hook, coverage in coverages.items():
            scouted = some_plies(positions, _SCOUTED_PLIES)
            telling = [ply for ply in scouted if coverage.grows(native.shown, hook, [ply])]
            yield Question("shown", [hook, sorted({*some_plies(positions), *telling})], hook)
    positions = games[-1]
    record = Record.of(positions[-1], game.seats)
    yield Question("answer", ["catalog", {}])
    yield Question("answer", ["load", {"record": record.to_json()}])
    chosen = {"game": game.name, "options": stated_options(game)}
    yield Question("answer", ["setup", chosen])
    yield Question("answer", ["deal", {**chosen, "people": [0]}], compared=False)
    for ply in some_plies(positions):
        table = {**chosen, "seed": str(record.seed), "moves": [*record.moves[:ply]], "viewer": positions[ply].to_move}
        yield Question("answer", ["frame", table])
        if game.has_secrets:
            yield Question("answer", ["frame", {**table, "viewer": SPECTATOR}])
        yield Question("answer", ["save", {**table, "players": game.seats}])
        if not positions[ply].finished:
            yield Question("answer", ["preview", {**table, "move": positions[ply].legal_names[0]}])
            if has_net:
                yield Question("opinion", [ply, 0])
            if game.has_secrets:
                yield Question("answer", ["hint", table], compared=False)
            yield Question("answer", ["move", {**table, "level": "casual"}], compared=False)


def difference(expected: Any, found: Any) -> str | None:
    """The first part in which two answers differ, in words."""
    if isinstance(expected, dict) and isinstance(found, dict):
        return difference(sorted(expected.items()), sorted(found.items()))
    if isinstance(expected, list | tuple) and isinstance(found, list | tuple):
        inner = next(filter(None, map(difference, expected, found)), None)
        if len(expected) == len(found):
            return None if inner and _same_shapes(expected, found) else inner
        if inner:
            return inner
    elif _alike(expected, found):
        return None
    return f"{clip(json.dumps(found), 60)} in place of {clip(json.dumps(expected), 60)}"


def _same_shapes(expected: Any, found: Any) -> bool:
    """In any order, since a drawing may loop over a set."""
    are_shapes = all(isinstance(each, dict) and "tag" in each for each in expected)
    return are_shapes and sorted(map(json.dumps, expected)) == sorted(map(json.dumps, found))


def _alike(expected: Any, found: Any) -> bool:
    if isinstance(expected, float) and isinstance(found, float):
        return math.isclose(expected, found, rel_tol=1e-4, abs_tol=_SLACK)
    if expected == found or not (isinstance(expected, str) and isinstance(found, str)):
        return bool(expected == found)
    mine, theirs = _NUMBER.split(expected), _NUMBER.split(found)
    numbers = zip(map(float, mine[1::2]), map(float, theirs[1::2]), strict=False)
    return mine[::2] == theirs[::2] and all(abs(a - b) <= _SLACK for a, b in numbers)
