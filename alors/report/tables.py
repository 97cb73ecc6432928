"""The page's tables of scores, features, algorithms and one pick, each with only the columns that apply."""

from itertools import pairwise

import pandas as pd

from alors.report.columns import PageTable, gains, numbers, results, scores, shares, words, yes_or_no
from alors.report.conclusions import Conclusions
from alors.report.contents import Contents
from alors.report.numbers import ScoreFormat, decimals

_MOST_NEIGHBOURS = 8


def selectors(report: Contents, found: Conclusions, measure: ScoreFormat) -> PageTable:
    table = report.diagnosis.evaluation.table
    if report.relevance is None:
        table = table.drop(report.diagnosis.evaluation.name)
    columns = [words("selector", table.index), scores(measure, table.iloc[:, 0])]
    if found.has_failures:
        columns.append(shares("solved", table["solved"]))
    if found.has_gain:
        columns.append(numbers("gap", table["gap"], decimals))
    return PageTable(columns)


def features(table: pd.DataFrame) -> PageTable:
    important = table["importance"] > table["importance_threshold"]
    agrees = table["rank_agreement"] > table["agreement_threshold"]
    columns = [
        words("feature", table.index),
        yes_or_no("keep", table["keep"]),
        numbers("importance", table["importance"], lambda value: decimals(value, 5), important),
        numbers("importance threshold", table["importance_threshold"], lambda value: decimals(value, 5)),
        numbers("rank agreement", table["rank_agreement"], lambda value: decimals(value, 3), agrees),
        numbers("agreement threshold", table["agreement_threshold"], lambda value: decimals(value, 3)),
    ]
    if table["missing"].any():
        columns.append(shares("missing", table["missing"]))
    if (table["flags"] != "").any():
        pairs = zip(table["flags"], table["repeats"], strict=True)
        columns.append(words("flags", [flags.replace("redundant", f"repeats {other}") for flags, other in pairs]))
    return PageTable(columns)


def steps(table: pd.DataFrame, found: Conclusions, measure: ScoreFormat) -> PageTable:
    columns = [words("step", table.index), yes_or_no("pays", table["pays"]), gains("alone", measure, table["net"])]
    if found.has_costs:
        columns += [gains("alone, if free", measure, table["gain"]), gains("cost", measure, table["cost"])]
    return PageTable([*columns, numbers("features", table["features"])])


def algorithms(report: Contents, found: Conclusions, measure: ScoreFormat) -> PageTable:
    table = report.portfolio.algorithms
    columns = [words("algorithm", table.index)]
    if found.has_gain:
        columns.append(yes_or_no("keep", table["keep"]))
    columns += [
        gains("Shapley value", measure, table["shapley"]),
        gains("marginal", measure, table["marginal"]),
        numbers("wins", table["wins"]),
        scores(measure, table["performance"]),
    ]
    if found.has_failures:
        columns.append(shares("solved", table["solved"]))
    if (table["runs"] < len(report.scenario.instances)).any():
        columns.append(numbers("known runs", table["runs"]))
    if table["stopped"].any():
        columns.append(numbers("stopped runs", table["stopped"]))
    if found.algorithms.twins:
        columns.append(words("twin of", table["twin"]))
    return PageTable(columns)


def subsets(table: pd.DataFrame, found: Conclusions, measure: ScoreFormat) -> PageTable:
    """Each subset as its difference from the one before, since lists of many names are hard to compare."""
    members: list[list[str]] = [[], *table["algorithms"]]
    columns = [numbers("size", table.index.to_series())]
    if not found.has_unknown_runs:  # Means of the completed table would differ from all others on the page.
        columns.append(scores(measure, table["performance"]))
    changes = [_change(before, after) for before, after in pairwise(members)]
    return PageTable([*columns, shares("share of the gain", 1 - table["gap"]), words("algorithms", changes)])


def _change(before: list[str], after: list[str]) -> str:
    added = ", ".join(name for name in after if name not in before)
    removed = ", ".join(name for name in before if name not in after)
    if not before:
        return added
    return f"add {added}; drop {removed}" if removed else f"add {added}"


def cores(table: pd.DataFrame, measure: ScoreFormat) -> PageTable:
    return PageTable(
        [
            numbers("cores", table.index.to_series()),
            scores(measure, table.iloc[:, 0]),
            numbers("gap", table["gap"], lambda gap: decimals(gap, 3)),
            yes_or_no("helps", table["helps"]),
        ]
    )


def pick_results(table: pd.DataFrame, measure: ScoreFormat) -> PageTable:
    real = results("real", measure, table["result"], table["status"])
    return PageTable([words("algorithm", table.index), scores(measure, table["expected"], "expected"), real])


def neighbours(table: pd.DataFrame, measure: ScoreFormat) -> PageTable:
    table = table.head(_MOST_NEIGHBOURS)
    return PageTable(
        [
            words("instance", table.index),
            shares("weight", table["weight"]),
            scores(measure, table["pick"], "pick"),
            scores(measure, table["rival"], "rival"),
            words("best", table["best"].replace("", "–")),
        ]
    )
