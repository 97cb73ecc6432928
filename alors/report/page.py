"""A report as one HTML page."""

import base64
import io
import warnings

import jinja2
import matplotlib
from matplotlib.figure import Figure

from alors import __version__
from alors.data.sources import start_up
from alors.diagnostics.configurations import best_default, late_gain
from alors.diagnostics.parameters import FEWEST_TRIED
from alors.diagnostics.regrets import NEXT_STEPS
from alors.report import gain_tables
from alors.report import tables as page_tables
from alors.report.conclusions import Conclusions
from alors.report.contents import Contents
from alors.report.drawing import MOST_BARS
from alors.report.feature_plots import FIRST_FEATURES, LAST_FEATURES
from alors.report.numbers import ScoreFormat, assignments, decimals, duration, number, percent, setting
from alors.report.run_plots import MOST_CURVES


def render(report: Contents) -> str:
    drawers = report._drawers()
    template = _environment().get_template("report.html")
    return template.render(
        **vars(report),
        report=report,
        found=Conclusions.of(report),
        objective=report.scenario.objective,
        measure=ScoreFormat.of(report.diagnosis.evaluation),
        best_default=best_default(report.scenario),
        start_up=start_up(report.scenario.source),
        late_gain=late_gain(report.scenario),
        picture=lambda name: _data_url(drawers[name]()),
    )


def _environment() -> jinja2.Environment:
    environment = jinja2.Environment(
        loader=jinja2.PackageLoader("alors.report"), autoescape=True, undefined=jinja2.StrictUndefined
    )
    environment.filters.update(number=number, decimals=decimals, percent=percent, duration=duration)
    environment.filters.update(assignments=assignments, setting=setting)
    environment.globals.update(
        tables=page_tables,
        gain_tables=gain_tables,
        version=__version__,
        NEXT_STEPS=NEXT_STEPS,
        FEWEST_TRIED=FEWEST_TRIED,
        MOST_BARS=MOST_BARS,
        MOST_CURVES=MOST_CURVES,
        FIRST_FEATURES=FIRST_FEATURES,
        LAST_FEATURES=LAST_FEATURES,
    )
    return environment


def _data_url(figure: Figure) -> str:
    """SVG whose text stays text, so that the browser draws it sharply and in any script."""
    file = io.BytesIO()
    with matplotlib.rc_context({"svg.fonttype": "none", "svg.hashsalt": "alors"}), warnings.catch_warnings():
        warnings.filterwarnings("ignore", "Glyph .* missing|Matplotlib currently does not support")
        _fix_layout(figure)
        figure.savefig(file, format="svg", dpi=200, transparent=True, metadata={"Date": None, "Creator": None})
    return f"data:image/svg+xml;base64,{base64.b64encode(file.getvalue()).decode()}"


def _fix_layout(figure: Figure) -> None:
    """Lay the figure out now. With a layout engine, `savefig` would draw it twice."""
    if engine := figure.get_layout_engine():
        engine.execute(figure)
    figure.set_layout_engine(None)
