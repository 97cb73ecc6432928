"""scikit-learn's regressors, classifiers, pipelines and searches as selectors."""

from typing import Any, Self

import numpy as np
import pandas as pd
from sklearn.base import BaseEstimator, clone, is_classifier, is_regressor
from sklearn.compose import ColumnTransformer, make_column_selector
from sklearn.impute import SimpleImputer
from sklearn.model_selection import GroupKFold
from sklearn.preprocessing import FunctionTransformer, OneHotEncoder

from alors.data.copies import instance_groups
from alors.data.objective import DEFAULT_PAR
from alors.data.scenario import Scenario
from alors.errors import InputError
from alors.selectors.base import Selector
from alors.selectors.featureless import mean_losses, rough_losses

_SHORTEST_TIME = 1e-6  # In cutoffs. It keeps the logarithm of a time of zero finite.
_SEARCH_FOLDS = 5  # scikit-learn's own default.


def as_selector(model: Any) -> Any:
    """A selector that is built on this scikit-learn estimator. Anything else is returned as it is."""
    if not isinstance(model, BaseEstimator) or hasattr(model, "recommend"):
        return model
    if hasattr(model, "cv") and hasattr(getattr(model, "estimator", None), "recommend"):
        return TunedSelector(model)
    return EstimatorSelector(model) if is_classifier(model) or is_regressor(model) else model


class EstimatorSelector(Selector):
    """A selector made of a scikit-learn regressor or classifier, which may be a `Pipeline` or a `GridSearchCV`.

    A regressor is fitted once for each algorithm, on the logarithm of its penalised times or on its quality. A
    classifier learns each instance's best algorithm. Either gets the features of the default steps in their own units,
    with missing numbers filled by the median and categories one-hot encoded. An estimator that holds a
    `ColumnTransformer` gets the features untouched.

    Parameters
    ----------
    estimator : estimator
        The regressor or classifier. It is cloned, and never fitted itself.
    cutoff, maximize, par, random_state
        As for the other selectors. The estimator keeps its own `random_state`.
    """

    def __init__(
        self,
        estimator: Any,
        *,
        cutoff: float | None = None,
        maximize: bool = False,
        par: float = DEFAULT_PAR,
        random_state: int | None = None,
    ) -> None:
        super().__init__(cutoff=cutoff, maximize=maximize, par=par, random_state=random_state)
        self.estimator = estimator

    def _fit(self, scenario: Scenario) -> None:
        if not (is_classifier(self.estimator) or is_regressor(self.estimator)):
            raise InputError(f"{type(self.estimator).__name__} is neither a regressor nor a classifier")
        self.columns_ = scenario.features_of(self.feature_steps_)
        if not self.columns_:
            raise InputError(f"{type(self.estimator).__name__} needs features to learn from")
        self.encoder_ = _encoder_for(self.estimator)
        features = self.encoder_.fit_transform(scenario.features[self.columns_])
        self.order_by_mean_ = mean_losses(scenario).argsort(kind="stable").argsort()
        loss = pd.DataFrame(rough_losses(scenario), scenario.instances)
        if is_classifier(self.estimator):
            self._fit_classifier(features, loss)
        elif scenario.objective.is_runtime:
            self._fit_regressors(features, np.log(loss / scenario.objective.time_limit + _SHORTEST_TIME))
        else:
            self._fit_regressors(features, loss)

    def _fit_regressors(self, features: pd.DataFrame, targets: pd.DataFrame) -> None:
        self.regressors_ = {
            column: clone(self.estimator).fit(features[target.notna()], target.dropna().to_numpy())
            for column, target in targets.items()
            if target.notna().any()
        }

    def _fit_classifier(self, features: pd.DataFrame, loss: pd.DataFrame) -> None:
        """Instances on which all known runs tie are left out; other ties go to the algorithm with the better mean."""
        decided = loss.min(axis=1) < loss.max(axis=1)
        is_best = loss[decided].eq(loss[decided].min(axis=1), axis=0)
        winners = np.where(is_best, self.order_by_mean_, np.inf).argmin(axis=1)
        self.winners_, labels = np.unique(winners, return_inverse=True)
        self.classifier_ = clone(self.estimator).fit(features[decided], labels) if len(self.winners_) > 1 else None

    def _scores(self, features: pd.DataFrame) -> np.ndarray:
        encoded = self.encoder_.transform(features[self.columns_])
        scores = self._class_scores(encoded) if is_classifier(self.estimator) else self._predicted_losses(encoded)
        ties = np.broadcast_to(self.order_by_mean_, scores.shape)
        return np.lexsort((ties, scores)).argsort(axis=1).astype(float)

    def _predicted_losses(self, features: pd.DataFrame) -> np.ndarray:
        scores = np.full((len(features), len(self.algorithms_)), np.inf)
        for column, regressor in self.regressors_.items():
            scores[:, column] = np.ravel(regressor.predict(features))
        return scores

    def _class_scores(self, features: pd.DataFrame) -> np.ndarray:
        """The predicted class comes first, and then the others by their probability, if there is one."""
        scores = np.zeros((len(features), len(self.algorithms_)))
        if self.classifier_ is None:
            scores[:, self.winners_] = -1
            return scores
        if hasattr(self.classifier_, "predict_proba"):
            scores[:, self.winners_] = -self.classifier_.predict_proba(features)
        scores[np.arange(len(features)), self.winners_[self.classifier_.predict(features)]] = -np.inf
        return scores


def _encoder_for(estimator: Any) -> Any:
    if any(isinstance(part, ColumnTransformer) for part in estimator.get_params().values()):
        return FunctionTransformer()
    numbers = SimpleImputer(strategy="median", keep_empty_features=True)
    categories = OneHotEncoder(handle_unknown="ignore", sparse_output=False)
    parts = [("numbers", numbers, make_column_selector(dtype_include="number"))]
    encoder = ColumnTransformer(parts, remainder=categories, verbose_feature_names_out=False)
    return encoder.set_output(transform="pandas")


class TunedSelector(BaseEstimator):
    """A search over a selector's parameters, such as `GridSearchCV(Alors(), ...)`, that answers as its best one does.

    If the search's `cv` is a number or None, its folds keep groups and copies together.
    """

    def __init__(self, search: Any) -> None:
        self.search = search

    def fit(self, scenario: Scenario) -> Self:
        search = clone(self.search)
        if search.cv is None or isinstance(search.cv, int):
            groups = instance_groups(scenario).to_numpy()
            search.cv = list(GroupKFold(search.cv or _SEARCH_FOLDS).split(groups, groups=groups))
        self.best_ = search.fit(scenario).best_estimator_
        return self

    def recommend(self, features: Any) -> Any:
        return self.best_.recommend(features)

    def __getattr__(self, name: str) -> Any:
        if name not in ("rank", "schedule", "feature_steps_"):
            raise AttributeError(name)
        return getattr(self.best_, name)
