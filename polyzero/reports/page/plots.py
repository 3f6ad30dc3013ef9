"""The page's plots, each as the address of an SVG image that holds its own data."""

import base64
import io
import warnings
from collections.abc import Callable, Sequence
from functools import wraps
from typing import Any, Concatenate, ParamSpec

import matplotlib
import numpy as np
from matplotlib.axes import Axes
from matplotlib.colors import to_rgb
from matplotlib.figure import Figure
from matplotlib.patheffects import withStroke
from matplotlib.ticker import MaxNLocator

from polyzero.errors import clip
from polyzero.reports.comparison import key_figures
from polyzero.reports.measures.depth import Duel
from polyzero.reports.measures.fairness import Level
from polyzero.reports.page.colors import ACCENT, INK, MUTED, RULE, seat_colors
from polyzero.reports.population import has_opponents
from polyzero.reports.report import Report
from polyzero.reports.strengths import STEP
from polyzero.reports.units import Unit, figure_units, gain_unit, result_unit
from polyzero.reports.wording import seat_names
from polyzero.runtime.game import Game
from polyzero.tournaments.statistics import Estimate

P = ParamSpec("P")

_BARS = 24
_STYLE: Any = {
    "text.parse_math": False,  # a dollar in a seat's name is a dollar
    "svg.fonttype": "none",
    "svg.hashsalt": "polyzero",
    "font.size": 10,
    "font.sans-serif": ["Helvetica", "Arial", "DejaVu Sans"],
    "axes.spines.top": False,
    "axes.spines.right": False,
    "axes.spines.left": False,
    "axes.edgecolor": RULE,
    "axes.labelcolor": MUTED,
    "axes.axisbelow": True,
    "axes.grid": True,
    "axes.grid.axis": "y",
    "grid.color": RULE,
    "xtick.color": MUTED,
    "ytick.color": MUTED,
    "ytick.left": False,
    "legend.frameon": False,
}


def plot(draw: Callable[Concatenate[Axes, P], None]) -> Callable[P, str]:
    @wraps(draw)
    def image(*arguments: P.args, **keywords: P.kwargs) -> str:
        with matplotlib.rc_context(_STYLE), warnings.catch_warnings():
            warnings.filterwarnings("ignore", "Glyph")  # the browser sets the text, with its own fonts
            figure, svg = Figure((4.6, 2.8), layout="constrained"), io.BytesIO()
            draw(figure.subplots(), *arguments, **keywords)
            figure.savefig(svg, format="svg", transparent=True, metadata={"Date": None, "Creator": None})
        return "data:image/svg+xml;base64," + base64.b64encode(svg.getvalue()).decode()

    return image


@plot
def seats(axes: Axes, game: Game, levels: list[Level]) -> None:
    unit, places, lines = result_unit(game), np.arange(len(levels)), []
    colors = seat_colors(game) if has_opponents(game) else [ACCENT]
    for rival, (seat, color) in enumerate(zip(game.rivals.captains, colors, strict=False)):
        aside = 0.07 * (rival - (len(colors) - 1) / 2)
        lines.append(points(axes, places + aside, [level.seats[seat] for level in levels], unit, color))
    if unit.suffix:
        lines.append(axes.axhline(unit.offset, color=MUTED, linewidth=0.8, linestyle="--"))
    _legend(axes, game, lines)
    ticks = [
        "beginner" if level.player == "beginner" else f"{level.sims:,}" if level.sims else "trained" for level in levels
    ]
    _label(axes, ticks, "players" if game.has_secrets else "simulations a move", f"{unit.name} {unit.suffix}")


@plot
def thought(axes: Axes, game: Game, duels: list[Duel]) -> None:
    steps = [f"{duel.sims // STEP:,} to {duel.sims:,}" for duel in duels]
    _gains(axes, game, duels, steps, "simulations a move", "gain")


@plot
def training(axes: Axes, game: Game, duels: dict[int, Duel]) -> None:
    _gains(axes, game, list(duels.values()), [f"{step:,}" for step in duels], "training step", "still to be gained")


@plot
def lengths(axes: Axes, games_by_length: dict[int, int]) -> None:
    shortest, longest = min(games_by_length), max(games_by_length)
    width = (longest - shortest) // _BARS + 1
    edges = (np.arange(shortest, longest + width + 1, width) - 0.5).tolist()
    axes.hist(list(games_by_length), edges, weights=list(games_by_length.values()), color=ACCENT, rwidth=0.88)
    axes.set(xlabel="decisions in a game", ylabel="games", xlim=(edges[0] - 2, edges[-1] + 2))
    for axis in (axes.xaxis, axes.yaxis):
        axis.set_major_locator(MaxNLocator(6, integer=True))


