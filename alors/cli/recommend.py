"""alors recommend"""

from pathlib import Path

import click
import pandas as pd

from alors.cli.messages import note
from alors.cli.model_input import model_options
from alors.cli.options import json_option, table_option
from alors.cli.output import give_rows
from alors.data.configurations import as_words, changes_from_defaults
from alors.inference.model import Model
from alors.selectors.advice import Advice


@click.command()
@model_options
@click.option("--top", metavar="K", type=click.IntRange(1), default=1, help="Show each instance's K best algorithms.")
@table_option("-o", "--output", help="Write the rows to this CSV file.")
@json_option
def recommend(advice: Advice, top: int, output: Path | None, as_json: bool) -> None:
    """Tell which algorithm to run on each new instance."""
    hidden = ["low", "high"] if advice.model.objective.is_runtime else ["chance"]
    if top == 1:
        hidden.append("rank")
    rows = _best(advice, top)
    give_rows(rows, hidden, as_json, output)
    if not as_json:
        on_changes = "; changes: from the default parameters" if "changes" in rows else ""
        note(_legend(advice.model) + on_changes)


def _legend(model: Model) -> str:
    objective = model.objective
    if objective.is_runtime:
        expected = f"{objective.score_name}, with a failure as {objective.penalty:g}"
        return f"expected: {expected}; chance: of solving within {objective.cutoff:g}"
    better = "higher" if objective.maximize else "lower"
    expected = model.names.measure
    if objective.relative:
        expected = f"the {expected}'s relative difference from the instance's best"
    return f"expected: {expected}, where {better} is better; low to high: its 80% interval"


def _best(advice: Advice, top: int) -> pd.DataFrame:
    ranks = advice.rank()
    order = ranks.to_numpy().argsort(axis=1)[:, :top]
    cells = pd.MultiIndex.from_arrays([ranks.index.repeat(order.shape[1]), ranks.columns[order.ravel()]])
    rows = advice.uncertainty().reindex(cells).rename_axis(["instance", "algorithm"]).reset_index()
    rows.insert(1, "rank", rows.index % order.shape[1] + 1)
    if changes := changes_from_defaults(advice.model.configurations, advice.model.source):
        rows["changes"] = [as_words(changes.get(name, {})) for name in rows["algorithm"]]
    return rows
