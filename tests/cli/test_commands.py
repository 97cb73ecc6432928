"""The commands, from tables on disk to what they print and write."""

import json
import os
import shutil
from pathlib import Path

import numpy as np
import pandas as pd
import pytest
from made_tables import SPARSE, TIMED, assert_refused, write_tables

from alors import Alors
from alors.cli import COMMANDS
from aslib_loaders import load_features, load_runs, load_tables, write_aslib

SCORED = ["scores.csv", "--features", "features.csv", "--maximize"]


@pytest.fixture(scope="module")
def prepared(tmp_path_factory):
    folder = tmp_path_factory.mktemp("tables")
    write_tables(folder)
    (folder / "new.csv").write_text("instance,x\n001,-1.5\n+2,1.5\n")
    for name, goal in {"runs": {"cutoff": 100}, "scores": {"maximize": True}}.items():
        scenario = load_tables(folder / f"{name}.csv", folder / "features.csv", **goal)
        Alors(random_state=0).fit(scenario).save(folder / f"{name}.model")
    return folder


@pytest.fixture(autouse=True)
def files(prepared, tmp_path, monkeypatch):
    monkeypatch.chdir(shutil.copytree(prepared, tmp_path / "work"))


def test_help(alors):
    listed = alors("--help").stdout
    for name in COMMANDS:
        assert f"  {name} " in listed and f" {name} [OPTIONS]" in alors(name, "--help").stdout


@pytest.mark.parametrize("selector", ["alors", "classic"])
def test_fit_then_recommend(alors, answer, selector):
    assert answer("fit", *TIMED, "--selector", selector, "-o", "model")["features"] == ["x"]
    assert Alors.load("model").decision == {"alors": "expected_loss", "classic": "factors"}[selector]
    header, *rows = (line.split() for line in alors("recommend", "model", "new.csv").stdout.splitlines())
    assert header == ["instance", "algorithm", "expected", "chance"]
    assert [row[:2] for row in rows] == [["001", "left"], ["+2", "=right"]]


def test_fit_takes_steps(answer):
    assert answer("fit", "example", "--steps", "structure", "-o", "model")["feature_steps"] == ["size", "structure"]


def test_fit_counts_the_features_that_info_lists(alors, answer):
    pd.read_csv("features.csv", dtype=str).assign(constant=1).to_csv("more.csv", index=False)
    assert "uses 1 of 2 features" in alors("fit", "runs.csv", "--features", "more.csv", "-o", "model").stderr
    assert answer("info", "model")["features"] == ["x"]


def test_fit_warns_if_no_run_finished(alors):
    assert "no run finished" in alors("fit", *TIMED[:-1], 1, "-o", "model").stderr
    assert "no run finished" not in alors("fit", *TIMED, "-o", "model").stderr


def test_a_model_without_features_says_so_when_it_gets_some(alors):
    alors("fit", "runs.csv", "--cutoff", 100, "-o", "model")
    assert "fitted without features" in alors("recommend", "model", "new.csv").stderr


def test_recommend_top(answer):
    rows, model = answer("recommend", "runs.model", "new.csv", "--top", 9), Alors.load("runs.model")
    assert [(row["rank"], row["algorithm"]) for row in rows[:3]] == [(1, "left"), (2, "steady"), (3, "=right")]
    expected = model.predict(load_features("new.csv"))
    assert [row["expected"] for row in rows] == [expected.at[row["instance"], row["algorithm"]] for row in rows]
    assert rows[0]["chance"] > 0.8 > 0.2 > rows[2]["chance"]


def test_recommend_gives_a_quality_with_its_interval(alors):
    header, row, _ = (line.split() for line in alors("recommend", "scores.model", "new.csv").stdout.splitlines())
    assert header[2:] == ["expected", "low", "high"] and row[1] == "left"
    assert float(row[3]) <= float(row[4]) and float(row[2]) > 0.9


def test_a_revealed_row_gives_its_true_best(answer):
    Path("few.csv").write_text("instance,left,=right,steady\n001,timeout,9,7\n")
    first, second = answer("recommend", "runs.model", "new.csv", "--runs", "few.csv")
    assert (first["algorithm"], first["expected"], second["algorithm"]) == ("steady", pytest.approx(7), "=right")


def test_runs_stand_in_for_features(answer):
    Path("few.csv").write_text("instance,algorithm,time,status\nq,left,100,timeout\n")
    assert [row["algorithm"] for row in answer("recommend", "runs.model", "--runs", "few.csv")] == ["=right"]
    assert answer("schedule", "runs.model", "--runs", "few.csv")["q"][-1] == "=right"


def test_a_table_laid_out_like_the_training_one_may_keep_its_groups(alors):
    load_features("features.csv").assign(family=list("abcd") * 10).to_csv("features.csv")
    alors("fit", *TIMED, "--groups", "family", "-o", "model")
    result = alors("recommend", "model", "features.csv")
    assert len(result.stdout.splitlines()) == 41 and "Warning" not in result.stderr


