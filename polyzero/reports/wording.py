"""The findings in plain sentences, for the page, the terminal and the JSON alike."""

from polyzero.errors import clip
from polyzero.reports.advice import warning
from polyzero.reports.comparison import is_fairer, undecided
from polyzero.reports.measures.exact import Exact
from polyzero.reports.measures.fairness import Level
from polyzero.reports.measures.secrecy import Secrecy
from polyzero.reports.population import has_opponents, won_or_lost
from polyzero.reports.report import Report
from polyzero.reports.study import Findings, proven_verdict
from polyzero.reports.units import NUMBER, SHARE, counted, figure_units, gain_unit, response_unit, result_unit
from polyzero.runtime.game import Game

_ORDINALS = ("first", "second", "third", "fourth", "fifth", "sixth", "seventh", "eighth")
_MOST_NAMED, _STRONG_SIMS = 3, 32


def headline(game: Game, findings: Findings) -> str:
    who, rival = _capital(seat(game, findings.favoured or 0)), "team" if game.rivals.are_teams else "seat"
    if findings.trend == "proven":
        if findings.verdict == "favoured":
            return f"{who} wins with perfect play"
        return "The game is a draw with perfect play" + ", and a dead draw between these bots" * findings.dead_draw
    if findings.secrecy and findings.in_equilibrium:
        return (
            f"{who} is favoured with perfect play"
            if findings.verdict == "favoured"
            else f"The {rival}s are {'level' if findings.secrecy.even else 'nearly level'} with perfect play"
        )
    if "untrained" in findings.warnings:
        return "No verdict: the bot is untrained"
    top, unit = findings.top, result_unit(game)
    mean = f"a mean {unit.name} of {unit.one(top.seats[0].mean)}"
    together = f"reach {mean}" if game.spec.scored else f"win {SHARE.one(top.wins[0].mean)} of their games"
    return {
        "alone": f"The bot reaches {mean}",
        "together": f"The players {together} together",
        "favoured": f"{who} {verb(game, findings.favoured or 0, 'is', 'are')} favoured between these bots",
        "draw": "The game is a draw between these bots" + ": a dead draw" * findings.dead_draw,
        "timeouts": "Most games between these bots are never decided",
        "level": f"The {rival}s are level between these bots",
        "unclear": f"No {rival} is clearly favoured between these bots",
    }[findings.verdict]


def short_verdict(game: Game, verdict: str, favoured: int | None) -> str:
    """For a tile or a table's cell."""
    names = {"draw": "Drawn", "timeouts": "Undecided", "level": "Level", "unclear": "Unclear"}
    if favoured is None:
        return names.get(verdict, "")
    return f"{seat_names(game)[favoured]} {verb(game, favoured, 'is', 'are')} favoured"


def perfect_play(game: Game, findings: Findings) -> str:
    """For a tile or a table's cell."""
    if findings.in_equilibrium:
        return short_verdict(game, findings.verdict, findings.favoured)
    if findings.trend != "proven":
        return "Not proven"
    return "A draw" if findings.favoured is None else f"{seat_names(game)[findings.favoured]} wins"


def answer(game: Game, findings: Findings) -> list[str]:
    """What strong play showed, at which strength, and whether that will last."""
    if "untrained" in findings.warnings and findings.trend != "proven":
        return ["An untrained bot's games say nothing of the rules, so the figures below are no verdict."]
    return [f"With {strength(findings)}, {result(game, findings.top)}.", outlook(game, findings)]


def summary(game: Game, findings: Findings) -> list[str]:
    """The answer, and then the other main findings."""
    beginners = [f"Among beginners, {result(game, findings.beginner)}."] if findings.beginner else []
    return [*answer(game, findings), *beginners, *further(game, findings)]


def further(game: Game, findings: Findings) -> list[str]:
    if "untrained" in findings.warnings:
        return []
    sentences = [
        findings.exact and findings.exact.value is not None and exact(game, findings.exact),
        *(secrets(game, findings, findings.secrecy) if findings.secrecy else ()),
        findings.trend != "proven" and best_first_move(game, findings),
        swap(game, findings),
        strongest_things(game, findings),
        thought(game, findings),
        f"A game lasts {NUMBER.counted(findings.shape.length, ' decisions')}.",
    ]
    return [sentence for sentence in sentences if sentence]


def strength(findings: Findings) -> str:
    if not findings.trained:
        return f"{findings.bot}, a search by random rollouts"
    bots = "one bot" if findings.bots == 1 else f"{findings.bots} separately trained bots"
    return bots + thinking(findings.top.sims)


def thinking(sims: int) -> str:
    """Follows the name of a bot. With secrets none searches."""
    return f" at {counted(sims, 'simulation')} a move" if sims else ""


