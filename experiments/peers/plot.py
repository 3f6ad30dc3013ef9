"""Draws optimal share against training time."""

import io
import math
from typing import Any

from matplotlib.axes import Axes
from matplotlib.figure import Figure
from matplotlib.ticker import PercentFormatter

_OURS, _PEER, _OTHER = "#2b6a99", "#b5432f", "#6b6457"


def draw(strength: dict[str, Any]) -> bytes:
    """A PNG. Each panel shows the peer's setting that ends best in it, and its other settings faintly."""
    figure = Figure(figsize=(9, 4), layout="constrained")
    alone, searching = figure.subplots(1, 2, sharex=True, sharey=True)
    _panel(alone, strength, "network", "The network alone")
    _panel(searching, strength, "search", f"With {strength['sims']} simulations a move")
    rollouts = max(trial["search"] for trial in strength["openspiel"])
    searching.axhline(rollouts, color=_OTHER, linestyle=":", label="OpenSpiel's rollouts, untrained")
    error = 1.96 * math.sqrt(0.25 / strength["positions"])
    alone.set_ylabel(f"optimal moves in {strength['positions']:,} positions (±{error:.0%})")
    alone.yaxis.set_major_formatter(PercentFormatter(1, decimals=0))
    alone.set_xlim(left=0)
    figure.supxlabel("CPU seconds of training in Connect Four, on one core", fontsize="medium")
    figure.legend(*searching.get_legend_handles_labels(), loc="outside upper center", ncols=4, frameon=False)
    image = io.BytesIO()
    figure.savefig(image, format="png", dpi=130)
    return image.getvalue()


def _panel(axes: Axes, strength: dict[str, Any], use: str, title: str) -> None:
    def line(points: list[dict[str, float]], style: str, **look: Any) -> None:
        axes.plot([point["seconds"] for point in points], [point[use] for point in points], style, ms=4, **look)

    line(strength["polyzero"]["curve"], "o-", color=_OURS, label="polyzero")
    line(strength["polyzero"]["short_runs"], "D", color=_OURS, fillstyle="none", label="polyzero, shorter runs")
    *others, best = sorted(strength["pgx"], key=lambda peer: peer["curve"][-1][use])
    line(best["curve"], "o-", color=_PEER, label="Pgx + mctx" + f", best of {len(others) + 1}" * bool(others))
    for peer in others:
        line(peer["curve"], "-", color=_PEER, alpha=0.25)
    axes.set_title(title, fontsize="medium")
    axes.grid(alpha=0.25)
    axes.spines[["top", "right"]].set_visible(False)
