import shutil
import warnings
import zipfile

import numpy as np
import pandas as pd
import pytest
from loader_support import DESCRIPTION, FILES, RUNS, arff, assert_same, runs_file, write_folder

from alors import DataWarning, FeatureStep, InputError
from alors.tables import archives
from aslib_loaders import load_aslib, load_example, load_features
from aslib_loaders.aslib.catalogue import example_path

pytestmark = pytest.mark.filterwarnings("error::alors.DataWarning")
inf, nan = np.inf, np.nan


@pytest.fixture
def load(tmp_path):
    return lambda changes=None, **options: load_aslib(write_folder(tmp_path / "tiny", changes), **options)


def edited(name, old, new):
    assert old in FILES[name]
    return {name: FILES[name].replace(old, new)}


def described(old, new):
    return edited("description.txt", old, new)


def with_runs(rows):
    return {"algorithm_runs.arff": runs_file(RUNS + rows)}


def test_runtime_is_judged_by_status_and_an_absent_line_is_unknown(load):
    scenario = load()
    assert (list(scenario.instances), scenario.cutoff, scenario.name) == (["007", "7", "x, y"], 10, "tiny")
    np.testing.assert_array_equal(scenario.performance, [[1, inf], [inf, 10], [0, nan]])


def test_files_are_joined_by_id(load):
    scenario = load()
    assert scenario.features["size"].tolist() == [10, 20, 30]
    assert scenario.features["no"].dropna().tolist() == ["1", "2"]
    assert scenario.steps == {"cheap": FeatureStep(("size",)), "deep": FeatureStep(("no",), ("cheap",))}
    assert scenario.default_steps == ["cheap"]
    assert scenario.feature_costs.to_numpy().tolist() == [[0.5, 2], [0.25, 0], [0, 3]]
    assert scenario.presolved["cheap"].tolist() == [False, True, False]
    assert scenario.folds.tolist() == [1, 2, 1]


@pytest.mark.parametrize("cutoff", ["0", "?", "'?'", "0.3"])
def test_quality_values_stay_untouched(load, cutoff):
    scenario = load(described("time: 10", f"time: {cutoff}"), measure="score")
    assert scenario.maximize and scenario.cutoff is None
    np.testing.assert_array_equal(scenario.performance, [[0.9, 0.1], [inf, 0.5], [0, nan]])


def test_repetitions_are_penalised_then_averaged(load):
    features = FILES["feature_values.arff"] + "007,2,14,2\n"
    scenario = load(with_runs("007,2,a,10,?,timeout\n") | {"feature_values.arff": features})
    assert scenario.performance.at["007", "a"] == (1 + 100) / 2
    assert scenario.features.loc["007"].tolist() == [12, "1"]


def test_optional_files(load):
    scenario = load(dict.fromkeys(["cv.arff", "feature_costs.arff", "feature_runstatus.arff"]))
    assert scenario.folds is None and not scenario.feature_costs.to_numpy().any()


@pytest.mark.parametrize("inside", [".", "tiny"])
def test_zip(load, tmp_path, inside):
    expected = load()
    root = tmp_path / "tiny" if inside == "." else tmp_path
    assert_same(load_aslib(shutil.make_archive(tmp_path / "packed", "zip", root, inside)), expected)


@pytest.mark.parametrize(
    "change",
    [
        lambda text: text.replace("\n", "\r\n"),
        lambda text: text.replace("\n", "\r"),
        lambda text: "\ufeff" + text,
        lambda text: text.replace("@DATA\n", "@data\n% a comment\n\n").replace("@ATTRIBUTE ", "@attribute\t"),
        lambda text: text.replace("instance_id", "Instance_ID").replace("NUMERIC", "integer"),
    ],
)
def test_ways_to_save_the_files(load, change):
    assert_same(load({name: change(text) for name, text in FILES.items()}), load())


def test_sparse_rows_and_null(load):
    rows = "{0 007, 1 1, 2 10}\n{0 7, 1 1, 3 2}\n'x, y',1,0,null\n"
    changes = {"feature_values.arff": arff(["size NUMERIC", "no NUMERIC"], rows), "feature_runstatus.arff": None}
    np.testing.assert_array_equal(load(changes).features, [[10, 0], [0, 2], [0, nan]])


def test_in_the_old_format_a_feature_needs_every_step_that_lists_it(load):
    old = "performance_measures: runtime\nmaximize: false\nperformance_type: runtime\nalgorithm_cutoff_time: 10\n"
    old += "features_cutoff_time: ?\nfeature_step cheap: size, no\nfeature_step deep: no\ndefault_steps: cheap\n"
    scenario = load({"description.txt": old})
    assert scenario.features_of(scenario.default_steps) == ["size"]
    assert scenario.features_of(["deep"]) == []


