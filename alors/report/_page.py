"""A report as one HTML page."""

import base64
import io
import warnings
from numbers import Real
from typing import TYPE_CHECKING, Any

import jinja2
import matplotlib
import numpy as np
import pandas as pd
from matplotlib.figure import Figure

from alors import __version__

if TYPE_CHECKING:
    from alors.report._report import Report

_SHARES = ("solved", "missing", "weight", "shown", "hidden")
_ENOUGH_GAP = 0.1


def render(report: "Report") -> str:
    loader = jinja2.PackageLoader("alors.report")
    environment = jinja2.Environment(loader=loader, autoescape=True, undefined=jinja2.StrictUndefined, trim_blocks=True)
    environment.filters |= {"number": number, "percent": "{:.0%}".format, "cells": _cells}
    evaluation, subsets = report.diagnosis.evaluation, report.portfolio.subsets
    enough = subsets[~(subsets["gap"] > _ENOUGH_GAP)]
    return environment.get_template("report.html").render(
        **vars(report),
        tables=report.tables,
        figures={name: _data_url(figure) for name, figure in report.figures().items()},
        means=evaluation.picks[["single_best", "performance", "virtual_best"]].mean(),
        single_best=evaluation.single_best_picks.mode()[0],
        closed=None if np.isnan(evaluation.gap) or report.relevance is None else 1 - evaluation.gap,
        beats=evaluation.beats_single_best,
        subset=(enough.iloc[0] if len(enough) else subsets.iloc[-1]).fillna({"gap": 0}),
        measure="PAR10" if report.scenario.cutoff else report.scenario.measure,
        incomplete=bool(report.scenario.performance.isna().any(axis=None)),
        version=__version__,
    )


def _data_url(figure: Figure) -> str:
    """SVG whose text stays text, so that the browser draws it sharply and in any script."""
    file = io.BytesIO()
    with matplotlib.rc_context({"svg.fonttype": "none", "svg.hashsalt": "alors"}), warnings.catch_warnings():
        warnings.filterwarnings("ignore", "Glyph .* missing|Matplotlib currently does not support")
        figure.savefig(file, format="svg", dpi=170, metadata={"Date": None, "Creator": None})
    return f"data:image/svg+xml;base64,{base64.b64encode(file.getvalue()).decode()}"


def number(value: float) -> str:
    """Three digits, or all that stand before the point."""
    text = f"{value:,.0f}" if 100 <= abs(value) < 1e12 else f"{value + 0:.3g}"
    return "–" if np.isnan(value) else text.replace("-", "−")


def _cells(table: pd.DataFrame) -> list[list[tuple[str, Any]]]:
    """The rows with their labels in front, each cell as its text and, if it is a number, the key to sort it by."""
    names = [table.index.name, *table.columns]
    return [[_cell(name, value) for name, value in zip(names, row, strict=True)] for row in table.itertuples(name=None)]


def _cell(column: Any, value: Any) -> tuple[str, Any]:
    if isinstance(value, bool | np.bool_):
        return "yes" if value else "no", None
    if not isinstance(value, Real):
        return ", ".join(value) if isinstance(value, list) else str(value), None
    if np.isnan(key := float(value)):
        return "–", ""
    return (f"{key:.1%}".replace(".0%", "%") if column in _SHARES else number(key)), key
