"""What a search found, in sentences and as JSON."""

from dataclasses import asdict
from typing import Any

from polyzero.errors import clip
from polyzero.reports.figures import seats_json
from polyzero.reports.measures.fairness import DEAD_DRAW, MATTERS
from polyzero.reports.population import has_opponents
from polyzero.reports.units import NUMBER, SHARE, counted, result_unit
from polyzero.reports.wording import seat, seat_names, short_verdict, thinking
from polyzero.runtime.game import Game
from polyzero.tuning.trials import Trial
from polyzero.tuning.tuner import Tuning

FORMAT = 1
_CLOSE = 0.15  # the chance of being the best from which another variant is named


def headline(tuning: Tuning) -> str:
    return f"The best variant found is {tuning.space.candidates[tuning.ranking[0]].label}"


def verdict(game: Game, trial: Trial) -> str:
    """For a table's cell."""
    if trial.proven:
        return "A proven draw" if trial.winner is None else f"{seat_names(game)[trial.winner]} wins, proven"
    return "A dead draw" if _dead_draw(trial) else short_verdict(game, trial.verdict, trial.favoured)


def summary(tuning: Tuning) -> list[str]:
    best, *others = tuning.ranking
    game, trial = tuning.space.candidates[best].game, tuning.shown(best)
    unit, shown = result_unit(game), trial.favoured or 0
    if has_opponents(game):
        result = f"{seat(game, shown)} gets {unit.counted(trial.seats[shown], ' of the points' * bool(unit.suffix))}"
        result += f", and {SHARE(trial.undecided)} of the games have no winner"
    elif game.spec.scored:
        result = f"the mean score is {unit.counted(trial.seats[0])}"
    else:
        result = f"{SHARE.counted(trial.wins, ' of the games')} are won"
    bots = counted(trial.bots, "fresh bot" if trial.confirms is not None else "bot")
    close = [tuning.space.candidates[number].label for number in others if tuning.chances[number] >= _CLOSE]
    sentences = [
        f"With {bots}{thinking(trial.sims)}, {result}.",
        trial.proven == "draw" and "With perfect play it is a draw.",
        f"A game lasts {NUMBER.counted(trial.length, ' decisions')}.",
        close and f"It cannot be told from {' or '.join(close)}.",
        f"{len(tuning.trials)} of {counted(len(tuning.space.candidates), 'variant')} were tried.",
    ]
    return [sentence for sentence in sentences if sentence]


def warnings(tuning: Tuning) -> list[str]:
    best = tuning.ranking[0]
    game, trial, goal = tuning.space.candidates[best].game, tuning.shown(best), tuning.goal
    wins, wider = goal.wanted_wins(game), "Try other values, or another option."
    found = [
        not trial.training and "Its bots had no training, so its figures are no verdict. Give more minutes=.",
        trial.confirms is None and "Its figures were not confirmed, and may be flattered by its having been picked.",
        trial.proven == "favoured" and f"Every variant that was tried is a forced win, this one too. {wider}",
        not trial.proven and trial.verdict == "favoured" and f"Even this variant favours a seat. {wider}",
        _dead_draw(trial) and goal.draws is None and f"It is even only because it is a dead draw. {wider}",
        wins is not None and abs(trial.wins.mean - wins) > MATTERS and f"It is far from the win rate wanted. {wider}",
        goal.draws is not None and abs(trial.undecided.mean - goal.draws) > MATTERS and "It misses the draws wanted.",
        goal.length and abs(trial.length.mean / goal.length - 1) > 2 * MATTERS and "It misses the length wanted.",
    ]
    return [warning for warning in found if warning]


def as_json(tuning: Tuning) -> dict[str, Any]:
    """`variants` has those that were tried, in the order of the options' values."""
    lines = [f"{headline(tuning)}.", *summary(tuning), *(f"Warning: {warning}" for warning in warnings(tuning))]
    return {
        "format": FORMAT,
        "best": tuning.space.candidates[tuning.ranking[0]].options,
        "combinations": len(tuning.space.candidates),
        "variants": [_variant(tuning, number) for number in sorted(tuning.trials)],
        "warnings": warnings(tuning),
        "text": "\n  ".join(clip(line, 600) for line in lines),
    }


def _variant(tuning: Tuning, number: int) -> dict[str, Any]:
    candidate, trial = tuning.space.candidates[number], tuning.shown(number)
    figures = ("imbalance", "wins", "undecided", "length", "thought", "bots", "sims", "proven")
    return {
        "options": candidate.options,
        "seats": seats_json(candidate.game, trial.seats),
        "seconds": sum(one.seconds for one in tuning.trials[number]),
        "rank": tuning.ranking.index(number),
        "chance": float(tuning.chances[number]),
        "confirmed": trial.confirms is not None,
        "verdict": trial.proven or trial.verdict,
        "favoured": trial.winner if trial.proven else trial.favoured,
        **{name: value for name, value in asdict(trial).items() if name in figures},
    }


def _dead_draw(trial: Trial) -> bool:
    return trial.verdict == "draw" and trial.undecided.mean >= DEAD_DRAW
