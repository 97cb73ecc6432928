"""The whole way: collect, fit, solve and update, with solvers whose best depends on the instance."""

import json
import shutil
import subprocess
import sys

import pytest
from made_portfolios import (
    PATIENCE,
    are_gone,
    calls,
    journal_runs,
    noted_pids,
    shell,
    started,
    wait_until,
    write_portfolio,
)

from alors import Alors

SAT = 'solved = { 10 = "sat", 20 = "unsat" }'
INSTANCES = {f"{kind}{number}": json.dumps({"kind": kind, "number": number}) for kind in (0, 1) for number in range(12)}


def specialist(kind, code):
    """It solves its own kind at once, and never the other."""
    return shell(f"""grep -q '"kind": {kind}' "$1" || while :; do :; done; printf '%s\\377' $0; exit {code}""")


SOLVERS = {"zero": specialist(0, 10), "one": specialist(1, 20)}


def portfolio(folder, solvers=SOLVERS, instances=(), cutoff=30):
    return write_portfolio(folder, solvers, instances, cutoff, "cat {instance}", SAT)


@pytest.fixture(scope="module")
def trained(tmp_path_factory):
    folder = tmp_path_factory.mktemp("trained")
    path = portfolio(folder, instances=INSTANCES, cutoff=0.1)
    for arguments in (["collect", path, "--jobs", 2], ["fit", path, "-o", folder / "model"]):
        with started(*arguments) as process:
            assert process.wait(PATIENCE) == 0
    calls(folder)
    return folder


@pytest.fixture
def solve(alors, trained, tmp_path):
    def solve(kind, *options, **settings):
        (tmp_path / "-new $(x)").write_text(json.dumps({"kind": kind, "number": 5}))
        return alors("solve", portfolio(tmp_path, **settings), trained / "model", tmp_path / "-new $(x)", *options)

    return solve


@pytest.mark.parametrize("cores", [1, 2, 8])
@pytest.mark.parametrize(("kind", "code", "output"), [(0, 10, b"zero\xff"), (1, 20, b"one\xff")])
def test_solve_passes_on_the_winners_output_and_exit_code_alone(solve, cores, kind, code, output):
    result = solve(kind, "--cores", cores)
    assert (result.exit_code, result.stdout_bytes, result.stderr) == (code, output, "")


def test_a_crash_is_told_on_standard_error_and_another_solver_steps_in(solve):
    result = solve(0, "--verbose", solvers={"zero": shell("echo mine; kill -SEGV $$"), "one": specialist(0, 20)})
    assert (result.exit_code, result.stdout_bytes) == (20, b"one\xff")


def test_without_a_success_there_is_no_output(solve):
    result = solve(0, solvers=dict.fromkeys(SOLVERS, shell("echo oops; exit 3")))
    assert (result.exit_code, result.stdout) == (124, "")
    assert "zero failed: its exit code 3" in result.stderr


@pytest.mark.parametrize("zero", [{}, {"zero": lambda _: "no-such-solver"}])
def test_an_unavailable_algorithm_must_be_excluded(solve, tmp_path, zero):
    solvers = zero | {"one": specialist(0, 20)}
    assert "--exclude" in solve(0, solvers=solvers).stderr
    assert calls(tmp_path) == []
    assert solve(0, "--exclude", "zero", solvers=solvers).exit_code == 20


def test_solve_refuses_what_it_cannot_use(alors, trained, tmp_path):
    assert "does not exist" in alors("solve", portfolio(tmp_path), trained / "model", tmp_path / "absent").stderr
    quality = write_portfolio(tmp_path, SOLVERS, keys="quality = { pattern = '(.*)', maximize = false }")
    assert "another measure" in alors("solve", quality, trained / "model", quality).stderr


def test_no_solver_outlives_a_killed_solve(trained, tmp_path):
    hanging = shell("setsid sleep 1000 & echo $! >> pids; while :; do :; done")
    path = portfolio(tmp_path, dict.fromkeys(SOLVERS, hanging), cutoff=500)
    with started("solve", path, trained / "model", trained / "instances" / "00", "--cores", 2) as process:
        pids = noted_pids(tmp_path, 2)
        process.kill()
        wait_until(lambda: are_gone(pids))


