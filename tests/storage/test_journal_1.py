"""A journal of version 1 opens with every run, and none is made again."""

import json
import shutil
from pathlib import Path

import numpy as np
import pytest
from made_portfolios import journal_runs

from alors import DataWarning
from aslib_loaders import load_portfolio


@pytest.fixture
def folder(tmp_path):
    return shutil.copytree(Path(__file__).parent / "journal-1", tmp_path / "copy")


def test_a_stored_journal_of_version_1_still_opens(folder):
    with pytest.warns(DataWarning, match="disagree on instances/b"):
        scenario = load_portfolio(folder / "portfolio.toml")
    runs = scenario.runs.to_frame()
    assert runs["status"].tolist() == ["ok", "ok", "stopped", "ok", "wrong", "ok", "stopped", "ok"]
    assert runs["limit"].tolist() == [0.1] * 8
    assert np.array_equal(scenario.features["size"], [1, 1])


def test_collect_migrates_the_file_and_makes_no_run(alors, folder):
    path = folder / "portfolio.toml"
    path.write_text(path.read_text().replace("cutoff = 1", "cutoff = 0.1"))
    before = journal_runs(folder)
    assert json.loads(alors("collect", path, "--json").stdout)["made"] == 0
    assert (folder / "portfolio.journal.jsonl").read_text().startswith('{"format": "alors journal", "version": 2}')
    assert journal_runs(folder) == before
    assert len(before) == 8


def test_the_old_default_features_and_the_hash_of_a_script_still_hold(alors, folder):
    path = folder / "scripts.toml"
    assert json.loads(alors("collect", path, "--json").stdout)["made"] == 0
    assert load_portfolio(path).features["bytes"].tolist() == [14]


def test_a_script_that_changed_before_the_migration_is_noticed(alors, folder):
    (folder / "solver.sh").write_text("exit 1")
    assert json.loads(alors("collect", folder / "scripts.toml", "--json").stdout)["made"] == 1
