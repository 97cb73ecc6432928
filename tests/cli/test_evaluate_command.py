"""alors evaluate and alors benchmark, from tables on disk to what they print and write."""

import sys
from pathlib import Path

import numpy as np
import pandas as pd
import pytest
from made_tables import SPARSE, TIMED, assert_refused, write_tables

from alors import Scenario, evaluate
from aslib_loaders import load_features, load_tables, make_artificial, write_aslib

MODULE = """
from sklearn.tree import DecisionTreeClassifier

tree = DecisionTreeClassifier(max_depth=2)


class Picky:
    def fit(self, scenario):
        if scenario.cutoff:
            raise RuntimeError("no times, please")
        self.pick = scenario.algorithms[0]

    def recommend(self, features):
        return [self.pick] * len(features)
"""


@pytest.fixture(autouse=True)
def files(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    monkeypatch.setattr(sys, "path", [*sys.path])
    monkeypatch.setattr(sys, "dont_write_bytecode", True)
    write_tables(tmp_path)
    Path("own_selectors.py").write_text(MODULE)


def test_evaluate_gives_what_the_library_gives(answer):
    expected = evaluate(load_tables("runs.csv", "features.csv", cutoff=100), folds=2, hide=0.2, random_state=3)
    found = answer("evaluate", *TIMED, "--folds", 2, "--hide", 0.2, "--seed", 3, "--picks", "picks.csv")
    assert found["gap"] == expected.gap < 0.5 and found["verdict"] == expected.verdict
    assert [row["par10"] for row in found["table"]] == expected.table["par10"].tolist()
    picks = load_features("picks.csv")
    assert list(picks.index) == list(expected.picks.index)
    assert list(picks["algorithm"]) == list(expected.picks["algorithm"])


def test_evaluate_compares_and_says_who_loses(alors):
    text = alors("evaluate", *TIMED, "--selector", "isac", "--selector", "random").stdout
    assert "10 folds" in text and "random loses to the single best" in text and "random is worse than isac" in text


def test_evaluate_scores_schedules(answer):
    single, scheduled = (answer("evaluate", *TIMED, "--selector", "static", *flag) for flag in ([], ["--schedule"]))
    assert scheduled["gap"] < single["gap"] == 1


def test_evaluate_reports_unknown_runs(answer):
    found = answer("evaluate", *SPARSE, "--selector", "single-best")["selectors"]["single-best"]
    assert found["unknown"] == 13 and "13 of 40" in found["notes"][0]


def test_evaluate_completion(answer):
    found = answer("evaluate", *TIMED, "--completion", "--hide", 0.5, "--hide", 0, "--picks", "picks.csv")
    assert [row["hidden"] for row in found["table"]] == [0, 0.5] and found["table"][0]["gap"] == 0
    assert set(pd.read_csv("picks.csv")["hidden"]) == {0, 0.5}


def test_evaluate_tells_what_each_core_buys(alors, answer):
    command = ["evaluate", *TIMED, "--selector", "single-best", "--cores", 3]
    rows = answer(*command)["selectors"]["single-best"]["by_cores"]
    assert [row["cores"] for row in rows] == [1, 2, 3]
    assert 1 == rows[0]["gap"] > rows[1]["gap"] > rows[2]["gap"] == 0
    text = alors(*command, "--plot", "cores.svg").stdout
    assert "cores" in Path("cores.svg").read_text()
    assert "schedules for 3 cores" in text
    assert "\n2 cores " in text


def test_evaluate_names_the_score_after_par(answer):
    assert "par2" in answer("evaluate", *TIMED, "--selector", "random", "--par", 2)["table"][0]


def test_evaluate_takes_a_selector_from_a_module_in_the_working_directory(answer):
    assert answer("evaluate", *TIMED, "--selector", "own_selectors:tree", "--folds", 2)["gap"] == 0


def test_plans_are_scored_against_the_single_best_of_the_training_folder(answer):
    write_aslib(Scenario(pd.DataFrame({"a": [1, 2], "b": [5, 6]}, ["t1", "t2"]), cutoff=10), "train")
    write_aslib(Scenario(pd.DataFrame({"a": [9, np.inf, 1], "b": [2, 3, 4]}, ["x", "y", "z"]), cutoff=10), "test")
    Path("plans.json").write_text('{"x": ["b"], "y": [["a", 2], "b"], "z": ["b"]}')
    found = answer("evaluate", "test", "--plans", "plans.json", "--train", "train")
    assert found["gap"] == pytest.approx((11 - 6) / (110 - 6))


@pytest.fixture
def scenarios():
    Path("many").mkdir()
    for seed in range(2):
        write_aslib(make_artificial(20, 3, n_features=2, random_state=seed), f"many/made-{seed}")
    write_aslib(load_tables("runs.csv", "features.csv", cutoff=100), "timed")
    return ["many", "timed", "--folds", 2]


def test_benchmark_writes_every_form_and_survives_a_crash(alors, scenarios):
    selectors = ["--selector", "isac", "--selector", "own_selectors:Picky", "--selector", "random"]
    outputs = [word for suffix in ("csv", "md", "tex", "svg") for word in ("-o", f"out.{suffix}")]
    result = alors("benchmark", *scenarios, *selectors, *outputs)
    assert result.exit_code == 0
    assert "own_selectors:Picky failed on timed: RuntimeError: no times, please" in result.stderr
    assert "Friedman's test on 3 scenarios" in result.stdout
    table = pd.read_csv("out.csv", index_col=0)
    assert list(table.index) == ["made-0", "made-1", "timed", "mean", "mean rank"]
    assert table.at["mean rank", "isac"] == 1
    assert "| failed |" in Path("out.md").read_text()
    assert r"own\_selectors:Picky" in Path("out.tex").read_text()
    assert "isac (1.00)" in Path("out.svg").read_text()


def test_benchmark_gives_the_gaps_of_evaluate(answer, scenarios):
    found = answer("benchmark", *scenarios, "--selector", "sunny+schedule", "--seed", 4, "--resume", "kept")
    alone = answer("evaluate", "timed", "--folds", 2, "--selector", "sunny", "--schedule", "--seed", 4)
    assert found["gaps"]["timed"]["sunny+schedule"] == alone["gap"]
    again = answer("benchmark", *scenarios, "--selector", "sunny+schedule", "--seed", 4, "--resume", "kept")
    assert again["trials"] == found["trials"]  # Even the CPU times are the same, so nothing ran again.


MISTAKES = [
    ("evaluate absent.csv", "", "absent.csv does not exist"),
    ("evaluate example --selecter isac", "", "--selecter"),
    ("evaluate example --selector izac", "", "unknown selector 'izac'"),
    ("evaluate example --hide 50", "", "--hide"),
    ("evaluate example --hide 0.1 --hide 0.2", "", "--hide once"),
    ("evaluate example --jobs 0", "", "--jobs"),
    ("evaluate example --completion --folds 3", "", "--folds cannot be used"),
    ("evaluate example --picks absent/picks.csv", "", "the folder absent does not exist"),
    ("evaluate example --picks picks.xlsx", "", "ends in .csv"),
    ("evaluate runs.csv --plans given", '{\n"007": [', "given, line 2"),
    ("evaluate runs.csv --plans given", '{"007": ["left"], "007": ["steady"]}', "more than one plan for '007'"),
    ("evaluate runs.csv --plans given", '[["left"]]', "given must hold plans"),
    ("evaluate runs.csv --plans given", "[" * 100_000, "nested too deeply"),
    ("evaluate runs.csv --plans given --picks kept", '{"007": ["lift"]}', "'007' has 'lift'"),
    ("evaluate runs.csv --plans given --schedule", '{"007": ["left"]}', "add --selector"),
    ("evaluate runs.csv --plans given", '{"007": [["left"], ["steady"]]}', "has 2 lanes"),
    ("evaluate example --selector absent:thing", "", "No module named 'absent'"),
    ("evaluate example --selector sklearn.cluster:KMeans", "", "is no selector"),
    ("evaluate example --selector isac,random", "", "--selector once for each"),
    ("evaluate example --selector own_selectors.py:tree", "", "as in own_selectors:tree"),
    ("evaluate example --selector code/own.py:tree", "", "not a path"),
    ("benchmark example --selector sklearn.linear_model.Ridge", "", "MODULE:NAME"),
    ("evaluate example --plot cores.png", "", "--cores 2 or more"),
    ("evaluate example --cores 2 --plot cores.doc", "", "must end in"),
    ("evaluate example --completion --cores 2", "", "--cores cannot be used"),
    ("evaluate runs.csv --features features.csv --train runs.csv", "", "the very instances that are tested"),
    ("benchmark example", "", "--selector"),
    ("benchmark example absent.csv --selector isac", "", "absent.csv does not exist"),
    ("benchmark example example --selector isac", "", "more than once"),
    ("benchmark example --selector isac --selector isac", "", "each selector once"),
    ("benchmark example --selector isac -o table.xlsx", "", "must end in"),
    ("benchmark sparse.csv runs.csv --selector isac -o runs.csv", "", "one of the inputs"),
    ("benchmark runs.csv --selector isac --folds 99 -o table.csv", "", "every evaluation failed"),
]


@pytest.mark.parametrize(("line", "given", "message"), MISTAKES, ids=[f"{m[0]}: {m[2]}" for m in MISTAKES])
def test_a_mistake_in_evaluating_is_one_message_and_writes_nothing(alors, line, given, message):
    assert_refused(alors, line, given, message)