def test_solve_imports_no_training_library(trained, tmp_path):
    words = ["-X", "importtime", "-m", "alors", "solve", portfolio(tmp_path), trained / "model"]
    done = subprocess.run([sys.executable, *words, trained / "instances" / "10"], capture_output=True, check=False)
    imported = {line.rpartition("|")[2].strip() for line in done.stderr.decode().splitlines()}
    assert done.returncode == 20
    assert "numpy" in imported
    assert not imported & {"pandas", "scipy", "sklearn"}


@pytest.mark.parametrize("jobs", [1, 3])
def test_a_budget_is_kept_and_covers_earlier_runs(alors, tmp_path, jobs):
    path = portfolio(tmp_path, instances=INSTANCES, cutoff=100)
    first = json.loads(alors("collect", path, "--budget", "2s", "--jobs", jobs, "--json").stdout)
    entries = journal_runs(tmp_path)
    assert 1 < sum(entry.time for entry in entries) <= 2.1  # On a loaded machine a kill can come a little late.
    assert all(counts["ok"] and counts["stopped"] for counts in first["algorithms"].values())
    assert json.loads(alors("collect", path, "--budget", "1s", "--json").stdout)["made"] == 0


def test_a_budget_serves_a_quality_too(alors, tmp_path):
    quality = "quality = { pattern = '([0-9]+)}', maximize = true }"
    solvers = {"echoing": shell('cat "$1"'), "constant": shell("echo 3}")}
    path = write_portfolio(tmp_path, solvers, INSTANCES, 1, "cat {instance}", quality)
    result = json.loads(alors("collect", path, "--budget", "1m", "--json").stdout)
    assert result["missing"] == 0


def test_update_adds_what_was_collected_since(alors, trained, tmp_path):
    folder = shutil.copytree(trained, tmp_path / "copy")
    path = portfolio(folder, SOLVERS | {"idle": shell("exit 1")}, {"new": '{"kind": 1, "number": 3}'}, cutoff=0.1)
    alors("collect", path)
    told = json.loads(alors("update", folder / "model", path, "-o", folder / "model", "--json").stdout)
    assert (told["new_runs"], told["new_instances"], told["new_algorithms"]) == (27, ["instances/new"], ["idle"])
    assert Alors.load(folder / "model").scenario_.features.loc["instances/new"].tolist() == [1, 3]


def test_update_takes_a_table_and_leaves_the_model_alone_on_a_mistake(alors, trained, tmp_path):
    model = shutil.copy(trained / "model", tmp_path)
    runs = tmp_path / "runs.csv"
    runs.write_text("instance,zero,one\ninstances/00,-3,\n")
    assert "-3" in alors("update", model, runs, "-o", model).stderr
    assert (tmp_path / "model").read_bytes() == (trained / "model").read_bytes()
    runs.write_text("instance,zero,one\nnew,0.01,timeout\n")
    (tmp_path / "features.csv").write_text("instance,kind,number\nnew,0,4\n")
    assert "one of the inputs" in alors("update", model, runs, "-o", runs).stderr
    alors("update", model, runs, "--features", tmp_path / "features.csv", "-o", model)
    assert Alors.load(model).scenario_.performance.loc["new", "zero"] == 0.01


def test_info_describes_a_model(alors, trained):
    facts = json.loads(alors("info", trained / "model", "--json").stdout)
    assert (facts["instances"], facts["runs"], facts["algorithm_names"]) == (24, 48, ["zero", "one"])
    assert "'zero', 'one'" in alors("info", trained / "model").stdout


@pytest.mark.parametrize("command", ["recommend", "schedule"])
def test_an_excluded_algorithm_is_never_advised(alors, trained, tmp_path, command):
    (tmp_path / "new.csv").write_text("instance,kind,number\nnew,0,4\n")
    (tmp_path / "runs.csv").write_text("instance,zero\nnew,0.001\n")
    words = [command, trained / "model", tmp_path / "new.csv", "--runs", tmp_path / "runs.csv"]
    assert "zero" in alors(*words).stdout
    advised = alors(*words, "--exclude", "zero").stdout
    assert "one" in advised
    assert "zero" not in advised
