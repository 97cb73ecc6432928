"""Cold start: selectors and plans, scored on instances that they have not seen."""

from collections.abc import Iterable, Mapping, Sequence
from typing import Any

import pandas as pd
from sklearn.base import clone

from alors._frames import as_ids, labelled, rows_for
from alors._parallel import run_all
from alors.errors import InputError, require_known
from alors.evaluation._folds import assign_folds
from alors.evaluation._scoring import play_all
from alors.evaluation.results import Comparison, Evaluation
from alors.scenario import Scenario
from alors.scheduling.schedule import Schedule
from alors.selectors._learning import seeded
from alors.selectors._names import named
from alors.selectors.baselines import SingleBest

_REFERENCES = ("virtual best", "single best", "random pick")
Outcome = tuple[pd.DataFrame, pd.DataFrame | None]  # what was played, and the ranks if the selector gives them


def evaluate(
    scenario: Scenario,
    selector: Any = "alors",
    *,
    schedule: bool = False,
    hide: float = 0.0,
    folds: int | pd.Series | None = None,
    groups: pd.Series | None = None,
    random_state: int | None = 0,
    n_jobs: int | None = None,
) -> Evaluation:
    """Cross-validate a selector, with feature costs paid.

    Parameters
    ----------
    selector : str or object
        A name such as "classic", or any object with `fit(scenario)` and `recommend(features)`. If it has `rank`,
        `schedule` or `feature_steps_`, they are used; without the last, it pays for every step.
    schedule : bool
        Score schedules, not single picks.
    hide : float
        The share of training runs to hide from the selector. The single best still sees them all.
    folds : int or Series, optional
        A number of seeded folds, or each instance's fold. By default the scenario's own, or else ten.
    groups : Series, optional
        Each instance's family; seeded folds keep a family together. By default the scenario's own.
    random_state : int
        Seeds the folds, the hiding, and the selector unless it has a seed of its own.
    """
    options: dict[str, Any] = {"schedule": schedule, "hide": hide, "folds": folds, "groups": groups, "n_jobs": n_jobs}
    (result,) = compare(scenario, [selector], random_state=random_state, **options).evaluations.values()
    return result


def compare(
    scenario: Scenario,
    selectors: Iterable[Any] | Mapping[str, Any],
    *,
    schedule: bool = False,
    hide: float = 0.0,
    folds: int | pd.Series | None = None,
    groups: pd.Series | None = None,
    random_state: int | None = 0,
    n_jobs: int | None = None,
) -> Comparison:
    """Cross-validate several selectors on the same folds, as `evaluate` does one. A mapping gives them names."""
    chosen, tested = _by_name(selectors), with_runs(scenario)
    fold_of = assign_folds(tested, folds, groups, random_state)
    jobs = [
        (selector, tested, fold_of == fold, schedule, hide, random_state)
        for selector in chosen.values()
        for fold in fold_of.unique()
    ]
    outcomes, count = run_all(_test_fold, jobs, n_jobs, "folds"), fold_of.nunique()
    single_best = _single_best(tested, fold_of)[0]
    evaluations = {}
    for place, name in enumerate(chosen):
        played, ranks = _joined(outcomes[place * count : (place + 1) * count], fold_of)
        unscored = len(scenario.instances) - len(fold_of)
        evaluations[name] = Evaluation(name, tested, played, single_best, ranks, unscored)
    return Comparison(evaluations)


