"""Small tables in the shapes that competitions and benchmarking tools publish. Their names and numbers are invented."""

import shlex
from pathlib import Path

import numpy as np
import pandas as pd
import pytest

from aslib_loaders import load_features, load_tables

CASES = Path(__file__).parent / "cases"
inf, nan = np.inf, np.nan

PLAIN = {
    "alder": [4.5, 62.5, inf, 2.25, inf, 27.5],
    "birch": [31.25, 7.75, 44.5, inf, inf, 3.5],
    "cedar": [inf, 18.5, 9.25, 71.5, inf, 12.75],
}
SMALL = {"alpha": [12.5, 40.2], "beta": [30.1, 8.4]}
BETA_FAILS = {"alpha": [12.5, 40.2], "beta": [inf, inf]}
SMT = {"alder": [4.5, 62.5, inf, 2.25], "birch": [inf, inf, 44.5, inf]}
WALL = {"measure": "wallclock time"}

# For each file: the options beside a cutoff of 100, the runs of each algorithm, and a part of each warning.
READINGS = {
    "plain.csv": ({}, PLAIN, []),
    "plain.csv.gz": ({}, PLAIN, []),
    "one-table.zip": ({}, PLAIN, []),
    "spaces.txt": ({}, PLAIN, []),
    "cutoff-too-high.csv": ({}, PLAIN, []),
    "vbs-column.csv": ({}, PLAIN, ["'VBS' is left out"]),
    "answer-column.csv": ({}, PLAIN, ["'vresult' is left out"]),
    "two-name-columns.csv": ({}, PLAIN, ["'benchmark' is left out", "'verified-result', 'claimed-result' are left"]),
    "skip-column.csv": ({"roles": {"depth": "ignore"}}, PLAIN, []),
    "starexec.csv": (WALL, SMT, ["line 5, contradict the expected answer"]),
    "complete-but-failed.csv": (WALL, SMT, ["line 5, contradict the expected answer"]),
    "parse-error.csv": (WALL, {"alder": [4.5, inf, inf], "birch": [inf, 7.75, 44.5]}, []),
    "status-words.csv": ({}, {"alder": [4.5, inf, inf, inf], "birch": [inf, 7.75, inf, 12.75]}, []),
    "benchexec.csv": (
        {"measure": "cputime (s)"},
        {
            "Alder 1.0 narrow": [4.5, 62.5, inf, inf, 27.5],
            "Alder 1.0 broad": [31.25, inf, 44.5, inf, 3.5],
            "Birch 2.3 default": [inf, 18.5, inf, 71.5, nan],
        },
        ["line 6, contradict the expected answer"],
    ),
    "sparkle-performance.csv": (
        {"measure": "PAR10"},
        {"Solvers/alder": [4.5, 62.5, inf, 2.25], "Solvers/birch": [31.25, 7.75, 44.5, nan]},
        [],
    ),
    "trailing-comma.arff": ({}, {"alder": [4.5, 62.5, nan], "birch": [31.25, 7.75, 44.5]}, []),
    "names-in-two-columns.csv": (
        {},
        {"alder 1.0": [8.5, inf], "alder 2.0": [2.25, 71.5], "birch 5.1": [4.5, 44.5]},
        [],
    ),
    "two-time-limits.csv": (
        {},
        {"alder": [4.5, 62.5, inf, inf], "birch": [inf, 7.75, inf, inf]},
        ["3 of the runs, the first on line 7, are ok but past the cutoff"],
    ),
    "instance-space.csv": (
        {"cutoff": None},
        {
            "algo_alder": [0.21, 0.38, 0.19, 0.41, 0.30, 0.16],
            "algo_birch": [0.34, 0.17, 0.31, 0.22, 0.28, 0.37],
            "algo_cedar": [0.29, 0.26, 0.33, 0.24, 0.14, 0.27],
        },
        [],
    ),
    "automl-benchmark.csv": (
        {"cutoff": None, "maximize": True, "measure": "result"},
        {"alder": [0.9, -0.6, -5300], "birch": [0.85, inf, (-4900 - 5400) / 2]},
        ["mix 3 metrics"],
    ),
    "automl-benchmark-old.csv": (
        {"cutoff": None, "maximize": True, "measure": "result"},
        {"alder": [0.91, -0.62, -0.35], "birch": [0.84, -2.75, -1.45]},
        ["'logloss' is negated", "mix 2 metrics"],
    ),
    "result-column.csv": ({}, BETA_FAILS, []),
    "result-column-mixed.csv": ({}, BETA_FAILS, []),
    "memout-column.csv": ({}, {"alpha": [12.5, inf], "beta": [inf, 40.2]}, []),
    "row-number-column.csv": ({}, {"alpha": [12.5, 40.2, 7.7], "beta": [30.1, 8.4, 9.3]}, ["'row' is left out"]),
    "summary-rows.csv": ({}, {"alpha": [12.5, 40.5], "beta": [30.1, 8.3]}, ["'mean' sums up", "'total' sums up"]),
    "folder-ids.csv": ({"features": CASES / "folder-ids-features.csv"}, SMALL, ["'p1.cnf' to 'bench/p1.cnf'"]),
    "single-quotes.csv": ({}, SMALL, []),
    "single-quotes-long.csv": ({}, {"alpha": [12.5], "beta": [30.1]}, []),
    "solver-and-configuration.csv": (
        {},
        {"alpha default": [12.5, 40.2], "alpha tuned": [2.5, 80.4], "beta default": [6.1, 50.3]},
        [],
    ),
    **{f"status-{word}.csv": ({}, {"alpha": [12.5], "beta": [inf]}, []) for word in ("wrong", "incorrect", "segfault")},
    "header-only-long.csv": (
        {"features": CASES / "features.csv", "algorithm_features": CASES / "algorithm-names.csv"},
        {name: [nan, nan] for name in ("alpha", "beta", "gamma")},
        [],
    ),
    "runs.csv": ({"algorithm_features": CASES / "algorithm-names.csv"}, SMALL | {"gamma": [nan, nan]}, []),
    "json-lines.jsonl": ({}, {"alpha": [12.5, 40.2], "beta": [30.1, nan]}, []),
    "markdown-table.md": ({}, SMALL, []),
    "comment-lines.csv": ({}, SMALL, []),
    "comment-above-header.csv": ({}, SMALL, []),
    "greater-than.csv": ({"cutoff": 3600}, {"alpha": [12.5, 40.2], "beta": [inf, 8.4]}, []),
    "gams.trc": ({}, BETA_FAILS, []),
    "hyperfine.json": ({}, BETA_FAILS, []),
    "hyperfine.csv": ({}, SMALL, []),
    "optuna.csv": ({"cutoff": None, "maximize": False}, {"alpha": [0.25, 0.5], "beta": [nan, inf]}, ["no final value"]),
    "hidden-first-sheet.xlsx": ({}, SMALL, ["'runs' was read, not 'draft'"]),
}