def test_csv_keeps_text_as_text_and_reads_back(alors):
    assert alors("recommend", "runs.model", "new.csv", "-o", "out.csv").stdout == ""
    assert "\n'+2,1,'=right," in Path("out.csv").read_text()
    assert load_features("out.csv")["algorithm"].to_dict() == {"001": "left", "+2": "=right"}


def test_the_challenges_round_trip(alors, answer):
    scenario = load_tables("runs.csv", "features.csv", cutoff=100)
    write_aslib(scenario.subset(scenario.instances[10:]), "train")
    write_aslib(scenario.subset(scenario.instances[:10]), "test")
    os.remove("test/algorithm_runs.arff")
    alors("fit", "train", "-o", "model")
    Path("plans.json").write_text(alors("schedule", "model", "test", "--json").stdout)
    plans = Alors.load("model").schedule(scenario.features[:10])
    assert json.loads(Path("plans.json").read_text()) == {name: plan.to_list() for name, plan in plans.items()}
    assert alors("schedule", "model", "test").stdout.splitlines()[0] == f"007: {plans['007']}"
    found = answer("evaluate", *TIMED, "--plans", "plans.json", "--selector", "alors", "--schedule")["selectors"]
    assert found["plans"]["gap"] == found["alors"]["gap"] < 0.2


def test_complete(alors, answer):
    assert answer("complete", *SPARSE, "-o", "full.csv") == {"output": "full.csv", "known": 80, "filled": 40}
    known, full = load_tables("sparse.csv", cutoff=100).loss, load_runs("full.csv")
    assert full.notna().all(axis=None) and Path("full.csv").read_text().startswith("instance,left,'=right,steady\n007,")
    pd.testing.assert_frame_equal(full.where(known.notna()), known)
    alors("complete", *SPARSE, "--uncertainty", "-o", "cells.csv")
    cells = pd.read_csv("cells.csv")
    np.testing.assert_allclose(cells["expected"], full.to_numpy().ravel())
    assert cells["known"].tolist() == known.notna().to_numpy().ravel().tolist()


def test_suggest_for_a_table(alors, answer):
    known = load_runs("sparse.csv")
    cells = {(row["instance"], row["algorithm"]) for row in answer("suggest", *SPARSE, "-n", 7)}
    assert len(cells) == 7 and all(np.isnan(known.at[cell]) for cell in cells)
    assert 100 < sum(row["expected_time"] for row in answer("suggest", *SPARSE, "--budget", 200)) <= 200
    assert "Every run has been made" in alors("suggest", *TIMED, "-n", 3).stderr


def test_suggest_for_an_empty_table(alors):
    Path("empty.csv").write_text("instance,a,b\n")
    alors("suggest", "empty.csv", "--features", "features.csv", "-n", 100, "-o", "next.csv")
    assert load_runs("next.csv").shape == (40, 2) and len(pd.read_csv("next.csv")) == 80


def test_suggest_for_a_new_instance(answer):
    rows = answer("suggest", "runs.model", "new.csv", "-n", 1)
    assert rows == Alors.load("runs.model").suggest(load_features("new.csv"), n=1).to_dict("records")
    assert [row["instance"] for row in rows] == ["001", "+2"]
    Path("few.csv").write_text("instance,left\nq,timeout\n")
    rows = answer("suggest", "runs.model", "--runs", "few.csv", "-n", 5)
    assert {row["algorithm"] for row in rows} == {"=right", "steady"}


@pytest.mark.parametrize(
    "costs", ["algorithm,time\nleft,9\n=right,9\nsteady,2\n", "instance,left,=right,steady\np,9,timeout,1\nq,8,,3\n"]
)
def test_suggest_under_a_budget_with_given_costs(answer, costs):
    Path("costs.csv").write_text(costs)
    rows = answer("suggest", "scores.model", "--budget", 5, "--costs", "costs.csv")
    assert [(row["algorithm"], row["expected_time"]) for row in rows] == [("steady", 2)]


def test_suggest_leaves_out_what_is_excluded_from_a_model(answer):
    Path("costs.csv").write_text("algorithm,time\nleft,9\n=right,9\nsteady,2\n")
    rows = answer("suggest", "scores.model", "new.csv", "-n", 3, "--exclude", "left", "--costs", "costs.csv")
    assert {row["algorithm"] for row in rows} == {"=right", "steady"}


def test_times_may_have_units(answer):
    with_units = answer("suggest", *SPARSE[:-1], "1m40s", "--budget", "5m")
    assert with_units
    assert with_units == answer("suggest", *SPARSE, "--budget", 300)


