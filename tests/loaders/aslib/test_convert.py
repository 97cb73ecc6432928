import warnings

import arff
import numpy as np
import pandas as pd
import pytest
import yaml
from hypothesis import given
from hypothesis import strategies as st
from loader_support import assert_same, write_folder

from alors import DataWarning, FeatureStep, InputError, Scenario
from aslib_loaders import load_aslib, write_aslib

pytestmark = pytest.mark.filterwarnings("error::alors.DataWarning")

AWKWARD = ["007", "7", "?", "a b", "a,b", "it's", '"q"', "{x}", "50%", "back\\slash", "no", "null", "é", "%x", "a\nb"]
names = st.lists(st.sampled_from(AWKWARD), min_size=1, max_size=4, unique=True)
outcomes = st.sampled_from([0.0, 0.1 + 0.2, 1e-9, 7.0, 10.0, np.inf, np.nan])


def assert_follows_the_specification(folder):
    """The rules of coseal/aslib-spec that its checker and the library's Python reader treat as errors."""
    description = yaml.safe_load((folder / "description.txt").read_text("utf-8"))
    files = {path.stem: arff.loads(path.read_text("utf-8")) for path in folder.glob("*.arff")}
    assert all(content["relation"].startswith(name.upper()) for name, content in files.items())
    assert all(None not in row for row in files["algorithm_runs"]["data"])
    assert description["feature_steps"]
    for kind in ("feature", "algorithm_feature")[: 1 + ("algorithm_feature_values" in files)]:
        values, statuses = (files[f"{kind}_{name}"] for name in ("values", "runstatus"))
        names = [name for name, _ in values["attributes"]]
        assert names[2:] == description[f"{kind}s_deterministic"]
        for row, status in zip(values["data"], statuses["data"], strict=True):
            steps = zip(description[f"{kind}_steps"].values(), status[2:], strict=True)
            explained = {name for step, word in steps if word != "ok" for name in step["provides"]}
            assert {name for name, value in zip(names, row, strict=True) if value is None} <= explained


def round_trip(scenario, folder):
    with warnings.catch_warnings():
        warnings.filterwarnings("ignore", ".*: ASlib (needs|allows|has no)")
        write_aslib(scenario, folder)
    assert_follows_the_specification(folder)
    return load_aslib(folder)


@st.composite
def scenarios(draw):
    cells = st.tuples(st.sampled_from(draw(names)), st.sampled_from(draw(names)), outcomes)
    runs = pd.DataFrame(draw(st.lists(cells, min_size=1, max_size=20)), columns=["instance", "algorithm", "value"])
    instances, algorithms = runs["instance"].unique(), runs["algorithm"].unique()
    features = pd.DataFrame({"a {size}": [draw(outcomes) for _ in instances], "null": "1"}, instances)
    return Scenario.from_runs(
        runs.assign(ok=True),
        features.assign(kind=instances).astype({"null": "category"}) if draw(st.booleans()) else None,
        groups=draw(st.sampled_from([None, pd.Series("007", instances)])),
        algorithm_features=draw(st.sampled_from([None, pd.DataFrame({"C": 0.5}, [*algorithms, "unrun"])])),
        **draw(st.sampled_from([{"cutoff": 10}, {"maximize": True}, {"measure": "error rate"}])),
    )


@given(scenarios())
def test_any_scenario_comes_back_the_same(tmp_path_factory, scenario):
    assert_same(round_trip(scenario, tmp_path_factory.mktemp("out")), scenario)


def test_steps_costs_and_folds_come_back(tmp_path):
    scenario = load_aslib(write_folder(tmp_path / "tiny"))
    assert_same(round_trip(scenario, tmp_path / "out"), scenario)
    assert yaml.safe_load((tmp_path / "out/description.txt").read_text())["performance_type"] == ["runtime"]
    rows = arff.loads((tmp_path / "out/algorithm_runs.arff").read_text())["data"]
    assert ["007", 1, "b", 2, "crash"] in rows and not [row for row in rows if row[0] == "x, y" and row[2] == "b"]


