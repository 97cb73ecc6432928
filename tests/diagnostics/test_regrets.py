import numpy as np
import pandas as pd
import pytest

from alors import Scenario, evaluate
from alors.diagnostics import where_it_loses
from alors.diagnostics.families import families_of


class AlwaysLeft:
    def fit(self, scenario):
        return self

    def recommend(self, features):
        return pd.Series("left", features.index)


def regrets_of(changed, without_features=(), need="nothing", **options):
    """On twenty instances in a row the pick is the best, but for the changed ones."""
    names = [f"{'ab'[number // 10]}-{number}" for number in range(20)]
    times = pd.DataFrame({"left": 1 + np.arange(20) / 100, "right": 5 + np.arange(20) / 10}, names)
    features = pd.DataFrame({"x": np.arange(20.0)}, names)
    for name, row in changed.items():
        times.loc[name] = row
    features.loc[list(without_features)] = np.nan
    folds = pd.Series(np.arange(20) % 2, names)
    return where_it_loses(
        evaluate(Scenario(times, features, cutoff=10, folds=folds, **options), AlwaysLeft()), need=need
    )


def test_the_worst_instances_come_first_with_their_real_results():
    regrets = regrets_of({"a-3": [np.inf, 2], "b-15": [9, 7], "b-18": [np.inf, np.inf]})
    table = regrets.instances
    assert table.iloc[0]["pick":"best_result"].tolist() == ["left", np.inf, "timeout", "right", 2]
    assert table["share"].head(3).tolist() == pytest.approx([0.98, 0.02, 0])
    assert regrets.worst.index.tolist() == ["a-3"]
    assert table.loc["b-18", ["best", "next_step"]].tolist() == ["", ""]
    assert regrets.families["share"].to_dict() == pytest.approx({"a": 0.98, "b": 0.02})
    assert regrets.families["best"].to_dict() == {"a": "right", "b": "left"}


@pytest.mark.parametrize(
    ("cause", "changed", "options"),
    [
        ("look-alike", {"a-3": [9, 2]}, {}),
        ("few like it", dict.fromkeys(["a-2", "a-3", "a-4"], (9, 2)), {}),
        ("weak features", dict.fromkeys(["a-2", "a-3", "a-4"], (9, 2)), {"need": "features"}),
        ("few runs nearby", {"a-3": [9, 2], "a-2": [1, np.nan], "a-4": [1, np.nan]}, {}),
        ("missing features", {"a-3": [9, 2]}, {"without_features": ["a-3"]}),
        ("overhead", {}, {"overhead": 0.5}),
    ],
)
def test_each_cause_is_found_where_it_was_planted(cause, changed, options):
    row = regrets_of(changed, **options).instances.loc["a-3"]
    assert row["cause"] == cause and row["next_step"]
    assert (row["look_alike"] in ("a-2", "a-4")) == (cause == "look-alike")


def test_a_pick_whose_run_is_unknown_is_named_and_not_its_stand_in():
    row = regrets_of({"a-3": [np.nan, 2]}, overhead=0.5).instances.loc["a-3"]
    assert row[["pick", "status", "cause"]].tolist() == ["left", "never run", "unknown run"]


@pytest.mark.parametrize(
    ("names", "families"),
    [
        (["x/a1", "x/b2", "y/c", "y/d"], ["x", "x", "y", "y"]),
        (["all/heat2d-1.mps", "all/heat2d_2.mps", "all/uf20", "all/uf250-01"], ["heat2d", "heat2d", "uf", "uf"]),
        (
            ["set_cover-1.lp", "set_cover-2.lp", "set_packing-1", "set_packing-2"],
            ["set_cover"] * 2 + ["set_packing"] * 2,
        ),
        (["1", "2", "3", "4"], [""] * 4),
        (["ant", "bee", "cat", "dog"], [""] * 4),
    ],
)
def test_families_come_from_names_only_where_those_make_groups(names, families):
    assert families_of(Scenario(pd.DataFrame({"a": 1.0}, names))).tolist() == families
