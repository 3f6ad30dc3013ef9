"""Strength against CPU time: a line and a band for each setting, and a dot for each run."""

import io

from matplotlib.figure import Figure
from matplotlib.lines import Line2D

from polyzero.comparison.curves import Comparison
from polyzero.errors import clip

_MOST_LINES = 10  # as many as there are colours. The weakest of further settings are grey


def plot(comparison: Comparison, image_format: str) -> bytes:
    curves = {setting.name: comparison.curve(setting) for setting in comparison.settings}
    baseline, *others = curves
    named = [baseline, *sorted(others, key=lambda name: -curves[name][-1][1].value)[: _MOST_LINES - 1]]
    figure = Figure(figsize=(7, 4.2 + 0.2 * len(named)), dpi=150, layout="constrained")
    axes, lines, labels = figure.subplots(), list[Line2D](), list[str]()
    for setting in comparison.settings:
        times, means = zip(*curves[setting.name], strict=True)
        colour, values = f"C{len(lines)}", [mean.value for mean in means]
        if setting.name not in named:
            axes.plot(times, values, color="0.8", linewidth=0.8, zorder=1)
            continue
        lines += axes.plot(times, values, "o-", color=colour, markersize=4)
        labels.append(f"{clip(setting.name, 70)} ({len(setting.runs)} seed{'s' * (len(setting.runs) > 1)})")
        lows, highs = zip(*(mean.interval for mean in means), strict=True)
        axes.fill_between(times, lows, highs, color=colour, alpha=0.15, linewidth=0)
        axes.vlines(times[-1], lows[-1], highs[-1], color=colour, linewidth=1)
        points = [point for run in setting.runs for point in comparison.points(run)]
        axes.scatter([p.cpu_seconds for p in points], [p.strength.mean for p in points], 8, colour, alpha=0.5, lw=0)
    for text in figure.legend(lines, labels, loc="outside lower center", frameon=False).get_texts():
        text.set_parse_math(False)
    standings = comparison.standings
    title = f"{standings.game.name}: {standings.tally.games:,} games, with 95% intervals over the seeds"
    axes.set_title(title, parse_math=False)
    axes.set_xlabel("CPU seconds of training")
    axes.set_ylabel("Elo, with the baseline's end at 0" if standings.rated else "mean return")
    axes.set_xlim(left=0)
    axes.spines[["top", "right"]].set_visible(False)
    axes.grid(alpha=0.25)
    image = io.BytesIO()
    figure.savefig(image, format=image_format)
    return image.getvalue()