def test_features_that_need_two_steps_and_folds_with_names(tmp_path):
    table = pd.DataFrame({"x": [1.0, 2.0], "y": [3.0, 4.0]})
    steps = {"one": FeatureStep(("x", "y")), "two": FeatureStep(("y",))}
    scenario = Scenario(table, table, steps=steps, default_steps=[], folds=pd.Series(["late", "early"]))
    back = round_trip(scenario, tmp_path / "out")
    assert (back.steps, back.default_steps, back.folds.tolist()) == (steps, [], [2, 1])


@pytest.mark.parametrize("name", ["aslib/SAT11-HAND-ALGO", "aslib-irregular/MACHINE-LEARNING-UCI-WEKA-DEFAULTS"])
def test_public_scenarios_come_back(data, tmp_path, name):
    with pytest.warns(DataWarning):
        scenario = load_aslib(data / name)
    assert_same(round_trip(scenario, tmp_path / "out"), scenario)


def test_a_failed_write_leaves_nothing(tmp_path):
    table = pd.DataFrame({"repetition": [1.0]})
    with pytest.raises(InputError, match="'repetition'"):
        write_aslib(Scenario(table, table), tmp_path / "out")
    assert not list(tmp_path.iterdir())


def test_command_writes_once_and_never_replaces(alors, tmp_path):
    (runs := tmp_path / "runs.csv").write_text("instance,a,b\nx,1,timeout\ny,,2\n")
    assert alors("convert", runs, "--cutoff", 5, "-o", tmp_path / "out").exit_code == 0
    for taken in (tmp_path / "out", runs):
        again = alors("convert", runs, "--maximize", "-o", taken)
        assert again.exit_code == 1 and "already exists" in again.stderr
    np.testing.assert_array_equal(load_aslib(tmp_path / "out").loss, [[1, 50], [np.nan, 2]])


def test_stopped_runs_are_set_apart_and_come_back(tmp_path):
    times = pd.DataFrame({"a": [np.inf, np.inf], "b": [1.0, 2.0]}, ["x", "y"])
    scenario = Scenario(times, cutoff=10, par=2, limits=pd.DataFrame({"a": [3.0, 10.0]}, times.index))
    with pytest.warns(DataWarning) as caught:
        write_aslib(scenario, tmp_path)
    assert "no status for a stopped run" in str(caught[0].message)
    assert "other tools will refuse" in str(caught[1].message)
    rows = arff.loads((tmp_path / "algorithm_runs.arff").read_text())["data"]
    assert [row for row in rows if row[2] == "a"] == [["y", 1, "a", 10, "timeout"]]
    back = load_aslib(tmp_path)
    np.testing.assert_array_equal(back.loss, [[np.nan, 1], [20, 2]])
    assert back.limits.at["x", "a"] == 3


def test_a_failed_quality_is_written_as_the_worst_value(tmp_path):
    write_aslib(Scenario(pd.DataFrame({"a": [0.2, np.inf, 0.9]}), maximize=True), tmp_path)
    assert arff.loads((tmp_path / "algorithm_runs.arff").read_text())["data"][1][3:] == [0.2, "other"]
    assert load_aslib(tmp_path).performance["a"].tolist() == [0.2, np.inf, 0.9]


def test_a_folder_that_the_first_release_wrote(tmp_path):
    """It has '?' for a run that was never made, and for a failed quality."""
    write_aslib(Scenario(pd.DataFrame({"a": [1.0, 2.0], "b": [3.0, 4.0]}), pd.DataFrame({"n": [5, 6]})), tmp_path)
    runs = tmp_path / "algorithm_runs.arff"
    runs.write_text(runs.read_text().replace("3.0,ok", "?,ok").replace("2.0,ok", "?,crash"))
    with (tmp_path / "description.txt").open("a") as file:
        file.write("runs_without_value_were_never_made: true\n")
    np.testing.assert_array_equal(load_aslib(tmp_path).performance, [[1, np.nan], [np.inf, 4]])


def test_command_writes_to_the_working_folder(alors, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    assert alors("convert", "example", "-o", ".").exit_code == 0
    assert len(load_aslib(".").instances) == 320
