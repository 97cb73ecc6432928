import hashlib
import io
import json
import pickle
import re
import subprocess
import sys
import zipfile

import numpy as np
import pandas as pd
import pytest
from made_scenarios import CUTOFF, niches, quick, runtime
from make_model_fixtures import FOLDER, NEW, answers, models
from pandas.testing import assert_frame_equal
from sklearn.exceptions import NotFittedError
from sklearn.linear_model import Ridge
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import StandardScaler

from alors import Alors, InputError, Scenario
from alors.coldstart import Forest, NeuralNetwork
from alors.completion import Bayesian, LeastSquares, Neighbours, Ranking
from alors.inference import layout, model_file

pytestmark = pytest.mark.filterwarnings("ignore:the feature .kind. is .new.:alors.DataWarning")

CURRENT = FOLDER / f"format-{model_file.VERSION}"


@pytest.fixture(scope="module")
def made():
    return models()


@pytest.fixture
def path(made, tmp_path):
    made["default"].save(tmp_path / "model.alors")
    return tmp_path / "model.alors"


def members(path):
    with zipfile.ZipFile(path) as archive:
        return {name: archive.read(name) for name in archive.namelist()}


def rewrite(path, changes, seal=True):
    """Replace or, with None, remove members. Sealed, the file has the right checksums, as if a faulty tool wrote it."""
    files = {name: content for name, content in (members(path) | changes).items() if content is not None}
    if seal:
        names = sorted(files.keys() - {"SHA256SUMS"})
        files["SHA256SUMS"] = "".join(f"{hashlib.sha256(files[name]).hexdigest()}  {name}\n" for name in names)
    with zipfile.ZipFile(path, "w") as archive:
        for name, content in files.items():
            archive.writestr(name, content)


def edit(path, old, new):
    text = members(path)["model.json"].decode()
    assert old in text
    rewrite(path, {"model.json": text.replace(old, new).encode()})


def npy(array):
    np.save(file := io.BytesIO(), array)
    return file.getvalue()


def entries(path):
    files = members(path)
    arrays = {name.removeprefix("arrays/").removesuffix(".npy") for name in files if name.endswith(".npy")}
    return arrays | json.loads(files["model.json"])["values"].keys()


def refused(path, message="is damaged"):
    with pytest.raises(InputError, match=f"{re.escape(str(path))}.*{message}") as caught:
        Alors.load(path)
    return "\n" not in str(caught.value)


@pytest.mark.parametrize("completion", [Bayesian(), LeastSquares(), Neighbours(), Ranking()], ids=repr)
@pytest.mark.parametrize("cold_start", [Forest(n_trees=5), NeuralNetwork(n_epochs=5)], ids=repr)
def test_every_built_in_configuration_comes_back_the_same(made, tmp_path, completion, cold_start):
    model = Alors(completion, cold_start, random_state=0).fit(made["default"].scenario_)
    model.save(tmp_path / "first")
    loaded = Alors.load(str(tmp_path / "first"))
    assert answers(loaded) == answers(model) and repr(loaded) == repr(model)
    assert_frame_equal(loaded.predict(NEW), model.predict(NEW), check_exact=True)
    model.save(tmp_path / "second")
    assert (tmp_path / "first").read_bytes() == (tmp_path / "second").read_bytes()


def test_a_loaded_model_goes_on_learning(path):
    runs = pd.DataFrame({"a0": [1.0, np.inf]}, ["x", "y"])
    assert answers(Alors.load(path).update(runs, NEW)) == answers(models()["default"].update(runs, NEW))


def test_odd_names_repetitions_and_parameters_come_back(tmp_path):
    names = ["007", "nan", "", 'é "\n\0', "dict", "../x"]
    runs = pd.DataFrame(
        [(i, a, len(i + a)) for i in names for a in names * 2], columns=["instance", "algorithm", "value"]
    )
    features = pd.DataFrame({"array": names, "Alors": range(6)}, names)
    scenario = Scenario.from_runs(runs, features, cutoff=np.float32(9), groups=features["array"])
    model = quick(steps=("features",), random_state=np.random.RandomState(0)).fit(scenario)
    model.save(tmp_path / "model")
    loaded = Alors.load(tmp_path / "model")
    assert_frame_equal(loaded.predict(features), model.predict(features))
    assert_frame_equal(loaded.scenario_.repetitions, model.scenario_.repetitions)
    assert loaded.scenario_.groups.tolist() == sorted(names)


def test_configurations_source_and_overhead_come_back(tmp_path):
    facts = {"configurations": {"a0": {"noise": 0.5, "restart": "luby"}}, "source": {"search": {"seen": ["i1"]}}}
    scenario = Scenario(*niches(12), cutoff=CUTOFF, overhead=0.25, **facts)
    quick().fit(scenario.hide(0.1)).update().save(tmp_path / "model")
    loaded = Alors.load(tmp_path / "model")
    assert loaded.configurations_ == facts["configurations"] and loaded.scenario_.overhead == 0.25
    for holder in (loaded.scenario_, model_file.load_model(tmp_path / "model")):
        assert {name: getattr(holder, name) for name in facts} == facts


