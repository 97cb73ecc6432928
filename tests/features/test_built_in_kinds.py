"""What holds for every kind of built-in features."""

import bz2
import contextlib
import gzip
import lzma
import re
import subprocess
import sys

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from made_instances import CNF, LP, TABLE, TEXTS, assert_has, features_of

from alors.errors import InputError
from alors.features import KINDS, RELEASED_STEPS, compute, instance_features, kind_of, missing_library, steps_of

zstd = pytest.importorskip("compression.zstd" if sys.version_info >= (3, 14) else "backports.zstd")
PACKERS = {".gz": gzip.compress, ".bz2": bz2.compress, ".XZ": lzma.compress, ".zst": zstd.compress}
each_file = pytest.mark.parametrize("name", TEXTS)


def test_the_ending_gives_the_kind():
    kinds = {
        "a.MPS.GZ": "mip",
        "a.b.lp": "mip",
        "a.wcnf.xz": "wcnf",
        "a.edges": "graph",
        "a.csv": "file",
        "cnf": "file",
    }
    assert {name: kind_of(name) for name in kinds} == kinds


@pytest.mark.parametrize(("text", "kind"), [(CNF, "cnf"), (TEXTS["a.col"], "graph"), ("2 1\n2\n1\n", "file")])
def test_the_problem_line_decides_for_an_ending_that_formats_share(text, kind, tmp_path):
    (tmp_path / "a.dimacs").write_text(text)
    assert kind_of(tmp_path / "a.dimacs") == kind


@each_file
def test_steps_share_no_name_and_each_can_run_alone(name, tmp_path):
    path = tmp_path / name
    path.write_text(TEXTS[name])
    first, *others = steps = steps_of(kind_of(name))
    assert others and all(step.requires == (first.name,) for step in others)
    values = [compute(step.name, path) for step in reversed(steps)]
    features = instance_features(path)
    assert sum(map(len, values)) == len(features)
    assert {name: value for step in values for name, value in step.items()} == features
    assert len(values[-1]) >= 20
    assert all(type(value) is float for value in features.values())


def test_later_steps_do_not_read_again_unless_the_file_changed(tmp_path, monkeypatch):
    path = tmp_path / "a.cnf"
    path.write_text(CNF)
    compute("cnf.sizes", path)
    with monkeypatch.context() as patch:
        patch.delattr("alors.features.cnf.read")
        assert compute("cnf.base", path)["clauses"] == 4
    path.write_text("p cnf 1 1\n1 0\n")
    assert compute("cnf.base", path)["clauses"] == 1


@each_file
def test_packing_and_line_ends_change_nothing(name, capfd):
    text = TEXTS[name]
    expected = features_of(text, name=name)
    for ending, pack in PACKERS.items():
        assert features_of(pack(text.encode()), name=name.upper() + ending) == expected
    for saved in ["\ufeff" + text.replace("\n", "\r\n"), text.replace("\n", "\r"), text.strip(), text + "\n \n"]:
        assert features_of(saved, name=name) == expected
    assert capfd.readouterr() == ("", "")


@each_file
def test_a_damaged_file_is_refused_by_name(name, capfd):
    text = TEXTS[name].encode()
    cut_packs = [pack(text)[:-12] for pack in PACKERS.values()]
    for damaged in [b"", b" \n", bytes(range(256)), b"These words are not an instance.\n", text[:-5], *cut_packs]:
        with pytest.raises(InputError, match=re.escape(name)):
            features_of(damaged, name=name)
    assert capfd.readouterr() == ("", "")


@each_file
def test_a_file_of_another_kind_is_refused(name):
    others = set(KINDS) - {kind_of(name), "file", "dataset"} - ({"wcnf"} if name == "a.cnf" else set())
    for kind in others:
        with pytest.raises(InputError):
            features_of(TEXTS[name], kind)


@each_file
@settings(max_examples=60, deadline=None, derandomize=True, database=None)
@given(
    place=st.integers(0, 400), slip=st.sampled_from(["", "0", "-", "1e400", "9" * 30, "(", ")", '"', "\n", "é", ";"])
)
def test_a_slip_gives_features_or_an_input_error(name, place, slip):
    words = re.split(r"(\s+|[()])", TEXTS[name])
    words[place % len(words)] = slip
    with contextlib.suppress(InputError):
        assert features_of("".join(words), name=name).keys() == features_of(TEXTS[name], name=name).keys()


def test_a_missing_file_and_an_unknown_kind(tmp_path):
    with pytest.raises(InputError, match=r"a\.mps: No such file"):
        instance_features(tmp_path / "a.mps")
    with pytest.raises(InputError, match=r"unknown kind of features 'sat'; known are .*'cnf'"):
        features_of(CNF, "sat")


def test_a_missing_library_names_its_extra(monkeypatch):
    assert missing_library("mip") is None
    monkeypatch.setitem(sys.modules, "highspy", None)
    monkeypatch.delitem(sys.modules, "alors.features.mip", raising=False)
    with pytest.raises(ImportError, match=r"\.\[mip\]"):
        features_of(LP, "mip")


def test_imports_are_light():
    program = """
import sys
from alors import features
assert "numpy" not in sys.modules
for kind in set(features.KINDS) - {"dataset"}:
    features.preload(kind)
assert not {"pandas", "scipy", "sklearn"} & set(sys.modules)
"""
    subprocess.run([sys.executable, "-c", program], check=True)


def test_released_steps_keep_their_versions():
    for kind, name in RELEASED_STEPS.items():
        assert (name, 1) in [step[:2] for step in steps_of(kind)]


def test_file_features():
    features = features_of("a b\nb -1")
    assert len(features) == 15
    assert_has(features, bytes=8, entropy=2.5, lines=2, distinct_words=3, digits=1 / 8, most_words_per_line=2)
    assert features_of(gzip.compress(b"a b\nb -1"), name="a.gz") | {"bytes": 8} == features
    assert features_of("") == {"bytes": 0}


def test_dataset_features():
    features = features_of(TABLE, "dataset", "a.csv")
    assert len(features) == 11
    assert_has(features, examples=10, categorical_attributes=2, class_entropy=1, one_rule_error=0)


@pytest.mark.parametrize(
    ("folder", "kind"),
    [("lp", "mip"), ("mps", "mip"), ("maxsat", "wcnf"), ("pbo", "opb"), ("sat", "cnf"), ("smt", "smt")],
)
def test_the_samples_of_other_tools(folder, kind, data):
    found = [instance_features(path, kind) for path in (data / "instances" / "samples" / folder).iterdir()]
    assert len(found) >= 4
    assert all(features.keys() == found[0].keys() for features in found)
