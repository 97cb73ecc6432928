"""Answers that can be trusted: votes, checks, solution files, and solvers that change."""

import json
import os
from pathlib import Path

import pytest
from made_portfolios import BURN, calls, journal_runs, shell, table, write_portfolio

from aslib_loaders import load_portfolio

pytestmark = pytest.mark.filterwarnings("ignore::alors.DataWarning")
SLOWLY = "i=0; while [ $i -lt 10000 ]; do i=$((i+1)); done"
HONEST = shell(f"{SLOWLY}; echo s SATISFIABLE; echo v $0; exit 10")
LIAR = shell("echo s UNSATISFIABLE; exit 20")
CHECK = """check = ["sh", "-c", 'grep -q "^v" "$0"', "{output}"]"""
COST = r"quality = { pattern = 'cost (\S+)', maximize = false }"


@pytest.fixture
def trained(alors, tmp_path, monkeypatch):
    """Collects and fits, and returns a function that solves a new instance."""

    def trained(solvers, instances="ab", **options):
        path = write_portfolio(tmp_path, solvers, instances, **options)
        assert alors("collect", path).exit_code == alors("fit", path, "-o", "model").exit_code == 0
        calls(tmp_path)
        return lambda *words, **input: alors("solve", path, "model", "new", *words, **input)

    monkeypatch.chdir(tmp_path)
    Path("new").write_text("2")
    return trained


def writer(script):
    return lambda name: ["sh", "-c", script, name, "{instance}", "{output}"]


def test_a_solver_that_was_outvoted_is_never_run(trained, tmp_path):
    solve = trained({"liar": LIAR, "b": HONEST, "c": HONEST})
    assert solve("--cores", 3).stdout.startswith("s SATISFIABLE")
    assert "liar new" not in calls(tmp_path)


def test_after_a_tie_solve_asks_for_a_check_or_an_exclusion(trained):
    solve = trained({"liar": LIAR, "honest": HONEST})
    assert "no solver can be trusted" in solve().stderr
    assert solve("--exclude", "liar").exit_code == 10


def test_the_check_outranks_the_vote(trained, tmp_path):
    solve = trained({"liar": LIAR, "second_liar": LIAR, "honest": HONEST}, keys=CHECK)
    assert load_portfolio(tmp_path / "portfolio.toml").solved.sum().tolist() == [0, 0, 2]
    assert solve("--cores", 3).stdout == "s SATISFIABLE\nv honest\n"


def test_a_result_that_the_check_rejects_in_use_is_not_given(trained):
    sloppy = shell('echo s SATISFIABLE; grep -q 1 "$1" && echo v; exit 10')
    result = trained({"sloppy": sloppy, "honest": HONEST}, keys=CHECK)()
    assert "sloppy failed: the check rejected" in result.stderr
    assert result.stdout.endswith("v honest\n")


def test_a_check_that_is_added_later_repeats_the_successes(alors, tmp_path):
    solvers = {"liar": LIAR, "broken": shell("exit 3")}
    alors("collect", write_portfolio(tmp_path, solvers, "a"))
    calls(tmp_path)
    assert "check rejected" in alors("collect", write_portfolio(tmp_path, solvers, "", keys=CHECK)).stderr
    assert calls(tmp_path) == ["liar a"]


def test_a_missing_answer_is_no_success_beside_solvers_that_answer(alors, tmp_path):
    solvers = {"silent": shell("true"), "moody": shell('grep -q 1 "$1" && echo sat || echo done')}
    path = write_portfolio(tmp_path, solvers | {"wrapper": shell("echo hello; ./absent | cat")}, {"a": "1", "b": "2"})
    alors("collect", path)
    assert load_portfolio(path).solved.to_numpy().tolist() == [[0, 1, 0], [0, 0, 0]]


def test_runs_side_by_side_do_not_share_a_scratch_file(alors, tmp_path):
    (tmp_path / "work.tmp").write_text("left by an earlier run")
    solver = shell('cp "$1" work.tmp; sleep 0.2; echo cost $(cat work.tmp)')
    path = write_portfolio(tmp_path, {"one": solver}, {name: name for name in "1234"}, keys=COST, shared=False)
    alors("collect", path, "--jobs", 4)
    assert load_portfolio(path).performance["one"].tolist() == [1, 2, 3, 4]


