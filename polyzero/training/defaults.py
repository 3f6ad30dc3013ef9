"""Chooses the settings that neither the request nor the run gives, from the game's size and the budget."""

import math
from collections.abc import Callable
from dataclasses import dataclass
from typing import TypeVar

from polyzero.errors import UserError
from polyzero.network.kinds import OWN
from polyzero.runtime.game import Game
from polyzero.selfplay import sampling
from polyzero.selfplay.samples import sample_dtype
from polyzero.training.config import BUDGETS, UNLIMITED, Settings

DEFAULT_MINUTES = 5.0
MAX_PARAMETERS = 10**8
_REPLAY_BYTES, _MAX_REPLAY_BYTES = 2**28, 2**34
_STEPS_A_MINUTE = 2000  # roughly, to size a run that is given in steps
_MOST_THREADS = 8  # a step has parts for one thread, so further cores do more as workers that search deeper
_TINY_BOARD = 25  # cells
_SAMPLED_DECISIONS, _SAMPLED_BYTES = 2**14, 2**26  # in a job of a game with secrets
_MANY_MOVES = 64  # in a position, on average

T = TypeVar("T")


@dataclass(frozen=True)
class _Recipe:
    """The defaults that go with a kind of net, for one game and budget."""

    size: tuple[int, int]  # blocks and width
    sims: tuple[int, int]  # when the run begins and when it ends
    batch: int
    games: int
    parameters: Callable[[int, int], int]  # roughly, from blocks and width
    rule: str = "gumbel"
    exploration: float = 1.5
    rate: float = 0.004


def _patterns(game: Game, core_minutes: float) -> _Recipe:
    # PUCT's visits are the better target. Gumbel suits a score, and can be pointed at the few good moves among many.
    gumbel = game.spec.scored or (game.hook("standing") and game.profile.branching > _MANY_MOVES)
    sims = (24 if gumbel else 40) * min(max(2 * core_minutes, 1) ** 0.25, 3)
    return _Recipe(
        size=(0, 64) if game.encoding.planes else (1, 128),
        sims=(round(sims), round(2 * sims)),
        batch=_for_budget(core_minutes, {4: 256, 60: 512, 600: 1024, math.inf: 2048}),
        games=64,
        parameters=lambda blocks, width: width * (game.observation_size + game.actions) + 2 * blocks * width**2,
        rule="gumbel" if gumbel else "puct",
        exploration=1.1,
        rate=0.006,
    )


def _conv(game: Game, core_minutes: float) -> _Recipe:
    if not game.encoding.planes:
        raise UserError(f"net.kind=conv: {game.name} has no board to convolve over. Did you mean dense?")
    if game.spec.board and game.spec.board.form != "grid":
        raise UserError(f"net.kind=conv: the board of {game.name} is no grid to convolve over. Leave net= out.")
    sizes = {3: (2, 16), 30: (2, 32), 150: (4, 32), 1000: (5, 48), math.inf: (6, 64)}
    return _Recipe(
        size=_for_budget(core_minutes / max(1, game.cells / 50), sizes),
        sims=(16, 64),
        batch=128,
        games=64,
        parameters=lambda blocks, width: 18 * blocks * width**2,
    )


def _dense(game: Game, core_minutes: float) -> _Recipe:
    return _Recipe(
        size=_for_budget(core_minutes, {4: (2, 128), 160: (3, 192), math.inf: (4, 256)}),
        # A small game without chance repays deep search, since much of its tree can be proven.
        sims=(16, 64) if game.profile.random_play else (200, 400),
        batch=256,
        games=128,
        parameters=lambda blocks, width: width * (game.observation_size + game.actions) + 2 * blocks * width**2,
    )


def _own(game: Game, core_minutes: float) -> _Recipe:
    """Nothing is known of the net, and its size is its own affair."""
    return _Recipe(size=(0, 1), sims=(16, 64), batch=128, games=64, parameters=lambda blocks, width: 0, rate=0.002)


_RECIPES = {"patterns": _patterns, "conv": _conv, "dense": _dense, OWN: _own}


def _for_budget(core_minutes: float, choices: dict[float, T]) -> T:
    """Each choice is for budgets below its key."""
    return next(choice for limit, choice in choices.items() if core_minutes < limit)


def on_cpu(settings: Settings, groups: tuple[str, ...] = ("learner", "selfplay")) -> bool:
    return all((settings.get(f"{group}.device") or settings.get("device", "cpu")) == "cpu" for group in groups)


def _net_kind(game: Game, settings: Settings) -> str:
    if game.has_secrets:  # the weights are handed out at every step, and a board's tables are too large for that
        return "patterns" if on_cpu(settings) and not game.encoding.planes else "dense"
    if on_cpu(settings):
        return "patterns"
    moves = game.spec.moves
    spatial = moves.per_pair > 0 or (moves.per_cell > 0 and game.cells > _TINY_BOARD)
    on_grid = game.spec.board and game.spec.board.form == "grid"
    return "conv" if spatial and on_grid and game.encoding.planes else "dense"


def with_defaults(known: Settings, game: Game, cores: int) -> Settings:
    """`known`, and a value for each setting that has no fixed default. Values past this game's limits are refused."""
    settings = dict(known)
    _choose_budget_and_machine(settings, cores)
    kind = settings.setdefault("net.kind", _net_kind(game, settings))
    recipe = _RECIPES[kind](game, _core_minutes(settings))
    if game.has_secrets:
        _choose_sampling(settings, game)
    _choose_net(settings, recipe)
    _choose_search(settings, recipe, game)
    _choose_learning(settings, recipe, game)
    return settings


