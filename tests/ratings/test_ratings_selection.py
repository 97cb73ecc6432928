import io

import numpy as np
import pandas as pd
import pytest
from hypothesis import given
from hypothesis import strategies as st
from made_ratings import made_ratings, planted, planted_rows, rating_rows

from alors import DataWarning, InputError
from alors.inference.locators import Trees
from alors.ratings import AlorsPerRating, BestPerGroup, ErrorTable, LinearMetaLearner, Pool, Ratings, study
from alors.ratings.comparison import gains
from alors.ratings.features import of_the_paper
from alors.ratings.figures import plot_ranks, plot_rmse, plot_wins


def frame(rows, *columns):
    return pd.DataFrame(rows, columns=["user", "item", *columns])


@pytest.fixture(scope="module")
def result():
    return study(planted())


def test_the_papers_features_on_paper():
    rated = frame([("a", "x", 1), ("a", "y", 2), ("a", "z", 6), ("b", "w", 4)], "rating")
    users = pd.DataFrame({"job": ["cook", "cook", "poet", "poet"], "name": list("ABCD")}, list("abcd"))
    ratings = Ratings(rated, users, pd.DataFrame({"year": [1990, 1991, 1992, 1993]}, list("wxyz")))
    features = of_the_paper(ErrorTable(frame([("a", "w", 0.1), ("c", "new", 0.2)], "A"), ratings).features)
    assert features.loc["a", "w"].to_dict() == pytest.approx(
        {"user.job=cook": 1, "user.job=poet": 0, "item.year": 1990}
        | {"user_mean": 3, "user_std": (14 / 3) ** 0.5, "user_min": 1, "user_max": 6, "user_median": 2}
        | {"item_mean": 4, "item_std": 0, "item_min": 4, "item_max": 4, "item_median": 4}
    )
    assert features.loc["c", "new"].dropna().to_dict() == {"user.job=cook": 0, "user.job=poet": 1}


def test_affinity_finds_who_likes_which_kind():
    grid = frame([(u, i, 5 if u % 2 == i % 2 else 1) for u in range(6) for i in range(30)], "rating")
    ratings = Ratings(grid, items=pd.DataFrame({"kind": ["even", "odd"] * 15}))
    affinity = ErrorTable(frame([(0, 0, 0), (0, 1, 0), (1, 0, 0), (1, 1, 0)], "A"), ratings).features["user_affinity"]
    assert list(np.sign(affinity)) == [1, -1, -1, 1]


@given(st.integers(0, 1000))
def test_no_feature_depends_on_a_predicted_rating(seed):
    rows = rating_rows(users=8, items=8, seed=seed)
    asked = rows.sample(10, random_state=seed).assign(A=0.5)[["user", "item", "A"]]
    changed = rows.assign(rating=rows["rating"].mask(rows.index.isin(asked.index), 99))
    expected = ErrorTable(asked, Ratings(rows)).features
    pd.testing.assert_frame_equal(ErrorTable(asked, Ratings(changed)).features, expected)


def test_a_table_alone_gives_up_half_of_its_rows_for_features():
    rows = planted_rows()[1]
    with pytest.warns(DataWarning, match="half"):
        table = ErrorTable(rows)
    assert len(table) == len(table.history) == len(rows) / 2
    assert table.errors.index.intersection(table.history.pairs).empty
    assert table.features["user_mean"].notna().mean() > 0.9


def test_repeated_ratings_are_averaged_and_bad_ones_named():
    with pytest.warns(DataWarning, match="'7, x'"):
        assert Ratings(frame([(7, "x", 1), ("7", "x", 4)], "rating")).values.to_dict() == {("7", "x"): 2.5}
    with pytest.raises(InputError, match=r"'rating' on \('a', 'x'\) is nan"):
        Ratings(frame([("a", "x", np.nan)], "rating"))
    with pytest.raises(InputError, match="row 1 has no item"):
        Ratings(frame([("a", "x", 1), ("a", None, 1)], "rating"))
    with pytest.raises(InputError, match=r"no rating is given for .*new"):
        ErrorTable.from_predictions(frame([("new", "x", 1)], "A"), made_ratings())


