"""What `update` makes of runs that the model has, of runs that were measured again, and of a scenario's facts."""

import pandas as pd
import pytest
from made_scenarios import CUTOFF, niches, quick, with_steps
from numpy import inf
from pandas.testing import assert_frame_equal

from alors import InputError, Scenario


def runs(*values, **columns):
    return pd.DataFrame({"instance": "i", "algorithm": "a", "value": values, **columns})


@pytest.mark.parametrize(
    ("old", "new", "kept"),
    [
        ([5], [5.05], [5, 5.05]),
        ([5], [inf], [5, inf]),
        ([5], [6, 7], [5, 6, 7]),
        ([5], [5], [5]),
        ([inf], [inf], [inf]),
        ([5, 7], [6], [5, 7]),  # their mean
        ([5, 7], [7, 5, 9], [5, 7, 9]),
        ([5], [5, 5], [5, 5]),
    ],
)
def test_a_run_is_a_repetition_unless_the_model_has_it(old, new, kept):
    model = quick().fit(Scenario.from_runs(runs(*old), cutoff=CUTOFF))
    for _ in range(2):
        found = model.update(runs(*new)).scenario_.runs
        assert found.outcome.tolist() == kept
        assert found.repetition.tolist() == list(range(1, len(kept) + 1))


def test_a_run_that_was_shown_wrong_no_longer_counts_as_solved():
    model = quick().fit(Scenario.from_runs(runs(5), cutoff=CUTOFF)).update(runs(5, status="wrong"))
    assert model.scenario_.runs.to_frame()["status"].tolist() == ["wrong"]


def test_a_scenario_brings_its_features_costs_groups_and_configurations():
    times, features = niches(20)
    costs = pd.DataFrame({"features": [1.0] * 15 + [30.0] * 5}, times.index)
    groups = pd.Series(list("abcd") * 5, times.index)
    facts = {"feature_costs": costs, "presolved": costs > 1, "groups": groups, "cutoff": CUTOFF}
    model = quick().fit(Scenario(times[:15], features, source={"reading": 1}, **facts))
    later = {"configurations": {"a0": {"x": 1}}, "source": {"reading": 2, "other": 3}, "overhead": 0.5}
    grown = model.update(Scenario(times[15:], features, **facts, **later)).scenario_
    whole = Scenario(times, features, **facts)
    for name in ("features", "feature_costs", "presolved", "groups"):
        assert getattr(grown, name).to_numpy().tolist() == getattr(whole, name).to_numpy().tolist()
    assert (model.configurations_, grown.overhead) == ({"a0": {"x": 1}}, 0.5)
    assert grown.source == {"reading": 1, "other": 3}
    with pytest.raises(InputError, match="'a0' has other parameters"):
        model.update(Scenario(times, cutoff=CUTOFF, configurations={"a0": {"x": 2}}))


def portfolio_source(program, **lists):
    members = {"a": {"command": "c", "files": [program]}}
    return {"portfolio": {"members": members, "configurations": {"a": "a"}, **lists}}


@pytest.mark.parametrize(("program", "kept", "wrong"), [("old", [5, 6], ["a", "b"]), ("new", [6], ["b"])])
def test_a_replaced_solver_loses_its_runs_and_its_record(program, kept, wrong):
    model = quick().fit(Scenario.from_runs(runs(5), cutoff=CUTOFF, source=portfolio_source("old", wrong=["a"])))
    model.update(Scenario.from_runs(runs(6), cutoff=CUTOFF, source=portfolio_source(program, wrong=["b"])))
    assert model.scenario_.runs.value.tolist() == kept
    assert model.scenario_.source == portfolio_source(program, wrong=wrong)


def test_steps_of_other_names_pay_for_the_features_that_they_give():
    times, features = niches(20)
    model = quick().fit(Scenario(times[:15], features, cutoff=CUTOFF))
    model.update(with_steps(times[15:], features.assign(newer=1.0), [2, 3]))
    assert model.scenario_.feature_costs["features"].tolist() == [0] * 15 + [5] * 5
    assert_frame_equal(model.scenario_.features, features, check_names=False)