def _choose_budget_and_machine(settings: Settings, cores: int) -> None:
    if not settings.keys() & BUDGETS:
        settings["minutes"] = DEFAULT_MINUTES
    # Several threads neither repeat exactly nor make the most of a CPU second.
    single = ("steps" in settings and settings.get("workers") == 0) or "cpu_seconds" in settings
    threads = settings.setdefault("learner.threads", 1 if single else max(1, min(cores // 3, _MOST_THREADS)))
    # One more than the learner leaves free, since it rests whenever it has used its samples often enough.
    settings.setdefault("workers", max(1, cores - threads + 1) if cores > 1 or settings.get("ray.address") else 0)
    for key in BUDGETS:
        settings.setdefault(key, UNLIMITED)


def _core_minutes(settings: Settings) -> float:
    if settings["minutes"] == settings["cpu_seconds"] == UNLIMITED:
        return settings["steps"] / _STEPS_A_MINUTE  # a run in steps must not depend on the machine
    return min(settings["minutes"] * max(settings["workers"], 1), settings["cpu_seconds"] / 60)


def _choose_sampling(settings: Settings, game: Game) -> None:
    """For a policy gradient, in place of what the recipe has for a search."""
    length, sample_bytes = max(game.profile.length, 1), sampling.sample_dtype(game, game.observation_size).itemsize
    decisions = min(_SAMPLED_DECISIONS // (16 if game.uncompiled else 1), _SAMPLED_BYTES // sample_bytes)
    settings.setdefault("selfplay.games", min(max(round(decisions / length), 16), 4096))
    settings.setdefault("selfplay.wander", round(min(0.3, 1.2 / length), 3))
    settings.setdefault("selfplay.trace", round(min(max(1 - 1.2 * game.players / length, 0.4), 0.95), 2))
    settings.setdefault("learner.batch", 2048)
    settings.setdefault("learner.rate", 0.004)
    if settings["net.kind"] in ("patterns", "dense"):
        settings.setdefault("net.blocks", 1)
        settings.setdefault("net.width", 64 if game.observation_size < 256 else 128)


def _choose_net(settings: Settings, recipe: _Recipe) -> None:
    blocks, width = settings.setdefault("net.blocks", recipe.size[0]), settings.setdefault("net.width", recipe.size[1])
    if recipe.parameters(blocks, width) > MAX_PARAMETERS:
        raise UserError(f"net.blocks={blocks} net.width={width}: that is past the limit of {MAX_PARAMETERS:,} weights.")


def _choose_search(settings: Settings, recipe: _Recipe, game: Game) -> None:
    rule = settings.setdefault("search.rule", recipe.rule)
    settings.setdefault("search.noise", 0.25 if rule == "puct" else 1.0)
    settings.setdefault("search.exploration", recipe.exploration)
    settings.setdefault("search.deepen", "search.sims" not in settings)
    settings.setdefault("search.final_sims", settings.get("search.sims", recipe.sims[1]))
    settings.setdefault("search.sims", recipe.sims[0])
    # Among more moves, the best one starts from a lower prior and needs more logits to stand out.
    settings.setdefault("search.value_weight", round(max(0.1, 0.05 * math.log(1 + game.profile.branching)), 2))
    discount = settings.setdefault("search.discount", 0.97 if game.spec.scored else 1.0)
    if discount != 1 and not game.spec.scored:
        raise UserError(f"search.discount={discount}: only a game with a score is discounted. Use 1.")


def _choose_learning(settings: Settings, recipe: _Recipe, game: Game) -> None:
    settings.setdefault("selfplay.games", recipe.games)
    # Restarts look for games that are still open, and a score is never decided.
    restart = settings.setdefault("selfplay.restart", 0.0 if game.spec.scored or game.has_secrets else 0.75)
    settings.setdefault("selfplay.wander", 0.0 if restart else round(min(0.1, 2 / max(game.profile.length, 1)), 3))
    # The game's own count matters most where real results are missing.
    settings.setdefault("selfplay.hint", round(0.1 - 0.06 * game.profile.decisive, 3))
    settings.setdefault("selfplay.trace", _trace(game))
    settings.setdefault("learner.rate", recipe.rate)
    settings.setdefault("learner.batch", recipe.batch)
    # A dearer sample is used more often, which keeps learning's share of the time about level.
    sims = math.sqrt(settings["search.sims"] * settings["search.final_sims"])
    settings.setdefault("learner.reuse", round(max(2, 0.3 * sims ** (2 / 3)), 1))
    sample_bytes = sample_dtype(game).itemsize
    capacity = settings.setdefault("learner.capacity", min(1_000_000, _REPLAY_BYTES // sample_bytes))
    if capacity > (most := _MAX_REPLAY_BYTES // sample_bytes):
        raise UserError(f"learner.capacity={capacity}: this game's limit is {most:,} samples (16 GB).")


def _trace(game: Game) -> float:
    """The result of a long game must reach far back, unless luck or a timeout would come with it."""
    reach = min(max(1 - 6 / max(game.profile.length, 1), 0.8), 0.95)
    trust = 0 if game.spec.scored or game.profile.random_play else game.profile.decisive
    return round(0.8 + trust * (reach - 0.8), 2)
