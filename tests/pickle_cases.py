"""Objects that users pickle, and the questions that are put to them.

This module runs with the last release and with today's code, so it uses only that release's public names.
"""

import warnings

import numpy as np
import pandas as pd
from made_ratings import made_ratings
from scipy.sparse import csr_array
from sklearn.base import BaseEstimator, RegressorMixin
from sklearn.linear_model import Ridge

from alors import Alors, FeatureStep, Scenario, Schedule, benchmark, compare, evaluate, evaluate_completion, selectors
from alors.coldstart import Forest, NeuralNetwork
from alors.completion import Bayesian, Completion, Neighbours
from alors.diagnostics import Clusters, Diagnosis, Explanation, Portfolio, compare_clusters, explain, portfolio
from alors.evaluation import Benchmark, Comparison, CompletionEvaluation, Evaluation
from alors.ratings import AlorsPerRating, BestPerGroup, LinearMetaLearner, Pool, Recommender, Study, study
from alors.report import Report, make_report

NEW = pd.DataFrame({"f0": [0.0, 1.05, np.nan], "f1": [0.3, np.nan, 0.8], "kind": ["u", "v", "u"]}, ["x", "y", "z"])
PAIRS = [*((f"u{k}", f"i{k % 7}") for k in range(12)), ("a new user", "i1"), ("u1", "a new item")]


class OwnCompletion(Completion):
    def factorize(self, ranks):
        left, strengths, right = np.linalg.svd(np.nan_to_num(ranks), full_matrices=False)
        self.factors_ = strengths
        return (left * strengths)[:, :2], right[:2].T


class OwnRegressor(RegressorMixin, BaseEstimator):
    def __sklearn_tags__(self):
        tags = super().__sklearn_tags__()
        tags.target_tags.multi_output = True
        return tags

    def fit(self, X, y):
        self.coef_ = np.linalg.lstsq(X, y, rcond=None)[0]
        return self

    def predict(self, X):
        return X @ self.coef_


class OwnAlors(Alors):
    """It keeps a result of its own, and restores itself without `super`."""

    def fit(self, X, y=None):
        self.bonus_ = 0.5
        return super().fit(X, y)

    def predict(self, features=None, runs=None):
        return super().predict(features, runs) + self.bonus_

    def __setstate__(self, state):
        vars(self).update(state)


def sparse_matrix(data, indices, starts, shape):
    return csr_array((data, indices, starts), shape=shape)


def table(columns, index, labels):
    return pd.DataFrame(dict(enumerate(columns)), index).set_axis(labels, axis=1)


def scenarios():
    """Runtimes with gaps, repetitions, steps and an instance without runs; and a quality to maximise."""
    rng = np.random.default_rng(0)
    names = [f"i{k:02}" for k in rng.permutation(30)]
    niche = np.arange(30) % 3
    times = np.where(rng.random((30, 3)) < 0.5, np.inf, rng.uniform(50, 99, (30, 3)))
    times[np.arange(30), niche] = rng.uniform(1, 5, 30)
    times = pd.DataFrame(times, pd.Index(names, name="instance"), ["a1", "a0", "a2"])
    features = pd.DataFrame(
        {"f1": rng.random(30), "f0": niche + rng.normal(0, 0.1, 30), "kind": ["u", "v"] * 15}, names
    )
    runs = times.melt(var_name="algorithm", ignore_index=False).reset_index()
    runs = pd.concat([runs, runs[:4].assign(value=[7.0, np.inf, 9.0, 3.0])], ignore_index=True)
    runs.loc[(rng.random(len(runs)) < 0.1) | (runs["instance"] == names[-1]), "value"] = np.nan
    steps = {"s0": FeatureStep(("f0",)), "s1": FeatureStep(("f1", "kind"), ("s0",))}
    costs = pd.DataFrame({"s0": 0.5, "s1": 0.1}, names)
    timed = Scenario.from_runs(runs, features, cutoff=100, steps=steps, feature_costs=costs)
    return timed, Scenario(-times, features, maximize=True)


def of_alors_alone():
    """These hold no object of scikit-learn or Surprise."""
    timed, quality = scenarios()
    forest = Forest(n_trees=5)
    written = timed.subset(timed.instances[:6])
    written.performance = written.performance.drop(columns="a2")
    written.performance.iloc[0, 0] = 42.0
    simple = ["SingleBest", "RandomPick", "StaticSchedule"]
    model = Alors(cold_start=forest, random_state=0).fit(timed)
    stopped = Scenario(timed.performance, timed.features, cutoff=100, par=2, limits=70)
    return {
        "built-in parts": model,
        "stopped runs": Alors(cold_start=forest, random_state=0).fit(stopped),
        "classic": Alors.classic(cold_start__n_trees=3, random_state=0).fit(quality),
        "network": Alors(cold_start=NeuralNetwork(n_hidden=4, n_epochs=20), random_state=0).fit(timed),
        "featureless": Alors(Neighbours(), steps=[], random_state=0).fit(quality.hide(0.2)),
        "own completion": Alors(OwnCompletion(), forest, random_state=0).fit(timed),
        "own regressor": Alors(cold_start=OwnRegressor(), steps="all", random_state=0).fit(timed),
        "own subclass": OwnAlors(cold_start=forest, random_state=0).fit(quality),
        "unfitted": Alors(OwnCompletion(), forest, cutoff=100),
        "completion": Bayesian(random_state=0).fit(quality.hide(0.3)),
        "forest": Forest(n_trees=3, random_state=0).fit(np.eye(6, 2), np.eye(6, 3)),
        **{name: getattr(selectors, name)(random_state=0).fit(timed) for name in simple},
        "scenario": timed,
        "scenario that was written to": written,
        "schedule": Schedule(presolve=(("a0", 1.0),), steps=("s0",), hedges=(("a1", 2.0),), main="a2"),
        "evaluation": evaluate(timed, Alors(cold_start=forest), folds=2),
        "comparison": compare(quality, ["sunny", "single-best"], folds=2),
        "completion evaluation": evaluate_completion(timed, Neighbours(), shares=[0.3], repeats=2),
        "report": make_report(quality),
        "report on runtimes": make_report(timed),
        "evaluation on two cores": evaluate(stopped, "static", folds=2, schedule=True, cores=2),
        "benchmark": benchmark({"timed": timed, "stopped": stopped}, ["single-best", "random"], folds=2),
        "portfolio": portfolio(model),
        "clusters": compare_clusters(model),
        "explanation": explain(model, NEW[:1]),
        "search": model.find_best(lambda instance, algorithm, limit: 4.0 - int(algorithm[1]), NEW[:1], n=2),
    }


