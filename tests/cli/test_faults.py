"""Ctrl-C, a full disk and a kill leave earlier outputs whole; input past a limit is refused before it is built."""

import errno
import os
import signal
import stat
import subprocess
import sys
import tracemalloc
from pathlib import Path

import pandas as pd
import pytest

from alors import InputError
from alors.support.files import atomic
from aslib_loaders import load_runs, load_tables

posix = pytest.mark.skipif(os.name != "posix", reason="needs POSIX signals and limits")
TABLE = ["runs.csv", "--features", "features.csv"]
WRITERS = {
    "fit": ["fit", *TABLE, "-o", "out"],
    "complete": ["complete", *TABLE, "-o", "out"],
    "suggest": ["suggest", *TABLE, "-n", "9", "-o", "out"],
    "evaluate": ["evaluate", *TABLE, "--selector", "random", "--picks", "out"],
    "convert": ["convert", *TABLE, "-o", "folder"],
}


@pytest.fixture(autouse=True)
def files(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    Path("runs.csv").write_text("instance,a,b,c\n" + "".join(f"i{i},{i},{9 - i},\n" for i in range(8)))
    Path("features.csv").write_text("instance,x\n" + "".join(f"i{i},{i}\n" for i in range(8)))
    Path("out").write_text("an earlier output")


def untouched():
    names = {file.name for file in Path().iterdir()}
    return Path("out").read_text() == "an earlier output" and names == {"out", "runs.csv", "features.csv"}


def in_a_process(preparation, arguments):
    code = f"import os, signal\nfrom alors.cli import main\n{preparation}\nmain()"
    return subprocess.run([sys.executable, "-B", "-c", code, *arguments], capture_output=True, text=True)


@pytest.mark.parametrize("command", WRITERS.values(), ids=WRITERS)
@pytest.mark.parametrize(
    ("fault", "message"),
    [(KeyboardInterrupt(), "Aborted!"), (OSError(errno.ENOSPC, "No space left"), "Error: {}: No space left")],
    ids=["ctrl-c", "full disk"],
)
def test_a_fault_while_writing(alors, monkeypatch, command, fault, message):
    def fail(_):
        raise fault

    monkeypatch.setattr(os, "fsync", fail)
    result = alors(*command)
    assert result.exit_code == 1 and result.stderr.strip() == message.format(command[-1])
    assert untouched()


@posix
def test_the_system_refuses_the_rest_of_a_file():
    result = in_a_process("import resource; resource.setrlimit(resource.RLIMIT_FSIZE, (500, 500))", WRITERS["fit"])
    assert result.stderr == f"Error: out: {os.strerror(errno.EFBIG)}\n" and untouched()


@posix
def test_a_kill_while_writing(alors):
    result = in_a_process("os.fsync = lambda *_: signal.raise_signal(9)", WRITERS["fit"])
    assert result.returncode == -signal.SIGKILL and Path("out").read_text() == "an earlier output"
    assert alors(*WRITERS["fit"]).exit_code == alors("recommend", "out", "features.csv").exit_code == 0


@posix
def test_ctrl_c_while_workers_run():
    preparation = """
import alors.cli
def interrupt(results, *_):
    next(results)
    signal.signal(signal.SIGINT, signal.SIG_IGN)
    os.killpg(0, signal.SIGINT)
    results.throw(KeyboardInterrupt())
os.setsid()
signal.signal(signal.SIGINT, signal.default_int_handler)
alors.cli.progress_bar = interrupt
"""
    result = in_a_process(preparation, [*WRITERS["evaluate"], "--jobs", "2"])
    assert result.returncode == 1 and "Aborted!" in result.stderr and untouched()


@posix
def test_an_output_keeps_its_link_and_its_permissions():
    Path("out").chmod(0o600)
    Path("link").symlink_to("out")
    with atomic("link") as scratch:
        scratch.write_text("new")
    assert Path("out").read_text() == "new" and stat.S_IMODE(Path("out").stat().st_mode) == 0o600


@posix
def test_a_pipe_is_not_replaced(alors):
    os.mkfifo("pipe")
    assert "not a file" in alors("complete", "runs.csv", "-o", "pipe").stderr and Path("pipe").is_fifo()


@pytest.mark.parametrize("load", [load_tables, load_runs])
def test_a_small_file_that_names_too_many_cells_is_refused_before_they_are_made(load):
    runs = pd.DataFrame({"instance": range(15_000), "algorithm": range(15_000), "time": 1.0})
    tracemalloc.start()
    try:
        with pytest.raises(InputError, match="15,000 × 15,000 cells; the limit is 200,000,000"):
            load(runs)
        assert tracemalloc.get_traced_memory()[1] < 100e6
    finally:
        tracemalloc.stop()
