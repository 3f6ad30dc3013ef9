"""Show positions with a bot's best moves, score the bot on solved positions, or find the mistakes in recorded games.

Example: polyzero analyze game=bug bot=runs/bug sims=200 positions=openings.txt
"""

from __future__ import annotations

import logging
import math
import sys
from dataclasses import asdict, dataclass
from typing import TYPE_CHECKING, Any

from polyzero.cli.output import print_json, print_table
from polyzero.cli.positions import PositionKeys, mover_name, print_position, read_lines
from polyzero.errors import UserError, clip
from polyzero.progress import Progress
from polyzero.settings import setting

if TYPE_CHECKING:
    from polyzero.bots.players import Analysis, Player
    from polyzero.bots.review import Verdict
    from polyzero.bots.specs import PlayerSpec
    from polyzero.runtime.game import Game
    from polyzero.runtime.identity import GameId
    from polyzero.runtime.position import Position
    from polyzero.runtime.positions_file import Line

log = logging.getLogger(__name__)


@dataclass
class Keys(PositionKeys):
    bot: str | None = setting(None, "any player: a run, a bot file, shipped, mcts:N, perfect, greedy or random")
    sims: int | None = setting(
        None, "simulations for each position, if not the bot's own number", within=(0, 10_000_000)
    )
    seconds: float | None = setting(None, "time for each position, in place of sims", within=(0.001, 3600))
    top: int = setting(8, "how many moves a table shows", within=(1, 65_535))
    record: str | None = setting(None, "a file of recorded games, whose mistakes the bot marks")
    mistake: float = setting(0.5, "the loss of value that makes a move a mistake", within=(1e-6, 1e9))


def run(keys: Keys) -> None:
    from polyzero.bots.specs import PlayerSpec, game_for
    from polyzero.runtime import faults

    if keys.sims is not None and keys.seconds:
        raise UserError(f"sims={keys.sims} and seconds={keys.seconds:g} are both budgets for a position. Give one.")
    if keys.record is not None:
        _review_records(keys, keys.record)
        return
    specs = [] if keys.bot is None else [PlayerSpec.parse("bot", keys.bot)]
    game = game_for(keys.game, keys.options, specs)
    with faults.guarded(game):
        player = _player(keys, specs[0], game) if specs else None
        lines = read_lines(game, keys)
        if player:
            _analyze_lines(keys, player, lines)
        else:
            for line in lines:
                _show(keys, line, None, None)


def _player(keys: Keys, spec: PlayerSpec, game: Game) -> Player:
    from polyzero.bots.review import analyses
    from polyzero.runtime.position import Position

    player = spec.build(game, sims=keys.sims, seconds=keys.seconds, seed=keys.seed)
    if getattr(player, "seconds", None):  # loading the search would use up the first position's time
        next(analyses(spec.build(game, sims=2), [Position.start(game)]))
    elif keys.seconds:
        log.warning("seconds=%g has no effect: bot=%s sets its own effort.", keys.seconds, clip(spec.name))
    return player


def _answers(where: str, lines: list[Line]) -> list[set[str] | None]:
    """The optimal moves of each solved line."""
    from polyzero.runtime.solved_values import looks_solved, optimal_moves

    answers = [optimal_moves(f"{where}, line {line.number}", line.position, line.comment) for line in lines]
    unread = [line for line, best in zip(lines, answers, strict=True) if not best and not line.position.finished]
    if left_out := [line for line in unread if any(answers) or looks_solved(line.comment)]:
        log.warning(
            "%s: %d of %d positions are not scored, the first on line %d. Values are legal moves' move:number pairs.",
            *(where, len(left_out), len(lines), left_out[0].number),
        )
    return answers


def _analyze_lines(keys: Keys, player: Player, lines: list[Line]) -> None:
    from polyzero.bots.review import Share, analyses

    answers = _answers(f"positions={clip(keys.positions, 300)}" if keys.positions else "moves=", lines)
    views, right = analyses(player, [line.position for line in lines]), 0
    with Progress("Analyzing", len(lines)) as progress:
        for done, (line, analysis, optimal) in enumerate(zip(lines, views, answers, strict=True), 1):
            _show(keys, line, analysis, optimal)
            right += bool(analysis and optimal and analysis.best in optimal)
            progress.update(done)
    if solved := sum(map(bool, answers)):
        print(f"Optimal share: {Share(right, solved)}", file=sys.stderr if keys.format == "json" else sys.stdout)


def _show(keys: Keys, line: Line, analysis: Analysis | None, optimal: set[str] | None) -> None:
    position = line.position
    if keys.format == "json":
        scored = {"optimal": analysis.best in optimal} if analysis and optimal else {}
        print_json(_fields(position, analysis) | scored)
        return
    print_position(line, keys)
    if analysis:
        _print_analysis(analysis, keys.top, position.game.has_secrets)
    elif not position.finished:
        print("Legal moves:", *position.legal_names)
    if analysis and optimal:
        print(f"{analysis.best} is {'' if analysis.best in optimal else 'not '}optimal. Best:", *sorted(optimal))
    print()