@plot
def variants(axes: Axes, report: Report, name: str) -> None:
    """One of the key figures, in a row for each variant that has it in the first one's unit."""
    first = report.variants[0].game
    title, unit = figure_units(first)[name]
    for row, (variant, findings) in enumerate(zip(report.variants, report.findings, strict=True)):
        if variant.game.players == first.players and (figure := key_figures(findings).get(name)):
            points(axes, np.array([row]), [figure], unit, ACCENT, across=True)
    axes.axvline(unit.offset, color=MUTED, linewidth=0.8)
    _label_rows(axes, report, f"{title.lower()} {unit.suffix}")


@plot
def variant_seats(axes: Axes, report: Report) -> None:
    """Every seat of each variant that has as many as the first."""
    first = report.variants[0].game
    unit, colors, lines = result_unit(first), seat_colors(first) if has_opponents(first) else [ACCENT], {}
    if len({variant.game.swap for variant in report.variants}) > 1:
        first = next(variant.game for variant in report.variants if variant.game.swap)
        colors = seat_colors(first)
    for row, (variant, findings) in enumerate(zip(report.variants, report.findings, strict=True)):
        seats = first.rivals.captains if variant.game.rivals.of_seat == first.rivals.of_seat else []
        for rival, (seat, color) in enumerate(zip(seats, colors, strict=False)):
            place = np.array([row + 0.4 / len(colors) * (rival - (len(colors) - 1) / 2)])
            lines[seat] = points(axes, place, [findings.top.seats[seat]], unit, color, across=True)
    even = [axes.axvline(unit.offset, color=MUTED, linewidth=0.8, linestyle="--")] if unit.suffix else []
    _legend(axes, first, [*lines.values(), *even])
    _label_rows(axes, report, f"{unit.name} {unit.suffix}")


def _legend(axes: Axes, game: Game, lines: list[Any]) -> None:
    """`lines` are those of the seats, and then perhaps that of an even result."""
    if has_opponents(game):
        rivals = [clip(seat_names(game)[seat], 18 if game.rivals.are_teams else 14) for seat in game.rivals.captains]
        names = [*rivals, f"even: {result_unit(game).one(0)}"]
        axes.figure.legend(lines, names[: len(lines)], loc="outside upper center", ncols=min(len(lines), 3))


def _label_rows(axes: Axes, report: Report, across: str) -> None:
    labels = [f"{row}. {clip(variant.label, 24)}" for row, variant in enumerate(report.variants, 1)]
    axes.set_yticks(range(len(labels)), labels)
    axes.xaxis.set_major_locator(MaxNLocator(5))
    axes.set(xlabel=across, ylim=(len(labels) - 0.5, -0.5))


def _gains(axes: Axes, game: Game, duels: list[Duel], ticks: list[str], across: str, what: str) -> None:
    unit = gain_unit(game)
    points(axes, np.arange(len(duels)), [duel.elo or duel.edge for duel in duels], unit, ACCENT)
    axes.axhline(0, color=MUTED, linewidth=0.8)
    _label(axes, ticks, across, f"{unit.suffix.strip() or unit.name} {what}")


def points(
    axes: Axes, places: np.ndarray, figures: Sequence[Estimate], unit: Unit, color: str, *, across: bool = False
) -> Any:
    """Figures with their intervals. A dark outline lets a white seat be white."""
    (mean, reach), outline = _spans(figures, unit), [withStroke(linewidth=2.6, foreground=INK)]
    where: dict[str, Any] = (
        {"x": mean, "y": places, "xerr": reach} if across else {"x": places, "y": mean, "yerr": reach}
    )
    pale = min(to_rgb(color)) > 0.8
    line = axes.errorbar(**where, marker="o", capsize=3, color=color, ecolor=MUTED if pale else color)[0]
    line.set_path_effects(outline if pale else [])
    return line


def _spans(figures: Sequence[Estimate], unit: Unit) -> tuple[np.ndarray, np.ndarray]:
    """The means, and how far their intervals reach down and up."""
    low, mean, high = np.array([[unit.scale(end) for end in (f.low, f.mean, f.high)] for f in figures]).T
    return mean, np.maximum([mean - low, high - mean], 0)


def _label(axes: Axes, ticks: list[str], across: str, up: str) -> None:
    axes.set_xticks(range(len(ticks)), ticks)
    axes.set(xlabel=across, ylabel=up, xlim=(-0.5, len(ticks) - 0.5))
