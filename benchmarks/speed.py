"""CPU time beside two selectors of the asf package, in one process: pip install asf==0.1.8

Usage: python benchmarks/speed.py FOLDER...
"""

import tempfile
import time
from pathlib import Path

import click
import numpy as np
import pandas as pd
from asf.selectors import CollaborativeFilteringSelector, PerformanceModel
from sklearn.impute import SimpleImputer
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import StandardScaler
from sweep import scenarios_argument, show
from threadpoolctl import threadpool_limits

from alors import Alors, evaluate

PEERS = {"PerformanceModel": PerformanceModel, "CollaborativeFilteringSelector": CollaborativeFilteringSelector}
QUERIES = 30


class Peer:
    """An asf selector with its default settings, on the default steps' features, imputed and standardised."""

    def __init__(self, kind):
        self.kind = kind

    def fit(self, scenario):
        self.feature_steps_ = scenario.default_steps
        self.names = scenario.features_of(self.feature_steps_)
        self.scaler = make_pipeline(SimpleImputer(keep_empty_features=True), StandardScaler())
        self.scaler.set_output(transform="pandas").fit(scenario.features[self.names])
        self.model = self.kind(budget=scenario.cutoff, maximize=scenario.maximize, random_state=0)
        self.model.fit(self.scaled(scenario.features), scenario.sign * scenario.loss)
        return self

    def scaled(self, features):
        return self.scaler.transform(features[self.names])

    def recommend(self, features):
        return pd.Series({name: plan[0][0] for name, plan in self.model.predict(self.scaled(features)).items()})


def seconds(function, *arguments):
    start = time.process_time()
    function(*arguments)
    return time.process_time() - start


def one_recommendation(recommend, features):
    """The median over single instances, in milliseconds."""
    return 1000 * np.median([seconds(recommend, features.iloc[[i]]) for i in range(QUERIES)])


def loaded(model):
    with tempfile.TemporaryDirectory() as folder:
        model.save(Path(folder, "model"))
        return Alors.load(Path(folder, "model"))


def measured(scenario):
    """The peers' recommendations are timed without the scaling, and ours with all that it takes."""
    evaluation = {"Alors": seconds(evaluate, scenario)}
    query = {"Alors": one_recommendation(loaded(Alors(random_state=0).fit(scenario)).recommend, scenario.features)}
    for name, kind in PEERS.items():
        evaluation[name], peer = seconds(evaluate, scenario, Peer(kind)), Peer(kind).fit(scenario)
        query[name] = one_recommendation(peer.model.predict, peer.scaled(scenario.features))
    return pd.DataFrame({"Ten-fold evaluation, seconds": evaluation, "One recommendation, milliseconds": query})


@click.command(help=__doc__)
@scenarios_argument
def main(scenarios):
    with threadpool_limits(1):
        times = pd.concat({scenario.name: measured(scenario) for scenario in scenarios})
    for title, column in times.items():
        table = column.unstack(sort=False).rename_axis(title)
        table.loc["**total**"] = table.sum()
        show(table.assign(ratio=(table["Alors"] / table["PerformanceModel"]).map("{:.3f}".format)), digits=1)


if __name__ == "__main__":
    main()
