"""Tables that invite a wrong reading. In each, the algorithm `good` is the best one."""

import shlex

import numpy as np
import pandas as pd
import pytest

from alors import Alors, InputError
from alors.tables.questions import AmbiguousTable, command_words
from aslib_loaders import load_tables

pytestmark = pytest.mark.filterwarnings("ignore::alors.DataWarning")

ROW = np.arange(60)
IDS = pd.Index([f"i{row}" for row in ROW], name="instance")
TIMED = {"cutoff": 100}


def between(low, high):
    return np.random.default_rng([round(100 * low), round(100 * high)]).uniform(low, high, len(ROW)).round(3)


def wide(**columns):
    return pd.DataFrame(columns, IDS).reset_index()


def long(**algorithms):
    return pd.concat(pd.DataFrame({"instance": IDS, "algorithm": name, **cells}) for name, cells in algorithms.items())


def giving_up(column, success, failure):
    """`bad` is quick because it fails, as only this column shows."""
    return long(good={"time": between(20, 40), column: success}, bad={"time": between(1, 2), column: failure})


def saved(table, folder):
    table.to_csv(folder / "runs.csv", index=False)
    return folder / "runs.csv"


def assert_good_leads(scenario):
    assert scenario.loss.mean().idxmin() == "good"
    assert set(scenario.algorithms) <= {"good", "bad", "worse", "CAP"}
    assert list(scenario.instances) == list(IDS)


GOOD, BAD, WORSE = between(10, 30), between(20, 50), between(20, 60)
METRIC = np.where(ROW < 57, "auc", "rmse")

EVIDENT = {
    "accuracy": (long(good={"accuracy": between(0.8, 0.9)}, bad={"accuracy": between(0.5, 0.6)}), {}),
    "an hour beside milliseconds": (
        long(good={"time (ms)": 200 * GOOD}, bad={"time (ms)": 200 * BAD}),
        {"cutoff": "1h"},
    ),
    "durations": (wide(good=[f"{time}s" for time in GOOD], bad=[f"{time}min" for time in between(1, 1.5)]), TIMED),
    "a unit in each row": (long(good={"time": 1000 * GOOD, "unit": "ms"}, bad={"time": BAD, "unit": "s"}), TIMED),
    "mixed metrics": (
        long(
            good={"metric": METRIC, "result": np.where(ROW < 57, between(0.9, 0.92), 50_500)},
            bad={"metric": METRIC, "result": np.where(ROW < 57, between(0.6, 0.62), 50_000)},
        ),
        {"maximize": True},
    ),
    "a flag": (giving_up("found", True, False), TIMED),
    "an exit code": (giving_up("exit_code", 0, 139), TIMED),
    "a state": (giving_up("state", "COMPLETE", "FAIL"), TIMED),
    "a status for each solver": (wide(good=GOOD, good_status="ok", bad=between(1, 2), bad_status="crash"), TIMED),
    "a crashed run's value": (long(good={"cost": GOOD, "status": "ok"}, bad={"cost": 0, "status": "crash"}), {}),
    "an outvoted answer": (
        long(
            good={"time": GOOD, "answer": "sat"},
            worse={"time": WORSE, "answer": "sat"},
            bad={"time": between(1, 2), "answer": "unsat"},
        ),
        TIMED,
    ),
    "a virtual best": (long(good={"time": GOOD}, bad={"time": BAD}, VBS={"time": np.minimum(GOOD, BAD)}), TIMED),
    "a size": (wide(good=GOOD, bad=BAD, variables=ROW % 7 + 1), TIMED),
    "runs that were never made": (
        wide(good=np.where(ROW % 3 == 0, np.nan, GOOD), bad=np.where(ROW % 3 == 1, np.nan, BAD)),
        TIMED,
    ),
    "a row of means": (
        pd.concat(
            [wide(good=GOOD, bad=BAD), pd.DataFrame({"instance": ["mean"], "good": GOOD.mean(), "bad": BAD.mean()})]
        ),
        TIMED,
    ),
}

# Each has its options, and the answer that states what was meant.
OPEN = {
    "a score": (long(good={"score": BAD}, bad={"score": GOOD}), {}, {"maximize": True}),
    "blank timeouts": (
        wide(good=between(30, 95), bad=np.where(ROW % 4 == 0, between(1, 10), np.nan)),
        TIMED,
        {"blank_timeouts": True},
    ),
    "a pile far below the cutoff": (
        wide(good=between(60, 95), bad=np.where(ROW % 5 < 2, 100, between(1, 10))),
        {"cutoff": 3600},
        {"cutoff": 100},
    ),
    "a pile just below the cutoff": (
        wide(good=between(60, 90), bad=np.where(ROW % 5 < 2, between(99.7, 99.95), between(1, 10))),
        TIMED,
        {"piled_timeouts": True},
    ),
    "timeouts without a cutoff": (
        wide(good=between(20, 22), bad=np.where(ROW % 2, "timeout", between(1, 10).astype(str))),
        {},
        {"cutoff": 30},
    ),
    "minus one": (wide(good=GOOD, bad=np.where(ROW % 3, "-1", BAD.astype(str))), {}, {"words": {"-1": "failed"}}),
    "an unknown word": (giving_up("status", "ok", "wobbly"), TIMED, {"words": {"status:wobbly": "failed"}}),
    "two answers": (
        long(good={"time": GOOD, "answer": "sat"}, bad={"time": between(1, 2), "answer": "unsat"}),
        TIMED,
        {"distrust": ["bad"]},
    ),
    "a flag among the algorithms": (wide(good=GOOD, bad=BAD, hard=ROW % 2), TIMED, {"roles": {"hard": "ignore"}}),
    "the best of the others": (
        wide(good=GOOD, bad=BAD, worse=WORSE, champion=np.min([GOOD, BAD, WORSE], axis=0)),
        TIMED,
        {"roles": {"champion": "ignore"}},
    ),
    "points among whole numbers": (
        long(
            good={"time": between(100, 800).astype(int)},
            bad={"time": [f"{time:,.0f}".replace(",", ".") for time in between(900, 2500)]},
        ),
        {"cutoff": 3600},
        {"decimal": "comma"},
    ),
}


