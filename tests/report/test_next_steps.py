"""Each verdict's commands, typed as they stand, on each kind of source. The tests write what the user would."""

import shlex
import sys
from pathlib import Path
from types import SimpleNamespace

import numpy as np
import pandas as pd
import pytest
from report_cases import niches

from alors import Alors, DataWarning, Scenario
from alors.report.next_steps import next_steps
from aslib_loaders import write_aslib

PORTFOLIO = """
instances = "instances/*.txt"
cutoff = 5
{features}
[algorithms]
a = "cat {{instance}}"
b = "wc {{instance}}"
"""


class Loaded(Exception):
    """It carries the scenario on which `alors report` was about to work."""


@pytest.fixture(autouse=True)
def in_a_folder(tmp_path, monkeypatch):
    def stop(scenario, **_):
        raise Loaded(scenario)

    monkeypatch.chdir(tmp_path)
    monkeypatch.setattr("alors.report.make_report", stop)


@pytest.fixture
def run(alors):
    def typed(command):
        """The scenario of a report, or None after any other command has succeeded."""
        try:
            result = alors(*shlex.split(command)[1:])
        except Loaded as loaded:
            return loaded.args[0]
        assert result.exit_code == 0, result.stderr
        assert "Every run has been made" not in result.stderr

    return typed


def sparse():
    times, features = niches(12)
    return Scenario(times.clip(upper=99).rename("i{}".format), features.rename("i{}".format), cutoff=100).hide(0.3)


def table():
    sparse().performance.rename_axis("instance").to_csv("my runs.csv")
    sparse().features.rename_axis("instance").to_csv("features.csv")
    return "'my runs.csv' --features features.csv --cutoff 100"


def aslib():
    with pytest.warns(DataWarning, match="ASlib needs every run"):
        write_aslib(sparse(), "folder")
    return "folder"


def openml():
    values = 1 / sparse().performance.set_axis(range(12)).set_axis(range(3), axis=1).stack().dropna()
    runs = values.rename_axis(["task_id", "setup_id"]).rename("value").reset_index()
    runs = runs.assign(data_id=runs["task_id"], flow_id=runs["setup_id"], function="predictive_accuracy")
    runs.rename_axis("run_id").to_csv("evaluations.csv")
    pd.DataFrame({"data_id": range(12), "NumberOfInstances": range(12)}).to_csv("qualities.csv", index=False)
    return "openml:evaluations.csv --features qualities.csv"


def example():
    return "example"


def steps_for(need, source, run):
    scenario = run(f"alors report {source} -o report.html")
    evaluation = SimpleNamespace(scenario=scenario)
    diagnosis = SimpleNamespace(finding="working in part", standing="beats", need=need, evaluation=evaluation)
    return scenario, next_steps(diagnosis, source)


@pytest.mark.parametrize("kind", [table, aslib, openml, example])
def test_features_can_be_added_again_and_again(kind, run):
    source = kind()
    for name in ("girth", "width"):
        before, (add, _) = steps_for("features", source, run)
        file = shlex.split(add.command)[-3]
        assert file in add.what and not Path(file).exists()
        pd.DataFrame({name: range(len(before.instances))}, before.instances).to_csv(file)
        assert set(run(add.command).features) == {*before.features, name}
        source = add.command.removeprefix("alors report ").removesuffix(" -o report.html")


@pytest.mark.parametrize("kind", [aslib, openml])
def test_the_suggested_runs_reach_the_model_of_published_data(kind, run):
    before, (suggest, fit, update) = steps_for("runs", kind(), run)
    run(suggest.command)
    runs = pd.read_csv("next.csv")
    runs.assign(**{update.what.split("'")[1]: 0.5}).to_csv("next.csv", index=False)
    run(fit.command)
    run(update.command)
    assert len(Alors.load("model.alors").scenario_.runs) == len(before.runs) + len(runs) > len(before.runs)


@pytest.mark.parametrize("kind", [aslib, openml, example])
def test_new_instances_reach_the_model_of_published_data(kind, run):
    before, (fit, update) = steps_for("instances", kind(), run)
    new = pd.Index(["new"], name="instance")
    pd.DataFrame(0.5, new, before.algorithms).to_csv("new-runs.csv")
    before.features.head(1).set_axis(new).to_csv("new-features.csv")
    run(fit.command)
    run(update.command)
    assert "new" in Alors.load("model.alors").instances_


def test_a_table_grows_in_place(run):
    _, (suggest, fit) = steps_for("runs", table(), run)
    run(suggest.command)
    run(fit.command)
    _, (again, _) = steps_for("instances", table(), run)
    for file, row in {"my runs.csv": "new,1,2,3\n", "features.csv": "new,1,2\n"}.items():
        Path(file).write_text(Path(file).read_text() + row)
    assert "new" in run(again.command).instances


@pytest.mark.parametrize("kind", [table, aslib])
def test_a_schedule_can_be_tried_where_features_cost_too_much(kind, run):
    _, (evaluate, _) = steps_for("cheaper features", kind(), run)
    assert evaluate.command.endswith("--schedule")
    run(evaluate.command)


@pytest.mark.parametrize(("speed_up", "commands"), [(0.9, ["collect"]), (2, ["collect", "fit"])])
def test_a_search_gets_twice_the_time_spent_and_its_gain_is_put_to_use(speed_up, commands):
    scenario = sparse()
    scenario.source = {"portfolio": {"spent": 75.0}}
    evaluation = SimpleNamespace(scenario=scenario, speedups={"best default": speed_up})
    diagnosis = SimpleNamespace(finding="too few runs", standing="unclear", need="runs", evaluation=evaluation)
    steps = next_steps(diagnosis, "p.toml")
    assert steps[0].command == "alors collect p.toml --budget 3m"
    assert [step.command.split()[1] for step in steps] == commands


@pytest.mark.skipif(sys.platform == "win32", reason="solvers run on Unix alone")
def test_a_portfolio_grows_by_collecting(run):
    Path("instances").mkdir()
    Path("instances/0.txt").write_text("x")
    Path("p.toml").write_text(PORTFOLIO.format(features='features = "file"'))
    run("alors collect p.toml")

    _, (collect, _) = steps_for("instances", "p.toml", run)
    Path("instances/1.txt").write_text("y y")
    before, (more, _) = steps_for("runs", "p.toml", run)
    assert 0 < before.source["portfolio"]["spent"] < 30 and more.command.endswith("--budget 1m")
    run(more.command)
    assert len(run("alors report p.toml -o report.html").runs) > len(before.runs)
    run(collect.command)

    before, (collect, fit) = steps_for("features", "p.toml", run)
    assert before.performance.shape == (2, 2) and np.isfinite(before.performance).all(axis=None)
    Path("girth.json").write_text('{"girth": 3}')
    Path("p.toml").write_text(PORTFOLIO.format(features='features = ["file", "cat girth.json"]'))
    run(collect.command)
    run(fit.command)
    assert set(Alors.load("model.alors").feature_names_) == {*before.features, "girth"}