@pytest.mark.parametrize("value", [np.inf, print])
def test_a_configuration_that_json_cannot_hold_is_refused(value, tmp_path):
    with pytest.raises(InputError, match="text or finite numbers"):
        quick().fit(runtime(12, configurations={"a0": {"x": value}})).save(tmp_path / "model")


def test_the_last_step_of_a_pipeline_saves(tmp_path):
    pipeline = make_pipeline(StandardScaler(), quick(cutoff=CUTOFF)).fit(*niches(12)[::-1])
    pipeline[-1].save(tmp_path / "model")
    assert_frame_equal(Alors.load(tmp_path / "model").predict([0, 0]), pipeline[-1].predict([0, 0]))


@pytest.mark.parametrize(
    "file", sorted(FOLDER.glob("format-[2-9]/*.alors")), ids=lambda file: f"{file.parent.name}/{file.stem}"
)
@pytest.mark.parametrize("saved_again", [False, True])
def test_files_since_format_2_give_the_answers_that_they_gave(file, saved_again, tmp_path):
    model = Alors.load(file)
    if saved_again:
        model.save(tmp_path / "model")
        model = Alors.load(tmp_path / "model")
    found = answers(model)
    expected = json.loads(file.with_suffix(".json").read_text())
    for name, value in expected.items():
        assert found[name] == (value if name in ("steps", "picks", "plans") else pytest.approx(value, 1e-6, 1e-9)), name


def test_what_a_file_holds_changes_only_with_the_format(made, tmp_path):
    """If this fails, see "Change what is stored" in docs/architecture.md."""
    for name, model in made.items():
        model.save(tmp_path / name)
    declared = {f"{part}.{entry}" for part, names in layout.LAYOUT.items() for entry in names}
    assert set().union(*map(entries, tmp_path.iterdir())) == declared
    assert set().union(*map(entries, CURRENT.glob("*.alors"))) == declared


@pytest.mark.parametrize("name", ["default", "classic", "network", "featureless"])
def test_a_file_of_format_1_is_fitted_again_with_its_data_and_parameters(made, name):
    old = Alors.load(FOLDER / "format-1" / f"{name}.alors")
    new = made[name]
    assert repr(old) == repr(new) and repr(old.completion_) == repr(new.completion_)
    for table in ("performance", "features", "feature_costs", "presolved"):
        assert_frame_equal(getattr(old.scenario_, table), getattr(new.scenario_, table), check_column_type=False)
    assert old.scenario_.steps == new.scenario_.steps
    assert_frame_equal(old.predict(NEW), new.predict(NEW))


