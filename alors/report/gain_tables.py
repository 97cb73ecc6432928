"""The page's tables of where selection loses, and of what a portfolio and its search have gained."""

import pandas as pd

from alors.diagnostics import Regrets
from alors.report.columns import PageTable, gains, numbers, results, scores, shares, words, yes_or_no
from alors.report.contents import Contents
from alors.report.numbers import ScoreFormat, assignments, decimals, setting

MOST_INSTANCES = 100
_LEAST_SHARE = 0.001


def instances(regrets: Regrets, measure: ScoreFormat) -> PageTable:
    table = regrets.worst.head(MOST_INSTANCES)
    examples = table["look_alike"].map(lambda name: name and f" (compare {name})")
    return PageTable(
        [
            words("instance", table.index),
            shares("share of the loss", table["share"]),
            results("pick's result", measure, table["result"], table["status"]),
            results(
                "best result", measure, table["best_result"], table["best"].map(lambda name: "ok" if name else "–")
            ),
            words("pick", table["pick"]),
            words("best", table["best"].replace("", "–")),
            words("next step", table["next_step"] + examples),
        ]
    )


def families(regrets: Regrets, measure: ScoreFormat) -> PageTable:
    table = regrets.families[regrets.families["share"] >= _LEAST_SHARE]
    return PageTable(
        [
            words("family", table.index),
            shares("share of the loss", table["share"]),
            scores(measure, table["performance"], "picks"),
            scores(measure, table["best_result"], "single best"),
            numbers("instances", table["instances"]),
            words("costliest pick", table["pick"]),
            words("its single best", table["best"].replace("", "–")),
            words("next step", table["next_step"]),
        ]
    )


def speed_ups(table: pd.DataFrame) -> PageTable:
    ratios = [numbers(f"over the {rival}", column, decimals) for rival, column in table.items()]
    return PageTable([words("way to solve", table.index), *ratios])


def configurations(table: pd.DataFrame, report: Contents, measure: ScoreFormat) -> PageTable:
    algorithms = report.portfolio.algorithms.loc[table.index]
    niches = [
        f"{row.good_for}: best on {row.best_on:,.0f} of {row.instances:,.0f}" if row.good_for else "no clear kind"
        for row in table.itertuples()
    ]
    return PageTable(
        [
            words("algorithm", table.index),
            words("good for", niches),
            words("changes to the default", [assignments(changes) or "none" for changes in table["changes"]]),
            numbers("wins", algorithms["wins"]),
            gains("marginal", measure, algorithms["marginal"]),
            scores(measure, algorithms["performance"]),
        ]
    )


def parameters(table: pd.DataFrame) -> PageTable:
    return PageTable(
        [
            words("parameter", table.index),
            numbers("importance", table["importance"], decimals, table["matters"]),
            words("default", map(setting, table["default"]), "word"),
            words("in the best", map(setting, table["best"]), "word"),
            yes_or_no("matters", table["matters"]),
            numbers("times changed", table["changed"]),
            words("solver", table["member"], "word"),
        ]
    )
