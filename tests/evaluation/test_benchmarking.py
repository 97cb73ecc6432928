"""Selectors across scenarios: the statistics, the outputs, resuming, and crashes."""

import os
from typing import ClassVar

import numpy as np
import pandas as pd
import pytest
from made_scenarios import runtime

from alors import DataWarning, InputError, benchmark, evaluate
from alors.evaluation import Benchmark
from alors.evaluation.ranking_tests import cliques, holm
from alors.evaluation.resuming import run_resuming


def result_of(gaps):
    trials = pd.DataFrame(gaps).rename_axis(index="scenario", columns="selector").melt(ignore_index=False)
    return Benchmark(trials.rename(columns={"value": "gap"}).reset_index().assign(seed=0, error=None))


STEADY = np.linspace(0.1, 0.9, 10)
ORDERED = result_of({"bad": 2 * STEADY, "good": STEADY, "alike": STEADY + np.tile([0.01, -0.011], 5)})


def test_known_ranks_and_p_values():
    assert ORDERED.mean_ranks.to_dict() == {"bad": 3, "good": 1.5, "alike": 1.5}
    assert ORDERED.friedman == pytest.approx((15, np.exp(-15 / 2)))
    pair = ORDERED.pairs.set_index(["first", "second"]).loc["good", "bad"]
    assert pair.tolist() == [10, 0, 0, 2 / 2**10, 3 * 2 / 2**10, True]
    assert ORDERED.verdict.count("is better than bad") == ORDERED.verdict.count("is better") == 2
    assert cliques(["good", "alike", "bad"], ORDERED.pairs) == [["good", "alike"]]


def test_holm():
    assert holm(np.array([0.04, 0.01, 0.03, 0.6])).tolist() == pytest.approx([0.09, 0.04, 0.09, 0.6])


def test_cliques_overlap_where_only_the_ends_differ():
    pairs = pd.DataFrame({"first": ["a"], "second": ["c"], "significant": True})
    assert cliques(["a", "b", "c", "d"], pairs) == [["a", "b"], ["b", "c", "d"]]


@pytest.mark.parametrize(
    ("gaps", "words"),
    [
        ({"a": STEADY}, "at least two selectors"),
        ({"a": [0.1], "b": [0.2]}, "two scenarios"),
        ({"a": [np.nan] * 2, "b": [np.nan] * 2}, "something to gain"),
        ({"a": STEADY[:5], "b": 2 * STEADY[:5]}, "5 scenarios are too few"),
        ({"a": STEADY, "b": STEADY, "c": STEADY}, "No difference is significant"),
    ],
)
def test_no_claim_without_evidence(gaps, words):
    result = result_of(gaps)
    assert words in str(result)
    assert "is better" not in str(result)
    assert "mean rank" in result.to_latex()


def test_names_stay_text(tmp_path):
    result = result_of(pd.DataFrame({"a|b": [0.1], r"$\x_1%": [0.2]}, ["=[s]"]))
    assert r"| scenario | a\|b | \$\\x\_1% |" in result.to_markdown()
    assert r"scenario & a\textbar{}b & \$\textbackslash{}x\_1\% \\" in result.to_latex()
    assert r"={[}s] & \textbf{0.100} & 0.200 \\" in result.to_latex()
    result.save(tmp_path / "table.csv")
    result.save(tmp_path / "plot.png")
    assert "\n'=[s]," in (tmp_path / "table.csv").read_text()


def test_the_plot_names_each_selector_and_joins_the_cliques():
    (ax,) = ORDERED.plot().axes
    assert [text.get_text() for text in ax.texts] == ["good (1.50)", "alike (1.50)", "bad (3.00)"]
    assert [list(line.get_xdata()) for line in ax.lines[3:]] == [[1.5, 1.5]]


class Fragile:
    """Fails in the given way on scenarios with four algorithms."""

    fits: ClassVar = []

    def __init__(self, failure=None):
        self.failure = failure

    def fit(self, scenario):
        self.fits.append(len(scenario.algorithms))
        if len(scenario.algorithms) == 4 and self.failure:
            self.failure(1)

    def recommend(self, features):
        return [f"a{round(x)}" for x in features["f0"]]


SCENARIOS = {"three": runtime(12, 3), "four": runtime(12, 4), "five": runtime(15, 5)}


def test_each_cell_is_the_mean_of_evaluate_over_the_seeds():
    result = benchmark({"three": SCENARIOS["three"]}, ["random"], folds=2, repeats=2, random_state=5)
    gaps = [evaluate(SCENARIOS["three"], "random", folds=2, random_state=seed).gap for seed in (5, 6)]
    assert result.trials["gap"].tolist() == gaps
    assert result.table.at["three", "random"] == pytest.approx(np.mean(gaps))


def test_a_crash_ranks_last_and_loses_nothing_else():
    with pytest.warns(DataWarning, match="mine failed on four: TypeError"):
        result = benchmark(SCENARIOS, {"mine": Fragile(len), "random": "random"}, folds=2)
    assert result.gaps["mine"].fillna(-1).tolist() == [0, -1, 0]
    assert result.mean_ranks["mine"] == pytest.approx(4 / 3)
    assert np.isnan(result.table.at["mean", "mine"])


def test_a_job_that_kills_its_process_loses_nothing_else():
    def job(number):  # Local, so that the workers need not import this file.
        return {"number": number} if number else os._exit(1)

    rows = run_resuming(job, {"first": (1,), "fatal": (0,), "last": (2,)}, None, n_jobs=2)
    assert [row.get("number") for row in rows] == [1, None, 2]
    assert "worker process died" in rows[1]["error"]


def test_only_what_failed_or_changed_runs_again(tmp_path):
    def fitted(scenarios, folds=2):
        Fragile.fits.clear()
        with pytest.warns(DataWarning, match="failed on four"):
            benchmark(scenarios, [Fragile(len)], folds=folds, resume=tmp_path)
        return set(Fragile.fits)

    assert fitted(SCENARIOS) == {3, 4, 5}
    assert fitted(SCENARIOS) == {4}
    assert fitted(SCENARIOS | {"three": runtime(12, 3, seed=1)}) == {3, 4}
    assert fitted(SCENARIOS, folds=3) == {3, 4, 5}


@pytest.mark.parametrize(
    ("scenarios", "message"),
    [([], "at least one"), (["example"], "give scenarios"), ([runtime(name="a"), runtime(name="a")], "called 'a'")],
)
def test_mistaken_scenarios_are_named(scenarios, message):
    with pytest.raises(InputError, match=message):
        benchmark(scenarios, ["random"])
