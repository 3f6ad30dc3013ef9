"""Plays random games and applies the laws: to all positions as compiled, and to a sample of them under watch."""

import contextlib
import time
from collections.abc import Callable
from typing import NamedTuple

import numpy as np

from polyzero.checker import laws, leaks
from polyzero.checker.agreement import Agreement
from polyzero.checker.diagnosis import Examiner, as_breach
from polyzero.checker.findings import FEW_GAMES, Breach, CheckBudget, Finding, Trail, Unwatchable, Verdict
from polyzero.checker.lookalikes import Memory
from polyzero.checker.sample import Sample
from polyzero.checker.source import definition, may_draw, require_own_chance
from polyzero.checker.watched import watched
from polyzero.runtime.game import Game
from polyzero.runtime.own_code import Line

_FIRST_BATCH, _LARGEST_BATCH, _BATCH_BYTES = 16, 1024, 2**26
_LAWS_EVERY = 32  # spot checks. The laws have held in compiled code, and observing is slow under watch.
_SEEDS_PER_PLAN = 2**10  # plans with neighbouring seeds then play mostly different games


class Place(NamedTuple):
    """One ply of one batch. The batch's first seed and its size fix all its moves."""

    seed: int
    size: int
    ply: int


#: Is told before compiled rules run, with the share of the plan that is done, and is given None once they have.
Listener = Callable[[Place | None, float], None]


def examine(game: Game, plan: CheckBudget, listener: Listener | None = None, suspect: Place | None = None) -> Verdict:
    """Check a game in this process. `suspect` is where an earlier process hung or crashed, and is run under watch."""
    try:
        require_own_chance(game)
    except Breach as breach:
        return Verdict(breach=Finding(breach.kind, str(breach), str(breach.line or "")))
    examination = _Examination(game, plan, listener or (lambda place, done: None), suspect)
    try:
        examination.run()
    except _Found as found:
        examination.verdict.breach = examination.examiner.explain(found.breach, found.trail)
    examination.verdict.uncompiled = list(game.uncompiled)
    examination.verdict.warnings += [
        Finding("not compiled", obstacle.remedy, str(Line(obstacle.file, obstacle.line))) for obstacle in game.obstacles
    ]
    return examination.verdict


class _Found(Exception):
    def __init__(self, breach: Breach, trail: Trail) -> None:
        self.breach, self.trail = breach, trail


