"""The adapters, on recorded output always, and on the real programs where they are installed."""

import gzip
import json
import re
import subprocess
import sys

import pytest
from solver_cases import BEST, CASES, CNF, FREE_MPS, LP, MIP, RECORDED, SCRIPT, SMT, hard, need, read, run, start, write

from alors.errors import InputError
from alors.portfolios.known import CONVENTIONAL_EVIDENCE, NAMES, known_solver, read_conventions
from alors.portfolios.spaces import Parameters, plain

EACH_CASE = [
    pytest.param(name, file, text, answer, value, id=f"{name} {file}")
    for file, text, solvers, answer, value in CASES
    for name in solvers
]


def check(finding, answer, value):
    assert (finding.answer, finding.value) == (answer, value and pytest.approx(value, rel=1e-9))
    assert bool(finding.reason) == (answer is None)


def easy(name, folder):
    """An instance with a solution, and what the solver must find."""
    if name in MIP:
        return write(folder / "a b's=c.lp", LP), "optimum", BEST
    if name in SMT:
        return write(folder / "a b's=c.smt2", SCRIPT + "(check-sat)"), "sat", None
    return write(folder / "a b's=c.cnf", CNF), "sat", None


def stopped_once_it_prints(pattern, name, folder, **options):
    with start(name, hard(name, folder), folder, **options) as process:
        printed = ""
        while (line := process.stdout.readline()) and not re.search(pattern, line):
            printed += line
        process.send_signal(known_solver(name).stop_signal)
        return printed + line + process.stdout.read()


@pytest.mark.parametrize(("name", "file", "text", "answer", "value"), EACH_CASE)
def test_recorded_output_gives_the_known_answer(name, file, text, answer, value):
    check(read(name, *json.loads(RECORDED.read_text())[f"{name} {file}"]), answer, value)


@pytest.mark.parametrize(("name", "file", "text", "answer", "value"), EACH_CASE)
def test_the_real_program_gives_the_known_answer(name, file, text, answer, value, tmp_path):
    need(name)
    check(read(name, *run(name, write(tmp_path / file, text), tmp_path)), answer, value)


@pytest.mark.parametrize("name", NAMES)
def test_a_solution_comes_whatever_the_files_are_called(name, tmp_path):
    need(name)
    instance, answer, value = easy(name, tmp_path)
    output = tmp_path / 'the "best" one.sol'
    exit_code, printed = run(name, instance, tmp_path, output, seed=3)
    check(read(name, exit_code, printed), answer, value)
    solution = printed if known_solver(name).prints_solution else output.read_text()
    assert re.search(r"\bx\W+3\b" if name in MIP else r"define-fun x" if name in SMT else "-1 2 0", solution)


@pytest.mark.parametrize("name", MIP)
@pytest.mark.parametrize(("file", "text"), [("cut.lp", LP), ("cut.mps", FREE_MPS), ("cut.LP.gz", LP)])
def test_a_program_that_is_cut_anywhere_is_refused(name, file, text, tmp_path):
    for length in range(len(text) - 1):
        assert "cut short" in known_solver(name).refusal(str(write(tmp_path / f"{length}{file}", text[:length])))


@pytest.mark.parametrize("name", [*MIP, *SMT, "minisat"])
def test_a_packed_file_that_is_cut_is_refused(name, tmp_path):
    (tmp_path / "cut.lp.gz").write_bytes(gzip.compress(LP.encode())[:-10])
    assert "cannot read" in known_solver(name).refusal(str(tmp_path / "cut.lp.gz"))


def test_minisat_gets_no_formula_that_lacks_a_clause(tmp_path):
    refusal = known_solver("minisat").refusal
    assert "2 of its 3 clauses" in refusal(str(write(tmp_path / "cut.cnf", CNF.removesuffix("-1 2 0\n") + "c 0\n")))
    assert refusal(str(write(tmp_path / "one-line.cnf", "p cnf 2 2\n1 0 2\t0"))) is None


@pytest.mark.parametrize(
    ("file", "text", "words", "value"),
    [("a.mps", FREE_MPS, [], None), ("a.mps", FREE_MPS, ["max"], 75), ("a.lp", LP.replace("General", "gen"), [], None)],
)
def test_cbc_in_a_plain_command_has_no_answer_to_a_file_that_it_misread(file, text, words, value, tmp_path):
    need("cbc")
    ended = subprocess.run(["cbc", write(tmp_path / file, text), *words, "solve"], capture_output=True, text=True)
    check(read("cbc", ended.returncode, ended.stdout), value and "optimum", value)