@pytest.mark.parametrize("name", EVIDENT)
def test_an_evident_meaning_is_taken(name, tmp_path):
    table, options = EVIDENT[name]
    assert_good_leads(load_tables(saved(table, tmp_path), **options))


@pytest.mark.parametrize("name", OPEN)
def test_an_open_meaning_is_asked_for_and_every_answer_goes_on(name, tmp_path, alors):
    table, options, meant = OPEN[name]
    path = saved(table, tmp_path)
    with pytest.raises(AmbiguousTable) as stop:
        load_tables(path, **options)
    (question,) = stop.value.questions
    assert meant in question.answers.values()
    assert_good_leads(load_tables(path, **options | meant))

    refusal = alors("fit", path, *command_words(options), "-o", tmp_path / "model")
    info = alors("info", path, *command_words(options))
    assert (refusal.exit_code, info.exit_code) == (1, 0)
    for answer in question.answers.values():
        assert shlex.join(command_words(answer)) in refusal.stderr
        assert shlex.join(command_words(answer)) in info.stdout
        answered = alors("info", path, *command_words(options | answer))
        assert answered.exit_code == 0
        assert "To answer" not in answered.stdout


def test_an_algorithm_may_be_named_like_a_limit(tmp_path):
    scenario = load_tables(saved(wide(good=GOOD, CAP=BAD), tmp_path), **TIMED)
    assert list(scenario.algorithms) == ["good", "CAP"]


def test_columns_in_different_units_become_seconds(tmp_path):
    scenario = load_tables(saved(wide(**{"good (ms)": 1000 * GOOD, "bad (s)": BAD}), tmp_path), **TIMED)
    np.testing.assert_allclose(scenario.performance, np.column_stack([GOOD, BAD]))


def test_names_do_not_depend_on_the_other_rows():
    table = long(good={"version": "1", "time": GOOD}, bad={"version": "1", "time": BAD})
    more = pd.concat([table, table.tail(1).assign(version="2")])
    assert list(load_tables(more, **TIMED).algorithms) == [*load_tables(table, **TIMED).algorithms, "bad 2"]


def test_a_role_adds_to_the_name():
    table = long(good={"flavour": "mild", "time": GOOD}, bad={"flavour": "hot", "time": BAD})
    assert list(load_tables(table, roles={"flavour": "algorithm"}, **TIMED).algorithms) == ["good mild", "bad hot"]


@pytest.mark.parametrize("space", ["\N{NO-BREAK SPACE}", " \N{ZERO WIDTH SPACE}"])
def test_invisible_spaces_split_no_id(space, tmp_path):
    (tmp_path / "runs.csv").write_text(f"instance,algorithm,time\nmy graph,a,1\nmy{space}graph,b,2\n", encoding="utf-8")
    assert list(load_tables(tmp_path / "runs.csv", **TIMED).instances) == ["my graph"]


def test_blank_feature_costs_are_not_free():
    costs = pd.DataFrame({"cost": np.where(ROW % 6, np.nan, 30)}, IDS)
    scenario = load_tables(wide(good=GOOD, bad=BAD), pd.DataFrame({"x": ROW}, IDS), feature_costs=costs, **TIMED)
    assert (scenario.feature_costs == 30).all(axis=None)


@pytest.fixture
def model(alors, tmp_path):
    table = giving_up("status", "ok", "wobbly").rename(columns={"time": "cpu time"})
    alors("fit", saved(table, tmp_path), "--cutoff", 100, "--word", "wobbly=failed", "-o", tmp_path / "model")
    return tmp_path / "model"


def test_a_model_reads_later_tables_like_its_first(alors, model, tmp_path):
    (tmp_path / "later.csv").write_text("instance,algorithm,cpu time,status\nnew,good,1.5,wobbly\nnew,bad,9,ok\n")
    assert alors("update", model, tmp_path / "later.csv", "-o", model).exit_code == 0
    assert Alors.load(model).scenario_.performance.loc["new"].to_dict() == {"good": np.inf, "bad": 9}


@pytest.mark.parametrize("command", ["update {model} {later} -o {model}", "recommend {model} --runs {later}"])
def test_a_model_refuses_another_measure(alors, model, tmp_path, command):
    (tmp_path / "later.csv").write_text("instance,algorithm,memory\nnew,good,15\nnew,bad,9\n")
    refusal = alors(*(word.format(model=model, later=tmp_path / "later.csv") for word in command.split()))
    assert refusal.exit_code == 1
    assert "'memory'" in refusal.stderr


def test_a_table_without_a_header_needs_one(tmp_path):
    long(good={"time": GOOD}, bad={"time": BAD}).to_csv(tmp_path / "runs.csv", index=False, header=False)
    with pytest.raises(InputError, match="--header"):
        load_tables(tmp_path / "runs.csv", **TIMED)
    assert_good_leads(load_tables(tmp_path / "runs.csv", header=["instance", "algorithm", "time"], **TIMED))
