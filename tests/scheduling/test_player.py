import math

import numpy as np
import pytest

from alors import FeatureStep, InputError, Schedule
from alors.scheduling.plan import Action, checked_cores, read_lane
from alors.scheduling.player import Replay, play, play_lanes

RECORD = Replay({"a": 30.0, "b": 4.0, "c": math.inf}, {"cheap": 2.0, "probe": 5.0}, {"probe": True})
STEPS = {"cheap": FeatureStep(("x",)), "probe": FeatureStep(("y",), ("cheap",))}


def actions(lane):
    return read_lane(lane, ["a", "b", "c"], STEPS, "i")


@pytest.mark.parametrize(
    ("lane", "finish"),
    [
        (["a"], 30),
        (["c", "b"], math.inf),
        ([["a", 10], "b"], 14),
        ([["b", 4], "a"], 4),
        ([["b", 3], ["b", 3], "a"], 36),
        ([["c", 1], "cheap", "b"], 7),
        (["cheap", "probe", "c"], 7),
        ([["c", 70], "a"], 100),
        ([["c", 71], "a"], math.inf),
        ([["c", 95], "cheap", "probe"], math.inf),
        ([], math.inf),
    ],
)
def test_a_lane_finishes_when_the_rules_say(lane, finish):
    assert play(actions(lane), RECORD, cutoff=100) == finish


def test_the_first_lane_to_solve_ends_the_plan():
    assert play_lanes([actions(["a"]), actions(["cheap", "b"]), actions(["c"])], RECORD, 100) == 6


def test_each_row_of_a_table_may_have_its_own_runs():
    table = Replay(np.array([[1.0, 9.0], [np.inf, 2.0], [np.inf, np.inf]]))
    lane = [Action(np.array([1, 0, 0]), np.array([3.0, 5.0, 1.0])), Action(np.array([0, 1, 1]))]
    assert play(lane, table).tolist() == [4, 7, math.inf]


def test_an_action_gets_no_more_than_the_time_left_and_none_follows_a_success():
    limits = []

    def attempt(action, limit):
        limits.append(limit)
        return action.name == "b", 6.0

    assert play([Action("a", 8), Action("b", 20), Action("c")], attempt, cutoff=15) == 12
    assert limits == [8, 9]


def test_a_schedule_lists_and_describes_its_lanes():
    plan = Schedule(presolve=(("b", 1.0),), steps=("cheap",), main="a", alongside=(Schedule(main="c"),))
    assert plan.lanes == [[["b", 1.0], "cheap", "a"], ["c"]]
    assert plan.to_list() == plan.lanes[0]
    assert plan.actions() == actions(plan.to_list())
    assert str(plan) == "b for 1 → features (cheap) → a | c"


@pytest.mark.parametrize("cores", [0, -1, 1.5, "2", None, True])
def test_cores_must_be_a_positive_whole_number(cores):
    with pytest.raises(InputError, match="cores must be"):
        checked_cores(cores)