def test_in_todays_format_any_step_that_lists_a_feature_gives_it(load):
    scenario = load(described("provides: [no]", "provides: [no, size]"))
    assert scenario.features_of(["cheap"]) == ["size"]


def test_algorithm_features_match_names_that_r_has_changed(load):
    values = arff(["lines NUMERIC"], "X2.opt,1,5\nb,1,6\nXa,1,7\n", key="algorithm")
    with pytest.warns(DataWarning) as caught:
        scenario = load(with_runs("7,1,2-opt,1,1,ok\n") | {"algorithm_feature_values.arff": values})
    assert scenario.algorithm_features["lines"].fillna(0).to_dict() == {"a": 0, "b": 6, "2-opt": 5, "Xa": 7}
    assert "'X2.opt' for '2-opt'" in str(caught[0].message)


def test_challenge_test_folder_has_features_but_no_scenario(tmp_path):
    folder = write_folder(tmp_path / "test", dict.fromkeys(["algorithm_runs.arff", "cv.arff", "feature_costs.arff"]))
    assert load_features(folder)["size"].to_dict() == {"7": 20, "x, y": 30, "007": 10}
    with pytest.raises(InputError, match=r"algorithm_runs\.arff"):
        load_aslib(folder)


@pytest.mark.parametrize(
    ("changes", "message", "holds"),
    [
        (with_runs("7,1,c,?,?,ok\n"), "line 14, are ok but have no value", lambda s: s.performance["c"].isna().all()),
        (with_runs("7,1,c,11,1,ok\n"), "past the cutoff", lambda s: s.performance.at["7", "c"] == inf),
        (with_runs("007,1,a,3,1,ok\n"), "count as repetitions", lambda s: s.performance.at["007", "a"] == 2),
        (
            edited("feature_values.arff", "10,1", "?,1"),
            "ok but have no values",
            lambda s: s.features.isna().any().iloc[0],
        ),
        (edited("feature_costs.arff", "0.5", "?"), "ok but have no cost", lambda s: s.feature_costs.iat[0, 0] == 0),
        (described("[size]", "[size, gone]"), "'gone'", lambda s: s.steps["cheap"].provides == ("size",)),
        (described("[no]", "[]"), "no step for the features 'no'", lambda s: "no" in s.features),
        (described("steps: [cheap]", "steps: [cheap, x]"), "'x'", lambda s: s.default_steps == ["cheap"]),
        (described("time: 10", "time: ?"), "no cutoff", lambda s: s.cutoff is None),
        (described("[runtime, score]", "[runtimes, score]"), "in its place", lambda s: s.loss.iat[0, 0] == 1),
    ],
)
def test_inconsistent_data_loads_with_a_warning(load, changes, message, holds):
    with pytest.warns(DataWarning, match=message):
        assert holds(load(changes))


ALIAS_BOMB = "a0: &a0 [x, x]\n" + "".join(f"a{i + 1}: &a{i + 1} [*a{i}, *a{i}]\n" for i in range(60))


@pytest.mark.parametrize(
    ("changes", "message"),
    [
        (with_runs("7,1,c,1,1,ok,1\n"), r"algorithm_runs.arff, line 14: the row"),
        (with_runs("7,1,100%,1,ok\n"), "line 14: the row"),
        (with_runs("7,1,c,fast,1,ok\n"), "line 14: a numeric"),
        (with_runs("7,1,c,1,1,fine\n"), "line 14: a value is not among"),
        (with_runs("7,1,'c,1,1,ok\n"), "line 14: this is not valid"),
        (with_runs("?,1,c,1,1,ok\n"), "line 14: the instance_id is missing"),
        (with_runs("7,1,c,-1,1,ok\n"), "'c' on '7'"),
        ({"cv.arff": arff(["fold NUMERIC"], "7,1,2\n007,1,1\n")}, "cv.arff has no fold for 'x, y'"),
        ({"cv.arff": arff(["fold {" + "a," * 60 + "b"], "")}, "cv.arff, line 4"),
        ({"cv.arff": ""}, "cv.arff"),
        ({"description.txt": None}, "holds no description.txt"),
        ({"description.txt": ""}, "no fields"),
        (described("[false, true]", "[false]"), "for each"),
        (described("[false, true]", "[maybe, true]"), "'maybe'"),
        (described("time: 10", "time: long"), "'long'"),
        (described("[size]", "[size"), r"description.txt, line \d+"),
        (described("[size]", "[[size]]"), "provides must be"),
        (described("requires: [cheap]", "requires: [deep]"), "circle"),
        (described("tiny", "[" * 30 + "]" * 30), "nested too deeply"),
        (described("tiny", "[" * 100_000), "nest"),
        (described("scenario_id: tiny\n", ALIAS_BOMB), "too many entries"),
        (described("tiny", "x" * 5_000_000), "the limit is"),
    ],
    ids=lambda value: value if isinstance(value, str) else "",
)
def test_bad_input_is_named(load, changes, message):
    with pytest.raises(InputError, match=message):
        load(changes)


