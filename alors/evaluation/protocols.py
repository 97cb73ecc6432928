"""Cold start: selectors and plans, scored on instances that they have not seen."""

from collections.abc import Iterable, Mapping, Sequence
from functools import cache
from itertools import islice
from typing import Any

import numpy as np
import pandas as pd
from sklearn.base import clone

from alors.data.frames import as_ids, labelled, rows_for
from alors.data.scenario import Scenario
from alors.errors import InputError, listing, require_known, require_type, warn
from alors.evaluation._folds import assign_folds
from alors.evaluation._scoring import parse, play_all
from alors.evaluation.results import Comparison, Evaluation
from alors.scheduling.plan import Schedule
from alors.selectors.baselines import SingleBest
from alors.selectors.names import named
from alors.support.parallel import run_all
from alors.support.seeds import seeded

_REFERENCES = ("virtual best", "single best", "random pick")
Plans = Mapping[str, Sequence[Any]]
Outcome = tuple[Plans, pd.DataFrame | None]  # the plans, and the ranks if the selector gives them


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
    """Cross-validate several selectors on the same folds, as `evaluate` does one.

    A mapping gives them names, and may also hold plans as for `evaluate_plans`. If those leave instances out, the
    selectors are trained once, on the instances left out, and tested on the planned ones.
    """
    entrants, known = _by_name(selectors), with_runs(scenario)
    given = {name: _as_lists(entry) for name, entry in entrants.items() if isinstance(entry, Mapping)}
    wanted = _planned(scenario, list(given.values()))
    fold_of = _test_folds(known, with_runs(wanted).instances, folds, groups, random_state)
    fitted = {name: entry for name, entry in entrants.items() if name not in given}
    outcomes = _cross_validate(fitted, known, fold_of, (schedule, hide, random_state), n_jobs)
    outcomes |= {name: (plans, None) for name, plans in given.items()}
    by_means = _single_best(known, fold_of)
    single_best = play_all(known, {i: [name] for i, name in by_means.idxmin(axis=1).items()}, by_means)

    def scored(name: str, plans: Plans, ranks: pd.DataFrame | None) -> Evaluation:
        played = play_all(known, plans, by_means if ranks is None else ranks).assign(fold=fold_of)
        return Evaluation(name, known, played, single_best, ranks, len(wanted.instances) - len(fold_of))

    return Comparison({name: scored(name, *outcomes[name]) for name in entrants})


def evaluate_plans(
    scenario: Scenario, plans: Mapping[str, Sequence[Any] | Schedule], *, name: str = "plans"
) -> Evaluation:
    """Score plans that were made elsewhere: `{instance: plan}` in the 2017 challenge's form, or schedules.

    If they leave instances out, those are taken as the training set, on which the single best is chosen. If they
    cover all, it is chosen on each fold's training part.
    """
    return compare(scenario, {name: _as_lists(plans)}).evaluations[name]


def with_runs(scenario: Scenario) -> Scenario:
    """The instances that can be scored."""
    require_type(scenario, Scenario, "a Scenario, as the functions of aslib_loaders return it")
    if not (run := scenario.performance.notna().any(axis=1)).any():
        raise InputError("there are no runs to score; suggest tells which to make first")
    return scenario if run.all() else scenario.subset(scenario.instances[run])


def _by_name(selectors: Iterable[Any] | Mapping[str, Any]) -> dict[str, Any]:
    if isinstance(selectors, Mapping):
        pairs = [(name, named(selector)[1]) for name, selector in selectors.items()]
    else:
        pairs = [named(selector) for selector in ([selectors] if isinstance(selectors, str) else selectors)]
    if not pairs or len(dict(pairs)) < len(pairs) or dict(pairs).keys() & _REFERENCES:
        raise InputError("give each selector once, under a name of its own; a mapping names them")
    for name, selector in pairs:
        learns = hasattr(selector, "fit") and hasattr(selector, "recommend") and not isinstance(selector, type)
        if not learns and not isinstance(selector, Mapping):
            raise InputError(f"{name} is no selector: give a name, or an object with fit and recommend")
    return dict(pairs)


def _as_lists(plans: Any) -> Plans:
    if not isinstance(plans, Mapping) or not plans:
        raise InputError("plans must map instances to plans, as in {instance: [step, [algorithm, seconds], algorithm]}")
    lists = [plan.to_list() if isinstance(plan, Schedule) else plan for plan in plans.values()]
    return dict(zip(as_ids(plans), lists, strict=True))


def _planned(scenario: Scenario, given: Sequence[Plans]) -> Scenario:
    """The instances to test: those that have plans, or all if there are no plans."""
    if differing := {instance for plans in given for instance in plans.keys() ^ given[0].keys()}:
        raise InputError(f"plans must cover the same instances, but only some have {listing(sorted(differing))}")
    require_known((instance for plans in given for instance in plans), scenario.instances, "planned instance")
    return scenario.subset(given[0]) if given else scenario


