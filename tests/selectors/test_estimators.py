"""scikit-learn's estimators as selectors, and its searches on scenarios."""

import numpy as np
import pandas as pd
import pytest
from made_scenarios import CUTOFF, niches, quick, runtime, winners, with_steps
from sklearn.compose import make_column_transformer
from sklearn.dummy import DummyRegressor
from sklearn.linear_model import LogisticRegression, Ridge
from sklearn.model_selection import GridSearchCV, cross_val_score
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import OneHotEncoder, StandardScaler
from sklearn.svm import SVC
from sklearn.tree import DecisionTreeClassifier, DecisionTreeRegressor

from alors import InputError, Scenario, evaluate
from alors.evaluation import ScenarioFolds
from alors.selectors import EstimatorSelector, Isac


@pytest.mark.parametrize(
    "estimator",
    [
        DecisionTreeRegressor(),
        DecisionTreeClassifier(),
        make_pipeline(StandardScaler(), SVC(kernel="linear", C=100)),
        GridSearchCV(DecisionTreeClassifier(), {"max_depth": [1, 3]}, cv=2),
        GridSearchCV(DecisionTreeRegressor(), {"max_depth": [1, 3]}, cv=2),
        "sklearn.tree:DecisionTreeClassifier",
    ],
    ids=lambda estimator: type(estimator).__name__,
)
def test_an_estimator_finds_the_niches_despite_holes_and_categories(estimator):
    runs, features = niches()
    features = features.assign(f1=features["f1"].where(features["f1"] > 0.3), kind=["x", "y", np.nan, "x"] * 15)
    assert evaluate(Scenario(runs, features, cutoff=CUTOFF), estimator, folds=2).gap < 0.1


def test_a_column_transformer_gets_the_features_by_name():
    runs, features = niches()
    scenario = Scenario(runs, features.assign(kind=list("xyz") * 20), cutoff=CUTOFF)
    pipeline = make_pipeline(make_column_transformer((OneHotEncoder(), ["kind"])), LogisticRegression())
    assert EstimatorSelector(pipeline).fit(scenario).recommend(scenario.features).tolist() == winners(scenario)


@pytest.mark.parametrize("estimator", [DummyRegressor(), LogisticRegression()])
def test_one_winner_and_an_algorithm_without_runs(estimator):
    _, features = niches()
    scenario = Scenario(
        pd.DataFrame({"a": np.nan, "b": np.linspace(0.1, 0.2, 60), "c": 0.9}, features.index), features, maximize=True
    )
    assert EstimatorSelector(estimator).fit(scenario).rank(features).iloc[0].tolist() == [3, 2, 1]


def test_an_estimator_needs_features():
    with pytest.raises(InputError, match="Ridge needs features"):
        evaluate(Scenario(niches()[0]), Ridge())


def test_scores_on_a_scenarios_folds_are_those_of_evaluate_with_feature_costs_paid():
    runs, features = niches()
    presolved = pd.DataFrame({"s0": np.arange(60) % 7 == 0}, runs.index)
    scenario = with_steps(runs, features, [3.0, np.where(np.arange(60) % 5, 1.0, 96.0)], presolved)
    scenario.folds = pd.Series(np.arange(60) // 20, runs.index)
    picks = evaluate(scenario, Isac(random_state=0)).picks
    scores = cross_val_score(Isac(random_state=0), scenario, cv=ScenarioFolds())
    np.testing.assert_allclose(-scores, picks.groupby("fold")["performance"].mean())


def test_the_folds_of_a_search_keep_families_together():
    families = pd.Series(np.arange(60) // 6, runtime().instances)
    splits = list(ScenarioFolds(3).split(runtime(groups=families)))
    assert sorted(np.concatenate([test for _, test in splits])) == list(range(60))
    for train, test in splits:
        assert set(train // 6).isdisjoint(test // 6)


def test_a_search_tunes_alors_on_a_scenario():
    scenario = runtime()
    grid = {"cold_start": [DummyRegressor(), DecisionTreeRegressor()]}
    search = GridSearchCV(quick(), grid, cv=ScenarioFolds(2), error_score="raise").fit(scenario)
    assert isinstance(search.best_params_["cold_start"], DecisionTreeRegressor)
    assert search.best_estimator_.recommend(scenario.features).tolist() == winners(scenario)


def test_a_search_over_a_selector_is_a_selector():
    search = GridSearchCV(EstimatorSelector(DecisionTreeClassifier()), {"estimator__max_depth": [1, 3]}, cv=2)
    result = evaluate(runtime(), search, folds=2)
    assert (result.name, result.gap) == ("GridSearchCV", 0)
    assert "ndcg" in result.table
