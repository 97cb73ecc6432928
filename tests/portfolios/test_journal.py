"""Whatever stops a collector, its solvers die with it, and the same command goes on."""

import os
import resource
import signal
from concurrent.futures import ThreadPoolExecutor

import pytest
from made_portfolios import (
    PATIENCE,
    are_gone,
    calls,
    journal,
    journal_runs,
    noted_pids,
    shell,
    started,
    wait_until,
    write_portfolio,
)

from alors import InputError
from alors.portfolios.file import read_portfolio
from alors.portfolios.journal import append
from aslib_loaders import load_portfolio

# On the instance b it hangs, with a daemon, for as long as there is no file `go`.
HANGING = shell("""case $1 in */b) test -e go || {
    setsid sleep 1000 & echo $! >> pids; echo $$ >> pids; sleep 1000; };; esac""")


@pytest.fixture
def collected(alors, tmp_path):
    alors("collect", write_portfolio(tmp_path, {"one": shell("true")}))
    calls(tmp_path)
    return tmp_path / "portfolio.journal.jsonl"


@pytest.mark.parametrize("number", [signal.SIGINT, signal.SIGKILL])
def test_after_a_signal_only_the_run_under_way_is_repeated(alors, tmp_path, number):
    path = write_portfolio(tmp_path, {"one": HANGING}, "abc", cutoff=500)
    with started("collect", path, preexec_fn=lambda: signal.signal(signal.SIGINT, signal.SIG_DFL)) as collector:
        pids = noted_pids(tmp_path, 2)
        assert "another alors collect" in alors("collect", path).stderr
        assert len(load_portfolio(path).runs) == 1
        os.killpg(collector.pid, number)
        _, stderr = collector.communicate(timeout=PATIENCE)
    assert collector.returncode == (130 if number == signal.SIGINT else -number)
    assert "Traceback" not in stderr
    wait_until(lambda: are_gone(pids))
    assert calls(tmp_path) == ["one a", "one b"]
    (tmp_path / "go").touch()
    alors("collect", path)
    assert calls(tmp_path) == ["one b", "one c"]


def test_a_full_disk_loses_only_the_run_that_did_not_fit(alors, collected, tmp_path):
    path = write_portfolio(tmp_path, {"one": shell("true"), "two": shell("true")}, [])
    room = collected.stat().st_size + 100
    with started("collect", path, preexec_fn=lambda: resource.setrlimit(resource.RLIMIT_FSIZE, (room, room))) as full:
        _, stderr = full.communicate(timeout=PATIENCE)
    assert full.returncode == 1
    assert "portfolio.journal.jsonl: File too large" in stderr
    assert calls(tmp_path) == ["two a"]
    assert "Warning" not in alors("collect", path).stderr
    assert calls(tmp_path) == ["two a", "two b"]
    assert len(journal_runs(tmp_path)) == 4


def test_a_journal_that_is_cut_anywhere_keeps_its_whole_lines(collected):
    content = collected.read_bytes()
    entries = journal(collected.parent)
    ends = [position for position, byte in enumerate(content) if byte == ord("\n")]
    for length in sorted({0, 5, *(end + shift for end in ends for shift in (-20, -1, 0, 1))}):
        collected.write_bytes(content[:length])
        append(read_portfolio(collected.parent / "portfolio.toml"), entries[-1:])
        assert journal(collected.parent) == [*entries[: sum(end <= length for end in ends[1:])], entries[-1]]


@pytest.mark.parametrize("damage", [(b'"one"', b"\0\0\0"), (b'"limit": 30.0', b'"limit": "30"')])
def test_a_damaged_line_costs_one_run(alors, collected, tmp_path, damage):
    lines = collected.read_bytes().splitlines(keepends=True)
    lines[-2] = lines[-2].replace(*damage)
    collected.write_bytes(b"".join(lines))
    assert f"damaged line {len(lines) - 1}" in alors("collect", tmp_path / "portfolio.toml").stderr
    assert calls(tmp_path) == ["one a"]


@pytest.mark.parametrize(
    ("content", "message"),
    [("my notes", "not a journal"), ('{"format": "alors journal", "version": 3}\n{"torn', "upgrade alors")],
)
def test_a_foreign_file_is_left_as_it_is(tmp_path, content, message):
    path = tmp_path / "portfolio.journal.jsonl"
    path.write_text(content)
    with pytest.raises(InputError, match=message):
        append(read_portfolio(write_portfolio(tmp_path, {"one": shell("true")})), [])
    assert path.read_text() == content


def test_several_processes_append_at_once(collected):
    portfolio = read_portfolio(collected.parent / "portfolio.toml")
    before = journal(collected.parent)
    long = before[-1]._replace(output="x" * 100_000)
    with ThreadPoolExecutor(4) as threads:  # Each append opens and locks the file, as a process of its own would.
        list(threads.map(lambda _: append(portfolio, [long]), range(20)))
    assert journal(collected.parent) == [*before, *[long] * 20]
