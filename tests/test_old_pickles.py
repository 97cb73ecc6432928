"""Pickles of the first release open, and give the answers that they gave. `make_pickle_fixtures.py` wrote them."""

import copy
import pickle
import subprocess
import sys
from importlib.metadata import PackageNotFoundError, version

import pandas as pd
import pytest
from make_pickle_fixtures import FILES, read
from pandas.testing import assert_frame_equal
from pickle_cases import NEW, OwnCompletion, answers, scenarios
from sklearn.base import clone

from alors import Alors, InputError, Scenario
from alors.selectors import SingleBest

OWN = read("alors")[1]


def opened(case):
    return pickle.loads(OWN[case][0])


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
    for name, (_, package) in FILES.items():
        written_with, stored = read(name)
        for case, (content, expected) in stored.items():
            yield pytest.param(content, expected, id=case, marks=marks(package, written_with))


def roughly(value):
    return pytest.approx(value, rel=1e-6, abs=1e-9, nan_ok=True) if isinstance(value, float) else value


def assert_answers(thing, expected):
    found = answers(thing)
    assert found.keys() == expected.keys()
    for question, answer in expected.items():
        assert found[question] == [roughly(value) for value in answer], question


@pytest.mark.parametrize(("content", "expected"), list(cases()))
def test_an_old_pickle_gives_its_answers_and_is_pickled_again_as_a_new_one(content, expected):
    thing = pickle.loads(content)
    assert_answers(thing, expected)
    again = pickle.dumps(thing)
    assert b"old_pickles" not in again
    assert_answers(pickle.loads(again), expected)


@pytest.mark.parametrize("case", ["built-in parts", "classic", "network", "featureless"])
def test_an_old_pickle_of_built_in_parts_becomes_a_model_file(case, tmp_path):
    opened(case).save(tmp_path / "model")
    assert_answers(Alors.load(tmp_path / "model"), OWN[case][1])


@pytest.mark.parametrize("case", ["own completion", "own regressor", "own subclass"])
def test_an_old_model_goes_on_learning(case):
    model = opened(case)
    assert len(model.schedule(NEW, cores=2)) == len(NEW)
    assert {"x", "y"} < set(model.update(pd.DataFrame({"a0": [1.0, 2.0]}, ["x", "y"]), NEW).instances_)


def test_an_unfitted_model_is_cloned_and_fitted():
    timed, _ = scenarios()
    assert clone(opened("unfitted")).fit(timed).scenario_.par == 10


def test_an_old_scenario_keeps_its_repetitions():
    expected = scenarios()[0].repetitions
    assert len(expected)
    for scenario in (opened("scenario"), opened("built-in parts").scenario_):
        assert sorted(scenario.repetitions.to_numpy().tolist()) == sorted(expected.to_numpy().tolist())


@pytest.mark.parametrize("case", ["evaluation", "comparison", "completion evaluation"])
def test_old_results_print_with_a_verdict(case):
    result = opened(case)
    assert "single best" in result.verdict
    assert result.verdict in repr(result)


def test_an_old_report_gives_its_tables_and_says_how_to_get_its_figures(tmp_path):
    report = opened("report")
    report.save_tables(tmp_path)
    for draw in (report.figures, lambda: report.save(tmp_path / "report.html")):
        with pytest.raises(InputError, match=r"make_report\(report.scenario\)"):
            draw()


def test_a_new_object_with_an_attribute_of_an_old_name_is_left_alone():
    completion = OwnCompletion().fit(scenarios()[0])
    assert_frame_equal(copy.deepcopy(completion).complete(), completion.complete())


def test_a_subclass_with_slots_is_copied_whole():
    class Tagged(Scenario):
        __slots__ = ("tag",)

    scenario = Tagged(scenarios()[1].performance)
    scenario.tag = "mine"
    assert copy.copy(scenario).tag == "mine"


def test_a_subclass_whose_constructor_knows_no_par_is_fitted():
    class Own(SingleBest):
        def __init__(self):
            self.cutoff = 100
            self.maximize = False

    timed, _ = scenarios()
    assert Own().fit(timed.features, timed.performance).scenario_.penalty == 1000


def test_a_fresh_process_opens_an_old_pickle_without_importing_alors_first():
    code = "import pickle, sys; print(pickle.load(sys.stdin.buffer).main)"
    assert subprocess.check_output([sys.executable, "-c", code], input=OWN["schedule"][0]).strip() == b"a2"


def test_a_new_pickle_needs_no_migration():
    code = "import pickle, sys; pickle.load(sys.stdin.buffer); assert 'alors.old_pickles.migration' not in sys.modules"
    subprocess.run([sys.executable, "-c", code], input=pickle.dumps(opened("built-in parts")), check=True)