def test_a_scenario_at_each_level():
    errors = frame([("a:b", "c", 1, -2), ("a", "b:c", -3, 0), ("a", "c", 1, 2)], "A", "B")
    history = Ratings(frame([("a", "z", 3)], "rating"), pd.DataFrame({"age": [30, np.nan]}, ["a", "a:b"]))
    table = ErrorTable(errors, history)
    expected = {
        "rating": {"a%3Ab:c": [1, 4], "a:b:c": [9, 0], "a:c": [1, 4]},
        "user": {"a": [5, 2], "a:b": [1, 4]},
        "item": {"b:c": [9, 0], "c": [1, 4]},
        "age": {"30": [5, 2], "unknown": [1, 4]},
    }
    assert {level: table.scenario(level).performance.T.to_dict("list") for level in expected} == expected
    with pytest.raises(InputError, match="unknown level 'agee'"):
        table.scenario("agee")


def test_the_linear_learner_picks_the_signed_error_nearest_to_zero():
    train, rows = planted_rows()
    age = train.users["age"][rows["user"]].to_numpy()
    table = ErrorTable(rows[["user", "item"]].assign(young=age - 20, old=age - 25), train)
    model = LinearMetaLearner().fit(table)
    assert model.predict(table.features).to_numpy() == pytest.approx(table.errors.to_numpy() ** 2, abs=1e-6)
    assert list(model.choose(table.features)[1]) == list(np.where(age < 22.5, "young", "old"))


def test_an_algorithm_joins_the_linear_learner_without_changing_the_others():
    train, rows = planted_rows()
    model = LinearMetaLearner().fit(ErrorTable(rows.drop(columns="steady"), train))
    before = model.coef_.copy()
    newcomer = ErrorTable(rows.drop(columns=["left", "right"]), train)
    model.add(newcomer)
    assert model.coef_.loc[before.index].equals(before)
    at_once = LinearMetaLearner().fit(planted())
    pd.testing.assert_frame_equal(model.predict(newcomer.features), at_once.predict(newcomer.features))
    with pytest.raises(InputError, match="already knows 'steady'"):
        model.add(newcomer)


@pytest.mark.parametrize("selector", [AlorsPerRating(), BestPerGroup("side"), BestPerGroup("user")], ids=repr)
def test_selectors_find_the_planted_algorithm(selector):
    table = planted()
    held_out = np.arange(len(table)) % 5 == 0
    train = table.subset(~held_out)
    test = table.subset(held_out)
    sides = table.history.groups(test.errors.index, "side")
    assert (selector.fit(train).choose(test.features)[1].to_numpy() == sides).mean() > 0.95


@pytest.mark.parametrize("selector", [AlorsPerRating(), LinearMetaLearner(), BestPerGroup("user")], ids=repr)
def test_picks_depend_on_neither_order_nor_units_nor_the_type_of_ids(selector):
    def picks(history, users, errors):
        table = ErrorTable(errors, Ratings(history, users))
        return selector.fit(table).choose(table.features)

    def numbered(table, kind):
        return table.assign(user=table["user"].str[1:].astype(kind))

    def rewritten(table):
        scaled = table.assign(**100 * table.select_dtypes("number"))
        return numbered(scaled, int).sample(frac=1, random_state=0).iloc[:, ::-1]

    train, errors = planted_rows()
    history = train.values.reset_index()
    users = train.users.rename(lambda name: name[1:])
    errors["steady"] *= 0.4  # A close contest, which small changes would tip.
    expected = picks(numbered(history, str), users, numbered(errors, str))
    assert expected[1].nunique() > 1
    assert picks(rewritten(history), users.rename(int).iloc[::-1, ::-1], rewritten(errors)).equals(expected)


def test_on_a_large_table_the_picks_of_alors_need_no_weights_on_all_training_rows(monkeypatch):
    train, test = made_ratings(users=130, items=100).split(0.2)
    noise = np.random.default_rng(0).normal(size=(len(test), 3))
    table = ErrorTable(pd.DataFrame(noise, test.pairs, list("CAB")).reset_index(), train)
    selector = AlorsPerRating().fit(table)
    asked = table.features[:200]
    expected = selector.model_.recommend(asked.reset_index(drop=True))
    monkeypatch.delattr(Trees, "weights")
    assert list(selector.choose(asked)[1]) == list(expected)