def evaluate_plans(
    scenario: Scenario, plans: Mapping[str, Sequence[Any] | Schedule], *, name: str = "plans"
) -> Evaluation:
    """Score plans that were made elsewhere: `{instance: plan}` in the 2017 challenge's form, or schedules.

    If they leave instances out, those are taken as the training set, on which the single best is chosen. If they
    cover all, it is chosen on each fold's training part.
    """
    if not isinstance(plans, Mapping) or not plans:
        raise InputError("plans must map instances to plans, as in {instance: [step, [algorithm, seconds], algorithm]}")
    lists = [plan.to_list() if isinstance(plan, Schedule) else plan for plan in plans.values()]
    plans, known = dict(zip(as_ids(plans), lists, strict=True)), with_runs(scenario)
    tested = with_runs(scenario.subset(plans))
    planned = pd.Series(known.instances.isin(tested.instances), known.instances)
    fold_of = assign_folds(known) if planned.all() else planned.astype(int)
    single_best, ranks = (part.loc[tested.instances] for part in _single_best(known, fold_of))
    played = play_all(tested, plans, ranks).assign(fold=fold_of)  # type: ignore[arg-type]
    return Evaluation(name, tested, played, single_best, None, len(plans) - len(played))


def with_runs(scenario: Scenario) -> Scenario:
    """The instances that can be scored."""
    if not (run := scenario.performance.notna().any(axis=1)).any():
        raise InputError("there are no runs to score; suggest tells which to make first")
    return scenario if run.all() else scenario.subset(scenario.instances[run])


def _by_name(selectors: Iterable[Any] | Mapping[str, Any]) -> dict[str, Any]:
    if isinstance(selectors, Mapping):
        pairs = [(name, named(selector)[1]) for name, selector in selectors.items()]
    else:
        pairs = [named(selector) for selector in selectors]
    if not pairs or len(dict(pairs)) < len(pairs) or dict(pairs).keys() & _REFERENCES:
        raise InputError("give each selector once, under a name of its own; a mapping names them")
    for name, selector in pairs:
        if isinstance(selector, type) or not (hasattr(selector, "fit") and hasattr(selector, "recommend")):
            raise InputError(f"{name} is no selector: give a name, or an object with fit and recommend")
    return dict(pairs)


def _test_fold(
    selector: Any, scenario: Scenario, is_test: pd.Series, schedule: bool, hide: float, seed: int | None
) -> Outcome:
    train, test = scenario.subset(scenario.instances[~is_test]), scenario.subset(scenario.instances[is_test])
    model = seeded(selector, seed) if hasattr(selector, "get_params") else clone(selector, safe=False)
    model.fit(scenario.hide(hide, seed).subset(train.instances) if hide else train)
    steps = test.with_prerequisites(getattr(model, "feature_steps_", test.steps))
    unpaid = test.features.columns.difference(test.features_of(steps))
    features = test.features.drop(columns=unpaid).reindex(columns=test.features.columns)
    ranks = rows_for(labelled(model.rank(features), "rank"), test.instances, "rank") if hasattr(model, "rank") else None
    if schedule and hasattr(model, "schedule"):
        plans = {str(i): p.to_list() if isinstance(p, Schedule) else p for i, p in model.schedule(features).items()}
    else:
        plans = {instance: [*steps, pick] for instance, pick in _picks(model.recommend(features), test).items()}
    return play_all(test, plans, SingleBest().fit(train).rank(features) if ranks is None else ranks), ranks


def _picks(picks: Any, test: Scenario) -> dict[str, str]:
    if isinstance(picks, pd.Series):
        picks = rows_for(picks.set_axis(as_ids(picks.index)), test.instances, "the result of recommend")
    require_known(names := as_ids(picks), test.algorithms, "algorithm")
    return dict(zip(test.instances, names, strict=True))


def _single_best(scenario: Scenario, fold_of: pd.Series) -> tuple[pd.DataFrame, Any]:
    outcomes = [_test_fold(SingleBest(), scenario, fold_of == fold, False, 0.0, 0) for fold in fold_of.unique()]
    return _joined(outcomes, fold_of)


def _joined(outcomes: Sequence[Outcome], fold_of: pd.Series) -> Outcome:
    played, ranks = zip(*outcomes, strict=True)
    return pd.concat(played).loc[fold_of.index].assign(fold=fold_of), None if ranks[0] is None else pd.concat(ranks)
