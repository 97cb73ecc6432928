"""Portfolio folders with small real programs for solvers, and ways to watch their processes."""

import json
import subprocess
import sys
import time
from contextlib import contextmanager

import psutil

from alors.running.journal import read_journal

BURN = "while :; do :; done"
PATIENCE = 120  # Seconds to wait for something that takes an idle machine less than one.


def shell(script):
    """A solver that logs its call and then runs this script, with the instance as $1 and its own name as $0."""
    return lambda name: ["sh", "-c", f'printf "%s\\n" "$0 ${{1##*/}}" >> calls.log; {script}', name, "{instance}"]


def python(source):
    return lambda _: [sys.executable, "-I", "-S", "-c", source, "{instance}"]


def write_portfolio(folder, algorithms, instances=("a", "b"), cutoff=30, features=None, keys=""):
    """`instances` gives the names of files, or their contents by name."""
    (folder / "instances").mkdir(exist_ok=True)
    for name, content in (instances if isinstance(instances, dict) else dict.fromkeys(instances, "1")).items():
        (folder / "instances" / name).write_text(content)
    features = features or (lambda _: ["echo", '{"size": 1}'])
    lines = [
        'instances = "instances/*"',
        f"cutoff = {cutoff}",
        f"features = {json.dumps(features if isinstance(features, str) else features('features'))}",
        keys,
        "[algorithms]",
        *(f"{name} = {json.dumps(command(name))}" for name, command in algorithms.items()),
    ]
    path = folder / "portfolio.toml"
    path.write_text("\n".join(lines), encoding="utf-8")
    return path


def calls(folder):
    """The calls that were logged since the last look."""
    log = folder / "calls.log"
    lines = log.read_text().splitlines() if log.exists() else []
    log.unlink(missing_ok=True)
    return sorted(lines)


def journal_runs(folder):
    return [entry for entry in read_journal(folder / "portfolio.journal.jsonl") if entry.algorithm]


def wait_until(condition):
    deadline = time.monotonic() + PATIENCE
    while not condition():
        assert time.monotonic() < deadline
        time.sleep(0.02)


def noted_pids(folder, count):
    """The ids that solvers add to the file `pids`, once there are this many."""
    file = folder / "pids"
    wait_until(lambda: file.exists() and file.read_text().count("\n") >= count)
    return [int(pid) for pid in file.read_text().split()]


def are_gone(pids):
    return not any(map(_is_alive, pids))


def _is_alive(pid):
    try:
        return psutil.Process(pid).status() != psutil.STATUS_ZOMBIE
    except psutil.NoSuchProcess:
        return False


@contextmanager
def started(*arguments, **options):
    """The command as a process of its own, in its own process group, as a terminal would start it."""
    words = [sys.executable, "-m", "alors", *map(str, arguments)]
    pipes = {"stdout": subprocess.PIPE, "stderr": subprocess.PIPE, "text": True}
    with subprocess.Popen(words, start_new_session=True, **pipes, **options) as process:
        try:
            yield process
        finally:
            process.kill()
