"""From what was asked for, what the run has stored and the game, to the config. Nothing here touches the run."""

from polyzero.errors import UserError, clip
from polyzero.runtime.game import Game
from polyzero.runtime.identity import GameId
from polyzero.settings import built, declared, flattened, read_setting
from polyzero.training.config import KEYS_OF_THE_CALL, Settings, TrainConfig
from polyzero.training.config_files import built_in_config
from polyzero.training.defaults import on_cpu, with_defaults
from polyzero.training.examiner import usual_closing
from polyzero.training.own_code import OwnCode

_SWEEP_SAVES = 8
_SERVED_GAMES = 256  # a worker's, so that a round of its leaves repays the trip to a server


def resolve(
    given: Settings, stored: Settings, game: Game, cores: int, code: OwnCode | None = None, swept: bool = False
) -> TrainConfig:
    """What is `given` goes first, then the `stored` settings of a run's learning, the game's config and the defaults.

    `cores` is the size of the machine. A run that is `swept` is one of several that will be compared.
    """
    if given.get("workers") == 0 and given.get("ray.address"):
        raise UserError(f"workers=0 uses no Ray, so ray.address={clip(given['ray.address'])} has no effect. Give one.")
    code, usual = code or {}, {} if game.path else flattened(built_in_config(game.name))
    learning = [key for key, _, _ in declared(TrainConfig) if key not in KEYS_OF_THE_CALL]
    learning = [key for key in learning if key.partition(".")[0] not in code]
    kept = {key: value for key, value in (usual | stored).items() if key in learning and value is not None}
    known = {key: read_setting(TrainConfig, key, value) for key, value in (kept | given).items()}
    known = _for_the_device(known) | _closing(known, game, swept) | (_for_a_sweep(known) if swept else {}) | known
    facts = {
        "game": {"name": game.path.name if game.path else game.name, **GameId.of(game).options},
        "swap": game.swap,
        "elastic": bool(given.get("ray.address")) and "workers" not in given,
        "own_keys": {key: part.keys for key, part in code.items()},
    }
    return built(TrainConfig, {"run": ""} | with_defaults(known, game, cores) | facts)


def _for_the_device(known: Settings) -> Settings:
    """Ray picks the GPU for plain `cuda`. One that is named by its number is used without asking."""
    gpus = {"selfplay.gpus": 1.0 if (known.get("selfplay.device") or known.get("device")) == "cuda" else 0.0}
    return gpus if on_cpu(known, ("selfplay",)) else gpus | {"selfplay.games": _SERVED_GAMES}


def _closing(known: Settings, game: Game, swept: bool) -> Settings:
    """Matches that are to be compared must not depend on the time that was left, and so on the machine's load."""
    games, opponent = usual_closing(game)
    fixed = any(key.startswith("closing.") for key in known) or (swept and known.get("evaluation") != 0)
    usual = {"closing.games": games if fixed else 0, "closing.opponent": opponent}
    return usual | {"closing.sims": 0} if game.has_secrets else usual


def _for_a_sweep(known: Settings) -> Settings:
    """Where the budget is not wall time, runs on a core each make the most of a machine."""
    by_work = "minutes" not in known and known.keys() & {"steps", "cpu_seconds"}
    alone = by_work and on_cpu(known) and not known.get("ray.address")
    return {"saves": _SWEEP_SAVES} | ({"workers": 0} if alone else {})
