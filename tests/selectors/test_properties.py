"""What holds for every selector on any scenario."""

import numpy as np
import pandas as pd
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from joblib import parallel_config
from made_scenarios import CUTOFF, quick, runtime, table
from numpy import inf, nan
from pandas.testing import assert_frame_equal

from alors import Alors, FeatureStep, InputError, Scenario, evaluate
from alors.selectors import baselines
from alors.selectors.names import SELECTORS

every_selector = pytest.mark.parametrize("name", SELECTORS)


@pytest.fixture(autouse=True, scope="module")
def small_forests():
    with pytest.MonkeyPatch.context() as patch:
        patch.setattr(baselines, "_TREES", 5)
        yield


@st.composite
def arguments(draw, cutoffs=(CUTOFF, None)):
    """The arguments of a scenario with ties, zeros, failures, holes, categories and a chain of costly steps."""
    rng = np.random.default_rng(draw(st.integers(0, 2**32 - 1)))
    n, m = rng.choice([2, 7, 25, 40]), rng.integers(2, 6)
    x = rng.normal(size=(n, 3))
    runs = np.exp(2 + x @ rng.normal(size=(3, m)) + rng.normal(0, 0.5, (n, m))).round(rng.choice([0, 3]))
    runs = table(runs).mask(rng.random((n, m)) < 0.15, inf).mask(rng.random((n, m)) < rng.choice([0, 0.4]))
    runs.iloc[0, 0] = 5
    features = table(x, columns="f").mask(rng.random((n, 3)) < 0.1).assign(kind=rng.choice(list("uvw"), n))
    steps = {"c": FeatureStep(("f2",), ("b",)), "a": FeatureStep(("f0", "kind")), "b": FeatureStep(("f1",), ("a",))}
    costs = pd.DataFrame(rng.random((n, 3)) * rng.choice([0, 1, 60], 3), runs.index, list(steps))
    cutoff = cutoffs[rng.integers(len(cutoffs))]
    return {"performance": runs, "features": features, "cutoff": cutoff, "steps": steps, "feature_costs": costs}


def new_instances(given):
    return given["features"].assign(f0=lambda f: f["f0"] + 0.137, f1=lambda f: f["f1"] * 0.83)


def decisions(name, given, features, unit=1):
    model = quick(name).fit(Scenario(**given))
    plans = {
        instance: (plan.steps, plan.main, [(a, pytest.approx(t / unit, 1e-4)) for a, t in plan.presolve + plan.hedges])
        for instance, plan in model.schedule(features).items()
    }
    return model.recommend(features).to_dict(), plans


@every_selector
@settings(max_examples=4)
@given(arguments())
def test_the_order_of_rows_columns_and_steps_changes_nothing(name, given):
    turned = {key: value.iloc[::-1, ::-1] for key, value in given.items() if isinstance(value, pd.DataFrame)}
    turned["steps"], features = dict(reversed(given["steps"].items())), new_instances(given)
    assert decisions(name, given | turned, features.iloc[::-1, ::-1]) == decisions(name, given, features)


@every_selector
@settings(max_examples=4)
@given(arguments(cutoffs=[CUTOFF]), st.sampled_from([1000, 1 / 3600]))
def test_the_unit_of_time_changes_nothing(name, given, unit):
    scaled = {key: given[key] * unit for key in ("performance", "cutoff", "feature_costs")}
    features = new_instances(given)
    assert decisions(name, given | scaled, features, unit) == decisions(name, given, features)


@every_selector
@settings(max_examples=4)
@given(arguments(cutoffs=[None]), st.sampled_from([-1, -0.01, 1000]))
def test_the_direction_unit_and_origin_of_a_quality_change_nothing(name, given, factor):
    turned = {"performance": 1 + factor * given["performance"], "maximize": factor < 0}
    assert decisions(name, given | turned, new_instances(given)) == decisions(name, given, new_instances(given))


