"""alors recommend"""

from pathlib import Path

import click
import pandas as pd

from alors.cli._messages import note
from alors.cli._model import Query, model_options
from alors.cli._options import json_option, table_option
from alors.cli._output import give_rows, working
from alors.data.scenario import Scenario
from alors.selectors import Alors


@click.command()
@model_options
@click.option("--top", metavar="K", type=click.IntRange(1), default=1, help="Show each instance's K best algorithms.")
@table_option("-o", "--output", help="Write the rows to this CSV file.")
@json_option
def recommend(model: Alors, query: Query, top: int, output: Path | None, as_json: bool) -> None:
    """Tell which algorithm to run on each new instance."""
    with working("recommending"):
        rows = _best(model, query, top)
    hidden = ["low", "high"] if model.scenario_.cutoff else ["chance"]
    give_rows(rows, hidden + ["rank"] * (top == 1), as_json, output)
    if not as_json:
        note(_legend(model.scenario_))


def _legend(trained: Scenario) -> str:
    if trained.cutoff:
        return f"expected: PAR10, with a failure as {trained.penalty:g}; chance: of solving within {trained.cutoff:g}"
    better = "higher" if trained.maximize else "lower"
    return f"expected: {trained.measure}, where {better} is better; low to high: its 80% interval"


def _best(model: Alors, query: Query, top: int) -> pd.DataFrame:
    ranks = model.rank(**query)
    order = ranks.to_numpy().argsort(axis=1)[:, :top]
    cells = pd.MultiIndex.from_arrays([ranks.index.repeat(order.shape[1]), ranks.columns[order.ravel()]])
    rows = model.uncertainty(**query).reindex(cells).rename_axis(["instance", "algorithm"]).reset_index()
    rows.insert(1, "rank", rows.index % order.shape[1] + 1)
    return rows
