import pytest
from made_runners import SimulatedRunner

from alors.collecting.strategy import InOrder, Request
from alors.solving.loop import make_runs


def requests(*limits):
    return [Request(f"i{number}", "a", limit) for number, limit in enumerate(limits)]


def test_all_slots_are_kept_busy():
    runner = SimulatedRunner(lambda request: 1, slots=4)
    make_runs(InOrder(requests(*[5] * 12)), runner)
    assert (len(runner.results), runner.clock) == (12, 3)


@pytest.mark.parametrize("slots", [1, 3, 20])
def test_runs_under_way_count_at_their_limits(slots):
    runner = SimulatedRunner(lambda request: 99, slots)
    make_runs(InOrder(requests(*[4] * 10)), runner, budget=10)
    assert runner.spent == 8


def test_a_run_waits_for_the_time_that_others_leave_and_is_left_out_if_that_is_too_little():
    runner = SimulatedRunner(lambda request: 1, slots=4)
    make_runs(InOrder(requests(6, 6, 9, 2)), runner, budget=10)
    assert [result.request.instance for result in runner.results] == ["i0", "i1", "i3"]


def test_room_is_left_for_runs_that_pass_their_limits():
    runner = SimulatedRunner(lambda request: 99, slots=2)
    runner.overrun = 0.5
    make_runs(InOrder(requests(5, 5)), runner, budget=10)
    assert runner.spent == 5