def _test_folds(known: Scenario, tested: pd.Index, folds: Any, groups: Any, seed: int | None) -> pd.Series:
    """Each tested instance's fold. The instances that are not in a fold train for it."""
    if len(tested) == len(known.instances):
        return assign_folds(known, folds, groups, seed)
    if folds is not None or groups is not None:
        raise InputError("plans that leave instances out fix the split into training and test, so give no folds")
    if 10 * (rest := len(known.instances) - len(tested)) < len(tested):
        warn(f"the plans leave out only {rest:,} of the instances, and the single best is chosen on those alone")
    return pd.Series(1, tested, name="fold")


def _cross_validate(
    selectors: dict[str, Any], scenario: Scenario, fold_of: pd.Series, settings: tuple[Any, ...], n_jobs: int | None
) -> dict[str, Outcome]:
    tests = _tests(fold_of)
    jobs = [(selector, scenario, test, *settings) for selector in selectors.values() for test in tests]
    outcomes = iter(run_all(_plan_fold, jobs, n_jobs, "folds"))
    return {name: _joined(islice(outcomes, len(tests)), fold_of.index) for name in selectors}


def _tests(fold_of: pd.Series) -> list[pd.Index]:
    return [fold_of.index[fold_of == fold] for fold in fold_of.unique()]


def _plan_fold(
    selector: Any, scenario: Scenario, tested: pd.Index, schedule: bool, hide: float, seed: int | None
) -> Outcome:
    train = (scenario.hide(hide, seed) if hide else scenario).subset(scenario.instances.drop(tested))
    model = seeded(selector, seed) if hasattr(selector, "get_params") else clone(selector, safe=False)
    model.fit(train)
    steps, test = scenario.with_prerequisites(getattr(model, "feature_steps_", scenario.steps)), scenario.subset(tested)
    features = test.features[test.features_of(steps)].reindex(columns=test.features.columns)
    ranks = _ranks(model.rank(features), test) if hasattr(model, "rank") else None
    if schedule and hasattr(model, "schedule"):
        return _paid_plans(model, features, test), ranks
    return {instance: [*steps, pick] for instance, pick in _picks(model.recommend(features), test).items()}, ranks


def _paid_plans(model: Any, features: pd.DataFrame, test: Scenario) -> Plans:
    """The model's plans, which must stay the same when each is made without the steps that it does not list."""

    def planned(rows: pd.DataFrame) -> pd.Series:
        return rows_for(pd.Series(_as_lists(model.schedule(rows))), test.instances, "the result of schedule")

    plans, paid_for = planned(features), cache(lambda steps: features.columns.isin(test.features_of(steps)))
    listed = (frozenset(name for name, time in parse(test, i, plan) if time is None) for i, plan in plans.items())
    paid = features.where(np.array(list(map(paid_for, listed))).reshape(features.shape))
    if not paid.isna().equals(features.isna()) and (changed := plans != planned(paid)).any():
        raise InputError(f"the plan for {changed.idxmax()!r} depends on features whose steps it does not list")
    return plans.to_dict()


def _ranks(ranks: Any, test: Scenario) -> pd.DataFrame:
    table = ranks if isinstance(ranks, pd.DataFrame) else pd.DataFrame(ranks, test.instances, test.algorithms)
    table = rows_for(labelled(table, "the result of rank"), test.instances, "the result of rank")
    require_known(table.columns, test.algorithms, "algorithm")
    return table.reindex(columns=test.algorithms).fillna(np.finfo(float).max)  # what is not ranked comes last


def _picks(picks: Any, test: Scenario) -> dict[str, str]:
    if isinstance(picks, pd.Series):
        picks = rows_for(picks.set_axis(as_ids(picks.index)), test.instances, "the result of recommend")
    require_known(names := as_ids(picks), test.algorithms, "algorithm")
    if len(names) != len(test.instances):
        raise InputError(f"recommend gave {len(names)} picks for {len(test.instances)} instances")
    return dict(zip(test.instances, names, strict=True))


def _single_best(scenario: Scenario, fold_of: pd.Series) -> pd.DataFrame:
    """For each tested instance, the algorithms' ranks by their means on its training part."""
    outcomes = (_plan_fold(SingleBest(), scenario, test, False, 0.0, 0) for test in _tests(fold_of))
    return pd.concat(ranks for _, ranks in outcomes).loc[fold_of.index]


def _joined(outcomes: Iterable[Outcome], order: pd.Index) -> Outcome:
    plans, ranks = zip(*outcomes, strict=True)
    merged = {instance: plan for part in plans for instance, plan in part.items()}
    return merged, None if ranks[0] is None else pd.concat(ranks).loc[order]
