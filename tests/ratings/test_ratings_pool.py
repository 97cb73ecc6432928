import sys

import numpy as np
import pandas as pd
import pytest
import surprise
from made_ratings import made_ratings, rating_rows

from alors import DataWarning, InputError
from alors.ratings import BestPerGroup, LinearMetaLearner, Pool, Ratings, Recommender
from alors.ratings import surprise as surprise_module
from alors.ratings.surprise import ALGORITHMS, Trained

QUICK = ["BaselineOnly", "SVD", "KNNBasic"]


@pytest.fixture
def trainings(monkeypatch):
    """The names of the algorithms that have been trained during the test."""
    names = []
    original = Trained.__init__

    def recording(self, name, *arguments):
        names.append(name)
        original(self, name, *arguments)

    monkeypatch.setattr(Trained, "__init__", recording)
    return names


@pytest.mark.parametrize("name", ALGORITHMS)
def test_predictions_are_those_of_plain_surprise(name):
    rows = rating_rows(users=90, items=12, share=0.7)  # More raters than neighbours, and many tied similarities.
    rows.loc[len(rows)] = ["loner", "rarity", 2.0]  # A user who shares no item with anyone has no neighbours.
    users = rows["user"].factorize()[0]
    items = rows["item"].factorize()[0]
    stars = rows["rating"].to_numpy()
    order = np.random.default_rng(3).permutation(len(rows))
    shuffled = pd.DataFrame({"user": users, "item": items, "rating": stars}).iloc[order]
    settings = {"random_state": 3} if name in ("SVD", "SVD++", "NMF", "CoClustering") else {}
    plain = getattr(surprise, name.replace("++", "pp"))(**settings)
    plain.fit(surprise.Dataset.load_from_df(shuffled, surprise.Reader(rating_scale=(1, 5))).build_full_trainset())
    asked = np.mgrid[-1:91, -1:13].reshape(2, -1)
    expected = [plain.predict(user, item).est for user, item in asked.T.tolist()]
    assert Trained(name, users, items, stars, 3).predict(*asked) == pytest.approx(expected, abs=1e-9)


@pytest.mark.parametrize(("factor", "shift"), [(100, 0), (0.1, 0.05), (1, -3)])
def test_the_scale_of_ratings_only_scales_the_errors(factor, shift):
    rows = rating_rows(users=15, items=12)
    scaled = rows.assign(rating=rows["rating"] * factor + shift)
    in_stars = Pool().errors(*Ratings(rows).split(0.7)).errors
    on_scale = Pool().errors(*Ratings(scaled).split(0.7)).errors
    assert on_scale.to_numpy() == pytest.approx(factor * in_stars.to_numpy(), abs=1e-6)


def test_half_stars_are_not_cut_off():
    rows = pd.DataFrame([("a", "x", 1), ("a", "y", 1.5), ("b", "x", 3), ("c", "z", 5), ("b", "y", 3.5)])
    ratings = Ratings(rows.set_axis(["user", "item", "rating"], axis=1))
    held = ratings.pairs.isin([("b", "y")])
    table = Pool(["SlopeOne"]).errors(ratings.subset(~held), ratings.subset(held))
    assert table.errors.iat[0, 0] == pytest.approx(0, abs=1e-5)


def test_constant_ratings_are_predicted_exactly():
    ratings = Ratings(rating_rows(users=8, items=8).assign(rating=0))
    assert (Pool().errors(*ratings.split(0.5)).errors == 0).all(axis=None)


def test_an_algorithm_that_diverges_is_named(monkeypatch):
    monkeypatch.setattr(surprise_module, "_settings", lambda name, seed: {"lr_all": 50.0, "random_state": seed})
    with pytest.raises(InputError, match="SVD diverged"):
        Pool(["SVD"]).errors(*made_ratings().split(0.5))


def test_neither_row_order_nor_jobs_change_the_errors():
    rows = rating_rows()
    one = Pool(QUICK).errors(*Ratings(rows).split(0.5))
    two = Pool(QUICK, n_jobs=2).errors(*Ratings(rows.sample(frac=1, random_state=1)).split(0.5))
    pd.testing.assert_frame_equal(one.errors, two.errors)


def test_the_cache_serves_only_the_same_work(tmp_path, trainings):
    train, test = made_ratings().split(0.5)
    first = Pool(["SVD"], cache=tmp_path).errors(train, test)
    again = Pool(["SVD", "NMF"], cache=tmp_path).errors(train, test)
    assert trainings == ["SVD", "NMF"]
    assert again.errors["SVD"].equals(first.errors["SVD"])
    Pool(["SVD"], cache=tmp_path, random_state=1).errors(train, test)
    Pool(["SVD"], cache=tmp_path).errors(train, test.subset(np.arange(len(test)) > 0))
    train.values = train.values.where(np.arange(len(train)) > 0, 2.5)
    Pool(["SVD"], cache=tmp_path).errors(train, test)
    assert trainings.count("SVD") == 4


def test_an_interrupted_pool_keeps_what_it_finished(tmp_path, monkeypatch):
    def interrupt(*_):
        raise KeyboardInterrupt

    monkeypatch.setattr(surprise.BaselineOnly, "fit", interrupt)
    with pytest.raises(KeyboardInterrupt):
        Pool(["SVD", "BaselineOnly"], cache=tmp_path).errors(*made_ratings().split(0.5))
    assert [file.name[:4] for file in tmp_path.iterdir()] == ["SVD-"]