def _fields(position: Position, analysis: Analysis | None) -> dict[str, Any]:
    fields = {
        "to_move": position.to_move,
        "legal": position.legal_names,
        "finished": position.finished,
        "returns": position.returns if position.finished else None,
    }
    if not analysis:
        return fields
    return fields | {
        "best": analysis.best,
        "value": None if math.isnan(analysis.value) else analysis.value,
        "moves": [asdict(move) for move in analysis.moves],
        "proven": analysis.proven,
        "line": analysis.line,
    }


def _print_analysis(analysis: Analysis, top: int, mixed: bool) -> None:
    if math.isnan(analysis.value):
        print(f"Plays {analysis.best}.")
        return
    if mixed:
        print(f"From this view the bot expects {analysis.value:+.2f}, and plays by these odds.\n")
        print_table(["move", "odds"], [[move.name, f"{move.prior:.1%}"] for move in analysis.moves[:top]])
        return
    print(f"Best move {analysis.best}, value {analysis.value:+.2f}{' (proven)' if analysis.proven else ''}.\n")
    rows = [
        [move.name, "" if move.value is None else f"{move.value:+.2f}", move.visits, f"{move.prior:.0%}"]
        for move in analysis.moves[:top]
    ]
    print_table(["move", "value", "visits", "prior"], rows)
    print("\nExpected line:", *analysis.line)


def _review_records(keys: Keys, path: str) -> None:
    from polyzero.bots.review import review
    from polyzero.bots.specs import PlayerSpec, game_for
    from polyzero.files import read_text
    from polyzero.runtime import faults
    from polyzero.runtime.positions_file import is_json
    from polyzero.runtime.records import parse_records

    where = f"record={clip(path, 300)}"
    if keys.positions is not None or keys.moves is not None:
        raise UserError(f"{where}: give either this or positions, not both.")
    if keys.bot is None:
        raise UserError(f"{where}: it takes a bot to judge moves. Add bot=shipped, bot=mcts:1000 or your own.")
    spec, text = PlayerSpec.parse("bot", keys.bot), read_text("record", path)
    named = game_for(keys.game, keys.options, [spec]) if (keys.game or spec.bot) and not is_json(text) else None
    records = list(parse_records(where, text, named))
    game = named or _recorded_game(keys, records[0].game)
    if game.has_secrets:
        raise UserError(
            f"{where}: {game.name} has secrets, where good play mixes its moves and no single one shows a mistake. "
            "With positions= in place of record=, analyze gives a bot's odds."
        )
    with faults.guarded(game), Progress("Reviewing", sum(len(record.moves) for record in records)) as progress:
        player, done = _player(keys, spec, game), 0
        for number, record in enumerate(records, 1):
            try:
                positions = record.replay(game)
            except UserError as error:
                raise UserError(f"{where}, game {number}: {error}") from None
            verdicts = []
            for verdict in review(player, positions, keys.mistake):
                verdicts.append(verdict)
                progress.update(done := done + 1)
            if keys.format == "json":
                print_json({"game": number, "moves": [_verdict_fields(verdict) for verdict in verdicts]})
            else:
                print(f"Game {number}: {', '.join(map(clip, record.players))}\n")
                _print_review(verdicts)


def _recorded_game(keys: Keys, recorded: GameId) -> Game:
    """A record knows its game and options. Where the keys say otherwise, replaying it names the difference."""
    from polyzero.bots.specs import game_for

    if not keys.options and (keys.game in (None, recorded.name) or recorded.digest):
        return recorded.load(keys.game)
    return game_for(keys.game or recorded.load().name, keys.options, [])


def _verdict_fields(verdict: Verdict) -> dict[str, Any]:
    return {
        "to_move": verdict.position.to_move,
        "move": verdict.played,
        "best": verdict.analysis.best,
        "before": verdict.before,
        "after": verdict.after,
        "mistake": verdict.mistake,
    }


def _print_review(verdicts: list[Verdict]) -> None:
    rows = []
    for ply, verdict in enumerate(verdicts, 1):
        note = f"?? better: {' '.join(verdict.analysis.line[:6])}" if verdict.mistake else ""
        values = (f"{value:+.2f}" for value in (verdict.before, verdict.after))
        rows.append([ply, mover_name(verdict.position), verdict.played, *values, note])
    print_table(["", "player", "move", "before", "after", ""], rows)
    print(f"\nMistakes: {sum(verdict.mistake for verdict in verdicts)}\n")
