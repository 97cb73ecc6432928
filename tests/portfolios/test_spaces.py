"""Spaces of parameters mean the same however they are written."""

import itertools
import json
import subprocess
import sys
import tomllib

import pytest
from ConfigSpace import Configuration
from ConfigSpace.exceptions import ForbiddenValueError
from hypothesis import given
from hypothesis import strategies as st

from alors.errors import InputError
from alors.portfolios.spaces import Parameters, plain

TABLE = """
restart = { choices = ["luby", "none", "geometric"], default = "luby" }
noise = { range = [0.01, 1.0], log = true, default = 0.1 }
depth = { range = [1, 9], default = 5 }
factor = { range = [1.0, 3.0], default = 2.0, when = { restart = "geometric" } }
unit = { range = [1, 100], log = true, default = 10, when = { restart = ["luby", "geometric"] } }
forbidden = [{ restart = "none", depth = 1 }]
"""
FILES = {
    "old.pcs": """
        restart {luby, none, geometric} [luby]  # A comment.
        noise [0.01, 1] [0.1]l
        depth [1,9][5]i
        factor [1, 3] [2]
        unit [1, 1e2] [10]il
        Conditionals:
        factor | restart in {geometric}
        unit | restart in {luby, geometric}
        Forbidden:
        {restart=none, depth=1}""",
    "new.txt": """
        restart categorical {luby, none, geometric} [luby]
        noise real [0.01, 1] [0.1] log
        factor | restart == geometric
        depth integer [1, 9] [5]
        factor real [1, 3] [2]
        unit integer [1, 100] [10]log
        unit | restart != none
        { (restart == none) && (depth < 2) }""",
    "parameters.txt": """
        # name  switch       type   values   condition
        restart "--"         c      (luby, "none", geometric)
        noise   "--noise "   r,log  (0.01, 1)
        depth   "-v -d"      i      (1, 9)
        factor  "--factor="  r      (1, 3)   | restart == "geometric"
        unit    ""           i,log  (1, 100) | !(restart %in% c("none"))
        [forbidden]
        restart == 'none' & depth <= 1
        [global]
        digits = 2""",
}
DEFAULTS = {"restart": "luby", "noise": 0.1, "depth": 5, "unit": 10}


def from_text(folder, text, name="parameters.txt"):
    (folder / name).write_text(text, encoding="utf-8")
    return Parameters.parse(name, folder)


def from_table(text):
    return Parameters.parse(tomllib.loads(text))


def samples(parameters, number=200):
    space = parameters.space()
    space.seed(0)
    return [plain(configuration) for configuration in space.sample_configuration(number)]


@pytest.fixture(params=["table", "space", "a.json", "a.yaml", *FILES])
def parameters(request, tmp_path):
    table, name = from_table(TABLE), request.param
    if name in FILES:
        return from_text(tmp_path, "\ufeff" + FILES[name].replace("\n", "\r\n"), name)
    if "." in name:
        getattr(table.space(), f"to_{name[2:]}")(tmp_path / name)
        return Parameters.parse(name, tmp_path)
    return table if name == "table" else Parameters.parse(table.space())


def test_every_form_gives_the_same_space(parameters):
    assert set(parameters.names) == {*DEFAULTS, "factor"}
    assert parameters.defaults() == pytest.approx(DEFAULTS)
    assert plain(parameters.space().get_default_configuration()) == pytest.approx(DEFAULTS)
    assert samples(parameters) == samples(from_table(TABLE))


def test_samples_keep_the_conditions_and_are_plain():
    drawn = samples(from_table(TABLE))
    assert {type(value) for values in drawn for value in values.values()} == {str, int, float}
    assert {(values["restart"], "factor" in values, "unit" in values) for values in drawn} == {
        ("luby", False, True),
        ("none", False, False),
        ("geometric", True, True),
    }
    assert {values["restart"] for values in drawn if values["depth"] == 1} == {"luby", "geometric"}


