"""`polyzero.export` to an HTML file."""

import logging
from dataclasses import replace
from pathlib import Path
from typing import Any

from polyzero.bots.locate import shipped_bot
from polyzero.bots.specs import PlayerSpec
from polyzero.errors import UserError
from polyzero.files import write_output
from polyzero.runtime.game import Game
from polyzero.runtime.identity import GameId
from polyzero.standalone import packing, page

log = logging.getLogger(__name__)


def write_page_file(wanted: PlayerSpec | None, game: Game, path: Path) -> dict[str, Any]:
    """With no player, the file gets the shipped bot, or else one that needs no training."""
    packing.require_portable(game)
    spec = _player(wanted, game)
    packed = packing.pack(game, spec)
    write_output("to", path, content := page.html(packed.bundle, game.title).encode())
    info = spec.bot and spec.bot.info
    return {
        "to": str(path),
        "bytes": len(content),
        "game": GameId.of(game).to_json(),
        "bot": wanted.name if wanted else spec.name,
        "net": info and {"kind": info.kind, "blocks": info.blocks, "width": info.width},
        "left_behind": [obstacle.to_json() for obstacle in packed.left_behind],
    }


def _player(spec: PlayerSpec | None, game: Game) -> PlayerSpec:
    untrained = ["mcts"] if not game.has_secrets else ["greedy", "random"] if game.hook("heuristic") else ["random"]
    if spec is None and not shipped_bot(game):
        log.warning("No bot= was given, so the file's is %s. `polyzero train` makes a better one.", untrained[0])
        return PlayerSpec.parse("bot", untrained[0])
    spec = spec or PlayerSpec.parse("bot", "shipped")
    if spec.kind not in ("bot", "shipped", *untrained):
        raise UserError(f"bot={spec.name}: this player cannot travel. Give a run, a bot file or {untrained[0]}.")
    if spec.sims is not None and spec.name.lower() != "mcts" and not spec.loaded:
        raise UserError(f"bot={spec.name}: leave out the simulations. People choose a level on the page.")
    spec.build(game)  # refuses one that does not fit
    if spec.kind in untrained:
        return spec
    name = "shipped" if spec.kind == "shipped" else "trained"  # a path is nobody else's business
    return replace(spec, name=name, bot=spec.bot or shipped_bot(game), sims=None, seconds=None)