MISTAKES = [
    ("info runs.csv --cutoff long", "", "--cutoff must be a positive time"),
    ("suggest runs.model --budget 2weeks", "", "--budget must be a positive time"),
    ("evaluate runs.model", "", "runs.model is a model"),
    ("fit given -o kept", "instance,a,b\nx,1,2\ny,1\n", "given, line 3"),
    ("fit given -o kept", "instance,a,b\nx,,\n", "no runs"),
    ("fit runs.csv --features new.csv -o kept", "", "new.csv has no row for '007'"),
    ("fit example --steps sise -o kept", "", "'sise'"),
    ("fit runs.csv -o ./runs.csv", "", "one of the inputs"),
    ("fit runs.csv -o .", "", "it is a folder"),
    ("complete sparse.csv -o sparse.csv", "", "one of the inputs"),
    ("recommend absent.model new.csv", "", "absent.model"),
    ("recommend runs.csv new.csv", "", "runs.csv is damaged, or is not an alors model"),
    ("recommend new.csv runs.model", "", "runs.model is a model, but a table of features is needed"),
    ("schedule runs.model p.toml", "", "p.toml is a portfolio file, but a table of features is needed"),
    ("recommend runs.model --runs p.toml", "", "but a table of runs is needed"),
    ("fit runs.csv --features runs.model -o kept", "", "but a table of features is needed"),
    ("solve runs.model p.toml given", "", "runs.model is a model, but a portfolio file is needed"),
    ("solve p.toml p.toml given", "", "p.toml is a portfolio file, but a model is needed"),
    ("update runs.csv runs.model -o kept", "", "runs.model is a model, but a source of runs is needed"),
    ("collect runs.csv", "", "runs.csv is not a portfolio file"),
    ("info p.journal.jsonl", "", "give the portfolio file that it belongs to"),
    ("recommend runs.model", "", "give FEATURES, --runs"),
    ("recommend runs.model new.csv --top 0", "", "--top"),
    ("recommend runs.model given -o kept", "instance,x,z\nq,1,2\n", "given: unknown feature 'z'"),
    ("recommend runs.model --runs given -o kept", "instance,lift\nq,1\n", "given: unknown algorithm 'lift'"),
    ("recommend runs.model --runs given", "instance,left\nq,-1\n", "negative"),
    ("recommend runs.model --runs given", "instance,algorithm,seed,time\nq,left,1,1\nq,left,1,2\n", "contradict"),
    ("schedule runs.model new.csv --runs given", "instance,left\nq,1\n", "'q'"),
    ("suggest sparse.csv", "", "give -n, --budget"),
    ("suggest sparse.csv --budget 9", "", "costs"),
    ("suggest sparse.csv -n 1 --costs given", "algorithm,time\nleft,1\n", "given has no time for '=right'"),
    ("suggest sparse.csv -n 1 --runs runs.csv", "", "--runs goes with a model"),
    ("suggest runs.model new.csv -n 1 --features features.csv", "", "not both"),
    ("suggest runs.model -n 1 --cutoff 5", "", "--cutoff cannot be used with a model"),
]


@pytest.mark.parametrize(("line", "given", "message"), MISTAKES, ids=[f"{m[0]}: {m[2]}" for m in MISTAKES])
def test_a_mistake_is_one_message_and_changes_no_file(alors, line, given, message):
    assert_refused(alors, line, given, message)


@pytest.mark.parametrize("word", ["none", "error", "1.0", "true"])
def test_a_category_means_the_same_in_a_file_of_one_row(answer, word):
    kinds = pd.read_csv("features.csv", dtype={"instance": str}, index_col=0)["x"].gt(0).map({True: word, False: "ilu"})
    kinds.rename("kind").to_csv("kinds.csv")
    answer("fit", "runs.csv", "--features", "kinds.csv", "--cutoff", 100, "-o", "kinds.model")
    Path("one.csv").write_text(f"instance,kind\nq,{word}\n")
    assert answer("recommend", "kinds.model", "one.csv")[0]["algorithm"] == "=right"


def test_suggested_runs_are_not_taken_for_made_ones(answer):
    answer("suggest", "runs.model", "new.csv", "-n", 2, "-o", "next.csv")
    Path("header.csv").write_text("instance,algorithm,time\n")
    cold = answer("recommend", "runs.model", "new.csv")
    for runs in ("next.csv", "header.csv"):
        assert answer("recommend", "runs.model", "new.csv", "--runs", runs) == cold


def test_runs_on_new_instances_are_judged_like_training_runs(answer):
    Path("tried.csv").write_text(
        "instance,solver,seed,time,status\nq,left,1,100,ok\nq,steady,1,3,ok\nq,steady,2,5,ok\n"
    )
    rows = answer("recommend", "runs.model", "--runs", "tried.csv", "--top", 3)
    assert {row["algorithm"]: row["expected"] for row in rows}.items() >= {("left", 100), ("steady", 4)}


def test_the_report_does_not_write_a_table_over_an_input(alors):
    before = Path(shutil.copy("features.csv", "relevance.csv")).read_bytes()
    result = alors(
        "report", "runs.csv", "--features", "relevance.csv", "--cutoff", 100, "-o", "r.html", "--tables", "."
    )
    assert "is one of the inputs" in result.stderr and Path("relevance.csv").read_bytes() == before


def test_a_model_that_was_cut_short_is_still_known_for_one(alors):
    Path("cut.model").write_bytes(Path("runs.model").read_bytes()[:500])
    assert "cut.model is damaged" in alors("suggest", "cut.model", "-n", 1).stderr