def test_cbc_gets_no_special_ordered_sets(tmp_path):
    instance = write(tmp_path / "sets.lp", LP.replace("End", "SOS\n S2:: x:1 y:2 z:3\nEnd"))
    assert "special ordered sets" in known_solver("cbc").refusal(str(instance))


@pytest.mark.parametrize("name", NAMES)
def test_built_in_configurations_run_and_agree(name, tmp_path):
    parameters = Parameters.parse(known_solver(name).parameters)
    instance, answer, value = easy(name, tmp_path)
    default = known_solver(name).invocation(str(instance), None, parameters.defaults(), 0)
    assert default == known_solver(name).invocation(str(instance), None, {}, 0)
    need(name)
    space = parameters.space()
    space.seed(0)
    for configuration in space.sample_configuration(6):
        exit_code, printed = run(name, instance, tmp_path, parameters=plain(configuration))
        check(read(name, exit_code, printed), answer, value)
        assert not re.search("unknown (parameter|option)|not available|invalid|no match", printed, re.IGNORECASE)


@pytest.mark.parametrize("name", ["highs", "scip", "cbc", "z3", "cvc5", "kissat", "cadical"])
def test_a_probe_ends_by_itself_with_its_features_and_no_answer(name, tmp_path):
    need(name)
    exit_code, printed = run(name, hard(name, tmp_path), tmp_path, probe=True)
    assert read(name, exit_code, printed).answer is None
    found = [re.findall(pattern, printed, re.MULTILINE) for pattern in known_solver(name).probe.values()]
    assert len([float(matches[-1]) for matches in found if matches]) >= len(found) - 1


@pytest.mark.parametrize(("name", "first_solution"), [("highs", r"% +\S+ +\d+ "), ("glpk", "found by heuristic")])
def test_a_stopped_run_keeps_its_best_value(name, first_solution, tmp_path):
    need(name)
    finding = read(name, None, stopped_once_it_prints(first_solution, name, tmp_path))
    assert finding.answer is None
    assert 0 < finding.value <= 5000


@pytest.mark.parametrize(
    ("name", "printed", "value"),
    [
        ("cbc", "Result - User ctrl-cuser ctrl-c\n\nObjective value:                12504.86506480\n", 12504.8650648),
        ("scip", "SCIP Status        : solving was interrupted [user interrupt]\nPrimal Bound       : +1.3e+04", 13e3),
        ("scip", "SCIP Status        : solving was interrupted [user interrupt]\nPrimal Bound       : +1e+20", None),
        ("scip", "r 0.0s|     1 |     0 |     3 |   0 | 1.341975e+01 | 1.137037e+01 |  18.02%| unknown", 11.37037),
    ],
)
def test_an_interrupted_run_has_a_value_and_no_answer(name, printed, value):
    check(read(name, None, printed), None, value)
    check(read(name, 0, printed), None, value)


@pytest.mark.parametrize(
    ("exit_code", "printed", "answer", "value"),
    [
        (10, "c hello\ns SATISFIABLE\nv 1 0", "sat", None),
        (20, "s UNSATISFIABLE\r", "unsat", None),
        (30, "o 90\no -10\ns OPTIMUM FOUND", "optimum", -10),
        (None, "o 90\no 10\ns UNKNOWN", None, 10),
        (0, "success\nsat\n(model)", "sat", None),
        (0, "unknown\nsat", None, None),
        (0, "timeout", None, None),
        (1, 'unsat\n(error "line 9: model is not available")', "unsat", None),
        (1, '(error "line 3: unknown constant y")\nsat', None, None),
        (1, 'sat\n(error "line 7: invalid command, EOF")', None, None),
        (None, "sat", None, None),
        (-11, "sat", None, None),
    ],
)
def test_conventions_are_read_from_any_command(exit_code, printed, answer, value):
    lines = [line for line in printed.split("\n") if re.search(CONVENTIONAL_EVIDENCE, line)]
    check(read_conventions(exit_code, "\n".join(lines)), answer, value)


def test_other_output_follows_no_convention():
    assert read_conventions(0, "saturated\ns is a letter\no dear") is None


def test_an_unknown_solver_is_refused_with_the_known_ones():
    with pytest.raises(InputError, match=r"'gurobi'.*'highs'"):
        known_solver("gurobi")


def test_an_adapter_imports_no_library_and_no_other_adapter():
    code = "import sys; from alors.portfolios import known, spaces; known.known_solver('cbc'); print(*sys.modules)"
    modules = subprocess.run([sys.executable, "-c", code], capture_output=True, text=True, check=True).stdout.split()
    assert not {"numpy", "ConfigSpace", "yaml", "alors.portfolios.known.scip"} & set(modules)