@pytest.mark.parametrize("choices", [["auto", 3], [True, "auto"], [True, False], ["1", "02"]])
def test_choices_come_out_as_they_were_written(choices):
    drawn = samples(Parameters.parse({"x": {"choices": choices}}), 20)
    assert {repr(values["x"]) for values in drawn} == set(map(repr, choices))


def test_each_value_is_one_word(tmp_path):
    values = {**DEFAULTS, "restart": "a b; c"}
    assert from_table(TABLE).words(values) == ["--restart=a b; c", "--noise=0.1", "--depth=5", "--unit=10"]
    assert from_text(tmp_path, FILES["parameters.txt"]).words(values) == [
        "--a b; c",
        "--noise",
        "0.1",
        "-v",
        "-d5",
        "10",
    ]
    assert from_table("x = { choices = [true, false] }").words({"x": False}) == ["--x=false"]
    assert from_text(tmp_path, 'x "" c ("", "--fast")').words({"x": ""}) == []


def test_a_bound_may_be_another_parameter(tmp_path):
    parameters = from_text(tmp_path, 'ants "" i (5, 9)\nrank "" i ("ants", 12)\nelite "" i (1, ants)\n')
    drawn = [parameters.defaults(), *samples(parameters)]
    assert all(values["elite"] <= values["ants"] <= values["rank"] for values in drawn)
    assert max(values["elite"] for values in drawn) == 9


def test_irace_starts_from_a_configuration_that_is_allowed(tmp_path):
    assert from_text(tmp_path, 'x "" c (a, b)\n[forbidden]\nx == "a"').defaults() == {"x": "b"}


COMPARISONS = st.builds(
    "{} {} {}".format,
    st.sampled_from("ab"),
    st.sampled_from(["<", "<=", ">", ">=", "!="]),
    st.sampled_from(["0", "1", "2", "2.5", "3", "7"]),
)
EXPRESSIONS = st.recursive(
    COMPARISONS,
    lambda inner: (
        st.builds("!({})".format, st.builds("{} & a > 1".format, inner))
        | st.builds("({} {} {})".format, inner, st.sampled_from("&|"), inner)
    ),
    max_leaves=3,
).filter(lambda text: "!(" not in text or "!=" not in text)


@given(EXPRESSIONS)
def test_conditions_mean_what_python_makes_of_them(tmp_path_factory, expression):
    text = f'a "" i (1, 3)\nb "" i (1, 3)\nchild "" c (x) | {expression}'
    parameters = from_text(tmp_path_factory.mktemp("space"), text)
    in_python = expression.replace("&", "and").replace("|", "or").replace("!(", "not (")
    for values in [parameters.defaults(), *samples(parameters, 30)]:
        assert ("child" in values) == eval(in_python, dict(values))


def test_forbidden_ranges_and_orders_forbid_no_more_than_they_say(tmp_path):
    space = from_text(tmp_path, "a ordinal {low, mid, high} [low]\nb [1, 4] [1]i\n{a >= mid && b > 2}").space()
    for a, b in itertools.product(["low", "mid", "high"], range(1, 5)):
        if a != "low" and b > 2:
            with pytest.raises(ForbiddenValueError):
                Configuration(space, {"a": a, "b": b})
        else:
            Configuration(space, {"a": a, "b": b})
    drawn = samples(from_table("n = { range = [1, 6], default = 1 }\nforbidden = [{ n = { range = [3, 5] } }]"))
    assert {values["n"] for values in drawn} == {1, 2, 6}


