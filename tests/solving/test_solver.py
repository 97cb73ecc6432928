"""The warm Solver: functions as members, threads, failures, feature steps, and learning in use."""

import json
import os
import shutil
import signal
import subprocess
import sys
import tempfile
import threading
from concurrent.futures import ThreadPoolExecutor
from contextlib import suppress

import psutil
import pytest
from made_portfolios import are_gone, calls, journal_runs, noted_pids, shell, started, table, write_portfolio

from alors import Alors, InputError, Schedule, Solver
from aslib_loaders import load_portfolio

pytestmark = pytest.mark.filterwarnings("ignore::alors.DataWarning")
MODULE = """
import json, os, time
print("noise at import")

def solve(instance, kind):
    print("noise in a call")
    facts = json.load(open(instance))
    if "pids" in facts:
        print(os.getpid(), file=open(facts["pids"], "a"), flush=True)
        time.sleep(1000)
    if facts.get("crash") == kind:
        os._exit(3)
    if facts.get("raise") == kind:
        raise ValueError("no good")
    while facts["kind"] not in (kind, 2):
        pass
    return f"{facts['number']} by {os.getpid()}"
"""
MEMBERS = {name: table(function="mine:solve", settings={"kind": kind}) for kind, name in enumerate(["zero", "one"])}
INSTANCES = {f"{kind}{number}": json.dumps({"kind": kind, "number": number}) for kind in (0, 1) for number in range(12)}


@pytest.fixture(scope="module")
def trained(tmp_path_factory):
    folder = tmp_path_factory.mktemp("trained")
    (folder / "mine.py").write_text(MODULE)
    path = write_portfolio(folder, MEMBERS, INSTANCES, 0.05, "cat {instance}", shared=False)
    with started("collect", path, "--jobs", 2) as process:
        assert process.wait() == 0
    Alors(random_state=0).fit(load_portfolio(path)).save(folder / "model")
    return folder


@pytest.fixture
def folder(trained, tmp_path, monkeypatch):
    (tmp_path / "scratch").mkdir()
    monkeypatch.setattr(tempfile, "tempdir", str(tmp_path / "scratch"))
    return shutil.copytree(trained, tmp_path / "copy")


@pytest.fixture
def solver(folder):
    """Afterwards nothing of it may be left."""
    before = set(psutil.Process().children(recursive=True))
    with Solver(folder / "portfolio.toml", folder / "model", cutoff=2) as solver:
        solver.processes = lambda: set(psutil.Process().children(recursive=True)) - before
        yield solver
    assert not solver.processes()
    assert not os.listdir(tempfile.gettempdir())


@pytest.fixture
def new(tmp_path):
    def new(kind, number=50, **facts):
        path = tmp_path / f"new-{kind}-{number}"
        path.write_text(json.dumps({"kind": kind, "number": number, **facts}))
        return path

    return new


def test_functions_are_measured_and_killed_like_commands(trained):
    runs = journal_runs(trained)
    assert sorted(run.status for run in runs) == ["ok"] * 24 + ["timeout"] * 24
    assert all((run.time >= 0.05) == (run.status == "timeout") for run in runs)


def test_a_function_answers_from_a_worker_that_stays(solver, new):
    first, second = (solver.solve(new(2, number)) for number in (1, 2))
    assert first.solved
    assert first.answer == first.stdout == f"1 by {second.stdout.split()[-1]}"
    assert solver.solve(new(1)).algorithm == "one"


@pytest.mark.parametrize("fault", ["crash", "raise"])
def test_another_member_steps_in_for_a_function_that_fails(solver, new, fault):
    usual = solver.solve(new(2)).algorithm
    with pytest.warns(match=f"{usual} failed"):
        assert solver.solve(new(2, **{fault: list(MEMBERS).index(usual)})).algorithm in set(MEMBERS) - {usual}


def test_threads_get_their_own_results(solver, new):
    with ThreadPoolExecutor(3) as threads:
        solutions = threads.map(solver.solve, [new(number % 2, number) for number in range(20, 32)])
        assert [int(solution.stdout.split()[0]) for solution in solutions] == list(range(20, 32))


@pytest.mark.parametrize("victims", ["workers", "all"])
def test_it_survives_the_death_of_its_processes(solver, new, victims):
    solver.solve(new(0))
    processes = [each for each in solver.processes() if victims == "all" or not each.children()]
    for process in processes:
        with suppress(psutil.NoSuchProcess):
            process.kill()
    assert solver.solve(new(0)).solved


