"""Which variant is the fairest, and how each differs from the first."""

from dataclasses import dataclass

from polyzero.reports.intervals import difference, stands_out
from polyzero.reports.measures.fairness import MATTERS
from polyzero.reports.population import has_opponents, won_or_lost
from polyzero.reports.study import Findings
from polyzero.runtime.game import Game
from polyzero.tournaments.statistics import Estimate

#: The least change that matters. For any other figure it is `_SHARE_OF_FIGURE` of its size.
_LEAST_CHANGE = {
    "imbalance": MATTERS,
    "draws": 0.1,
    "timeouts": 0.1,
    "comebacks": 0.1,
    "deal": 0.1,
    "lead_changes": 0.25,
}
_SHARE_OF_FIGURE, _LEAST_ELO = 0.1, 15
#: The most imbalance that a variant may have to be called fairer than one that is drawn, and than a forced win.
_FAIRER_THAN_DRAWN, _FAIRER_THAN_FORCED = 0.5, 0.8


@dataclass(frozen=True)
class Difference:
    variant: int  # its place in the report
    figure: str
    change: Estimate
    clear: bool  # whether it stands out, given how many differences were looked at
    matters: bool  # whether it is also large enough to be a finding


def key_figures(findings: Findings) -> dict[str, Estimate]:
    top, shape = findings.top, findings.shape
    opposed = top.verdict not in ("alone", "together")
    figures = {
        "first_seat": top.seats[0],
        "imbalance": top.imbalance if opposed else None,
        "draws": top.draws if opposed else None,
        "timeouts": top.timeouts,
        "per_doubling": findings.depth.per_doubling,
        "over_random": None if opposed or not findings.depth.random else findings.depth.random.edge,
        "deal": findings.secrecy and findings.secrecy.deal,
        "secrets_worth": findings.secrecy and findings.secrecy.secrets_worth,
        "length": shape.length,
        "branching": shape.branching,
        "lead_changes": shape.lead_changes,
        "comebacks": shape.comebacks,
    }
    return {name: figure for name, figure in figures.items() if figure}


def differences(games: list[Game], studies: list[Findings]) -> list[Difference]:
    base, changes = key_figures(studies[0]), []
    for index, (game, findings) in enumerate(zip(games[1:], studies[1:], strict=True), 1):
        # A seat's result and the worth of thought are on another scale in a game of another kind.
        alike = (game.players, won_or_lost(game)) == (games[0].players, won_or_lost(games[0]))
        groups = min(studies[0].top.distinct_games, findings.top.distinct_games)
        for name, figure in key_figures(findings).items():
            if name in base and (alike or name not in ("first_seat", "per_doubling", "secrets_worth")):
                changes.append((index, name, difference(figure, base[name]), groups))
    found = []
    for index, name, change, groups in changes:
        clear = stands_out(change, len(changes), max(groups, 10))
        large = abs(change.mean) >= _least_change(games[0], name, base[name])
        found.append(Difference(index, name, change, clear, clear and large))
    return found


def fairest(games: list[Game], studies: list[Findings]) -> int | None:
    """The variant that is clearly fairer than each of the others, if there is one."""
    if len(studies) < 2 or not all(map(has_opponents, games)) or any("untrained" in one.warnings for one in studies):
        return None
    for index, one in enumerate(studies):
        if all(is_fairer(one, other) for other in studies if other is not one):
            return index
    return None


def is_fairer(one: Findings, other: Findings) -> bool:
    """Draws are not fairness, and a proof outranks self-play."""
    if undecided(one) or (one.forced_win and not other.forced_win):
        return False
    if other.forced_win and not one.forced_win:
        return one.top.imbalance.high < _FAIRER_THAN_FORCED
    if undecided(other):
        return one.top.imbalance.high < _FAIRER_THAN_DRAWN
    lead = difference(other.top.imbalance, one.top.imbalance)
    return lead.low > 0 and lead.mean >= MATTERS


def undecided(findings: Findings) -> bool:
    """Whether most games in strong play have no winner."""
    return findings.top.verdict in ("draw", "timeouts") and not findings.forced_win


def _least_change(game: Game, name: str, base: Estimate) -> float:
    if name == "per_doubling" and len(game.rivals) == 2 and won_or_lost(game):
        return _LEAST_ELO
    if name in ("first_seat", "per_doubling", "over_random") and not game.spec.scored:
        return MATTERS
    return _LEAST_CHANGE.get(name, _SHARE_OF_FIGURE * abs(base.mean))