class _Examination:
    def __init__(self, game: Game, plan: CheckBudget, listener: Listener, suspect: Place | None) -> None:
        self._game, self._plan, self._listener, self._suspect = game, plan, listener, suspect
        self._twin = watched(game)
        self.examiner, self.verdict, self._memory = Examiner(self._twin, plan.views), Verdict(), Memory(game)
        self._rng, self._spent, self._spent_watching = np.random.default_rng(plan.seed), 0.0, 0.0
        self._agreement = Agreement(game)
        self._open_move: Finding | None = None
        self._at_limit = 0  # unlike the verdict's timeouts, without those that the rules declare themselves

    def run(self) -> None:
        seed = self._plan.seed * _SEEDS_PER_PLAN
        _compile(self._twin)
        if self._suspect:
            _compile(self._game)
            self._play_batch(self._suspect.seed, self._suspect.size)
            return
        with contextlib.suppress(Unwatchable):
            self._play_under_watch(seed)  # first, since it survives whatever the rules do
        _compile(self._game)
        per_game = self._game.dtype.itemsize + 4 * self._game.max_legal + 4 * self._game.observation_size
        size = _FIRST_BATCH
        while self._done < 1:
            size, before = min(size, self._plan.games - self.verdict.games), self._spent_playing
            self._play_batch(seed, size)
            each = max(self._spent_playing - before, 1e-6) / size
            affordable = int((self._plan.seconds - self._spent) / 2 / each)
            seed, size = seed + size, max(min(affordable, _LARGEST_BATCH, _BATCH_BYTES // per_game), _FIRST_BATCH)
        self._judge_endings()
        self.verdict.warnings += filter(
            None, [self._agreement.overflow, self._open_move, *leaks.undeclared(self._game)]
        )
        if self.verdict.games < FEW_GAMES <= self._plan.games:
            message = (
                f"only {self.verdict.games} of {self._plan.games:,} games were finished in {self._plan.seconds:g} s, "
                "which is too few to trust. Give it more seconds=, or make the rules faster."
            )
            self.verdict.warnings.append(Finding("few games", message))
        if self._game.spec.chance and not may_draw(self._game):
            message = "Spec.chance is True, but start() and play() never use rng. That keeps the solver from the game."
            self.verdict.warnings.append(Finding("chance", message, str(definition(self._game, "setup") or "")))

    @property
    def _spent_playing(self) -> float:
        return self._spent - self._spent_watching - self._agreement.seconds

    @property
    def _done(self) -> float:
        return max(self.verdict.games / self._plan.games, self._spent / self._plan.seconds)

    def _play_under_watch(self, seed: int) -> None:
        """One game, looked at closely at its start, at its end and at ever wider intervals."""
        began, trail = time.process_time(), Trail(seed, ())
        self._inspect(None, trail)
        sample = Sample.start(self._twin, [seed])
        while sample.counts[0] and time.process_time() - began < self._plan.seconds / 3:
            before, chosen = sample, sample.random_moves(self._rng)
            trail = Trail(seed, (*trail.moves, int(chosen[0])))
            try:
                sample = before.after(chosen)
            except Unwatchable:
                break
            except Exception as error:
                raise _Found(as_breach(self._game, error), trail) from None
            if not sample.counts[0] or len(trail.moves).bit_count() == 1:
                self._inspect(before, trail)
        self._spent = self._spent_watching = min(time.process_time() - began, self._plan.seconds / 3)

    def _play_batch(self, seed: int, size: int) -> None:
        ply = _Ply(None, seed + np.arange(size), np.zeros(0, np.int32))
        pick, number = np.random.default_rng(seed), 0
        while len(ply.seeds) and (self._suspect or self._spent < self._plan.seconds):
            began, place = time.process_time(), Place(seed, size, number)
            if place == self._suspect:
                raise self._locate(ply, Breach("crash", "the compiled rules hung or crashed, but not in plain Python."))
            after = self._play_ply(ply, place)
            self._spot_check(ply, after)
            self._compare(ply, after)
            self._spent += time.process_time() - began
            going = after.take(after.counts > 0)
            ply, number = _Ply(going, going.seeds, going.random_moves(pick)), number + 1

    def _play_ply(self, ply: "_Ply", place: Place) -> Sample:
        try:
            self._listener(place, self._done)
            after = ply.play(self._game)
            observations = laws.check_positions(after)
            if not self._game.is_foreign:  # whose observations are what they are, and never serve as keys
                self._memory.compare(after, observations)
            for row in np.flatnonzero(after.counts > 1)[: 2 * self._game.has_secrets]:
                self._open_move = self._open_move or leaks.open_move(after.take([row]))
        except Exception as error:
            self._listener(None, self._done)
            raise self._locate(ply, as_breach(self._game, error)) from None
        self._listener(None, self._done)
        self.verdict.positions += len(after)
        self.verdict.games += int((after.counts == 0).sum())
        self.verdict.timeouts += int(after.fields["timeout"].sum())
        self._at_limit += int((after.fields["timeout"] & (after.fields["ply"] == self._game.spec.move_limit)).sum())
        return after

    def _spot_check(self, ply: "_Ply", after: Sample) -> None:
        """Watch a few moves of a ply, one that ends a game first, for up to half of all the time."""
        ended = np.flatnonzero(after.counts == 0)[:1]
        for row in [*ended, *self._rng.permutation(len(after))[: 1 + len(after) // 25]]:
            if self._suspect or self._spent_watching > max(self._spent, self._plan.seconds * self._done) / 2:
                return
            began = time.process_time()
            self._inspect(*ply.single(row), with_laws=self.verdict.watched % _LAWS_EVERY == 0)
            self._spent_watching += time.process_time() - began

    def _compare(self, ply: "_Ply", after: Sample) -> None:
        """For up to a sixth of all the time. The built-in games are written for numba, and tested against it."""
        try:
            if not (self._suspect or self._game.is_built_in or self._game.is_foreign):
                self._agreement.compare(ply.before, after, max(self._spent, self._plan.seconds * self._done) / 6)
        except Breach as breach:
            raise self._locate(ply, breach) from None
        self.verdict.compared = self._agreement.positions

    def _inspect(self, before: Sample | None, trail: Trail, with_laws: bool = True) -> None:
        self.verdict.watched += 1
        if breach := self.examiner.breach_in(before, trail, with_laws):
            raise _Found(breach, trail)

    def _locate(self, ply: "_Ply", breach: Breach) -> _Found:
        """Compiled code does not say in which game it failed, so try them one by one."""
        if breach.row is not None:
            return _Found(breach, ply.single(breach.row)[1])
        rows = range(len(ply.seeds))
        if not self._suspect:
            rows = next((range(row, row + 1) for row in rows if ply.fails(self._game, row)), rows[:1])
        for row in rows:
            self._inspect(*ply.single(row))
        return _Found(breach, ply.single(rows[0])[1])

    def _judge_endings(self) -> None:
        game, verdict = self._game, self.verdict
        if game.spec.scored or game.hook("timeout") or self._at_limit * 2 <= verdict.games:
            return
        message = (
            f"{self._at_limit:,} of {verdict.games:,} random games ran to the limit of {game.spec.move_limit:,} moves. "
            "End the game with kit.win or kit.tie. If it is only long, raise Spec.move_limit, or judge it at the limit "
            "in `def timeout(rules, state):`."
        )
        finding = Finding("no end", message, str(definition(game, "play") or ""))
        enough = verdict.games >= min(FEW_GAMES, self._plan.games)
        if enough and self._at_limit == verdict.games and not game.hook("standing"):
            verdict.breach = finding
        else:
            verdict.warnings.append(finding)


class _Ply(NamedTuple):
    """A move to play in each of some games or, with no `before`, games to start."""

    before: Sample | None
    seeds: np.ndarray
    chosen: np.ndarray

    def play(self, game: Game) -> Sample:
        if self.before is None:
            return Sample.start(game, self.seeds)
        after = self.before.after(self.chosen)
        laws.check_moves(self.before, after)
        return after

    def single(self, row: int) -> tuple[Sample | None, Trail]:
        if self.before is None:
            return None, Trail(int(self.seeds[row]), ())
        seed, moves = self.before.trail(row)
        return self.before.take([row]), Trail(seed, (*moves, int(self.chosen[row])))

    def fails(self, game: Game, row: int) -> bool:
        try:
            _Ply(self.single(row)[0], self.seeds[row : row + 1], self.chosen[row : row + 1]).play(game).observe()
        except Exception:
            return True
        return False


def _compile(game: Game) -> None:
    """Run every operation on no games at all, so that compiling counts against neither the time nor the patience."""
    nothing = Sample.start(game, np.zeros(0, np.int64))
    nothing.after(np.zeros(0, np.int64)).with_states(nothing.states).observe()
