"""CPU time beside two selectors of the asf package, in one process: pip install asf==0.1.8

Usage: python benchmarks/speed.py FOLDER...
"""

import tempfile
import time
from collections.abc import Callable
from pathlib import Path
from typing import Any, Self

import click
import numpy as np
import pandas as pd
from asf.selectors import CollaborativeFilteringSelector, PerformanceModel
from sklearn.impute import SimpleImputer
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import StandardScaler
from sweep import scenarios_argument, show
from threadpoolctl import threadpool_limits

from alors import Alors, Scenario, evaluate

PEERS = {"PerformanceModel": PerformanceModel, "CollaborativeFilteringSelector": CollaborativeFilteringSelector}
QUERIES = 30


class Peer:
    """An asf selector with its default settings, on the default steps' features, imputed and standardised."""

    def __init__(self, kind: type) -> None:
        self.kind = kind

    def fit(self, scenario: Scenario) -> Self:
        self.feature_steps_ = scenario.default_steps
        self.names = scenario.features_of(self.feature_steps_)
        self.scaler = make_pipeline(SimpleImputer(keep_empty_features=True), StandardScaler())
        self.scaler.set_output(transform="pandas").fit(scenario.features[self.names])
        self.model = self.kind(budget=scenario.cutoff, maximize=scenario.maximize, random_state=0)
        self.model.fit(self.scaled(scenario.features), scenario.objective.value(scenario.loss))
        return self

    def scaled(self, features: pd.DataFrame) -> pd.DataFrame:
        return self.scaler.transform(features[self.names])

    def recommend(self, features: pd.DataFrame) -> pd.Series:
        """The first algorithm of each plan, which is a list of algorithms with their times."""
        plans = self.model.predict(self.scaled(features))
        return pd.Series({instance: plan[0][0] for instance, plan in plans.items()})


def cpu_seconds(function: Callable[..., Any], *arguments: Any) -> float:
    start = time.process_time()
    function(*arguments)
    return time.process_time() - start


def milliseconds_per_query(recommend: Callable[[pd.DataFrame], Any], features: pd.DataFrame) -> float:
    """The median over single instances."""
    return 1000 * np.median([cpu_seconds(recommend, features.iloc[[row]]) for row in range(QUERIES)])


def saved_and_loaded(model: Alors) -> Alors:
    with tempfile.TemporaryDirectory() as folder:
        model.save(Path(folder, "model"))
        return Alors.load(Path(folder, "model"))


def measure(scenario: Scenario) -> pd.DataFrame:
    """The peers' recommendations are timed without the scaling, and ours with all that it takes."""
    evaluation = {"Alors": cpu_seconds(evaluate, scenario)}
    model = saved_and_loaded(Alors(random_state=0).fit(scenario))
    query = {"Alors": milliseconds_per_query(model.recommend, scenario.features)}
    for name, kind in PEERS.items():
        evaluation[name] = cpu_seconds(evaluate, scenario, Peer(kind))
        peer = Peer(kind).fit(scenario)
        query[name] = milliseconds_per_query(peer.model.predict, peer.scaled(scenario.features))
    return pd.DataFrame({"Ten-fold evaluation, seconds": evaluation, "One recommendation, milliseconds": query})


@click.command(help=__doc__)
@scenarios_argument
def main(scenarios: list[Scenario]) -> None:
    with threadpool_limits(1):
        times = pd.concat({scenario.name: measure(scenario) for scenario in scenarios})
    for title, column in times.items():
        table = column.unstack(sort=False).rename_axis(title)
        table.loc["**total**"] = table.sum()
        ratio = table["Alors"] / table["PerformanceModel"]
        show(table.assign(ratio=ratio.map("{:.3f}".format)), digits=1)


if __name__ == "__main__":
    main()