def strongest_level(findings: Findings) -> str:
    """Its name, which claims no more than it was."""
    if not findings.trained:
        return findings.bot
    if findings.secrecy:
        return "Trained bots"
    return "Strong play" if findings.top.sims >= _STRONG_SIMS else "Bots with little thought"


def result(game: Game, level: Level) -> str:
    """A clause."""
    unit, shown = result_unit(game), level.favoured or 0
    if level.verdict == "together" and not game.spec.scored:
        return f"the players together win {SHARE.counted(level.wins[0], ' of their games')}"
    if not has_opponents(game):
        return f"the mean {unit.name} is {unit.counted(level.seats[0])}"
    if level.verdict == "draw":
        return f"{SHARE.counted(level.draws, ' of the games')} are drawn"
    if level.verdict == "timeouts":
        return f"the move limit ends {SHARE.counted(level.timeouts, ' of the games')}"
    if not won_or_lost(game):
        each = ", ".join(f"{unit(level.seats[number])} for {seat(game, number)}" for number in game.rivals.captains)
        return f"the mean {unit.name} over {counted(level.games, 'game')} is {each}"
    share = unit.counted(level.seats[shown], " of the points")
    gets = f"{seat(game, shown)} {verb(game, shown, 'gets', 'get')} {share}"
    return gets + f", where {unit.one(0)} is an even share" * (len(game.rivals) > 2)


def outlook(game: Game, findings: Findings) -> str:
    """Whether the verdict has settled, and what the intervals cover."""
    what = "verdict" if has_opponents(game) else "result"
    trend = {
        "proven": "The proof settles the verdict.",
        "settled": f"The {what} has settled: more strength is unlikely to change it.",
        "moving": f"The {what} has not settled: the figures are still moving with strength.",
        "open": f"Stronger play may still change the {what}.",
    }[findings.trend]
    trend = "The equilibrium settles the verdict." if findings.in_equilibrium else trend
    alone = " The intervals cover this bot alone, and another may differ." * (findings.bots == 1)
    return trend + alone


def exact(game: Game, found: Exact) -> str:
    if found.value is None:
        within = counted(found.no_win_within, "decision")
        short = f" The first player cannot force a win within {within}." * bool(found.no_win_within)
        return "The solver did not settle the start in the time given." + short
    proven = proven_verdict(game, found.value) if found.zero_sum and not game.spec.scored else None
    if proven is None:
        return f"Proven by the solver: whatever the other does, the first player can make sure of {found.value:g}."
    best = [move for move, value in found.moves.items() if value == found.value]
    if proven[1] is None:
        return "Proven by the solver: with perfect play the game is a draw."
    how = f", for instance by opening {best[0]}" if found.value > 0 and best else ""
    return f"Proven by the solver: with perfect play {seat(game, proven[1])} wins{how}."


def secrets(game: Game, findings: Findings, found: Secrecy) -> list[str]:
    gain, luck, sentences = response_unit(game), findings.depth.random and findings.depth.random.luck, []
    each, bots = " a game" * (not gain.suffix), "the bots" if findings.bots > 1 else "the bot"
    if found.value is not None:
        unit = result_unit(game).finer
        value = (
            f"{unit.one(found.value)} of the points"
            if unit.suffix
            else f"a mean {unit.name} of {unit.one(found.value)}"
        )
        sentences.append(f"In an equilibrium, found by the solver, {seat(game, 0)} gets {value}.")
    if found.deal:
        sentences.append(f"Luck: between equal bots, the deal explains {SHARE(found.deal)} of how results vary.")
    if luck:
        sentences.append(f"Even against random play, {SHARE(luck)} of a single game's result is luck.")
    if found.secrets_worth:
        sentences.append(f"The secrets' worth: a seat that sees them all gains {gain(found.secrets_worth)}{each}.")
        if found.exploitability and found.secrets_worth.low <= found.exploitability.high:
            sentences[-1] += " An honest response can gain as much, so they are worth little, or it needed more time."
    if found.exploitability and found.exact:
        sentences.append(f"A best response to {bots} gains {gain.one(found.exploitability.mean)}{each}, exactly.")
    elif found.exploitability:
        gained = f"{gain(found.exploitability)}{each}"
        sentences.append(f"A trained response gains {gained}: a lower bound on how far {bots} can be exploited.")
    else:
        sentences.append(f"No time was left to measure how far {bots} can be exploited.")
    return sentences


