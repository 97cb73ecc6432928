"""What the commands show of a stored model."""

import json

import pytest
from click.testing import CliRunner
from made_scenarios import quick, runtime
from make_model_fixtures import FOLDER, NEW

from alors import Alors
from alors.cli import main


def alors(*words):
    result = CliRunner().invoke(main, list(map(str, words)))
    assert result.exit_code == 0, result.output
    return result.stdout


@pytest.fixture(scope="module")
def tuned(tmp_path_factory):
    folder = tmp_path_factory.mktemp("tuned")
    default = {"noise": 0.5, "restart": "luby"}
    search = {"members": {"a0": "walker", "a1": "walker"}, "defaults": {"walker": default}}
    scenario = runtime(configurations={"a0": default, "a1": default | {"noise": 0.25}}, source={"search": search})
    quick().fit(scenario).save(folder / "model")
    scenario.features[:3].to_csv(folder / "new.csv")
    return folder


def test_info_shows_how_each_configuration_differs_from_its_default(tuned):
    assert alors("info", tuned / "model").endswith("defaults in:\n  a1  noise=0.25\n")
    facts = json.loads(alors("info", tuned / "model", "--json"))
    assert facts["changes_from_defaults"] == {"a1": {"noise": 0.25}}
    assert facts["configurations"]["a1"] == {"noise": 0.25, "restart": "luby"}


def test_recommend_shows_how_its_picks_differ_from_their_defaults(tuned):
    rows = json.loads(alors("recommend", tuned / "model", tuned / "new.csv", "--json"))
    assert [(row["algorithm"], row["changes"]) for row in rows] == [("a0", ""), ("a1", "noise=0.25"), ("a2", "")]


def test_a_file_of_format_1_recommends(tmp_path):
    file = FOLDER / "format-1" / "default.alors"
    NEW[:2].rename_axis("instance").to_csv(tmp_path / "new.csv")
    rows = json.loads(alors("recommend", file, tmp_path / "new.csv", "--json"))
    assert [row["algorithm"] for row in rows] == Alors.load(file).recommend(NEW[:2]).tolist()
