"""`polyzero.arena`"""

from __future__ import annotations

import logging
from collections.abc import Iterable, Mapping
from dataclasses import dataclass, field, replace
from pathlib import Path
from typing import TYPE_CHECKING, Any

from polyzero.api.keys import GameKeys, listed, read_keywords
from polyzero.api.outputs import require_writable
from polyzero.api.result import Result
from polyzero.errors import UserError, clip
from polyzero.paths import user_path
from polyzero.settings import setting

if TYPE_CHECKING:
    from polyzero.bots.specs import GameLike, PlayerLike, PlayerSpec
    from polyzero.runtime.game import Game
    from polyzero.tournaments.config import TournamentConfig
    from polyzero.tournaments.openings import Opening
    from polyzero.tournaments.sprt import Sprt

log = logging.getLogger(__name__)

GAMES, RUN_GAMES, SPRT_GAMES = 120, 48, 24_000  # whole rounds for 1 to 4 seats
IMAGE_FORMATS = ("png", "svg", "pdf")


@dataclass
class RayKeys:
    address: str | None = setting(None, "join this Ray cluster, and start none")


@dataclass
class Keys(GameKeys):
    players: tuple[str, ...] = setting(
        (), "[A,B,...]: bots, shipped, random, mcts:N, greedy, perfect, FILE.py, uci:ENGINE or openspiel:mcts"
    )
    games: int | None = setting(
        None,
        f"for each pairing, or each player of a one-player game: {GAMES}, {RUN_GAMES} with run=, "
        f"and at most {SPRT_GAMES:,} with sprt=",
        within=(1, 10_000_000),
    )
    schedule: str = setting(
        "round_robin", "in a gauntlet only the first player meets the others", choices=("round_robin", "gauntlet")
    )
    sims: int | None = setting(None, "simulations a move, for bots that have no @N", within=(0, 10_000_000))
    seconds: float | None = setting(None, "time for a move, in place of sims", within=(0.001, 3600))
    patience: float = setting(
        10.0, "seconds beyond that, after which a file, an engine or an OpenSpiel bot forfeits", within=(0.01, 86_400)
    )
    openings: int | None = setting(
        None, "random decisions that start each game: a few by default, and 0 for the true start", within=(0, 1000)
    )
    positions: str | None = setting(None, "a file of openings, in place of random ones")
    sprt: tuple[float, ...] = setting((), "[ELO0,ELO1]: stop once it is known which the first player's lead is")
    alpha: float = setting(0.05, "the test's chance of accepting ELO1 when the lead is ELO0", within=(1e-6, 0.4))
    beta: float = setting(0.05, "the test's chance of accepting ELO0 when the lead is ELO1", within=(1e-6, 0.4))
    run: str | None = setting(None, "rate all of this run's checkpoints, beside any players")
    rate: tuple[str, ...] = setting((), "[FILE,...]: play nothing, and rate the games in these records, PGN or CSV")
    plot: str | None = setting(None, "with run=: draw Elo against training time in this .png, .svg or .pdf")
    records: str | None = setting(None, "keep each game in this file of JSON lines, and continue from those in it")
    pgn: str | None = setting(None, "write the games to this file as PGN, if the game has that notation")
    csv: str | None = setting(None, "write the tables to this file")
    workers: int | None = setting(
        None, "Ray workers, or 0 for this process; by default one a core, if the job repays it", within=(0, 1024)
    )
    ray: RayKeys = field(default_factory=RayKeys)


def arena(
    game: GameLike | None = None,
    players: Iterable[PlayerLike] = (),
    *,
    options: Mapping[str, Any] | None = None,
    **keys: Any,
) -> Result:
    """Hold a match or a config, with ratings and 95% intervals. Each opening is played from every seat.

    Args:
        game: a name, a Python file or a `Game`. If it is left out, the first bot's.
        players: names such as "mcts:1000", paths, runs from `train` and bots from `load_bot`.
        options: the game's options.
        **keys: the other keys of `polyzero arena --help`, such as `games`, `sims`, `sprt` and `csv`.

    Returns:
        The fields of the command's JSON, which docs/arena.md lists.

    Example:
        >>> table = polyzero.arena("bug", players=["shipped", "mcts:1000"], games=200)
        >>> table.players[0].mean_return
    """
    asked, entrants = read_keywords(Keys, keys, options), listed(players)
    if asked.rate:
        return Result.of(_rate(replace(asked, players=tuple(map(str, entrants)))))
    if not entrants and not asked.run:
        raise UserError(
            "players= is missing. Name them as in players=[mcts:1000,random], or give run=FOLDER.\n"
            "rate=FILE rates games that have been played."
        )
    _refuse_conflicts(asked)
    outputs = {key: getattr(asked, key) for key in ("records", "pgn", "csv", "plot")}
    require_writable(outputs, {"positions": asked.positions})
    paths: dict[str, Any] = {key: given and str(user_path(key, given)) for key, given in outputs.items()}
    return Result.of(_hold(game, entrants, replace(asked, **paths)))


def _rate(keys: Keys) -> dict[str, Any]:
    from polyzero.files import write_output
    from polyzero.tournaments.rated_records import rate

    harmless, usual = ("rate", "csv", "format", "seed", "game", "options", "workers"), Keys()
    for key in (key for key, value in vars(keys).items() if key not in harmless and value != getattr(usual, key)):
        raise UserError(f"rate= plays no games, so {key}= has no effect. Leave one out.")
    for path in keys.rate:
        require_writable({"csv": keys.csv}, {"rate": path})
    table = rate("rate", keys.rate)
    if keys.csv:
        write_output("csv", user_path("csv", keys.csv), table.to_csv())
    return table.to_json()