@pytest.mark.parametrize("name", READINGS)
def test_reading(name, recwarn):
    options, runs, notes = READINGS[name]
    scenario = load_tables(CASES / name, **{"cutoff": 100} | options)
    assert list(scenario.algorithms) == list(runs)
    np.testing.assert_allclose(scenario.performance, pd.DataFrame(runs))
    assert not scenario.runs.stopped.any()
    messages = [str(warning.message) for warning in recwarn]
    assert len(messages) == len(notes), messages
    assert all(note in message for note, message in zip(notes, messages, strict=True)), messages


@pytest.mark.parametrize(("name", "measure"), [("smac-runs.csv", "Runtime"), ("smac-capped.csv", None)])
def test_capped_runs_of_smac_are_stopped(name, measure, recwarn):
    scenario = load_tables(CASES / name, cutoff=100, measure=measure)
    np.testing.assert_array_equal(scenario.loss, [[4.5, nan, nan], [7.75, nan, nan], [1000, nan, 27.5]])
    assert scenario.limits.to_numpy()[scenario.stopped.to_numpy()].tolist() == [5.5, 9.25]
    assert "2 of the runs" in str(recwarn[-1].message)


def test_the_ids_come_from_the_right_columns(recwarn):
    def instances(name, **options):
        return list(load_tables(CASES / name, **options).instances)

    assert instances("two-name-columns.csv", cutoff=100)[0] == "p1"
    assert instances("names-in-two-columns.csv", cutoff=100) == ["grid small", "grid large"]
    assert instances("automl-benchmark.csv", maximize=True) == ["orchard", "harbour", "glacier"]


def test_each_run_keeps_its_status_and_answer(recwarn):
    runs = load_tables(CASES / "starexec.csv", cutoff=100, **WALL).runs.to_frame()
    assert runs["status"].tolist() == ["ok", "other", "ok", "wrong", "timeout", "ok", "ok", "memout"]
    assert runs["answer"].dropna().tolist() == ["sat", "unsat", "sat", "sat", "unsat"]


def test_feature_tables():
    sparkle = load_features(CASES / "sparkle-features.csv")
    assert list(sparkle) == ["rows", "density", "steps"]
    np.testing.assert_array_equal(sparkle.loc["p3"], [410, 0.11, nan])
    assert load_features(CASES / "spaces-features.csv").loc["p4"].to_dict() == {"family": "ferry", "rows": 95}


@pytest.mark.parametrize("features", [None, CASES / "instance-space.csv"])
def test_the_runs_of_an_instance_space_table_are_never_features(features):
    scenario = load_tables(CASES / "instance-space.csv", features)
    assert scenario.features.loc["p2"].to_dict() == {"feature_density": 0.72, "feature_skew": 0.02}
    assert list(load_features(CASES / "instance-space.csv")) == list(scenario.features)


