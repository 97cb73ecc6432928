"""Given plans, played with real processes."""

import pandas as pd
import pytest
from made_portfolios import BURN, are_gone, calls, noted_pids, shell, write_portfolio

from alors import Alors, Scenario, Solver
from alors.scheduling import Schedule
from alors.solving.line_up import LineUp
from alors.solving.planners import ModelPlanner

SOLVERS = {
    "good": shell("echo answer of $0; echo noise >&2; exit 10"),
    "other": shell("echo answer of $0; exit 20"),
    "slow": shell(f"echo partial; echo $$ >> pids; {BURN}"),
    "crashing": shell("echo a long line that must not reach the user; kill -SEGV $$"),
    "patient": shell("until test -s pids; do sleep 0.02; done; echo answer of $0; exit 10"),
}
pytestmark = pytest.mark.filterwarnings("ignore::alors.DataWarning")
SAT = 'solved = { 10 = "sat", 20 = "unsat" }'
FEATURES = shell("""echo '{"size": 2}'""")


@pytest.fixture
def solve(tmp_path, monkeypatch):
    def solve(plan, informed=None, ranking=(), solvers=SOLVERS, keys=SAT, features=FEATURES, cutoff=300):
        portfolio = write_portfolio(tmp_path, solvers, ["a"], cutoff, features, keys)
        measure = {"maximize": "true" in keys} if "quality" in keys else {"cutoff": cutoff}
        runs = pd.DataFrame(0.1, range(2), list(solvers))
        Alors(random_state=0).fit(Scenario(runs, **measure)).save(tmp_path / "model")
        monkeypatch.setattr(LineUp, "steps", property(lambda line_up: list(line_up.all_steps.values())))
        monkeypatch.setattr(ModelPlanner, "plan", lambda _, features: informed if features and informed else plan)
        monkeypatch.setattr(ModelPlanner, "ranking", lambda *_: ranking)
        with Solver(portfolio, tmp_path / "model") as solver:
            solution = solver.solve(tmp_path / "instances" / "a")
        return (solution.exit_code, solution.stdout) if solution.solved else None

    return solve


def test_a_presolver_that_succeeds_saves_the_features(solve, tmp_path):
    assert solve(Schedule(presolve=(("good", 5),), steps=("features",), main="other")) == (10, "answer of good\n")
    assert calls(tmp_path) == ["good a"]


def test_the_features_decide_what_follows_them(solve, tmp_path):
    blind = Schedule(presolve=(("slow", 0.05),), steps=("features",), main="good")
    informed = Schedule(presolve=(("slow", 0.05),), steps=("features",), hedges=(("crashing", 1),), main="other")
    assert solve(blind, informed) == (20, "answer of other\n")
    assert (tmp_path / "calls.log").read_text().splitlines() == ["slow a", "features a", "crashing a", "other a"]


@pytest.mark.parametrize("features", [shell("exit 1"), shell("echo garbage"), shell(BURN), lambda _: "./absent"])
def test_without_features_the_plan_goes_on(solve, features):
    blind = Schedule(steps=("features",), main="good")
    informed = Schedule(steps=("features",), main="other")
    assert solve(blind, informed, features=features, cutoff=0.6) == (10, "answer of good\n")


def test_a_crashed_solver_hands_its_time_to_the_next_best_and_is_not_tried_again(solve, tmp_path):
    plan = Schedule(presolve=(("crashing", 1),), main="crashing")
    assert solve(plan, ranking=["crashing", "other", "good"]) == (20, "answer of other\n")
    assert calls(tmp_path) == ["crashing a", "other a"]


def test_the_cutoff_ends_the_plan(solve, tmp_path):
    assert solve(Schedule(presolve=(("slow", 0.07),), main="slow"), ranking=["good"], cutoff=0.3) is None
    assert calls(tmp_path) == ["slow a", "slow a"]


def test_the_first_lane_to_succeed_stops_the_others(solve, tmp_path):
    plan = Schedule(steps=("features",), main="slow", alongside=(Schedule(steps=("features",), main="patient"),))
    assert solve(plan) == (10, "answer of patient\n")
    assert are_gone(noted_pids(tmp_path, 1))
    assert calls(tmp_path) == ["features a", "patient a", "slow a"]


def test_a_lane_without_steps_does_not_wait_for_the_features(solve, tmp_path):
    plan = Schedule(steps=("features",), main="good", alongside=(Schedule(main="patient"),))
    assert solve(plan, features=SOLVERS["slow"]) == (10, "answer of patient\n")
    assert are_gone(noted_pids(tmp_path, 1))


@pytest.mark.parametrize(("maximize", "best"), [("true", "value 9\n"), ("false", "value 1\n")])
def test_with_a_quality_all_lanes_finish_and_the_best_counts(solve, maximize, best):
    solvers = {"low": shell("echo value 1"), "high": shell("sleep 0.2; echo value 9"), "broken": shell("exit 1")}
    plan = Schedule(main="broken", alongside=(Schedule(main="high"),))
    quality = rf"quality = {{ pattern = 'value (\d+)', maximize = {maximize} }}"
    assert solve(plan, ranking=["broken", "high", "low"], solvers=solvers, keys=quality) == (0, best)