def _hold(named: GameLike | None, entrants: list[PlayerLike], keys: Keys) -> dict[str, Any]:
    from polyzero.bots.specs import PlayerSpec, game_for, own_game
    from polyzero.files import write_output
    from polyzero.runtime import faults
    from polyzero.tournaments.learning_curve import LearningCurve, checkpoint_players
    from polyzero.tournaments.standings import Standings
    from polyzero.tournaments.tournament import hold

    saved = checkpoint_players("run", keys.run) if keys.run else []
    players = [*saved, *(PlayerSpec.of("players", entrant) for entrant in entrants)]
    game = game_for(own_game(entrants) if named is None else named, keys.options, players)
    if keys.pgn and not game.hook("pgn"):
        raise UserError(f"pgn={keys.pgn}: {game.name} has no PGN notation. Use records=FILE.")
    with faults.guarded(game):
        config = _config(keys, game, players, len(saved))
        tally = hold(game, config, workers=keys.workers, address=keys.ray.address, records=keys.records, pgn=keys.pgn)

    standings = Standings(game, config, tally)
    data, curve = standings.to_json(), LearningCurve(standings, len(saved))
    if saved:
        data["checkpoints"] = curve.to_json()
    if keys.csv:
        write_output("csv", keys.csv, standings.to_csv())
    if keys.plot:
        write_output("plot", keys.plot, curve.plot(image_format(keys.plot)))
    if data["distinct_games"] < data["games"] / (2 * len(game.rivals)) and game.players > 1:
        log.warning("Most games were repeats, so the intervals speak of a few lines of play. Vary the openings more.")
    return data


def _refuse_conflicts(keys: Keys) -> None:
    if keys.sims is not None and keys.seconds:
        raise UserError(f"sims={keys.sims} and seconds={keys.seconds:g} are both budgets for a move. Give one.")
    if keys.openings and keys.positions:
        raise UserError(f"openings={keys.openings} and positions={keys.positions} both set the openings. Give one.")
    if keys.workers == 0 and keys.ray.address:
        raise UserError(f"workers=0 uses no Ray, so ray.address={clip(keys.ray.address)} has no effect. Give one.")
    if keys.plot and not keys.run:
        raise UserError(f"plot={keys.plot}: the plot is of a run's checkpoints, so it needs run=FOLDER.")
    if keys.plot:
        image_format(keys.plot)


def _config(keys: Keys, game: Game, players: list[PlayerSpec], saved: int) -> TournamentConfig:
    from polyzero.bots.locate import shipped_bot
    from polyzero.tournaments import schedule
    from polyzero.tournaments.config import TournamentConfig
    from polyzero.tournaments.openings import default_depth

    if len(players) > schedule.MAX_PLAYERS:
        raise UserError(f"players=: there are {len(players)}, and the limit is {schedule.MAX_PLAYERS}.")
    sims = keys.sims
    if saved:
        pairings = schedule.ladder(saved, len(players) - saved, len(game.rivals))
        if game.kind.payoff == "cooperative":  # a checkpoint is judged by what it reaches with itself as a partner
            pairings = [schedule.Pairing((player,) * len(game.rivals)) for player in range(len(players))]
        if not pairings:
            raise UserError(f"run={keys.run}: its one checkpoint has nobody to meet. Add players=[mcts:1000].")
        if sims is None and not keys.seconds and (latest := players[saved - 1].bot):
            sims = latest.info.sims  # the same for all, or the curve would show the search growing too
    else:
        arrange = schedule.gauntlet if keys.schedule == "gauntlet" else schedule.round_robin
        pairings = arrange(len(players), len(game.rivals))
    book = _book(keys, game) if keys.positions else []
    return TournamentConfig(
        players=[replace(player, bot=shipped_bot(game)) if player.kind == "shipped" else player for player in players],
        pairings=pairings,
        games=keys.games or (SPRT_GAMES if keys.sprt else RUN_GAMES if saved else GAMES),
        seed=keys.seed,
        sims=sims,
        seconds=keys.seconds,
        depth=0 if book else default_depth(game) if keys.openings is None else keys.openings,
        book=book,
        sprt=_sprt(keys, game, len(players)) if keys.sprt else None,
        patience=keys.patience,
    )


def _book(keys: Keys, game: Game) -> list[Opening]:
    from polyzero.runtime.positions_file import read_positions
    from polyzero.tournaments.openings import Opening

    lines = read_positions(game, "positions", str(keys.positions), keys.seed)
    if over := next((line for line in lines if line.position.finished), None):
        raise UserError(f"positions={keys.positions}, line {over.number}: that game is already over. Remove the line.")
    return [Opening(line.position.seed, line.position.moves) for line in lines]


def _sprt(keys: Keys, game: Game, players: int) -> Sprt:
    from polyzero.tournaments.sprt import Sprt

    given = clip(f"sprt=[{','.join(f'{elo:g}' for elo in keys.sprt)}]")
    if len(keys.sprt) != 2:
        raise UserError(f"{given}: give two leads in Elo, as in sprt=[0,20].")
    if players != 2 or game.players == 1 or game.kind.payoff == "cooperative" or keys.run:
        raise UserError(f"{given}: the test needs exactly two players=, in a game where they meet as opponents.")
    return Sprt(keys.sprt[0], keys.sprt[1], keys.alpha, keys.beta)


def image_format(plot: str) -> str:
    if (ending := Path(plot).suffix.lower().removeprefix(".")) not in IMAGE_FORMATS:
        raise UserError(f"plot={plot}: the name must end in .png, .svg or .pdf.")
    return ending
