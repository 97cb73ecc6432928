"""From data sets to a model, with real scikit-learn classifiers and no download.

A selector is trained on generated data sets, from runs that `alors.collect` chooses. It is tested on new generated
data sets, and on real ones that come with scikit-learn.

Usage: python benchmarks/automl_scikit_learn.py --cache FOLDER [--seeds N]
"""

import math
import warnings
from collections.abc import Callable
from pathlib import Path

import click
import joblib
import numpy as np
import pandas as pd
from sklearn import datasets
from sklearn.base import BaseEstimator
from sklearn.discriminant_analysis import LinearDiscriminantAnalysis, QuadraticDiscriminantAnalysis
from sklearn.ensemble import ExtraTreesClassifier, RandomForestClassifier
from sklearn.linear_model import LogisticRegression
from sklearn.model_selection import StratifiedKFold, cross_val_score
from sklearn.naive_bayes import GaussianNB
from sklearn.neighbors import KNeighborsClassifier
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import StandardScaler
from sklearn.svm import SVC
from sklearn.tree import DecisionTreeClassifier
from sweep import show

from alors import Alors, DataWarning, Scenario, collect
from aslib_loaders import dataset_features

DataSet = tuple[np.ndarray, np.ndarray]
Run = Callable[[str, str, float], float]

TRAINING_SETS = 60
NEW_SETS = 20
COLLECTED_SHARE = 0.5  # Of the runs of the whole training table.
REPORTED_RUNS = (1, 2, 3, 5)

MODELS = {
    "naive Bayes": GaussianNB(),
    "linear discriminant": LinearDiscriminantAnalysis(solver="lsqr", shrinkage=0.1),
    "quadratic discriminant": QuadraticDiscriminantAnalysis(reg_param=0.1),
    "random forest": RandomForestClassifier(30, random_state=0),
    "extra trees": ExtraTreesClassifier(30, random_state=0),
    **{f"logistic, C={c}": LogisticRegression(C=c, max_iter=300) for c in (0.03, 3)},
    **{f"{k} neighbours": KNeighborsClassifier(k) for k in (1, 5, 15)},
    **{f"tree, depth {depth}": DecisionTreeClassifier(max_depth=depth, random_state=0) for depth in (3, 10)},
    **{f"SVM, C={c}": SVC(C=c) for c in (0.3, 3, 30)},
    "SVM, cubic": SVC(kernel="poly", coef0=1),
}


def generated(seed: int) -> DataSet:
    """Clusters, concentric shells or a few thresholds decide the class, among a random number of useless columns."""
    rng = np.random.default_rng(seed)
    rows = int(rng.integers(120, 600))
    useful = int(rng.integers(4, 12))
    classes = int(rng.integers(2, 5))
    kind = rng.choice(["clusters", "shells", "thresholds"], p=[0.6, 0.2, 0.2])
    if kind == "clusters":
        shape = {"n_informative": useful, "n_redundant": 0, "n_clusters_per_class": int(rng.integers(1, 4))}
        separation = rng.uniform(0.7, 2.5)
        X, y = datasets.make_classification(
            rows, useful, n_classes=classes, class_sep=separation, random_state=seed, **shape
        )
    elif kind == "shells":
        X, y = datasets.make_gaussian_quantiles(n_samples=rows, n_features=useful, n_classes=classes, random_state=seed)
    else:
        X = rng.normal(size=(rows, useful))
        y = (X[:, :3] > rng.normal(0, 0.3, 3)) @ [1, 2, 1] % classes
    useless = rng.normal(size=(rows, rng.choice([0, 0, 3, 15])))
    return np.hstack([X, useless]), y


def bundled() -> dict[str, DataSet]:
    """The classification data of scikit-learn, and its diabetes data with the target cut at the median."""
    loaders = [datasets.load_iris, datasets.load_wine, datasets.load_breast_cancer, datasets.load_digits]
    real = {loader.__name__.removeprefix("load_"): loader(return_X_y=True) for loader in loaders}
    X, progression = datasets.load_diabetes(return_X_y=True)
    return real | {"diabetes": (X, progression > np.median(progression))}