@pytest.mark.parametrize("kept", [0, 3, 500])
def test_a_damaged_cache_entry_is_replaced(tmp_path, kept):
    pool = Pool(["SVD"], cache=tmp_path)
    parts = made_ratings().split(0.5)
    first = pool.errors(*parts)
    (file,) = tmp_path.iterdir()
    file.write_bytes(file.read_bytes()[:kept])
    with pytest.warns(DataWarning, match="damaged"):
        assert pool.errors(*parts).errors.equals(first.errors)
    with np.load(file, allow_pickle=False) as saved:
        assert len(saved["predictions"]) == len(first)


def test_a_cache_that_cannot_be_written_loses_no_result(tmp_path):
    (tmp_path / "file").touch()
    with pytest.warns(DataWarning, match="cannot be cached"):
        assert len(Pool(["SVD"], cache=tmp_path / "file").errors(*made_ratings().split(0.5)))


def test_a_pool_that_does_not_fit_is_refused_before_any_training(trainings):
    many = np.arange(20_000)
    parts = Ratings(pd.DataFrame({"user": many, "item": many % 50, "rating": 3})).split(0.5)
    with pytest.raises(InputError, match=r"2.4 GB for 10,000 users.*drop 'KNNBaseline', 'KNNWithMeans', 'KNNBasic'$"):
        Pool(memory=1).errors(*parts)
    with pytest.raises(InputError, match=r"drop 'KNNBaseline', 'KNNWithMeans', or train fewer at once"):
        Pool(memory=3, n_jobs=2).errors(*parts)
    with pytest.raises(InputError, match=r"drop 'KNNBaseline'$"):  # A recommender keeps every algorithm.
        Recommender(Pool(memory=3.5)).fit(parts[0])
    assert not trainings


def test_mistakes_are_named(monkeypatch):
    ratings = made_ratings()
    with pytest.raises(InputError, match="unknown algorithm 'SVX'"):
        Pool(["SVX"])
    with pytest.raises(InputError, match="must not be among"):
        Pool().errors(ratings, ratings)
    with pytest.raises(InputError, match="from 1 to 3, not 4"):
        Recommender(Pool(QUICK), k=4).fit(ratings)
    monkeypatch.setitem(sys.modules, "surprise", None)
    with pytest.raises(ImportError, match="'ratings' extra"):
        Pool().errors(*ratings.split(0.5))


@pytest.mark.parametrize(("selector", "k"), [(None, 1), (LinearMetaLearner(), 2), (BestPerGroup("side"), 1)])
def test_the_recommender_runs_only_what_it_chose(selector, k, monkeypatch):
    ratings = made_ratings()
    model = Recommender(Pool(QUICK), selector, k=k).fit(ratings)
    pairs = [*ratings.pairs[::40], ("new", "i1"), ("u1", "new"), ("new", "new"), ("u1", "new")]
    chosen = model.choose(pairs)
    every = pd.DataFrame({name: model.pool_.predict(name, chosen.index) for name in QUICK})
    runs = []
    original = Trained.predict

    def counting(self, users, items):
        runs.append(len(users))
        return original(self, users, items)

    monkeypatch.setattr(Trained, "predict", counting)
    predicted = model.predict(pairs)
    assert sum(runs) == k * len(pairs)
    assert list(predicted.index) == pairs
    assert list(predicted) == pytest.approx([every.loc[i, names].mean() for i, names in enumerate(chosen.to_numpy())])
    assert predicted.iloc[pairs.index(("new", "new"))] == pytest.approx(ratings.values.mean())
    assert model.predict([]).empty


class Remembering(BestPerGroup):
    def fit(self, table):
        self.table_ = table
        return super().fit(table)


def test_the_selector_learns_from_the_final_pool_on_unrated_pairs():
    everything = made_ratings(users=80, items=50, share=1)
    ratings, unrated = everything.split(0.6)
    model = Recommender(Pool(QUICK), Remembering()).fit(ratings)
    table = model.selector_.table_
    assert table.errors.index.equals(unrated.pairs)
    assert list(table.errors["SVD"] + table.truth) == pytest.approx(model.pool_.predict("SVD", unrated.pairs))
    # What stands in for the ratings is nearer to them than any algorithm is.
    real_errors = table.errors.add(table.truth - unrated.values, axis=0)
    assert ((table.truth - unrated.values) ** 2).mean() < (real_errors**2).mean().min()


def test_the_selector_learns_from_held_out_ratings_if_every_pair_is_rated():
    ratings = made_ratings(share=1)
    table = Recommender(Pool(QUICK), Remembering()).fit(ratings).selector_.table_
    assert len(table) == 0.2 * len(ratings)
    assert list(table.truth) == list(ratings.values[table.errors.index])


@pytest.mark.parametrize("count", [3, 5, 12])
def test_a_handful_of_ratings_is_enough(count):
    ratings = Ratings(rating_rows().sample(count, random_state=0))
    predicted = Recommender(Pool(QUICK)).fit(ratings).predict(ratings.pairs)
    assert predicted.between(ratings.values.min(), ratings.values.max()).all()


def test_the_recommender_takes_ids_of_any_type():
    rows = rating_rows().assign(user=lambda t: t["user"].str[1:].astype(int), item=lambda t: t["item"].str[1:])
    model = Recommender(Pool(QUICK), LinearMetaLearner()).fit(Ratings(rows))
    as_text, unknown = model.predict([("7", "3"), ("new", "3")])
    assert model.predict(pd.DataFrame({"item": [3], "user": [7.0]})).item() == as_text != unknown
    assert model.predict((7, 3)).item() == model.predict(("7", "3")).item() == as_text
    for bad in ([(7, 3, 5)], ["73"], [7, 3, 5], 7):
        with pytest.raises(InputError, match="a user and an item"):
            model.predict(bad)