def test_files_of_older_configspace_open(tmp_path):
    entries = [
        {"name": "x", "type": "uniform_int", "log": False, "lower": 0, "upper": 9, "default": 0, "q": None},
        {"name": "y", "type": "categorical", "choices": ["a", "b"], "default": "b", "probabilities": None},
        {"name": "z", "type": "constant", "value": 7},
    ]
    parameters = from_text(tmp_path, json.dumps({"hyperparameters": entries}), "old.json")
    assert parameters.defaults() == plain(parameters.space().get_default_configuration()) == {"x": 0, "y": "b", "z": 7}


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("", "no parameter"),
        ("x = 3", "must be like"),
        ("smt.relevancy = { choices = [0, 1] }", "goes in quotes"),
        ("x = { range = [2, 1] }", "lower number to a higher"),
        ("x = { range = [0, inf] }", "lower number to a higher"),
        ('x = { range = ["a", 1] }', "two numbers"),
        ("x = { range = [0, 1], log = true }", "above 0"),
        ("x = { range = [0, 1], default = 0.5 }", r"\[0.0, 1.0\]"),
        ("x = { range = [0, 1], default = 2 }", "from 0 to 1"),
        ("x = { range = [0, 1], defualt = 1 }", "'defualt'"),
        ('x = { choices = "ab" }', "a list"),
        ("x = { choices = [1, 1] }", "all different"),
        ("x = { choices = [1, 2], default = 3 }", "one of '1', '2'"),
        ("x = { choices = [1, 2], when = { y = 1 } }", "unknown parameter 'y'"),
        ("x = { choices = [1, 2], when = { x = 1 } }", "depend on each other"),
        ("y = { choices = [1, 2] }\nx = { choices = [1, 2], when = { y = 3 } }", "3 is no choice of 'y'"),
        ("y = { range = [1, 2] }\nx = { choices = [1, 2], when = { y = 3 } }", "goes from 1 to 2"),
        ("x = { choices = [1, 2] }\nforbidden = [{ x = 1 }]", "defaults are a forbidden"),
    ],
)
def test_a_faulty_table_is_refused_with_its_cause(text, message):
    with pytest.raises(InputError, match=message):
        from_table(text)


@pytest.mark.parametrize(
    ("name", "text", "message"),
    [
        ("a.pcs", "x [0, 1] [0]\n\ny [0, 1]", "line 3: 'y"),
        ("a.pcs", "x [0, 1] [0]\nx [0, 1] [0]", "'x' is defined twice"),
        ("a.pcs", "x [0, 1] [0]\ny | x > 0", "unknown parameter 'y'"),
        ("a.txt", 'x "" r (0, 1)\ny "" r (0, 1) | x + 1 > 2', "line 2: .*not calculate"),
        ("a.txt", 'x "" r (0, 1)\ny "" r (0, "x * 2")', "line 2: 'x . 2' is not a number"),
        ("a.txt", 'x "" r (0, "y")\ny "" r (0, "x")', "line 1"),
        ("a.txt", 'x "" c (a, b)\ny "" q (0, 1)', "line 2"),
        ("a.yaml", "a: [", "ConfigSpace"),
        ("a.json", "{}", "'hyperparameters' is missing"),
        ("a.json", '{"hyperparameters": [{"name": "x", "type": "constant", "value": 1}], "conditions": [{}]}', "child"),
    ],
)
def test_a_faulty_file_is_refused_with_its_name_and_line(name, text, message, tmp_path):
    with pytest.raises(InputError, match=f"{name}: .*{message}"):
        from_text(tmp_path, text, name)


def test_a_missing_file_is_named(tmp_path):
    with pytest.raises(InputError, match=r"gone\.pcs: cannot read"):
        Parameters.parse("gone.pcs", tmp_path)


def test_solving_needs_no_configspace(tmp_path):
    from_table(TABLE).space().to_yaml(tmp_path / "a.yaml")
    code = "import sys; from alors.portfolios.spaces import *; p = Parameters.parse(sys.argv[1]); p.words(p.defaults())"
    code += "; sys.exit('ConfigSpace' in sys.modules)"
    subprocess.run([sys.executable, "-c", code, tmp_path / "a.yaml"], check=True)
