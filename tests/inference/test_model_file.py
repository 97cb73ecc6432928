import hashlib
import io
import json
import pickle
import re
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
from alors.selectors import _model_file, _model_parts

CURRENT = FOLDER / f"format-{_model_file.version()}"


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


def objects(node):
    """The name and attributes of each object in a file's JSON."""
    for kind, content in node.items() if isinstance(node, dict) else ():
        if isinstance(content, dict) and kind[0].isupper():
            yield kind, content
    for child in node.values() if isinstance(node, dict) else node if isinstance(node, list) else ():
        yield from objects(child)


def layout(paths):
    contents = [json.loads(members(path)["model.json"]) for path in paths]
    return {(kind, name) for kind, attributes in objects(contents) for name in attributes}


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


def test_the_last_step_of_a_pipeline_saves(tmp_path):
    pipeline = make_pipeline(StandardScaler(), quick(cutoff=CUTOFF)).fit(*niches(12)[::-1])
    pipeline[-1].save(tmp_path / "model")
    assert_frame_equal(Alors.load(tmp_path / "model").predict([0, 0]), pipeline[-1].predict([0, 0]))


@pytest.mark.parametrize("file", sorted(FOLDER.glob("*/*.alors")), ids=lambda file: f"{file.parent.name}/{file.stem}")
def test_files_of_every_format_give_the_answers_that_they_gave(file):
    found, expected = answers(Alors.load(file)), json.loads(file.with_suffix(".json").read_text())
    for name, value in expected.items():
        assert found[name] == (value if name in ("steps", "picks", "plans") else pytest.approx(value, 1e-6, 1e-9)), name


def test_what_a_file_holds_changes_only_with_the_format(made, tmp_path):
    """If this fails, see "Changing the format" in docs/model-file.md."""
    for name, model in made.items():
        model.save(tmp_path / name)
    stored = layout(CURRENT.glob("*.alors"))
    assert layout(tmp_path.iterdir()) == stored
    assert {kind for kind, _ in stored} == set(_model_parts._CLASSES)


def test_a_file_is_strict_json_and_plain_numbers_and_names_no_module(made, tmp_path):
    made["default"].save(tmp_path / "model")
    files = members(tmp_path / "model")
    text = files.pop("model.json").decode()
    assert json.loads(text, parse_constant=pytest.fail)["version"] == _model_file.version()
    assert "alors." not in text and "sklearn" not in text and files.pop("SHA256SUMS")
    assert all(np.load(io.BytesIO(content), allow_pickle=False).dtype.kind in "biuf" for content in files.values())


def test_numbers_that_json_lacks_come_back():
    values = [np.inf, -np.inf, np.float32("nan")]
    text = json.dumps(_model_parts.Writer().encode(values), allow_nan=False)
    np.testing.assert_array_equal(_model_parts.Reader(None, []).decode(json.loads(text)), values)


def test_an_older_file_passes_through_the_migrations_that_it_needs(made, path, monkeypatch):
    def renamed(kind, attributes):
        return {"Woods": "Forest"}.get(kind, kind), attributes

    edit(path, '"Forest"', '"Woods"')
    monkeypatch.setattr(_model_file, "MIGRATIONS", [*_model_file.MIGRATIONS, renamed])
    assert answers(Alors.load(path)) == answers(made["default"])
    made["default"].save(path)
    edit(path, '"Forest"', '"Woods"')
    assert refused(path, "Woods")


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
    monkeypatch.setattr(_model_file, "MAX_UNPACKED_BYTES", 1000)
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
        ('"Kernel"', '"collections:OrderedDict"'),
        ('"Alors"', '"dict"'),
        ('"trust"', '"faith"'),
        ('"decision"', '"recommend"'),
        ('"threshold_"', '"thresholds_"'),
        ('{"array": 0}', '{"array": "../0"}'),
        ('{"array": 0}', "[" * 5000 + "]" * 5000),
    ],
    ids=range(9),
)
def test_a_malformed_description_is_refused(path, old, new):
    edit(path, old, new)
    assert refused(path)


@pytest.mark.parametrize(
    ("attribute", "change"),
    [
        ("children_", np.zeros_like),  # a walk in circles
        ("children_", lambda a: a + 10**6),
        ("leaf_", lambda a: a + 10**6),
        ("leaf_", lambda a: a - 10**6),
        ("feature_", lambda a: a + 10**6),
        ("threshold_", lambda a: a[:1]),
        ("threshold_", lambda a: a.astype(object)),  # which NumPy pickles
        ("threshold_", lambda a: a.astype(str)),
        ("members_", lambda a: a + 10**6),
    ],
)
def test_malformed_arrays_are_refused_even_with_right_checksums(path, attribute, change):
    files = members(path)
    (stored,) = (parts[attribute] for _, parts in objects(json.loads(files["model.json"])) if attribute in parts)
    name = f"arrays/{(stored['sparse'][1] if 'sparse' in stored else stored)['array']}.npy"
    rewrite(path, {})
    assert Alors.load(path).feature_steps_
    rewrite(path, {name: npy(change(np.load(io.BytesIO(files[name]))))})
    assert refused(path)
