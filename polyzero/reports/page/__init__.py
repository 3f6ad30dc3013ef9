"""A report as one HTML page that needs no other file. Jinja escapes all that a game says."""

from jinja2 import Environment, PackageLoader, StrictUndefined

from polyzero import __version__
from polyzero.reports import units, wording
from polyzero.reports.comparison import key_figures
from polyzero.reports.measures import depth, shape
from polyzero.reports.page import boards, plots
from polyzero.reports.report import Report

SECONDS_A_VARIANT = 2.5  # to keep back for drawing


def render(report: Report, question: str | None = None) -> str:
    environment = Environment(
        loader=PackageLoader(__name__), autoescape=True, undefined=StrictUndefined, trim_blocks=True, lstrip_blocks=True
    )
    environment.globals.update(boards=boards, plots=plots, units=units, wording=wording)
    environment.filters["key_figures"] = key_figures
    environment.globals.update(RUNG=depth.RUNG, OPENING=shape.OPENING, DEFICIT=shape.DEFICIT)
    return environment.get_template("report.html").render(
        report=report,
        studies=list(zip(report.variants, report.findings, strict=True)),
        question=question,
        version=__version__,
    )
