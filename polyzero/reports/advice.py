"""Each warning in words, with what to try."""

from typing import NamedTuple

from polyzero.reports.measures.warnings import WarningKind
from polyzero.reports.report import Report
from polyzero.reports.study import Findings
from polyzero.reports.units import SHARE, counted

_TRAIN_MORE = "Give more minutes=, or train longer with polyzero train and pass the runs as bot=."
_TRAIN_ONE = "Leave out bot=, so that the report trains bots of its own."
#: The text, and the advice. `{stronger}` says how to get stronger play.
_WARNINGS: dict[WarningKind, tuple[str, str]] = {
    "untrained": (
        "The bot is too weak: it has not been trained at all, and such a bot makes any game look balanced.",
        "{stronger}",
    ),
    "weakened": (
        "There was no time for {asked:,} simulations a move. The strongest games were played at {sims:,}.",
        "Give more minutes=.",
    ),
    "untested": ("There was too little time to test the bot, so it may be too weak.", "Give more minutes=."),
    "random": (
        "The bot may be too weak: it does not clearly beat random play. Either it plays badly, which makes any game "
        "look balanced, or choices hardly matter in this game.",
        "{stronger} A smaller board is learned sooner.",
    ),
    "rollouts": (
        "The bot may be too weak: it does not clearly beat a search that knows only the rules.",
        "{stronger} A function observe() that shows the network what matters can help a great deal.",
    ),
    "solver": (
        "The bots' games do not show the result of perfect play. Their figures hold at their own strength.",
        "Go by the proof for who wins in theory. {stronger}",
    ),
    "exploitable": (
        "The bots can be exploited by enough to change the verdict: a player who adapts to them would do much better.",
        "{stronger}",
    ),
    "misjudged": (
        "The bot may be too weak: the seat that does better in its games is not the one that its search expects.",
        "{stronger}",
    ),
    "disagree": ("The bots disagree: playing itself, one favours the first seat and another the second.", "{stronger}"),
    "few": ("Only {games} fitted in the time at the strongest level, which is too few for most claims.", "{sooner}"),
    "alike": (
        "The games are too alike: {games} hold {distinct}, mirror images aside. The intervals allow for that, but the "
        "verdict rests on a few lines of play.",
        "See whether the weaker levels agree, and whether a report with another seed= does.",
    ),
    "timeouts": (
        "{timeouts} of the games ran into the move limit, so the results say little about how the game is won.",
        "{stronger} If strong bots stall too, the rules may need something that forces an end.",
    ),
    "unsettled": (
        "Which seat is favoured changes with the bot's strength, so it may change again for stronger players.",
        "{stronger}",
    ),
}


class Advice(NamedTuple):
    text: str
    advice: str


def warning(kind: WarningKind, findings: Findings) -> Advice:
    top = findings.top
    words = {
        "games": counted(top.games, "game"),
        "distinct": counted(top.distinct_games, "different line"),
        "timeouts": SHARE(top.timeouts),
        "sims": top.sims,
        "asked": findings.asked_sims,
        "stronger": _TRAIN_MORE if findings.trained else _TRAIN_ONE,
        "sooner": "Give more minutes=" + (", or ask for fewer simulations." if findings.asked_sims else "."),
    }
    return Advice(*(text.format(**words) for text in _WARNINGS[kind]))


def by_variant(report: Report) -> list[tuple[list[str], Advice]]:
    """Every warning once, with the labels of the variants that it holds for."""
    labels: dict[Advice, list[str]] = {}
    for variant, findings in zip(report.variants, report.findings, strict=True):
        for kind in findings.warnings:
            labels.setdefault(warning(kind, findings), []).append(variant.label)
    return [(some, advice) for advice, some in labels.items()]
