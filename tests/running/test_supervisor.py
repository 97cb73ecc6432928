"""Limits and measurements, on real processes."""

import shutil
import signal
import sys

import pytest
from made_portfolios import BURN, are_gone, noted_pids, wait_until

from alors import InputError
from alors.running.jobs import KEPT_BYTES, Job
from alors.running.supervisor import Supervisor

SPIN = "import time\nwhile time.process_time() < 0.2: pass"


@pytest.fixture
def run(tmp_path):
    with Supervisor() as supervisor:

        def run(script, limit=60, **job):
            return supervisor.run(Job(str(tmp_path), limit, ["sh", "-c", script], **{"working_folder": "shared"} | job))

        yield run


def python(source):
    return f"{sys.executable} -I -S -c '{source}'"


def test_the_exit_code_and_both_outputs_come_back(run):
    outcome = run("echo out; echo err >&2; exit 10")
    assert (outcome.end, outcome.exit_code, outcome.stdout, outcome.stderr) == ("exit", 10, "out\n", "err\n")


def test_time_is_that_of_all_children_and_not_of_the_clock(run):
    assert 0.4 <= run(f"{python(SPIN)} & {python(SPIN)}; wait").time < 0.8
    sleeper = run("sleep 0.5")
    assert sleeper.time < 0.2 < 0.5 <= sleeper.wall


def test_a_daemon_counts_towards_the_limit_and_is_killed(run, tmp_path):
    outcome = run(f"(setsid sh -c 'echo $$ >> pids; trap \"\" TERM; {BURN}' &); exec sleep 1000", limit=0.3)
    assert outcome.end == "cpu"
    assert outcome.time >= 0.3
    assert are_gone(noted_pids(tmp_path, 1))


def test_many_short_children_count_towards_the_limit(run):
    assert run("while :; do /bin/true; done", limit=0.2).end == "cpu"


def test_what_a_solver_leaves_behind_is_killed_at_once(run, tmp_path):
    assert run("setsid sleep 1000 & echo $! >> pids").exit_code == 0
    assert are_gone(noted_pids(tmp_path, 1))


def test_the_wall_clock_guard_ends_a_sleeper(run):
    assert run("sleep 1000", limit=0.1).end == "sleep"


def test_memory_is_that_of_the_whole_tree(run):
    hog = python('import time; x = b"x" * (60 << 20); time.sleep(1000)')
    assert run(f"{hog} & {hog} & wait", memory=100 << 20).end == "memory"


def test_memory_that_forks_share_counts_once(run):
    forking = python('import os, time; x = b"x" * (60 << 20); os.fork(); os.fork(); time.sleep(0.3)')
    assert run(forking, memory=150 << 20).end == "exit"


def test_a_flood_of_output_leaves_only_its_end(run):
    outcome = run("echo cost 7; head -c 100000000 /dev/zero; echo; echo last", patterns=(r"cost (\d+)",))
    assert len(outcome.stdout) == KEPT_BYTES
    assert outcome.stdout.endswith("last\n")
    assert outcome.lines == "cost 7\n"
    assert run("yes", limit=0.1).end == "cpu"


def test_the_last_match_counts_even_in_pieces_and_without_a_line_end(run):
    assert run("printf 'o 9\\r\\no 1'; sleep 0.1; printf 23", patterns=(r"^o (\d+)$",)).lines == "o 9\no 123\n"


def test_output_that_cannot_be_saved_is_no_success(run):
    outcome = run("echo answer", copy="/dev/full")
    assert outcome.end == "error"
    assert "No space left" in outcome.stderr


def test_a_flood_does_not_fill_the_disk(run, tmp_path):
    assert run("yes", copy=str(tmp_path / "copy"), most_copied=1 << 20).end == "error"
    assert (tmp_path / "copy").stat().st_size < 2 << 20


def test_a_script_that_signals_its_group_does_not_reach_the_supervisor(run):
    assert run("kill -KILL 0").exit_code == -signal.SIGKILL
    assert run("true").exit_code == 0


@pytest.mark.parametrize("delay", ["", "sleep 0.2;"], ids=["at once", "later"])
def test_a_killed_supervisor_takes_even_a_daemon_along(run, tmp_path, delay):
    with pytest.raises(ChildProcessError):
        run(f"setsid sleep 1000 & echo $! >> pids; echo $$ >> pids; {delay} kill -KILL $PPID; wait")
    assert are_gone(noted_pids(tmp_path, 2))


def test_a_solver_dies_even_if_the_supervisor_and_its_guard_are_killed_together(run, tmp_path):
    guard = "$(cut -d ' ' -f 4 /proc/$PPID/stat)"
    with pytest.raises(ChildProcessError):
        run(f"sleep 1000 & echo $! >> pids; echo $$ >> pids; sleep 0.3; kill -KILL {guard} $PPID; wait")
    wait_until(lambda: are_gone(noted_pids(tmp_path, 2)))


def test_another_system_is_refused(monkeypatch):
    monkeypatch.setattr(sys, "platform", "darwin")
    with pytest.raises(InputError, match="only on Linux"):
        Supervisor()


@pytest.mark.parametrize("life", [0.15, 0.01])
def test_children_of_a_parent_that_ignores_sigchld_count_towards_the_limit(run, life):
    source = f"""import os, signal, time
signal.signal(signal.SIGCHLD, signal.SIG_IGN)
for _ in range({round(3 / life)}):
    ended, alive = os.pipe()
    if not os.fork():
        while time.process_time() < {life}: pass
        os._exit(0)
    os.close(alive); os.read(ended, 1); os.close(ended)"""
    assert run(python(source), limit=0.4).end == "cpu"


@pytest.mark.parametrize("pipeline", ["{}", "({}) | tail -n 1"])
def test_an_anytime_solver_has_its_last_word(run, pipeline):
    solver = f"trap 'echo o 10; exit 0' TERM; echo o 90; {BURN}"
    outcome = run(pipeline.format(solver), limit=0.1, grace=30, patterns=("^o",))
    assert (outcome.end, outcome.lines.splitlines()[-1]) == ("cpu", "o 10")


def test_half_a_line_of_a_killed_solver_is_not_read(run):
    outcome = run(f"trap '' TERM; printf 'o 950\\no 9'; {BURN}", limit=0.05, grace=0.05, patterns=("^o",))
    assert (outcome.lines, outcome.is_cut_off) == ("o 950\n", True)


def test_a_deadline_counts_the_clock(run):
    assert run("sleep 1000", deadline=0.05).end == "deadline"


@pytest.mark.skipif(not shutil.which("java"), reason="needs Java")
def test_a_jvm_sizes_its_heap_by_the_memory_limit(run):
    outcome = run("java -XX:+PrintFlagsFinal -version", memory=400 << 20, patterns=(" MaxHeapSize ",))
    assert 200 << 20 < int(outcome.lines.split()[3]) < 400 << 20


def test_a_mirror_gives_the_files_and_keeps_what_a_job_writes_to_itself(run, tmp_path):
    (tmp_path / "out").mkdir()
    for name in ("stale.tmp", "out/stale.tmp"):
        (tmp_path / name).write_text("old ")
    script = "cat stale.tmp out/stale.tmp new; echo new | tee stale.tmp out/stale.tmp new > /dev/null"
    assert [run(script, working_folder="mirror").stdout for _ in range(2)] == ["old old "] * 2
    assert sorted(file.read_text() for file in tmp_path.rglob("*") if file.is_file()) == ["old "] * 2
    (tmp_path / "stale.tmp").write_text("edited")
    assert run("cat stale.tmp", working_folder="mirror").stdout == "edited"
