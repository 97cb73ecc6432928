"""The eleven features of a classification data set."""

import numpy as np
import pandas as pd
import pytest
from scipy import sparse
from sklearn.datasets import load_breast_cancer, load_wine
from sklearn.model_selection import cross_val_score
from sklearn.naive_bayes import GaussianNB
from sklearn.neighbors import KNeighborsClassifier
from sklearn.preprocessing import minmax_scale

from alors import InputError
from aslib_loaders import dataset_features

LANDMARKS = ["naive_bayes_error", "nearest_neighbour_error", "one_rule_error"]


def test_wine_has_the_features_that_openml_gives_it():
    features = dataset_features(*load_wine(return_X_y=True))
    assert features.drop(LANDMARKS).to_dict() == pytest.approx(
        {
            "examples": 178,
            "attributes": 14,
            "categorical_attributes": 1,
            "numerical_attributes": 13,
            "missing_values": 0,
            "classes": 3,
            "class_entropy": 1.56682,
            "default_accuracy": 0.398876,
        },
        rel=1e-5,
    )
    # OpenML measured these with WEKA, on other folds and with other details.
    assert list(features[LANDMARKS]) == pytest.approx([0.039, 0.083, 0.246], abs=0.06)


def test_landmarks_agree_with_scikit_learn():
    X, y = load_breast_cancer(return_X_y=True)
    features = dataset_features(X, y)
    for name, model in {"naive_bayes_error": GaussianNB(), "nearest_neighbour_error": KNeighborsClassifier(1)}.items():
        assert features[name] == pytest.approx(1 - cross_val_score(model, minmax_scale(X), y).mean(), abs=0.015)


def test_arrays_frames_lists_and_units_give_the_same_features():
    X, y = load_wine(return_X_y=True, as_frame=True)
    expected = dataset_features(X, y)
    forms = [
        (X.to_numpy(), y.to_numpy()),
        (X.to_numpy().tolist(), y.tolist()),
        (X.to_numpy().astype(str), y.astype(float)),
        (X.set_axis(["same"] * 13, axis=1).set_axis([7] * 178), y.to_frame()),
        (X.convert_dtypes(), pd.Categorical(y.map("class {}".format), ["unused", "class 2", "class 1", "class 0"])),
        (1024 * X, y),
    ]
    for form in forms:
        pd.testing.assert_series_equal(dataset_features(*form), expected)


def test_categories_and_missing_values_are_counted():
    X = pd.DataFrame(
        {
            "text": ["a", None, "b", "a"],
            "coded": pd.Categorical([1, 2, None, 1]),
            "flag": [True, False, None, True],
            "count": pd.array([1, None, 3, 4], "Int64"),
            "ratio": [0.5, np.inf, np.nan, 1.0],
            "date": pd.to_datetime(["2020-01-01", None, "2021-01-01", "2022-01-01"]),
            "empty": np.nan,
        }
    )
    features = dataset_features(X, ["yes", "no", None, "yes"])
    assert list(features.iloc[:6]) == [4, 8, 4, 4, 12, 2]
    assert features["default_accuracy"] == pytest.approx(2 / 3)
    assert features[LANDMARKS].between(0, 1).all()


def test_each_landmark_learns_from_a_category_and_from_its_absence():
    colour = np.random.default_rng(0).choice(["red", "blue", None], 300)
    X = pd.DataFrame({"id": [f"row {i}" for i in range(300)], "colour": colour})
    assert list(dataset_features(X, colour.astype(str))[LANDMARKS]) == [0, 0, 0]


def test_only_the_nearest_neighbour_learns_exclusive_or():
    X = np.random.default_rng(0).normal(size=(600, 2))
    errors = dataset_features(X, X.prod(axis=1) > 0)[LANDMARKS]
    assert list(errors) == pytest.approx([0.5, 0.0, 0.5], abs=0.1)


def test_large_data_is_counted_in_full_and_sampled_throughout():
    y = np.arange(300_000) >= 150_000  # The first rows are all of one class.
    X = np.random.default_rng(0).normal(size=(len(y), 2))
    features = dataset_features(X, y)
    assert features["examples"] == 300_000
    assert list(features[LANDMARKS]) == pytest.approx([0.5, 0.5, 0.5], abs=0.05)


@pytest.mark.parametrize(("y", "error"), [([0, 0], 0), ([0, 1], 1), (list("abcdefg"), 1)])
def test_tiny_data_has_landmarks(y, error):
    assert list(dataset_features(np.ones((len(y), 1)), y)[LANDMARKS]) == [error] * 3


@pytest.mark.parametrize(
    ("X", "y", "message"),
    [
        ([1, 2, 3], [0, 1, 0], "examples × attributes"),
        (np.ones((3, 0)), [0, 1, 0], "examples × attributes"),
        (sparse.eye(3), [0, 1, 0], "toarray"),
        (np.eye(3), [0, 1], "each of the 3 rows"),
        (np.eye(3), np.eye(3), "each of the 3 rows"),
        (np.eye(3), [0.5, 1.2, 3.0], "regression"),
        (np.eye(3), [None, None, 1], "at least two"),
    ],
)
def test_unusable_data_is_refused(X, y, message):
    with pytest.raises(InputError, match=message):
        dataset_features(X, y)


def test_numbers_stay_numbers_in_an_array_of_text():
    features = dataset_features(np.array([[1.5, "a"], [np.nan, "b"], [2, "a"]]), [0, 1, 0])
    assert list(features[["numerical_attributes", "missing_values"]]) == [1, 1]