def test_the_output_is_the_winners_file_alone(trained):
    solvers = {name: writer(f'echo $0 > "$2"; sleep 0.{cost}; echo cost {cost}') for cost, name in enumerate("xyz", 1)}
    result = trained(solvers, "a", keys=COST, shared=False)("--cores", 3, "--output", "best.sol", "--json")
    facts = json.loads(result.stdout)
    assert facts.pop("time") > 0
    assert facts == {"solved": True, "algorithm": "x", "answer": None, "value": 1, "stdout": "cost 1\n"}
    assert Path("best.sol").read_text() == "x\n"


def test_a_failed_solve_leaves_the_output_as_it_was(trained):
    solve = trained({"one": writer('echo half > "$2"; grep -q 1 "$1"')})
    Path("old.sol").write_text("old")
    assert solve("--output", "old.sol").exit_code == 124
    assert Path("old.sol").read_text() == "old"


def test_no_output_replaces_a_file_of_the_portfolio(alors, trained):
    Path("fast.opt").write_text("options")
    solve = trained({"one": lambda _: "grep -f fast.opt -v {instance}"})
    os.link("fast.opt", "link")
    for victim in ("portfolio.journal.jsonl", "instances/a", "fast.opt", "link", "portfolio.toml"):
        before = Path(victim).read_bytes()
        assert "another name" in alors("fit", "portfolio.toml", "-o", victim).stderr
        assert "another name" in solve("--output", victim).stderr
        assert Path(victim).read_bytes() == before
    assert all("another name" in solve("--output", victim).stderr for victim in ("model", "new"))


def test_a_changed_options_file_is_told_by_solve_and_repeats_the_runs(alors, trained):
    Path("fast.opt").write_text("options")
    solve = trained({"one": lambda _: "nice grep --file=fast.opt -v {instance}"})
    Path("fast.opt").touch()
    assert solve().stderr == ""
    Path("fast.opt").write_text("other options")
    assert "'one' has changed since the model" in solve().stderr
    assert json.loads(alors("collect", "portfolio.toml", "--json").stdout)["made"] == 2


def test_a_log_that_a_command_names_is_not_taken_for_a_change(alors, tmp_path):
    (tmp_path / "log").touch()
    path = write_portfolio(tmp_path, {"one": lambda _: f"tee -a {tmp_path / 'log'}"}, shared=False)
    alors("collect", path)
    assert json.loads(alors("collect", path, "--json").stdout)["made"] == 0


def test_solve_falls_back_on_a_member_that_the_model_lacks(trained, tmp_path):
    old = shell('grep -q 1 "$1"')
    solve = trained({"old": old})
    write_portfolio(tmp_path, {"old": old, "newcomer": shell("echo solved")})
    result = solve()
    assert result.stdout == "solved\n"
    assert "does not know 'newcomer'" in result.stderr


def test_an_anytime_solver_keeps_its_value_until_the_cutoff_changes(alors, trained, tmp_path):
    solvers = {
        "one": table(command=shell(f"trap 'echo o 10; exit' TERM; echo o 90; {BURN}"), quality={"maximize": False})
    }
    solve = trained(solvers, "a", cutoff=0.05)
    assert load_portfolio("portfolio.toml").performance.iat[0, 0] == 10
    assert json.loads(solve("--json", "--cutoff", 1000, "--deadline", 0.5).stdout)["value"] == 10
    for cutoff in (0.1, 0.02):
        alors("collect", write_portfolio(tmp_path, solvers, "", cutoff))
        assert journal_runs(tmp_path)[-1].limit == cutoff


def test_a_run_that_found_the_disk_full_is_made_again(alors, tmp_path):
    path = write_portfolio(tmp_path, {"one": shell("test -e room || cat $1 > /dev/full")}, "a")
    assert "disk full" in alors("collect", path).stderr
    (tmp_path / "room").touch()
    alors("collect", path)
    assert load_portfolio(path).solved.iat[0, 0] == 1