@pytest.mark.parametrize(
    ("arguments", "said"),
    [
        ("negated-loss.csv", "higher is better"),
        ("minus-one.csv", "--word -1=ok"),
        ("minus-one.csv --cutoff 100", "--word -1=failed"),
        ("flag-column.csv --cutoff 100", "'is_sat' has only 0 and 1"),
        ("cutoff-too-high.csv --cutoff 300", "6 times are exactly 100 and none"),
        ("two-time-limits.csv --cutoff 2400", "6 finished, 1 failed, 1 stopped early"),
        ("plain.csv --cutoff 100 --features duplicate-features.csv", "6 instances have only 2 distinct rows"),
        ("plain.csv --cutoff 100 --par 2", "means are PAR2"),
        ("two-tables.zip --cutoff 100", "'main.csv', 'parallel.csv'"),
        ("two-tables.zip --cutoff 100 --sheet main.csv", "instances ×"),
        ("smac-runhistory.json --cutoff 100", "2 instances × 2 algorithms"),
        ("old-excel.xls --cutoff 100", "old Excel workbook"),
        ("header-only-long.csv --cutoff 100", "names are needed"),
        ("hidden-first-sheet.xlsx --sheet final", "unknown sheet"),
        ("skip-column.csv --role depth", "is not COLUMN=ROLE"),
        ("skip-column.csv --role depth=skip", "unknown role 'skip'"),
        ("plain.csv --cutoff 100 --role width=ignore", "needs a column 'width'"),
        ("benchexec.csv --cutoff 100", "algorithm   'tool', 'run set'"),
    ],
)
def test_what_info_says(alors, monkeypatch, arguments, said):
    monkeypatch.chdir(CASES)
    assert said in alors("info", *shlex.split(arguments)).output


def test_info_gives_the_roles(answer):
    facts = answer("info", CASES / "skip-column.csv", "--cutoff", 100, "--role", "depth=feature")
    assert facts["roles"]["runs"] == {"instance": "instance", "depth": "feature"} | dict.fromkeys(PLAIN, "value")
    assert (facts["features"], facts["algorithms"]) == (1, 3)


@pytest.mark.parametrize(
    ("name", "cutoff", "shape", "finished"),
    [
        ("benchexec/big-table.table.csv", 900, (484, 3), 974),
        ("benchexec/multi-table-with-columns.table.csv", 900, (5, 4), 14),
        ("benchexec/multi-table-with-wildcards.table.csv", 900, (5, 4), 14),
        ("benchexec/smt.table.csv", 900, (4, 2), 3),
        ("benchexec/task-def-files.table.csv", 900, (6, 2), 4),
        ("benchexec/test.2015-03-03_1613.table.csv", 900, (5, 2), 7),
        ("paver/balin.trc", None, (87, 1), 35),
        ("sparkle/actual-data.csv", 60, (12, 10), 49),
        ("sparkle/example-runtime-performance.csv", 100, (5, 5), 25),
        ("sparkle/performance_data.csv", 60, (14, 5), 17),
        ("sparkle/smac3-runhistory.json", 60, (3, 4), 0),
    ],
)
def test_real_published_tables(data, name, cutoff, shape, finished, recwarn):
    performance = load_tables(data / "published" / name, cutoff=cutoff).performance
    assert (performance.shape, np.isfinite(performance).sum().sum()) == (shape, finished)


@pytest.mark.filterwarnings("ignore::alors.DataWarning")
@pytest.mark.parametrize("name", ["sparkle-performance.csv", "benchexec.csv"])
def test_a_title_may_stand_above_a_header_of_several_rows(name, tmp_path):
    (tmp_path / name).write_text("Results of May\n\n" + (CASES / name).read_text())
    assert load_tables(tmp_path / name, cutoff=100).performance.equals(
        load_tables(CASES / name, cutoff=100).performance
    )


def test_real_features_of_sparkle(data):
    assert len(load_features(data / "published" / "sparkle" / "feature_data.csv")) == 12


@pytest.mark.parametrize("name", ["bin-packing", "classification", "colouring", "timetabling", "tsp"])
def test_real_instance_space_tables(data, name, recwarn):
    path = data / "instance-space" / f"{name}.csv"
    columns = pd.read_csv(path, nrows=0).columns.str.strip()
    scenario = load_tables(path)
    assert list(scenario.algorithms) == list(columns[columns.str.startswith("algo_")])
    assert list(scenario.features) == list(columns[columns.str.startswith("feature_")])


def test_the_source_of_an_instance_space_table_can_be_its_groups(data):
    path = data / "instance-space" / "colouring.csv"
    assert load_tables(path, groups="Source").groups.iloc[0] == "Culberson"
