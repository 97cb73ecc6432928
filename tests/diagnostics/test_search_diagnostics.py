import numpy as np
import pandas as pd
import pytest
from diagnostic_cases import RNG, noise, two_kinds

from alors import Scenario
from alors.diagnostics.configurations import late_gain, niches, workload_speed_up
from alors.diagnostics.parameters import parameter_importance


def after_a_search(**search):
    return Scenario(two_kinds()[0], cutoff=100, source={"search": search})


def tried(score, count=60):
    rng = RNG(0)
    draws = [{"rate": rng.random(), "cuts": bool(rng.integers(2)), "idle": int(rng.integers(9))} for _ in range(count)]
    return [{"member": "m", "parameters": draw, "score": score(draw) + rng.normal(0, 0.1)} for draw in draws]


def test_only_the_parameters_that_move_the_score_matter():
    defaults = {"m": {"rate": 0.5, "cuts": False, "idle": 0, "fixed": "x"}}
    search = {"defaults": defaults, "tried": tried(lambda draw: 2 * draw["rate"] - draw["cuts"])}
    table = parameter_importance(after_a_search(**search), 0)
    assert table["matters"].to_dict() == {"rate": True, "cuts": True, "idle": False}
    assert table.loc["rate", "best"] < 0.3 and table.loc["cuts", "best"] is True


def test_no_parameter_matters_on_noise_and_none_is_judged_on_a_handful():
    assert not parameter_importance(after_a_search(tried=tried(lambda _: 0)), 0)["matters"].any()
    assert parameter_importance(after_a_search(tried=tried(lambda draw: draw["rate"], 5)), 0).empty


def test_without_a_record_of_the_search_the_table_tells_which_parameter_matters():
    draws = {f"c{place}": one["parameters"] for place, one in enumerate(tried(lambda _: 0, 30))}
    times = pd.DataFrame({name: 1 + draw["rate"] + RNG(1).random(10) for name, draw in draws.items()})
    table = parameter_importance(Scenario(times, cutoff=10, configurations=draws), 0)
    assert table.index[table["matters"]].tolist() == ["rate"]


def test_an_algorithm_is_good_for_a_kind_only_if_its_wins_gather_there():
    times, features = two_kinds()
    table = niches(Scenario(times, features))
    assert table["good_for"].str.extract("(side .)", expand=False).tolist() == ["side ≤", "side >"]
    assert table["best_on"].tolist() == table["instances"].tolist() == [40, 40]
    assert niches(Scenario(times, noise(80, *"abcdefgh")))["good_for"].tolist() == ["", ""]


def test_a_workload_pays_its_overhead_and_a_failed_default_takes_its_limit():
    times = pd.DataFrame({"default": [np.inf, 6, 4], "tuned": [1, np.nan, 9]}, ["p", "q", "r"])
    search = {"workload": {"p": "tuned", "q": "default", "r": "default"}}
    options = {"configurations": {"tuned": {"x": 1}}, "source": {"search": search}, "overhead": 1.0}
    assert workload_speed_up(Scenario(times, cutoff=10, **options)) == pytest.approx((10 + 6 + 4) / (2 + 7 + 5))
    assert np.isnan(workload_speed_up(Scenario(times, cutoff=10)))


@pytest.mark.parametrize(
    ("progress", "gain"),
    [
        ([[1, 9], [4, 8], [10, 6]], 0.25),
        ([[1, 9], [10, 9]], 0),
        ([[1, 6], [4, 30], [10, 6]], 0),
        ([[10, 9]], np.nan),
        ([], np.nan),
    ],
)
def test_the_late_gain_is_that_of_the_second_half(progress, gain):
    assert late_gain(after_a_search(progress=progress)) == pytest.approx(gain, nan_ok=True)