def test_descriptors_processes_and_files_stay_flat(solver, new):
    def held():
        files = sum(len(files) for _, _, files in os.walk(tempfile.gettempdir()))
        return psutil.Process().num_fds(), sorted(each.num_fds() for each in solver.processes()), files

    solver.solve(new(2))
    before = held()
    assert all(solver.solve(new(2, number)).solved for number in range(60))
    assert held() == before


def test_ctrl_c_ends_the_run_and_the_solver_goes_on(solver, new, tmp_path):
    def interrupt():
        noted_pids(tmp_path, 1)
        signal.pthread_kill(threading.main_thread().ident, signal.SIGUSR1)

    earlier = signal.signal(signal.SIGUSR1, signal.default_int_handler)
    threading.Thread(target=interrupt).start()
    with pytest.raises(KeyboardInterrupt):
        solver.solve(new(0, pids=str(tmp_path / "pids")))
    signal.signal(signal.SIGUSR1, earlier)
    assert are_gone(noted_pids(tmp_path, 1))
    assert solver.solve(new(0)).solved


def test_closing_ends_a_call_that_is_under_way(solver, new, tmp_path):
    with ThreadPoolExecutor(1) as threads:
        call = threads.submit(solver.solve, new(0, pids=str(tmp_path / "pids")))
        noted_pids(tmp_path, 1)
        solver.close()
        assert not call.result().solved
    with pytest.raises(InputError, match="closed"):
        solver.solve(new(0))


def test_a_module_that_cannot_be_imported_is_one_message(alors, folder):
    (folder / "mine.py").write_text("import no_such_library")
    with pytest.raises(InputError, match="no_such_library"):
        Solver(folder / "portfolio.toml", folder / "model")
    assert "cannot be run" in alors("collect", folder / "portfolio.toml").stderr


def test_recorded_solves_join_the_scenario_by_their_content(solver, folder, tmp_path):
    path = tmp_path / "job"
    for kind in (0, 1, 0):
        path.write_text(json.dumps({"kind": kind, "number": 77}))
        solver.solve(path, record=True)
    path.unlink()
    scenario = load_portfolio(folder / "portfolio.toml")
    recorded = scenario.subset(scenario.instances[len(INSTANCES) :])
    assert recorded.features.to_numpy().tolist() == [[0, 77], [1, 77]]
    assert recorded.performance.idxmin(axis=1).tolist() == ["zero", "one"]


def test_a_known_instance_goes_straight_to_its_best_run(folder):
    told = []
    with Solver(folder / "portfolio.toml", folder / "model", log=told.append) as solver:
        for name in ("03", "13"):
            solver.solve(shutil.copy(folder / "instances" / name, folder / "renamed"))
    assert [line for line in told if line.startswith("Plan")] == ["Plan: zero", "Plan: one"]


def test_the_command_takes_several_instances_and_a_pipe(folder, new):
    words = [sys.executable, "-m", "alors", "solve", folder / "portfolio.toml", folder / "model", "--cutoff", "2"]
    words += [new(0), "-", "--json", "--record", "--output", folder]
    done = subprocess.run(words, input=new(1, 80).read_text(), capture_output=True, text=True, check=True)
    assert [json.loads(line)["algorithm"] for line in done.stdout.splitlines()] == ["zero", "one"]
    assert (folder / "-.sol").read_text().startswith("80 by")
    assert len(load_portfolio(folder / "portfolio.toml").instances) == len(INSTANCES) + 2


def test_steps_have_their_own_costs_and_a_probe_may_solve(alors, tmp_path, monkeypatch):
    solver = shell('echo "nodes $(cat "$1")"; grep -q 1 "$1" || while :; do :; done; echo sat')
    steps = ["file", "echo '{\"bytes\": 5}'", {"probe": "one", "time": 0.05, "read": {"nodes": r"nodes (\d+)"}}]
    path = write_portfolio(tmp_path, {"one": solver}, {"a": "1", "b": "20"}, 0.2, steps)
    alors("collect", path)
    scenario = load_portfolio(path)
    assert scenario.features[["bytes", "echo.bytes", "one.nodes"]].to_numpy().tolist() == [[1, 5, 1], [2, 5, 20]]
    assert scenario.presolved["probe.one"].tolist() == [True, False]
    assert scenario.feature_costs.at["instances/b", "probe.one"] >= 0.05

    Alors(steps=["probe.one"], random_state=0).fit(scenario).save(tmp_path / "model")
    monkeypatch.setattr("alors.inference.model.Model.plan", lambda *_, **__: Schedule(steps=("probe.one",), main="one"))
    (tmp_path / "new").write_text("11")
    calls(tmp_path)
    assert alors("solve", path, tmp_path / "model", tmp_path / "new").stdout == "nodes 11\nsat\n"
    assert calls(tmp_path) == ["one new"]
