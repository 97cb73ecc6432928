"""--scheduler against a real Dask scheduler with two worker processes, all on loopback."""

import os
import signal

import pytest
from distributed import LocalCluster
from made_portfolios import PATIENCE, are_gone, journal_runs, noted_pids, shell, started, wait_until, write_portfolio
from psutil import Process

# The first run to start hangs.
FIRST_HANGS = shell("if mkdir first; then echo $$ >> pids; exec sleep 1000; fi")


@pytest.fixture(scope="module")
def address():
    http = {"dashboard": False, "dashboard_address": "127.0.0.1:0"}
    with LocalCluster(n_workers=2, threads_per_worker=1, host="127.0.0.1", scheduler_kwargs=http) as cluster:
        yield cluster.scheduler_address


def test_a_missing_program_is_told_before_any_run(alors, address, tmp_path):
    result = alors("collect", write_portfolio(tmp_path, {"one": lambda _: "no-such-solver"}), "--scheduler", address)
    assert "on the Dask worker" in result.stderr
    assert "no-such-solver" in result.stderr


def test_solvers_on_workers_do_not_outlive_the_collector(address, tmp_path):
    path = write_portfolio(tmp_path, {"one": FIRST_HANGS}, cutoff=500)
    with started("collect", path, "--scheduler", address) as collector:
        pids = noted_pids(tmp_path, 1)
        collector.kill()
        wait_until(lambda: are_gone(pids))


def test_the_run_of_a_killed_worker_is_made_again(address, tmp_path):
    path = write_portfolio(tmp_path, {"one": FIRST_HANGS, "two": shell("true")}, cutoff=500)
    with started("collect", path, "--scheduler", address) as collector:
        pids = noted_pids(tmp_path, 1)
        worker = Process(pids[0]).parent().parent().parent()  # Past the supervisor and its guard.
        assert worker in Process().children(recursive=True)
        os.kill(worker.pid, signal.SIGKILL)
        collector.communicate(timeout=PATIENCE)
    assert collector.returncode == 0
    wait_until(lambda: are_gone(pids))
    assert [run.status for run in journal_runs(tmp_path)] == ["ok"] * 4
