import json
import math

import pytest
from hypothesis import given
from hypothesis import strategies as st

from alors import InputError
from alors.portfolios.file import read_portfolio
from alors.portfolios.programs import Inputs
from alors.portfolios.steps import read_features
from alors.running.units import format_time, parse_memory, parse_time

GOOD = """instances = "*.cnf"
cutoff = 60
solved = { 10 = "sat", 20 = "unsat" }

[algorithms]
first = "cat -u 'two words' {instance}"
"""


@pytest.fixture
def path(tmp_path):
    folder = tmp_path / "a [folder]"
    folder.mkdir()
    (folder / "x.cnf").write_text("p cnf 1 1\n1 0\n")
    return folder / "portfolio.toml"


@pytest.mark.parametrize("saved", [GOOD.encode(), GOOD.replace("\n", "\r\n").encode("utf-8-sig")])
def test_the_file_is_read(path, saved):
    path.write_bytes(saved)
    portfolio = read_portfolio(path)
    assert portfolio.members["first"].judge.solved == {10: "sat", 20: "unsat"}
    assert portfolio.find_instances() == {"x.cnf": path.parent / "x.cnf"}
    job = portfolio.members["first"].program.job(portfolio.job(5), Inputs(str(path.parent / "x.cnf"), "", {}))
    assert job.words == ["cat", "-u", "two words", str(path.parent / "x.cnf")]


@pytest.mark.parametrize(
    ("old", "new", "message"),
    [
        ("cutoff", "cutof", "unknown key 'cutof'"),
        ("cutoff = 60", "", "'cutoff' is missing"),
        ("cutoff = 60", "cutoff = -1", "positive time"),
        ("cutoff = 60", "cutoff = true", "positive time"),
        ("cutoff = 60", "cutoff = 60s", "line 2"),
        ("60", "60\nmemory = 4000", "with its unit"),
        ("60", "60\nrepetitions = 0", "whole number"),
        ("60", "60\nfeatures = 'cfn'", "built-in names"),
        ("60", "60\nfeatures = './absent.sh {instance}'", "absent.sh does not exist"),
        ("60", "60\nquality = { pattern = 'cost', maximize = true }", "one group"),
        ("60", "60\nquality = { pattern = '(.*)' }", "direction"),
        ("10 =", "sat =", "exit codes"),
        ("*.cnf", "*.mps", "'*.mps' matches no file"),
        ("*.cnf", ".", "for the files in that folder"),
        ("[algorithms]", "[algorithms]\nmemory = '4G'", "move it above"),
        ("first", "first-2.2", "needs quotes"),
        ("cat", "no-such-solver", "first: the program 'no-such-solver' is not on the PATH"),
        ("cat", "x.cnf", "write ./x.cnf"),
        ("cat", "./x.cnf", "not executable"),
        ("cat -u", "sh absent.sh", "absent.sh does not exist"),
        ("{instance}", "--in={instnace}", "{instnace} is no placeholder"),
        ("{instance}", "{instance} | tail", "without a shell"),
        ("-u ", "-u\N{NO-BREAK SPACE}", "no-break space"),
        ("words'", "words", "no closing quotation"),
    ],
)
def test_a_mistake_is_one_message_before_any_run(alors, path, old, new, message):
    path.write_text(GOOD.replace(old, new), encoding="utf-8")
    result = alors("collect", path)
    assert result.exit_code == 1
    assert message in result.stderr
    assert len(result.stderr.splitlines()) == 1
    assert not path.with_suffix(".journal.jsonl").exists()


@pytest.mark.parametrize(
    ("text", "seconds"), [("90", 90), (0.5, 0.5), ("2h", 7200), ("1h 30m", 5400), ("2 Days", 172800)]
)
def test_times(text, seconds):
    assert parse_time(text, "it") == seconds


@pytest.mark.parametrize("text", ["", "0", "1,5h", "1h30", "5ms", "inf", "1e999", "1:30"])
def test_doubtful_times_are_refused(text):
    with pytest.raises(InputError):
        parse_time(text, "it")


@given(st.floats(1, 1e7))
def test_a_printed_time_can_be_typed_back(seconds):
    assert parse_time(format_time(seconds), "it") == pytest.approx(seconds, rel=0.02)


def test_memory():
    assert parse_memory("1.5 GB", "it") == parse_memory("1536M", "it") == 3 * 2**29


def test_features_are_numbers_or_missing():
    text = json.dumps({"n": 3, "flag": True, "none": None, "nan": math.nan, "huge": 10**400})
    assert read_features(text) == {"n": 3, "flag": 1, "none": None, "nan": None, "huge": None}


@pytest.mark.parametrize("text", ["", "[1]", '{"n": "3"}', '{"n": [1]}', '{"n": 1}\n{"m": 2}', '{"": 1}'])
def test_other_output_is_no_features(text):
    with pytest.raises(ValueError, match=r"JSON object|not a number|no name"):
        read_features(text)
