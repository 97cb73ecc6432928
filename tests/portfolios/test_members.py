"""What a member runs, and which files it is made of."""

import os

import pytest

from alors import InputError
from alors.portfolios.file import read_portfolio
from alors.portfolios.programs import Inputs

WALKER = """[algorithms.one]
command = "./walker {instance} --noise={noise} --restart {restart} --base {base} -o {output}"
parameters.noise = { range = [0.01, 1.0], log = true, default = 0.5 }
parameters.restart = { choices = ["luby", "a b; {seed}"], default = "luby" }
parameters.base = { range = [1, 9], default = 2, when = { restart = ["luby"] } }
"""


@pytest.fixture
def read(tmp_path):
    def read(text):
        (tmp_path / "p.toml").write_text(f"cutoff = 10\n{text}")
        return read_portfolio(tmp_path / "p.toml")

    return read


def words(portfolio, parameters=None):
    member = portfolio.members["one"]
    values = member.values(parameters or member.defaults())
    return member.program.job(portfolio.job(1), Inputs("/in", "/out", values)).words


def test_a_value_stays_one_word_and_an_inactive_parameter_takes_its_option_along(read):
    assert " ".join(words(read(WALKER))) == "./walker /in --noise=0.5 --restart luby --base 2 -o /out"
    changed = words(read(WALKER), {"noise": 0.1, "restart": "a b; {seed}"})
    assert changed == ["./walker", "/in", "--noise=0.1", "--restart", "a b; {seed}", "-o", "/out"]


def test_the_placeholder_for_all_parameters_takes_those_without_their_own(read):
    text = WALKER.replace("--restart {restart} --base {base}", "{parameters}") + "settings.quiet = true"
    assert words(read(text))[2:-2] == ["--noise=0.5", "--restart=luby", "--base=2", "--quiet=true"]


def test_built_in_parameters_leave_the_default_run_as_it_is(read):
    plain = read('algorithms.one = { solver = "highs" }')
    searched = read('algorithms.one = { solver = "highs", parameters = "built-in" }')
    member = searched.members["one"]
    assert member.definition(member.defaults()) == plain.members["one"].definition({})


def test_a_path_that_leaves_the_folder_is_made_absolute(read, tmp_path):
    assert words(read('algorithms.one = "../x --in=../y"')) == [f"{tmp_path}/../x", f"--in={tmp_path}/../y"]


@pytest.mark.parametrize(
    ("command", "expected"),
    [
        ('"nice -n 3 mine {instance}"', {"mine"}),
        ('"env A=1 mine --options=fast.opt"', {"mine", "fast.opt"}),
        ("""["sh", "-c", 'cat "$1" | mine -f fast.opt']""", {"cat", "mine", "fast.opt"}),
    ],
)
def test_the_program_and_every_named_file_are_watched(read, tmp_path, monkeypatch, command, expected):
    (tmp_path / "bin").mkdir()
    (tmp_path / "bin" / "mine").touch(0o755)
    (tmp_path / "fast.opt").touch()
    monkeypatch.setenv("PATH", f"{tmp_path / 'bin'}:{os.environ['PATH']}")
    assert set(read(f"algorithms.one = {command}").members["one"].program.files()) == expected


@pytest.mark.parametrize(
    ("features", "steps"),
    [
        ('["echo", "{}"]', ["features"]),
        ('["file", "sh deep.sh {instance}"]', ["file.sample", "deep"]),
        ('["./a {instance}", { command = ["./a", "-x"], name = "b" }]', ["a", "b"]),
        ('[{ probe = "one" }]', ["probe.one"]),
    ],
)
def test_a_list_of_features_is_one_command_or_several_steps(read, features, steps):
    assert list(read(f'features = {features}\nalgorithms.one = {{ solver = "highs" }}').steps) == steps


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ('algorithms.one = { solver = "gurobi" }', "unknown solver 'gurobi'"),
        ('algorithms.one = { solver = "z3", command = "z3" }', "exactly one"),
        ('algorithms.one = { command = "x", parameters = "built-in" }', "only a known solver"),
        ('algorithms.one = { function = "solve" }', "my_module:solve"),
        ('algorithms.one = { command = "x", answers = { sat = "(" } }', "no regular expression"),
        (WALKER.replace("--noise={noise}", ""), "never gets 'noise'"),
        (WALKER.replace("{noise}", "{nois}"), "{nois} is no placeholder"),
        ('features = [{ probe = "one" }]\nalgorithms.one = "x"', "say what the probe"),
        ('quality.maximize = true\nalgorithms.one = { command = "x", quality.maximize = false }', "both"),
    ],
)
def test_mistakes(read, text, message):
    with pytest.raises(InputError, match=message.replace("{", r"\{")):
        read(text)
