"""Write small model files in the current format, and the answers that they must give in every later release.

    python tests/make_model_fixtures.py

The files of a format that has been released are never written again: add a migration, then run this for the new one.
"""

import json
from pathlib import Path

import numpy as np
import pandas as pd
from made_scenarios import niches, with_steps

from alors import Alors, Scenario
from alors.coldstart import Forest, NeuralNetwork
from alors.completion import LeastSquares, Neighbours
from alors.inference import model_file

FOLDER = Path(__file__).parent / "model_files"
NEW = pd.DataFrame({"f0": [0.0, 1.05, np.nan], "f1": [0.3, np.nan, 0.8], "kind": ["u", "v", "new"]}, ["x", "y", "z"])


def models():
    """Between them they hold every class that a file can name."""
    runs, features = niches(40, 2)
    runs, features = runs.assign(a2=np.tile([0.01, 0.01, np.inf, np.inf], 10)), features.assign(kind=["u", "v"] * 20)
    timed = with_steps(runs.where(runs > 5, runs * 10), features, [2, 0]).hide(0.1)
    described = pd.DataFrame({"depth": [1, 2, np.nan], "family": ["tree", "tree", "svm"]}, runs.columns)
    quality = Scenario(-runs[:12], features, True, algorithm_features=described, folds=pd.Series(1, runs.index))
    forest, network = Forest(n_trees=8), NeuralNetwork(n_hidden=4, n_epochs=20)
    return {
        "default": Alors(cold_start=forest, random_state=0).fit(timed),
        "classic": Alors.classic(cold_start__n_trees=3, random_state=0).fit(quality),
        "network": Alors(LeastSquares(), network, random_state=0).fit(timed),
        "featureless": Alors(Neighbours(), steps=[], random_state=0).fit(quality.hide(0.2)),
    }


def answers(model):
    tables = {
        "complete": model.complete().head(6),
        "transform": model.transform(NEW),
        "cold": model.uncertainty(NEW),
        "warm": model.predict(NEW[:1], {"a0": 60}),
    }
    plans = {instance: plan.to_list() for instance, plan in model.schedule(NEW).items()}
    choices = {"steps": model.feature_steps_, "picks": model.recommend(NEW).to_dict(), "plans": plans}
    return choices | {name: [float(f"{x:.9g}") for x in table.to_numpy().ravel()] for name, table in tables.items()}


if __name__ == "__main__":
    folder = FOLDER / f"format-{model_file.VERSION}"
    folder.mkdir(parents=True, exist_ok=True)
    for name, model in models().items():
        model.save(folder / f"{name}.alors")
        (folder / f"{name}.json").write_text(json.dumps(answers(model)) + "\n")