@every_selector
@settings(max_examples=5)
@given(arguments())
def test_a_plan_fits_the_cutoff_and_skips_no_prerequisite(name, given):
    scenario = Scenario(**given)
    model = quick(name).fit(scenario)
    assert model.feature_steps_ == scenario.with_prerequisites(model.feature_steps_)
    assert (np.sort(model.rank(scenario.features)) == np.arange(len(scenario.algorithms)) + 1).all()
    for plan in model.schedule(scenario.features).values():
        runs = plan.presolve + plan.hedges
        assert list(plan.steps) == scenario.with_prerequisites(plan.steps)
        assert {plan.main, *dict(runs)} <= set(scenario.algorithms)
        assert all(seconds > 0 for _, seconds in runs)
        assert sum(seconds for _, seconds in runs) < CUTOFF if scenario.cutoff else not runs


@every_selector
@settings(max_examples=2)
@given(arguments())
def test_an_instance_gets_the_same_answer_alone_as_among_others(name, given):
    model, features = quick(name).fit(Scenario(**given)), new_instances(given)
    assert_frame_equal(model.rank(features[-1:]), model.rank(features)[-1:])
    assert model.schedule(features[-1:]).items() <= model.schedule(features).items()


@pytest.mark.parametrize("name", ["alors", "classic"])
@settings(max_examples=6)
@given(given=arguments())
def test_saving_and_loading_changes_nothing(tmp_path_factory, name, given):
    model, path = quick(name).fit(Scenario(**given)), tmp_path_factory.mktemp("model") / "model.alors"
    model.save(path)
    loaded, features = Alors.load(path), new_instances(given)
    assert_frame_equal(loaded.uncertainty(features), model.uncertainty(features), check_exact=True)
    assert loaded.schedule(features) == model.schedule(features)
    assert np.isfinite(loaded.uncertainty(features)).all(axis=None)


@every_selector
@pytest.mark.parametrize("cutoff", [CUTOFF, None])
@pytest.mark.parametrize(
    ("runs", "best"),
    [
        pytest.param([[5, 2, inf]], "a1", id="one instance"),
        pytest.param([[5], [inf], [1]], "a0", id="one algorithm"),
        pytest.param([[3, 3]] * 4, "a0", id="ties"),
        pytest.param([[0, 0]] * 4, "a0", id="zeros"),
        pytest.param([[inf, inf]] * 4, "a0", id="all failed"),
        pytest.param([[inf, 3], [inf, 9], [inf, 2], [inf, 4]], "a1", id="one always fails"),
        pytest.param([[9, 1, nan], [nan, nan, nan], [8, 2, nan]], "a1", id="an empty row and column"),
    ],
)
def test_degenerate_tables_get_a_sensible_answer(name, cutoff, runs, best):
    runs, features = table(runs), table(np.arange(len(runs))[:, None], columns="f")
    model = quick(name, cutoff=cutoff).fit(features, runs)
    allowed = set(runs.columns) if name == "random" else {best}
    assert set(model.recommend(features)) <= allowed
    assert {plan.main for plan in model.schedule(features).values()} <= allowed
    if isinstance(model, Alors):
        assert np.isfinite(model.uncertainty(features[:1], {"a0": 4})).all(axis=None)


@every_selector
def test_a_table_without_runs_is_refused(name):
    with pytest.raises(InputError, match="no runs"):
        quick(name).fit(None, table([[nan, nan]]))


@every_selector
def test_the_number_of_jobs_changes_nothing(name):
    scenario, model = runtime(30), quick(name, random_state=None)
    with parallel_config("threading"):  # threads would also show any state that fits share
        one, two = (evaluate(scenario, model, folds=2, hide=0.5, schedule=True, n_jobs=jobs).gap for jobs in (1, 2))
    assert one == two


def test_the_seed_matters():
    scenario = runtime(30)
    first, second = (quick(random_state=seed).fit(scenario).predict(scenario) for seed in (0, 1))
    assert not first.equals(second)
