"""--scheduler against a real Dask scheduler with two worker processes, all on loopback."""

import json
import os
import socket
from contextlib import contextmanager

import dask
import pandas as pd
import pytest
from distributed import Client, LocalCluster
from made_ratings import made_ratings, rating_rows

from alors import evaluate
from alors.cli import cluster as cluster_module
from alors.ratings import Pool
from alors.selectors import Isac
from alors.support import parallel
from aslib_loaders import make_artificial, write_aslib


def local_cluster(workers):
    # Without a dashboard the scheduler still serves its health checks, so keep those on loopback too.
    http = {"dashboard": False, "dashboard_address": "127.0.0.1:0"}
    return LocalCluster(n_workers=workers, threads_per_worker=1, host="127.0.0.1", scheduler_kwargs=http)


@pytest.fixture(scope="module")
def client():
    with (
        dask.config.set({"distributed.scheduler.allowed-failures": 1}),
        local_cluster(2) as cluster,
        Client(cluster, set_as_default=False) as client,
    ):
        yield client


@pytest.fixture
def address(client):
    client.wait_for_workers(2, timeout=300)
    return client.scheduler.address


def jobs_done(client):
    return sum(client.run(lambda dask_worker: dask_worker.state.executed_count).values())


@contextmanager
def one_worker_killed(folder):
    """The first worker to start a job dies in it."""

    def run(function, job, marker=folder / "killed", run=parallel._run):
        try:
            marker.touch(exist_ok=False)
        except FileExistsError:
            return run(function, job)
        os._exit(1)

    with pytest.MonkeyPatch.context() as patch:
        patch.setattr(parallel, "delayed", lambda _, delayed=parallel.delayed: delayed(run))
        yield
    assert (folder / "killed").exists()


def test_evaluate_gives_the_same_as_on_one_machine(alors, client, address, tmp_path):
    write_aslib(make_artificial(30, 4, n_features=3), tmp_path / "made")
    command = ["evaluate", tmp_path / "made", "--folds", 3, "--hide", 0.3, "--json"]
    before = jobs_done(client)
    assert json.loads(alors(*command, "--scheduler", address).stdout) == json.loads(alors(*command).stdout)
    assert jobs_done(client) == before + 3


def test_benchmark_gives_the_same_as_on_one_machine(alors, client, address):
    command = ["benchmark", "example", "--selector", "isac", "--selector", "random", "--folds", 2]
    before = jobs_done(client)
    assert alors(*command, "--scheduler", address).stdout == alors(*command).stdout != ""
    assert jobs_done(client) == before + 2


def test_ratings_give_the_same_as_on_one_machine(alors, client, address, tmp_path):
    rating_rows().to_csv(tmp_path / "ratings.csv", index=False)
    command = ["ratings", tmp_path / "ratings.csv", "--no-cache", "--scenario"]
    before = jobs_done(client)
    alors(*command, tmp_path / "there", "--scheduler", address)
    alors(*command, tmp_path / "here")
    here, there = ((tmp_path / name / "algorithm_runs.arff").read_text() for name in ("here", "there"))
    assert here == there and jobs_done(client) >= before + 9


def test_a_worker_killed_midway_changes_no_fold(address, tmp_path):
    scenario = make_artificial(40, 4, n_features=3)
    with cluster_module.cluster(address), one_worker_killed(tmp_path):
        there = evaluate(scenario, Isac(), n_jobs=-1)
    pd.testing.assert_frame_equal(there.picks, evaluate(scenario, Isac()).picks, check_exact=True)


def test_a_worker_killed_midway_changes_no_prediction_of_the_pool(address, tmp_path):
    parts = made_ratings().split(0.5, 0)
    with cluster_module.cluster(address), one_worker_killed(tmp_path):
        there = Pool(n_jobs=-1).errors(*parts)
    pd.testing.assert_frame_equal(there.errors, Pool().errors(*parts).errors, check_exact=True)


def test_a_refusal_on_a_worker_is_one_message(alors, address):
    result = alors("evaluate", "example", "--completion", "--hide", "nan", "--scheduler", address)
    assert result.exit_code == 1 and result.stderr.startswith("Error: the share of runs to hide")


def test_workers_need_the_same_version(alors, address, monkeypatch):
    monkeypatch.setattr(cluster_module, "__version__", "0.0.0")
    assert "needs alors 0.0.0" in alors("evaluate", "example", "--scheduler", address).stderr


def test_a_job_that_kills_every_worker_ends_the_work(address):
    with cluster_module.cluster(address), pytest.raises(ChildProcessError, match="killed every worker"):
        parallel.run_all(os._exit, [(1,)], -1, "jobs")


def test_a_scheduler_without_workers_and_one_that_is_lost(alors, monkeypatch):
    monkeypatch.setattr(cluster_module, "_PATIENCE", 2)
    with local_cluster(0) as cluster:
        assert "has no workers" in alors("evaluate", "example", "--scheduler", cluster.scheduler_address).stderr
        monkeypatch.setattr(cluster_module, "_check_workers", lambda *_: None)
        with cluster_module.cluster(cluster.scheduler_address), pytest.raises(ConnectionError, match="was lost"):
            results = parallel.iter_all(abs, [(1,)], -1, "jobs")
            cluster.close()
            list(results)


def test_an_unreachable_scheduler_is_one_message(alors, monkeypatch):
    monkeypatch.setattr(cluster_module, "_PATIENCE", 0.5)
    with socket.socket() as reserved:
        reserved.bind(("127.0.0.1", 0))
        address = f"tcp://127.0.0.1:{reserved.getsockname()[1]}"
        result = alors("evaluate", "example", "--scheduler", address)
    assert result.exit_code == 1 and result.stderr.startswith(f"Error: no Dask scheduler answers at {address}")
    assert result.stderr.count("\n") == 1
