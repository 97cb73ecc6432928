"""The example, and what the benchmarks on real solvers share with it."""

import random
import runpy
import shutil
from pathlib import Path

import pytest

from alors.portfolios.file import read_portfolio

ROOT = Path(__file__).parents[1]
EXAMPLE = runpy.run_path(str(ROOT / "examples" / "mip_families.py"))


@pytest.mark.parametrize("family", EXAMPLE["FAMILIES"], ids=lambda family: family.__name__)
def test_each_family_gives_a_program_with_integers_and_a_bounded_relaxation(family, tmp_path):
    highspy = pytest.importorskip("highspy")
    (tmp_path / "a.lp").write_text(family(random.Random(0)))
    solver = highspy.Highs()
    solver.setOptionValue("output_flag", False)
    solver.setOptionValue("solve_relaxation", True)
    assert solver.readModel(str(tmp_path / "a.lp")) == highspy.HighsStatus.kOk
    assert highspy.HighsVarType.kInteger in solver.getLp().integrality_
    solver.run()
    assert solver.getModelStatus() == highspy.HighsModelStatus.kOptimal


def test_new_instances_are_not_the_training_ones_and_come_again(tmp_path):
    texts = {}
    for folder in ("training", "new", "again/new"):
        EXAMPLE["generate"](tmp_path / folder, 2)
        texts[folder] = {path.read_text() for path in (tmp_path / folder).iterdir()}
    assert len(texts["training"] | texts["new"]) == 4 * len(EXAMPLE["FAMILIES"])
    assert texts["new"] == texts["again/new"]


def test_the_examples_members_agree_on_an_optimum(tmp_path):
    pytest.importorskip("swiglpk")
    pytest.importorskip("highspy").Highs.resetGlobalScheduler(True)  # Earlier tests fixed its number of threads.
    members = runpy.run_path(str(ROOT / "examples" / "mip_solvers.py"))
    (tmp_path / "a.lp").write_text("Maximize\n 3 x + 2 y\nSubject To\n 2 x + 2 y <= 3\nBinaries\n x y\nEnd\n")
    for name, member in read_portfolio(ROOT / "examples" / "portfolio.toml").members.items():
        assert members[name](str(tmp_path / "a.lp"), **member.parameters.defaults()) == "s OPTIMUM FOUND\no 3.0"


@pytest.mark.skipif(not shutil.which("minisat"), reason="minisat is not installed")
def test_a_bare_race_ends_with_the_first_answer_or_at_its_limit(tmp_path):
    pytest.importorskip("psutil")
    race = runpy.run_path(str(ROOT / "benchmarks" / "real" / "bare.py"))["race"]
    rng = random.Random(0)
    clauses = [" ".join(str(rng.choice([-1, 1]) * rng.randint(1, 600)) for _ in range(3)) for _ in range(2700)]
    (tmp_path / "hard.cnf").write_text("p cnf 600 2700\n" + "".join(f"{clause} 0\n" for clause in clauses))
    (tmp_path / "easy.cnf").write_text("p cnf 1 2\n1 0\n-1 0\n")
    both = [("minisat", {}), ("minisat", {"luby": False})]
    assert race(both, tmp_path / "easy.cnf", 10).answer == "unsat"
    stopped = race(both, tmp_path / "hard.cnf", 0.1)
    assert stopped.answer is None
    assert stopped.cpu >= 0.1
