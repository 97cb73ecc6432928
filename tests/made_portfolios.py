"""Portfolio folders with small real programs for solvers, and ways to watch their processes."""

import json
import subprocess
import sys
import time
from contextlib import contextmanager

import psutil

from alors.portfolios.file import read_portfolio
from alors.portfolios.journal import read_journal
from alors.portfolios.records import RunRecord

BURN = "while :; do :; done"
PATIENCE = 120  # Seconds to wait for something that takes an idle machine less than one.


def shell(script):
    """A solver that logs its call and then runs this script, with the instance as $1 and its own name as $0."""
    return lambda name: ["sh", "-c", f'printf "%s\\n" "$0 ${{1##*/}}" >> calls.log; {script}', name, "{instance}"]


def python(source):
    return lambda _: [sys.executable, "-I", "-S", "-c", source, "{instance}"]


def table(**keys):
    """A member that is written as a table."""
    return lambda name: {key: value(name) if callable(value) else value for key, value in keys.items()}


def as_toml(value):
    if isinstance(value, dict):
        return "{ " + ", ".join(f"{json.dumps(str(key))} = {as_toml(item)}" for key, item in value.items()) + " }"
    return f"[{', '.join(map(as_toml, value))}]" if isinstance(value, list) else json.dumps(value)


def write_portfolio(folder, algorithms, instances=("a", "b"), cutoff=30, features=None, keys="", shared=True):
    """`instances` gives the names of files, or their contents by name. Solvers log to the folder if it is shared."""
    (folder / "instances").mkdir(exist_ok=True)
    for name, content in (instances if isinstance(instances, dict) else dict.fromkeys(instances, "1")).items():
        (folder / "instances" / name).write_text(content)
    features = features or (lambda _: ["echo", '{"size": 1}'])
    lines = [
        'instances = "instances/*"',
        f"cutoff = {cutoff}",
        f"features = {as_toml(features('features') if callable(features) else features)}",
        f"shared_folder = {as_toml(shared)}",
        keys,
        "[algorithms]",
        *(f"{name} = {as_toml(command(name))}" for name, command in algorithms.items()),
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


def journal(folder):
    return read_journal(read_portfolio(folder / "portfolio.toml"))


def journal_runs(folder):
    return [record for record in journal(folder) if isinstance(record, RunRecord)]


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