def test_unknown_measure(load):
    with pytest.raises(InputError, match="'speed'; known are 'runtime', 'score'"):
        load(measure="speed")


def test_long_chain_of_prerequisites(load):
    chain = (
        "".join(f"  s{i}:\n    requires: [s{i + 1}, s{i + 2}]\n" for i in range(1100)) + "  s1100: {}\n  s1101: {}\n"
    )
    text = DESCRIPTION.replace("steps: [cheap]", "steps: [s0]") + chain
    scenario = load({"description.txt": text, "feature_costs.arff": None, "feature_runstatus.arff": None})
    assert len(scenario.default_steps) == 1102 and scenario.default_steps[-1] == "s0"


def test_faulty_archives(tmp_path, monkeypatch):
    path = tmp_path / "packed.zip"
    with zipfile.ZipFile(path, "w") as archive:
        for name, text in FILES.items():
            archive.writestr(f"one/{name}", text)
    whole = path.read_bytes()
    for damaged in (whole[:-30], whole.replace(b"0.9,ok", b"0.8,ok")):
        path.write_bytes(damaged)
        with pytest.raises(InputError, match="cannot be unpacked"):
            load_aslib(path)
    path.write_bytes(whole)
    with zipfile.ZipFile(path, "a") as archive:
        archive.writestr("two/description.txt", DESCRIPTION)
    with pytest.raises(InputError, match="several data sets; give one of 'one', 'two'"):
        load_aslib(path)
    monkeypatch.setattr(archives, "MAX_BYTES", 1000)
    with pytest.raises(InputError, match=r"unpacked, has .* the limit is 1,000"):
        load_aslib(path)


def test_example_is_small_and_worth_selecting_on():
    scenario = load_example()
    assert example_path().stat().st_size < 500_000
    assert len(scenario.instances) >= 300 and len(scenario.algorithms) >= 8 and scenario.folds.nunique() == 10
    assert scenario.loss.mean().min() > 2 * scenario.loss.min(axis=1).mean()
    assert (scenario.feature_costs > 0).all(axis=None) and scenario.steps["probe"].requires == ("values",)
    pd.testing.assert_frame_equal(load_features("example"), scenario.features)


def load_quietly(folder):
    with warnings.catch_warnings(action="ignore", category=DataWarning):
        return load_aslib(folder)


def test_every_public_scenario_loads(data):
    scenarios = {path.parent.name: load_quietly(path.parent) for path in data.glob("aslib*/*/description.txt")}
    old, new = scenarios["SAT11-HAND-v1.0.1"], scenarios["SAT11-HAND"]
    assert old.features_of(old.default_steps) == new.features_of(new.default_steps)
    assert (len(old.features_of(old.default_steps)), old.features.shape[1]) == (50, 115)
    assert scenarios["OPENML-WEKA-2017-ALGO"].algorithm_features.notna().any(axis=1).sum() == 21
    assert scenarios["MACHINE-LEARNING-UCI-WEKA-DEFAULTS"].performance.shape == (88, 50)
    assert scenarios["GRAPHS-2015"].presolved.any(axis=1).sum() == 1919


def test_an_early_timeout_is_a_failure_and_each_failure_keeps_its_kind(load):
    scenario = load(with_runs("7,1,c,0.5,?,timeout\n007,1,c,3,?,memout\n"))
    runs = scenario.runs.to_frame()
    assert runs["status"].tolist() == ["ok", "crash", "timeout", "ok", "ok", "timeout", "memout"]
    assert scenario.loss.at["7", "c"] == 100


def test_par(tmp_path):
    assert load_aslib(write_folder(tmp_path / "tiny"), par=2).loss.at["7", "a"] == 20


def test_a_scenario_that_was_run_with_a_shorter_cutoff(data):
    with pytest.warns(DataWarning) as caught:
        load_aslib(data / "aslib/QBF-2016")
    assert "the real cutoff may be 599." in str(caught[-1].message)
