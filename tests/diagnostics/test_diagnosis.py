from types import SimpleNamespace

import numpy as np
import pandas as pd
import pytest
from diagnostic_cases import noise, planted, two_kinds
from hypothesis import given, settings
from hypothesis import strategies as st

from alors import Scenario
from alors.data.objective import Objective
from alors.diagnostics import diagnose
from alors.diagnostics.evidence import Evidence, Excess, Trial
from alors.diagnostics.findings import findings_of


def diagnosis_of(performance, features=None, hide=0, **options):
    folds = pd.Series(np.arange(len(performance)) % 2)
    return diagnose(Scenario(performance, features, folds=folds, **options).hide(hide))


def test_good_features_work_well():
    loss, causes = planted()
    result = diagnosis_of(-loss, causes, maximize=True)
    assert (result.finding, result.standing) == ("working well", "beats")
    assert result.curves["cold_start"].idxmax() == 0.8
    assert result.curves.loc[0, "completion"] == 0
    assert f"{1 - result.evaluation.gap:.0%}" in result.verdict
    assert result.verdict in repr(result)


@pytest.mark.parametrize(("algorithms", "hide"), [(16, 0.5), (3, 0)])
def test_useless_features_are_inadequate(algorithms, hide):
    result = diagnosis_of(planted(m=algorithms)[0], noise(150, "x", "y"), hide)
    assert (result.finding, result.need) == ("inadequate features", "features")


def test_a_small_full_table_needs_more_instances():
    result = diagnosis_of(*planted(15, 4))
    assert (result.finding, result.need) == ("too few runs", "instances")


def test_a_dominant_algorithm_leaves_nothing_to_gain():
    times = two_kinds()[0].assign(fast=1.0)
    times.loc[0, "left"] = 0.9
    assert diagnosis_of(times, cutoff=100).finding == "nothing to gain"
    assert diagnosis_of(times.drop(columns="fast"), cutoff=100).finding == "no features"


def test_an_overhead_that_takes_all_the_gain_leaves_nothing_to_gain():
    assert diagnosis_of(two_kinds()[0], cutoff=100, overhead=30).finding == "nothing to gain"


def test_the_possible_gain_is_that_of_the_table_even_if_some_instances_are_never_solved():
    times = two_kinds()[0]
    result = diagnosis_of(times.mask(times.index.to_series() % 4 == 0, np.inf, axis=0), cutoff=100)
    scores = result.evaluation.table["par10"]
    assert f"by {1 - scores['virtual best'] / scores['single best']:.0%}. No known run solves 20" in result.evidence[0]


def evidence_of(gap, halving, at_most=None, ended=1.0, free_gap=None, scored=1000):
    """Evidence on many instances. Gaps are known to within 0.1, and a difference above 0.05 is clear."""
    scenario = SimpleNamespace(algorithms=range(20), objective=Objective(100), feature_costs=pd.DataFrame([1.0]))

    def evaluation(gap):
        interval = (gap - 0.1, gap + 0.1)
        return SimpleNamespace(scenario=scenario, gap=gap, beats_single_best=gap < 0.9, interval=lambda: interval)

    def excess(difference, at_most=None):
        return Excess(difference, difference + 0.05 if at_most is None else at_most, difference > 0.05)

    free_gap = gap if free_gap is None else free_gap
    by_share = {0: evaluation(free_gap), 0.5: evaluation(free_gap + halving)}
    trial = Trial(by_share, excess(halving, at_most), excess(gap - free_gap))
    return Evidence(evaluation(gap), 1000, scored, ended, stopped=0, possible_gain=0.5, skill=0.5, trial=trial)


@pytest.mark.parametrize(
    ("evidence", "finding", "need"),
    [
        ({"gap": 0.25, "halving": 0.0}, "working well", "nothing"),
        ({"gap": 0.25, "halving": 0.2}, "working well", "instances"),
        ({"gap": 0.25, "halving": 0.2, "ended": 0.25}, "working well", "runs"),
        ({"gap": 0.25, "halving": 0.0, "at_most": 0.2, "ended": 0.25}, "working well", "runs"),
        ({"gap": 0.25, "halving": 0.0, "at_most": 0.01, "ended": 0.25}, "working well", "nothing"),
        ({"gap": 0.01, "halving": 0.2}, "working well", "nothing"),
        ({"gap": 0.6, "halving": 0.2}, "too few runs", "instances"),
        ({"gap": 0.8, "halving": 0.1}, "working in part", "features"),
        ({"gap": 0.7, "halving": 0.0, "at_most": 0.2, "ended": 0.25}, "too few runs", "runs"),
        ({"gap": 0.7, "halving": 0.0, "at_most": 0.05, "ended": 0.25}, "working in part", "features"),
        ({"gap": 1.0, "halving": 0.0, "scored": 12}, "too few runs", "instances"),
        ({"gap": 1.0, "halving": 0.9}, "inadequate features", "features"),
        ({"gap": 0.8, "halving": 0.0, "free_gap": 0.3}, "working in part", "cheaper features"),
        ({"gap": 1.0, "halving": 0.0, "free_gap": 0.3}, "inadequate features", "cheaper features"),
    ],
)
def test_the_need_follows_from_the_learning_curve(evidence, finding, need):
    findings = findings_of(evidence_of(**evidence))
    assert (findings.finding, findings.need) == (finding, need)


@settings(max_examples=200)
@given(st.floats(0.06, 1.5), st.floats(-0.2, 0.6), st.floats(0.2, 1))
def test_the_advice_never_contradicts_the_paired_test(gap, halving, ended):
    evidence = evidence_of(gap, halving, ended=ended)
    findings = findings_of(evidence)
    if evidence.trial.halving.is_clear:
        assert findings.need != "nothing"
        assert "not clearly worse" not in findings.advice
    else:
        assert "clearly worse" not in findings.advice.replace("not clearly worse", "")
    assert not (findings.finding == "inadequate features" and evidence.evaluation.beats_single_best)
    assert ("Selection loses" in findings.verdict) == (gap - 0.1 > 1)
