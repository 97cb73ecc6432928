"""Pickles of earlier releases open, and give the answers that they gave. `make_pickle_fixtures.py` wrote them."""

import io
import pickle
from importlib.metadata import PackageNotFoundError, version
from itertools import product

import pandas as pd
import pytest
from make_pickle_fixtures import FILES, read
from pandas.testing import assert_frame_equal
from pickle_cases import NEW, OwnCompletion, answers, scenarios
from sklearn.base import clone

from alors import Alors, InputError, load_pickle
from alors.selectors import SingleBest

RELEASES = ["5ee19eb", "a316482"]
OWN = {release: read(release, "alors")[1] for release in RELEASES}
# The intervals and plans of an Alors follow today's rules.
WORKED_OUT_AGAIN = {"5ee19eb": {"uncertainty", "cells", "plans"}, "a316482": set()}


@pytest.fixture(params=RELEASES)
def opened(request):
    return lambda case: loads(OWN[request.param][case][0])


def loads(content):
    return load_pickle(io.BytesIO(content))


def marks(package, written_with):
    """Another version of a package need not open its objects, which is no fault of alors."""
    try:
        if package is None or version(package) == written_with:
            return []
    except PackageNotFoundError:
        return [pytest.mark.skip(reason=f"{package} is not installed")]
    return [
        pytest.mark.xfail(reason=f"written with {package} {written_with}", strict=False),
        pytest.mark.filterwarnings("ignore::sklearn.exceptions.InconsistentVersionWarning"),
    ]


def cases():
    for release, (name, (_, package)) in product(RELEASES, FILES.items()):
        written_with, stored = read(release, name)
        for case, (content, given) in stored.items():
            expected = {question: given[question] for question in given.keys() - WORKED_OUT_AGAIN[release]}
            yield pytest.param(content, expected, id=f"{release}: {case}", marks=marks(package, written_with))


def roughly(value):
    return pytest.approx(value, rel=1e-6, abs=1e-9, nan_ok=True) if isinstance(value, float) else value


def assert_answers(thing, expected):
    found = answers(thing)
    for question, answer in expected.items():
        assert found[question] == [roughly(value) for value in answer], question


@pytest.mark.parametrize(("content", "expected"), list(cases()))
def test_an_old_pickle_gives_its_answers_and_is_pickled_again_as_a_new_one(content, expected):
    thing = loads(content)
    assert_answers(thing, expected)
    again = pickle.dumps(thing)
    assert b"Retired" not in again
    assert_answers(pickle.loads(again), expected)
    assert_answers(loads(again), expected)


@pytest.mark.parametrize("case", ["built-in parts", "classic", "network", "featureless"])
def test_an_old_pickle_of_built_in_parts_becomes_a_model_file(opened, case, tmp_path):
    opened(case).save(tmp_path / "model")
    assert_answers(Alors.load(tmp_path / "model"), answers(opened(case)))


@pytest.mark.parametrize("case", ["own completion", "own regressor", "own subclass"])
def test_an_old_model_goes_on_learning(opened, case):
    model = opened(case)
    assert len(model.schedule(NEW, cores=2)) == len(NEW)
    assert {"x", "y"} < set(model.update(pd.DataFrame({"a0": [1.0, 2.0]}, ["x", "y"]), NEW).instances_)


def test_an_unfitted_model_is_cloned_and_fitted(opened):
    timed, _ = scenarios()
    assert clone(opened("unfitted")).fit(timed).scenario_.par == 10


def test_an_old_scenario_keeps_its_repetitions(opened):
    expected = scenarios()[0].repetitions
    assert len(expected)
    for scenario in (opened("scenario"), opened("built-in parts").scenario_):
        assert sorted(scenario.repetitions.to_numpy().tolist()) == sorted(expected.to_numpy().tolist())


@pytest.mark.parametrize("case", ["evaluation", "comparison", "completion evaluation"])
def test_old_results_print_with_a_verdict(opened, case):
    result = opened(case)
    assert "gap" in result.verdict
    assert result.verdict in repr(result)


def test_an_old_report_saves_its_tables_and_makes_its_page_again(opened, tmp_path):
    report = opened("report")
    report.save_tables(tmp_path)
    report.save(tmp_path / "report.html")
    assert "<img" in (tmp_path / "report.html").read_text(encoding="utf-8")


def test_a_new_object_with_an_attribute_of_an_old_name_is_left_alone():
    completion = OwnCompletion().fit(scenarios()[0])
    assert_frame_equal(loads(pickle.dumps(completion)).complete(), completion.complete())


def test_a_subclass_whose_constructor_knows_no_par_is_fitted():
    class Own(SingleBest):
        def __init__(self):
            self.cutoff = 100
            self.maximize = False

    timed, _ = scenarios()
    assert Own().fit(timed.features, timed.performance).scenario_.penalty == 1000


@pytest.mark.parametrize("case", ["scenario that was written to", "own regressor", "SingleBest", "evaluation"])
def test_plain_pickle_refuses_what_it_would_half_restore(case):
    with pytest.raises(InputError, match=r"alors.load_pickle"):
        pickle.loads(OWN["a316482"][case][0])


def test_a_path_is_read_and_a_bad_one_is_named(tmp_path):
    path = tmp_path / "old.pickle"
    with pytest.raises(InputError, match=r"cannot read .*old.pickle"):
        load_pickle(path)
    whole = OWN["5ee19eb"]["schedule"][0]
    path.write_bytes(whole)
    assert load_pickle(str(path)).main == "a2"
    for content in (b"", whole[:-20], b"a,b\n1,2\n", b"PK\x03\x04"):
        path.write_bytes(content)
        with pytest.raises(InputError, match=r"old.pickle is damaged"):
            load_pickle(path)