def best_first_move(game: Game, findings: Findings) -> str | None:
    if len(findings.first_moves) < 2:
        return None
    best, unit = findings.first_moves[0], result_unit(game)
    if game.spec.scored:  # its value is discounted, and would be mistaken for a final score
        return f"The best first move seems to be {best.move}."
    if unit.one(best.value) == unit.one(findings.first_moves[-1].value):
        return f"The search values all first moves alike, at {unit.one(best.value)}."
    return f"The best first move seems to be {best.move}, which the search values at {unit.one(best.value)}."


def swap(game: Game, findings: Findings) -> str | None:
    found = findings.swap_estimate
    if found is None or findings.favoured != 0:
        return None
    return (
        f"With the swap rule the first player would open {found.move} and get about "
        f"{result_unit(game).one(found.value)}. That is an estimate from the first moves' values: "
        "swap=[false,true] measures it."
    )


def strongest_things(game: Game, findings: Findings) -> str | None:
    found = [f"{one.name} ({result_unit(game).change.one(one.effect.mean)})" for one in findings.worth if one.matters]
    return (
        f"Among like positions, it pays most to have one more of these: {'; '.join(found[:_MOST_NAMED])}."
        if found
        else None
    )


def thought(game: Game, findings: Findings) -> str | None:
    gain = findings.depth.per_doubling
    if gain is None:
        return None
    figure = gain_unit(game).counted(gain)
    if gain.low > 0:
        return f"Thinking pays: each doubling of thought gains {figure}."
    return f"More thought made no clear gain: {figure} for each doubling."


def fairest(report: Report) -> str:
    """The headline of a comparison."""
    if not all(has_opponents(variant.game) for variant in report.variants):
        return "Without opponents there is no fairest variant"
    if report.fairest is not None:
        label = report.variants[report.fairest].label
        if report.findings[report.fairest].forced_win:
            return f"Every variant is a forced win. Between these bots, the fairest is {label}"
        return f"The fairest variant is {label}"
    if all(one.forced_win or undecided(one) for one in report.findings):
        return "No variant is both fair and alive: which is the fairest cannot be told"
    return "Which variant is the fairest cannot be told"


def contenders(report: Report) -> str | None:
    """Where there is no fairest, those that might be."""
    others = report.findings
    open_ones = [
        variant.label
        for variant, one in zip(report.variants, others, strict=True)
        if not (undecided(one) or one.forced_win or any(is_fairer(other, one) for other in others))
    ]
    opposed = all(has_opponents(variant.game) for variant in report.variants)
    if report.fairest is not None or not opposed or not 1 < len(open_ones) < len(others):
        return None
    return f"It lies between {', '.join(open_ones[:-1])} and {open_ones[-1]}."


def differences(report: Report) -> list[str]:
    """The differences between variants that are both clear and large."""
    sentences = []
    for difference in report.differences:
        if difference.matters and (difference.figure != "imbalance" or len(report.variants[0].game.rivals) > 2):
            variant = report.variants[difference.variant]
            title, unit = figure_units(variant.game)[difference.figure]
            change = unit.change(difference.change)
            sentences.append(f"{title}: {change} with {variant.label}, against {report.variants[0].label}.")
    other = " other" * (report.fairest is not None)
    return sentences or [f"No{other} difference in the bots' games is both clear and large enough to matter."]


def seat_names(game: Game) -> list[str]:
    """Under the swap rule a seat may end with either colour, so it goes by its place. Partners go by their team."""
    rivals = game.rivals
    return ["First player", "Second player"] if game.swap else [rivals.teams[rival].name for rival in rivals.of_seat]


def verb(game: Game, number: int, one: str, several: str) -> str:
    """The form that goes with a seat's name."""
    return one if game.rivals.of_seat.count(game.rivals.of_seat[number]) == 1 else several


def seat(game: Game, number: int) -> str:
    if game.rivals.are_teams:
        return seat_names(game)[number]
    name = f"the {_ORDINALS[number]} player" if number < len(_ORDINALS) else f"player {number + 1}"
    return f"{name} ({game.seats[number]})" if number < len(game.spec.seats) and not game.swap else name


def as_text(report: Report) -> str:
    """For a terminal, where a game's own words must not carry control codes."""
    blocks = []
    if len(report.variants) > 1:
        blocks.append([f"{fairest(report)}.", *filter(None, [contenders(report)]), *differences(report)])
    for variant, findings in zip(report.variants, report.findings, strict=True):
        title = f"{variant.game.name} {variant.label}".strip()
        cautions = [f"Warning: {' '.join(warning(kind, findings))}" for kind in findings.warnings]
        blocks.append([f"{title}: {headline(variant.game, findings)}.", *summary(variant.game, findings), *cautions])
    return "\n\n".join("\n  ".join(clip(line, 600) for line in block) for block in blocks)


def _capital(text: str) -> str:
    return text[:1].upper() + text[1:]
