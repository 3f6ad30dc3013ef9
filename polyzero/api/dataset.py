"""The part of `polyzero.export` that writes self-play as a dataset."""

from dataclasses import asdict, fields, replace
from pathlib import Path
from typing import Any

import numpy as np

from polyzero import __version__
from polyzero.bots.mixed import MixedPlayer
from polyzero.bots.players import Player, SearchPlayer
from polyzero.bots.specs import PlayerSpec
from polyzero.errors import UserError
from polyzero.files import output_file
from polyzero.runtime import faults
from polyzero.runtime.game import Game
from polyzero.runtime.identity import GameId
from polyzero.search.searcher import Style
from polyzero.selfplay import dataset
from polyzero.selfplay.worker import sampled_moves
from polyzero.settings import read_setting
from polyzero.training.config import TrainConfig
from polyzero.training.run_folder import read_manifest

DEFAULT_GAMES = 256
_NOISE = 0.25  # for a bot that comes with no run


def write_dataset(spec: PlayerSpec, game: Game, path: Path, games: int | None, sims: int | None, seed: int) -> Any:
    """Gives the fields of the command's JSON."""
    with faults.guarded(game):
        if not game.profile.length:
            raise UserError(f"game={faults.label(game)}: with these options it is over before the first move.")
        search = _search_of_run(spec)
        player = spec.build(game, sims=search.get("final_sims") if sims is None else sims, seed=seed)
        decide, method = _method(player, search)
        played = dataset.play(game, decide, games or DEFAULT_GAMES, seed)
        info = {"polyzero": __version__, "game": GameId.of(game).to_json(), "seed": seed, "search": method}
        with output_file("to", path) as file:
            dataset.write(file, played, info | {"bot": spec.bot and spec.bot.info.origin})
    counts = {"games": len(played.seeds), "samples": len(played.states)}
    return {"to": str(path), "bytes": path.stat().st_size, "game": info["game"], **counts}


def _search_of_run(spec: PlayerSpec) -> dict[str, Any]:
    """The checked settings of the search in the run that is the bot, or holds it as a checkpoint. Otherwise none."""
    path = Path(spec.name if spec.sims is None else spec.name.rpartition("@")[0]).expanduser().absolute()
    runs = [path, *(parent.parent for parent in path.parents[:2] if parent.name == "checkpoints")]
    run = next((run for run in runs if spec.kind == "bot" and (run / "run.json").is_file()), None)
    stored = manifest.config["search"] if run and (manifest := read_manifest(run)) else {}
    wanted = ["final_sims", *(field.name for field in fields(Style))]
    return {key: read_setting(TrainConfig, f"search.{key}", stored[key]) for key in wanted if key in stored}


def _method(player: Player, search: dict[str, Any]) -> tuple[dataset.Decide, dict[str, Any] | None]:
    """How a player decides in self-play, and the same as JSON."""
    if isinstance(player, MixedPlayer):
        return lambda states: (player.choose(states), player.odds(states).odds), None
    if not isinstance(player, SearchPlayer):
        raise UserError(f"bot={player.name}: this player has no policy to record. Give a run, a bot or mcts:N.")
    searcher, stored = player.searcher, {key: value for key, value in search.items() if key != "final_sims"}
    searcher.style = style = replace(searcher.style, **{"noise": _NOISE, **stored})

    def decide(states: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
        found = player.search(states, skip_forced=True)
        return sampled_moves(found, style.rule, player.rng), found.policy

    return decide, {"sims": player.sims, **asdict(style)}