def test_a_file_of_format_2_tells_whose_answers_were_wrong(tmp_path):
    path = tmp_path / "model"
    path.write_bytes((FOLDER / "format-2" / "default.alors").read_bytes())
    column = np.load(io.BytesIO(members(path)["arrays/runs.column.npy"]))
    rewrite(path, {"arrays/runs.status.npy": npy(5 * (column > 0)), "arrays/runs.answer.npy": npy(-(column // 2))})
    assert model_file.load_model(path).source == {"portfolio": {"wrong": ["a1"]}}


def test_a_file_of_format_1_keeps_its_repetitions():
    scenario = Alors.load(FOLDER / "format-1-repetitions.alors").scenario_
    assert scenario.repetitions["value"].tolist() == [1, 3, np.inf]
    assert scenario.performance.to_numpy().tolist() == [[pytest.approx(104 / 3), 2], [np.inf, 5]]
    assert scenario.groups.tolist() == ["g", "h"]


@pytest.mark.parametrize("file", ["format-2/default.alors", "format-3/default.alors", "format-3/network.alors"])
def test_loading_and_planning_import_numpy_alone(file):
    program = (
        "import sys; from alors.inference.model_file import load_model;"
        "print(load_model(sys.argv[1]).plan({'f0': 1.0, 'kind': 'v'}).main);"
        "print(sorted({'pandas', 'scipy', 'sklearn'} & sys.modules.keys()))"
    )
    result = subprocess.run([sys.executable, "-c", program, FOLDER / file], capture_output=True, text=True, check=True)
    main = Alors.load(FOLDER / file).schedule({"f0": 1.0, "f1": np.nan, "kind": "v"})["0"].main
    assert result.stdout.split() == [main, "[]"]


def test_a_file_is_strict_json_and_plain_numbers_and_names_no_module(made, tmp_path):
    made["default"].save(tmp_path / "model")
    files = members(tmp_path / "model")
    text = files.pop("model.json").decode()
    assert json.loads(text, parse_constant=pytest.fail)["version"] == model_file.VERSION
    assert "alors." not in text and "sklearn" not in text and files.pop("SHA256SUMS")
    assert all(np.load(io.BytesIO(content), allow_pickle=False).dtype.kind in "biuf" for content in files.values())


def test_a_parameter_that_is_newer_than_the_file_takes_its_default(path):
    edit(path, '"decision": "expected_loss", ', "")
    assert Alors.load(path).get_params()["decision"] == "expected_loss"


def test_a_newer_file_asks_for_an_upgrade_whatever_else_has_changed(path):
    rewrite(path, {"model.json": b'{"format": "alors-model", "version": 99}', "SHA256SUMS": None}, seal=False)
    assert refused(path, "format 99, newer .* upgrade")


class OwnCompletion(LeastSquares):
    pass


@pytest.mark.parametrize("parts", [{"cold_start": Ridge()}, {"completion": OwnCompletion()}], ids=repr)
def test_a_users_own_part_points_to_pickle_which_works(path, parts):
    model, before = quick(**parts).fit(runtime(12)), path.read_bytes()
    with pytest.raises(InputError, match=r"(Ridge|OwnCompletion).*pickle"):
        model.save(path)
    assert path.read_bytes() == before
    assert_frame_equal(pickle.loads(pickle.dumps(model)).predict([0, 0]), model.predict([0, 0]))


@pytest.mark.parametrize("fault", [OSError(28, "No space left on device"), KeyboardInterrupt()])
def test_a_write_that_fails_midway_leaves_the_earlier_file(made, path, monkeypatch, fault):
    def fail(file, *arguments, **options):
        file.write(b"half")
        raise fault

    before = path.read_bytes()
    monkeypatch.setattr(np, "save", fail)
    with pytest.raises(type(fault)):
        made["classic"].save(path)
    assert path.read_bytes() == before and list(path.parent.iterdir()) == [path]


def test_what_cannot_be_saved_or_found(made, tmp_path):
    with pytest.raises(NotFittedError):
        Alors().save(tmp_path / "model")
    with pytest.raises(InputError, match="does not exist"):
        made["default"].save(tmp_path / "absent" / "model")
    assert refused(tmp_path / "model", "No such file") and refused(tmp_path, "")


def test_the_limit_on_size_holds_for_reading_and_writing(made, path, monkeypatch):
    monkeypatch.setattr(model_file, "MAX_UNPACKED_BYTES", 1000)
    assert refused(path, "more than the limit")
    with pytest.raises(InputError, match="more than the limit"):
        made["default"].save(path)


@pytest.mark.parametrize("content", [b"", b"instance,a\n1,2\n", pickle.dumps(Alors()), b"PK\x05\x06" + bytes(18)])
def test_other_files_are_refused(path, content):
    path.write_bytes(content)
    assert refused(path)


def test_a_truncated_file_is_refused(path):
    whole = path.read_bytes()
    for size in np.linspace(1, len(whole) - 1, 25, dtype=int):
        path.write_bytes(whole[:size])
        assert refused(path)


def test_a_flipped_bit_is_refused_or_harmless(path):
    whole, rng, refusals = path.read_bytes(), np.random.default_rng(0), 0
    expected = Alors.load(path).predict(NEW)
    for place in rng.integers(len(whole), size=60):
        damaged = bytearray(whole)
        damaged[place] ^= 1 << rng.integers(8)
        path.write_bytes(damaged)
        try:
            assert_frame_equal(Alors.load(path).predict(NEW), expected, check_exact=True)
        except InputError:
            refusals += refused(path, "")
    assert refusals > 30


def test_any_changed_or_missing_member_is_refused(path):
    whole = path.read_bytes()
    for name, content in list(members(path).items())[::5]:
        for changed in (content[:-1] + bytes([content[-1] ^ 1]), None):
            path.write_bytes(whole)
            rewrite(path, {name: changed}, seal=False)
            assert refused(path)


@pytest.mark.parametrize(
    ("old", "new"),
    [
        ('"alors-model"', '"other-model"'),
        ('"version": ', '"version": -'),
        ('"Forest"', '"collections:OrderedDict"'),
        ('"calibration.trust"', '"calibration.faith"'),
        ('"decision"', '"recommend"'),
        ('"objective.cutoff": 100.0', '"objective.cutoff": "100"'),
        ('"names.algorithms": [', '"names.algorithms": ["one more", '),
        ('"names.measure": "runtime"', '"names.measure": ' + "[" * 10**6 + "]" * 10**6),
    ],
    ids=range(8),
)
def test_a_malformed_description_is_refused(path, old, new):
    edit(path, old, new)
    assert refused(path)


@pytest.mark.parametrize(
    ("attribute", "change"),
    [
        ("trees.children", np.zeros_like),  # a walk in circles
        ("trees.children", lambda a: a + 10**6),
        ("trees.leaf", lambda a: a + 10**6),
        ("trees.leaf", lambda a: a - 10**6),
        ("trees.feature", lambda a: a + 10**6),
        ("trees.threshold", lambda a: a[:1]),
        ("trees.threshold", lambda a: a.astype(object)),  # which NumPy pickles
        ("trees.threshold", lambda a: a.astype(str)),
        ("trees.members", lambda a: a + 10**6),
        ("rows.chance", lambda a: a[:, 1:]),
        ("runs.row", lambda a: a + 10**6),
    ],
)
def test_malformed_arrays_are_refused_even_with_right_checksums(path, attribute, change):
    files = members(path)
    name = f"arrays/{attribute}.npy"
    rewrite(path, {})
    assert Alors.load(path).feature_steps_
    rewrite(path, {name: npy(change(np.load(io.BytesIO(files[name]))))})
    assert refused(path)
