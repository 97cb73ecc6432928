"""How the end of a run is read, and how answers are weighed against each other."""

import pytest
from hypothesis import given
from hypothesis import strategies as st

from alors.portfolios.file import read_portfolio
from alors.portfolios.trust import Doubts
from alors.portfolios.votes import Claim, find_dispute
from alors.running.jobs import Outcome

SAT = 'solved = { 10 = "sat", 20 = "unsat" }'
YES_NO = "answers = { yes = 'found', no = 'not found' }"
COST = r"quality = { pattern = 'cost (\S+)', maximize = false }"


@pytest.mark.parametrize(
    ("keys", "program", "printed", "code", "expected"),
    [
        ("", "x", "s SATISFIABLE", 10, "sat"),
        ("", "x", "o 3\ns OPTIMUM FOUND", 30, "optimum"),
        ("", "x", "s UNKNOWN", 0, "other"),
        ("", "x", "unknown", 0, "other"),
        ("solved = [0]", "x", "unknown", 0, "other"),
        ("", "x", 'unsat\n(error "model is not available")', 1, "unsat"),
        ("", "x", '(error "unknown constant")\nsat', 0, "other"),
        ("", "x", "s SATISFIABLE", 3, "other"),
        ("", "x", "s SATISFIABLE", 139, "crash"),
        ("", "x", "", 135, "crash"),
        ("", "x", "", 137, "crash"),
        ("", "x", "", 0, None),
        (SAT, "x", "", 20, "unsat"),
        (SAT, "x", "s SATISFIABLE", 20, "other"),
        (SAT, "minisat", "", 10, "sat"),
        (YES_NO, "x", "found\nnot found", 7, "no"),
        (YES_NO, "x", "not found\nfound", 0, "yes"),
        (YES_NO, "x", "s SATISFIABLE", 0, "other"),
        ("", "nice -n 5 /opt/cbc", "Result - Stopped on time limit", 0, "other"),
        ("", "scip -f", "error reading file", 0, "other"),
        (COST, "cbc", "Result - Stopped on time limit\ncost 4", 0, None),
        (COST, "x", "cost nan", 0, "other"),
    ],
)
def test_a_run_is_judged_by_its_output_and_its_exit_code(tmp_path, keys, program, printed, code, expected):
    path = tmp_path / "p.toml"
    path.write_text(f'cutoff = 1\n{keys}\n[algorithms]\none = "{program} {{instance}}"')
    judge = read_portfolio(path).members["one"].judge
    verdict = judge.verdict(judge.read(Outcome("exit", code, lines=f"{printed}\n")), "exit", code)
    assert (verdict.answer if verdict.status == "ok" else verdict.status) == expected


def claim(name, answer, value=None, **fields):
    return Claim(name, name.partition("#")[0], answer, value, **fields)


@pytest.mark.parametrize(
    ("claims", "lost", "tied"),
    [
        ([claim("a", "sat", 9), claim("b", "optimum", 7), claim("c", "SATISFIABLE")], "", ""),
        ([claim("a", "optimum", 7), claim("b", "optimum", 7), claim("c", "optimum", 8)], "c", ""),
        ([claim("a", "optimum", 100_000), claim("b", "optimum", 100_001)], "", "a b"),
        ([claim("a", "optimum", 100_000, has_gap=True), claim("b", "optimum", 100_001)], "", ""),
        ([claim("a", "sat"), claim("b", "optimum", 1), claim("c", "unsat")], "c", ""),
        ([claim("a", "sat", accepted=True), claim("b", "unsat"), claim("c", "unsat")], "b c", ""),
        ([claim("a", "sat", accepted=True), claim("b", "unsat", accepted=True)], "b", ""),
        ([claim("a", "sat"), claim("b", "sat"), *(claim(f"c#{n}", "unsat") for n in (1, 2, 3))], "c#1 c#2 c#3", ""),
        ([claim("a", "sat"), claim("a#1", "unsat"), claim("a#2", "unsat")], "a#1 a#2", ""),
    ],
)
def test_votes(claims, lost, tied):
    dispute = find_dispute(claims)
    sides = (dispute.lost, dispute.tied) if dispute else ((), ())
    assert [" ".join(sorted(each.algorithm for each in side)) for side in sides] == [lost, tied]


def test_a_checked_solution_refutes_a_worse_optimum():
    claims = [claim("a", "sat", 5, accepted=True), *(claim(name, "optimum", 6, accepted=True) for name in "bc")]
    assert find_dispute(claims, maximize=False).lost == set(claims[1:])
    assert find_dispute(claims, maximize=True) is None


@given(st.lists(st.tuples(st.sampled_from(["sat", "unsat", "optimum"]), st.sampled_from([1, 2]), st.booleans())))
def test_the_claims_that_survive_agree(said):
    claims = [claim(str(n), answer, value, accepted=checked or None) for n, (answer, value, checked) in enumerate(said)]
    if dispute := find_dispute(claims, maximize=False):
        assert find_dispute([each for each in claims if each not in {*dispute.lost, *dispute.tied}], False) is None


def test_a_tie_ends_when_the_rival_is_shown_wrong_or_left_out():
    ties = {"a": ["b"], "b": ["a"]}
    assert Doubts([], [], ties).needing_check("ab") == {"a", "b"}
    assert "a" not in Doubts([], [], ties).needing_check("a")
    assert Doubts(["b"], [], ties).needing_check("ab") == {"b"}