def error_rate(model: BaseEstimator, X: np.ndarray, y: np.ndarray) -> float:
    """The error in 3-fold cross-validation; infinity if the model cannot be fitted to this data."""
    folds = StratifiedKFold(3, shuffle=True, random_state=0)
    try:
        with warnings.catch_warnings(action="ignore"):
            return (
                1 - cross_val_score(make_pipeline(StandardScaler(), model), X, y, cv=folds, error_score="raise").mean()
            )
    except (ValueError, np.linalg.LinAlgError):
        return math.inf


def collected(run: Run, features: pd.DataFrame, seed: int) -> Scenario:
    """Every run is charged 1, so that the budget counts runs and the result does not depend on the machine."""
    empty = Scenario(pd.DataFrame(np.nan, features.index, list(MODELS)), features)
    budget = COLLECTED_SHARE * empty.performance.size
    return collect(run, empty, budget=budget, costs=pd.Series(1.0, list(MODELS)), random_state=seed)


def greedy_order(table: pd.DataFrame) -> list[str]:
    """The algorithms in the order in which each most lowers the mean best error. The first is the single best."""
    chosen: list[str] = []
    best = pd.Series(np.inf, table.index)
    for _ in table:
        chosen.append(table.drop(columns=chosen).clip(upper=best, axis=0).mean().idxmin())
        best = table[chosen].min(axis=1)
    return chosen


def regrets(run: Run, model: Alors, features: pd.Series, rng: np.random.Generator) -> pd.DataFrame:
    """Methods × numbers of runs: how far the best error so far is above that of the best model, in percent."""
    orders = {
        "find_best": model.find_best(run, features, n=max(REPORTED_RUNS)).runs["algorithm"].tolist(),
        "fixed greedy order": greedy_order(model.complete()),
        "random order": rng.permutation(list(MODELS)).tolist(),
    }
    errors = pd.Series({name: run(features.name, name, math.inf) for name in MODELS})
    errors = errors.clip(upper=errors[np.isfinite(errors)].max())  # A failure counts as the worst error.
    best_so_far = {
        f"after {n}": {name: errors[order[:n]].min() for name, order in orders.items()} for n in REPORTED_RUNS
    }
    return 100 * (pd.DataFrame(best_so_far) - errors.min())


@click.command(help=__doc__)
@click.option("--seeds", default=3, show_default=True, help="They vary the collected runs and the selector.")
@click.option("--cache", type=click.Path(path_type=Path), required=True, help="A folder that keeps each run's result.")
def main(seeds: int, cache: Path) -> None:
    training = {f"training {seed}": generated(seed) for seed in range(TRAINING_SETS)}
    new = {f"new {seed}": generated(TRAINING_SETS + seed) for seed in range(NEW_SETS)}
    real = bundled()
    data = training | new | real
    features = pd.DataFrame({name: dataset_features(*data[name]) for name in data}).T
    cached_error_rate = joblib.Memory(cache, verbose=0).cache(error_rate)

    def run(instance: str, algorithm: str, limit: float) -> float:
        return cached_error_rate(MODELS[algorithm], *data[instance])

    models = [Alors(random_state=seed).fit(collected(run, features.loc[list(training)], seed)) for seed in range(seeds)]
    rng = np.random.default_rng(0)
    for title, names in {f"{len(new)} new generated data sets": new, f"{len(real)} real data sets": real}.items():
        with warnings.catch_warnings(action="ignore", category=DataWarning):  # Digits is larger than any in training.
            tables = [regrets(run, model, features.loc[name], rng) for model in models for name in names]
        show(pd.concat(tables).groupby(level=0, sort=False).mean().rename_axis(title), digits=2)


if __name__ == "__main__":
    main()