def with_scikit_learn():
    timed, _ = scenarios()
    names = ["Regression", "PairwiseForests", "Sunny", "Isac", "Matchbox"]
    made = {name: getattr(selectors, name)(random_state=0).fit(timed) for name in names}
    for forest in [*made["Regression"].forests_, *made["PairwiseForests"].forests_]:
        del forest.estimators_[2:]  # to keep the files small
    made["estimator"] = selectors.EstimatorSelector(Ridge()).fit(timed)
    return made | {"ridge": Alors(cold_start=Ridge(), steps="all", random_state=0).fit(timed)}


def with_surprise():
    ratings = made_ratings(users=20, items=16)
    pool = Pool(["SlopeOne", "KNNBasic", "BaselineOnly"])
    classic = AlorsPerRating(Alors.classic(cold_start__n_trees=3, random_state=0))
    return {
        "recommender": Recommender(pool, k=2).fit(ratings),
        "classic recommender": Recommender(pool, classic).fit(ratings),
        "linear recommender": Recommender(pool, LinearMetaLearner()).fit(ratings),
        "recommender by user": Recommender(pool, BestPerGroup()).fit(ratings),
        "study": study(ratings, pool, selectors={"alors": classic}),
    }


def answers(thing):
    """What the object says, as lists of numbers and of text."""
    with warnings.catch_warnings(action="ignore"):
        return {question: _flat(answer) for question, answer in _answers(thing).items()}


def _flat(answer):
    if isinstance(answer, pd.DataFrame | pd.Series):
        return _flat(answer.reset_index().to_numpy(object).tolist())
    if isinstance(answer, list | tuple | np.ndarray):
        return [value for part in answer for value in _flat(part)]
    return [answer.item() if isinstance(answer, np.generic) else answer]


def _answers(thing):
    match thing:
        case Recommender():
            expected = thing.selector_.predict(thing.features_(thing.choose(PAIRS).index))
            return {"choose": thing.choose(PAIRS), "predict": thing.predict(PAIRS), "expected": expected}
        case Alors() if not hasattr(thing, "scenario_"):
            return {"parameters": [thing.get_params()[name] for name in ("cutoff", "cold_start__n_trees")]}
        case Alors():
            return _picks(thing) | {
                "complete": thing.complete(),
                "transform": thing.transform(NEW),
                "predict": thing.predict(NEW),
                "uncertainty": thing.uncertainty(NEW),
                "warm": thing.predict(NEW[:1], {"a0": 60}),
                "cells": thing.completion_.uncertainty(),
            }
        case Completion():
            return {"complete": thing.complete(), "cells": thing.uncertainty(), "factors": thing.instance_factors_}
        case Forest():
            return {"predict": thing.predict(np.eye(3, 2))}
        case Scenario():
            tables = {name: getattr(thing, name) for name in ("performance", "loss", "features", "feature_costs")}
            return tables | {"steps": thing.features_of(["s0"]), "part": thing.subset(thing.instances[:3]).loss}
        case Schedule():
            return {"list": thing.to_list(), "text": str(thing)}
        case Evaluation():
            means = thing.table.drop(columns="solved")  # Repetitions now count as a share of a solved run.
            return {"gap": thing.gap, "picks": thing.picks, "table": means, "unknown": thing.unknown}
        case Comparison():
            return {"table": thing.table.drop(columns=["low", "high"])}
        case CompletionEvaluation():
            return {"trials": thing.trials, "picks": thing.picks, "gap": thing.table["gap"], "notes": thing.notes}
        case Diagnosis():
            return {"finding": thing.finding, "verdict": thing.verdict, "evidence": thing.evidence}
        case Report():
            return thing.tables | _answers(thing.diagnosis)
        case Benchmark():
            return {"gaps": thing.gaps, "trials": thing.trials}
        case Portfolio():
            return {"algorithms": thing.algorithms, "subsets": thing.subsets}
        case Clusters():
            return {"spaces": thing.spaces, "agreement": thing.agreement}
        case Explanation():
            return {"neighbours": thing.neighbours, "features": thing.features}
        case Study():
            return {"methods": thing.methods, "errors": thing.table.errors}
        case object(spent=spent):
            return {"best": [thing.algorithm, thing.value, spent], "runs": thing.runs}
    return _picks(thing)


def _picks(selector):
    plans = [plan.to_list() for plan in selector.schedule(NEW).values()]
    return {"recommend": selector.recommend(NEW), "rank": selector.rank(NEW), "plans": plans}