def test_a_groups_luck_does_not_count():
    table = planted()  # Items tell nothing about the best algorithm.
    assert (BestPerGroup("item").fit(table).choose(table.features)[1] == "steady").mean() > 0.95


def test_the_study_reports_the_planted_gain(result):
    errors = planted().errors
    rmse = result.methods["rmse"]
    assert rmse["single_best"] == pytest.approx(errors["steady"].std(), abs=0.005)
    assert result.algorithms.at["steady", "rmse"] == pytest.approx(rmse["single_best"])
    assert rmse["oracle"] == pytest.approx(np.sqrt((errors.abs().min(axis=1) ** 2).mean())) == result.oracle
    assert rmse["mean_of_all"] == pytest.approx(np.sqrt((errors.mean(axis=1) ** 2).mean()))
    assert list(rmse[["alors", "per_side", "alors_top_2"]]) == pytest.approx([0.2, 0.2, 0.41], abs=0.03)
    assert list(result.methods["algorithms_run"][["alors", "alors_top_2", "stacking"]]) == [1, 2, 3]
    assert [result.algorithms["best"].sum(), *result.ranks.sum(axis=1)] == pytest.approx([1] * 6)
    assert "Alors beats the single best, steady" in str(result)


def test_held_out_errors_reach_no_selector():
    class Memory(BestPerGroup):
        """It is an oracle on any rating that it has seen."""

        def fit(self, table):
            self.seen_ = table.errors**2
            return self

        def predict(self, features):
            return self.seen_.reindex(features.index).fillna(self.seen_.mean())

    rmse = study(planted(), selectors={"alors": Memory()}).methods["rmse"]
    assert rmse["alors"] == rmse["single_best"]


def test_a_loss_is_said_plainly():
    assert "Alors loses to the single best" in study(planted(), selectors={"alors": LinearMetaLearner()}).verdict


def test_stacking_cancels_opposite_errors_without_the_ratings():
    rows = planted_rows()[1][["user", "item", "steady"]]
    rmse = study(ErrorTable(rows.assign(opposite=-3 * rows["steady"]))).methods["rmse"]
    assert rmse["stacking"] == pytest.approx(0, abs=1e-9)
    assert rmse["alors"] == rmse["single_best"]


def test_absolute_errors_are_not_blended():
    train, rows = planted_rows()
    with pytest.warns(DataWarning, match="signed"):
        methods = study(ErrorTable(rows.assign(**rows[["left", "right", "steady"]].abs()), train)).methods
    assert list(methods.query("algorithms_run > 1").index) == ["oracle"]


def test_the_interval_is_paired_and_draws_whole_users():
    base = planted().errors["steady"]
    one_user = base.mask(base.index.get_level_values("user") == "u0", 0)
    table = gains(pd.DataFrame({"single_best": base, "tenth_less": 0.9 * base, "one_user": one_user}), seed=0)
    assert list(table.loc["tenth_less", ["gain", "low", "high"]]) == pytest.approx([0.1] * 3)
    assert table.at["one_user", "low"] == 0 < table.at["one_user", "gain"]


def test_the_retrained_single_best_gains_from_more_ratings():
    methods = study(made_ratings(), Pool(["BaselineOnly"]), retrain=True).methods
    assert 0 < methods.at["retrained", "low"] < methods.at["retrained", "high"] < 0.15


def test_figures_show_the_studys_numbers(result):
    rmse = [bar.get_width() for bar in plot_rmse(result).patches]
    wins = [bar.get_width() for bar in plot_wins(result).patches]
    ranks = [bar.get_height() for bar in plot_ranks(result, selectors=["alors"]).patches]
    assert rmse == [result.oracle, *result.algorithms["rmse"]]
    assert wins == sorted(result.algorithms["best"], reverse=True)
    assert ranks == list(result.ranks.loc["alors"])


def test_names_stay_text_in_figures():
    train, rows = planted_rows()
    name = r"$\nonsense{$"
    ax = plot_wins(study(ErrorTable(rows.rename(columns={"left": name})[:50], train)))
    ax.figure.savefig(io.BytesIO())
    assert name in [label.get_text() for label in ax.get_yticklabels()]
