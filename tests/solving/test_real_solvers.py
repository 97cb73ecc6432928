"""From collecting to a solution file, with each real solver that is installed."""

import gzip
import subprocess
import sys

import pytest
from made_portfolios import journal_runs, table, write_portfolio
from solver_cases import CNF, LP, MIP, SAT, SCRIPT, SMT, UNDECIDED, hard, need, write

from alors import Alors, Solver
from alors.portfolios.known import GAP
from aslib_loaders import load_portfolio

pytestmark = pytest.mark.filterwarnings("ignore::alors.DataWarning")
CATALOGUE = {"p0033": 3089, "egout": 568.1007, "flugpl": 1201500}


@pytest.fixture
def trained(alors, tmp_path):
    def train(name, instances, **options):
        need(name)
        portfolio = write_portfolio(tmp_path, {name: table(solver=name)}, instances, shared=False, **options)
        assert alors("collect", portfolio).exit_code == 0
        Alors().fit(load_portfolio(portfolio)).save(tmp_path / "model")
        return Solver(portfolio, tmp_path / "model")

    return train


@pytest.mark.parametrize("name", MIP)
def test_mip_solvers_give_the_catalogues_optimum_and_solve_no_file_that_is_cut(name, trained, data, tmp_path):
    output = tmp_path / "solution"
    with trained(name, {"a.lp": LP}) as solver:
        for program, optimum in CATALOGUE.items():
            packed = data / "instances" / "miplib3" / f"{program}.mps.gz"
            result = solver.solve(packed, output)
            assert (result.answer, result.value) == ("optimum", pytest.approx(optimum, rel=GAP))
            assert str(int(optimum)) in output.read_text()
            output.unlink()
            text = gzip.decompress(packed.read_bytes()).decode()
            assert not solver.solve(write(tmp_path / "cut.mps", text[: text.index("\nBOUNDS")]), output).solved
            assert not output.exists()


@pytest.mark.parametrize("name", MIP)
def test_a_mip_solver_that_is_stopped_gives_its_best_solution(name, trained, tmp_path):
    with trained(name, {"a.lp": LP}, cutoff=1, keys="quality = { maximize = false }") as solver:
        result = solver.solve(hard(name, tmp_path), tmp_path / "solution")
    assert (result.solved, result.answer) == (True, None)
    assert str(round(result.value)) in (tmp_path / "solution").read_text()


@pytest.mark.parametrize("name", SMT)
def test_unknown_never_wins(name, trained, tmp_path):
    with trained(name, {"a.smt2": SCRIPT + "(check-sat)", "b.smt2": UNDECIDED}) as solver:
        assert [run.status for run in journal_runs(tmp_path)] in (["ok", "other"], ["other", "ok"])
        assert solver.solve(write(tmp_path / "new.smt2", SCRIPT + "(check-sat)\n")).answer == "sat"
        assert not solver.solve(write(tmp_path / "new.smt2", UNDECIDED + "\n")).solved


@pytest.mark.parametrize("name", SAT)
def test_sat_solvers_give_an_assignment(name, trained, tmp_path):
    with trained(name, {"a.cnf": "p cnf 1 1\n1 0\n"}) as solver:
        assert solver.solve(write(tmp_path / "new.cnf", CNF), tmp_path / "solution").answer == "sat"
    assert "-1 2 0" in (tmp_path / "solution").read_text()


def test_a_packed_pipe_is_solved(trained, tmp_path):
    trained("glpk", {"a.lp": LP}).close()
    words = [sys.executable, "-m", "alors", "solve", tmp_path / "portfolio.toml", tmp_path / "model", "-", "--json"]
    done = subprocess.run(words, input=gzip.compress(LP.encode()), capture_output=True, check=True)
    assert b'"answer": "optimum"' in done.stdout


def test_a_command_that_calls_a_known_solver_is_stopped_by_that_solvers_signal(alors, tmp_path):
    need("cbc")
    instances = {"a.lp": hard("cbc", tmp_path).read_text()}
    keys = "quality = { maximize = false }"
    portfolio = write_portfolio(tmp_path, {"plain": lambda _: "cbc {instance} solve"}, instances, cutoff=1, keys=keys)
    alors("collect", portfolio)
    assert load_portfolio(portfolio).performance.iat[0, 0] < float("inf")
