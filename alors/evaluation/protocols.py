"""Cold start: selectors and plans, scored on instances that they have not seen."""

from collections.abc import Iterable, Mapping, Sequence
from dataclasses import replace
from itertools import islice
from typing import Any

import pandas as pd

from alors.data.frames import as_ids
from alors.data.scenario import Scenario
from alors.errors import InputError, listing, require_known, warn
from alors.evaluation.comparison import Comparison
from alors.evaluation.folds import Split, trusted, with_runs
from alors.evaluation.predictions import Cores, Predictions, predict_fold, require_cores
from alors.evaluation.references import References
from alors.evaluation.results import Evaluation
from alors.evaluation.scoring import Plans, read_plans
from alors.scheduling.plan import Schedule, checked_cores
from alors.selectors.names import named
from alors.support.parallel import run_all

_RESERVED_NAMES = ("virtual best", "single best", "best default", "random pick")
_EVERY_CORE_UP_TO = 8  # Beyond this, the table by cores has a row for each doubling.


def evaluate(
    scenario: Scenario,
    selector: Any = "alors",
    *,
    schedule: bool = False,
    cores: int = 1,
    hide: float = 0.0,
    folds: int | pd.Series | None = None,
    groups: pd.Series | None = None,
    train: Scenario | None = None,
    random_state: int | None = 0,
    n_jobs: int | None = None,
) -> Evaluation:
    """Cross-validate a selector, with feature costs paid.

    Parameters
    ----------
    selector : str or object
        A name such as "classic", a scikit-learn estimator, or any object with `fit(scenario)` and
        `recommend(features)`. If it has `rank`, `schedule` or `feature_steps_`, they are used; without the last, it
        pays for every step.
    schedule : bool
        Score schedules, not single picks.
    cores : int
        Score schedules with a lane for each of this many cores. The result's `by_cores` also gives fewer cores.
    hide : float
        The share of training runs to hide from the selector. The single best still sees them all.
    folds : int or Series, optional
        A number of seeded folds, or each instance's fold. By default the scenario's own, or else ten.
    groups : Series, optional
        Each instance's family, by default the scenario's own. Seeded folds keep families and copies together.
    train : Scenario, optional
        In place of folds: train once on this scenario, choose the single best on it, and test on all of `scenario`.
    random_state : int
        Seeds the folds, the hiding, and the selector unless it has a seed of its own.
    n_jobs : int, optional
        The number of folds to run at once.
    """
    comparison = compare(
        scenario,
        [selector],
        schedule=schedule,
        cores=cores,
        hide=hide,
        folds=folds,
        groups=groups,
        train=train,
        random_state=random_state,
        n_jobs=n_jobs,
    )
    (result,) = comparison.evaluations.values()
    return result


def compare(
    scenario: Scenario,
    selectors: Iterable[Any] | Mapping[str, Any],
    *,
    schedule: bool = False,
    cores: int = 1,
    hide: float = 0.0,
    folds: int | pd.Series | None = None,
    groups: pd.Series | None = None,
    train: Scenario | None = None,
    random_state: int | None = 0,
    n_jobs: int | None = None,
) -> Comparison:
    """Cross-validate several selectors on the same folds, as `evaluate` does one.

    A mapping gives them names, and may also hold plans as for `evaluate_plans`. If those leave instances out, the
    selectors are trained once, on the instances left out, and tested on the planned ones.
    """
    cores = checked_cores(cores)
    entrants = selectors_by_name(selectors)
    known = with_runs(scenario)
    given = {
        name: read_plans(entry, trusted(scenario)) for name, entry in entrants.items() if isinstance(entry, Mapping)
    }
    for plans in given.values():
        require_cores(plans, cores)
    wanted = _planned_instances(scenario, list(given.values()), all_needed=train is not None)
    tested = with_runs(scenario.subset(wanted)).instances if given else known.instances
    references = References(_split(known, tested, folds, groups, train, random_state), len(wanted) - len(tested))
    references.warn()

    fitted = {name: entry for name, entry in entrants.items() if name not in given}
    counts = _core_counts(cores) if schedule or cores > 1 else [None]
    predictions = _cross_validate(fitted, references.split, counts, hide, random_state, n_jobs)
    predictions |= {name: Predictions({cores: plans}, None) for name, plans in given.items()}
    results = {}
    for name in entrants:
        *on_fewer_cores, result = _evaluations(name, predictions[name], references, name in given).values()
        results[name] = replace(result, _on_fewer_cores=tuple(on_fewer_cores))
    return Comparison(results)


def evaluate_plans(
    scenario: Scenario,
    plans: Mapping[str, Sequence[Any] | Schedule],
    *,
    name: str = "plans",
    train: Scenario | None = None,
) -> Evaluation:
    """Score plans that were made elsewhere.

    Parameters
    ----------
    plans : mapping
        For each instance: a plan in the 2017 challenge's form, a list of such plans for several cores, or a `Schedule`.
    name : str
        What to call the plans in the result.
    train : Scenario, optional
        The scenario on which the single best is chosen, as in the challenge; every instance then needs a plan. Without
        it, the instances that have no plan are the training set. If all have one, the single best is chosen on each
        fold's training part.
    """
    cores = max(len(lanes) for lanes in read_plans(plans, with_runs(scenario)).values())
    return compare(scenario, {name: plans}, cores=cores, train=train).evaluations[name]


def evaluate_by_cores(
    scenario: Scenario,
    selector: Any = "alors",
    cores: Iterable[int] = (1, 2, 4),
    *,
    folds: int | pd.Series | None = None,
    random_state: int | None = 0,
    n_jobs: int | None = None,
) -> dict[Cores, Evaluation]:
    """From one fit for each fold: the single picks, under the key None, and the schedules for each number of cores."""
    ((name, selector),) = selectors_by_name([selector]).items()
    known = with_runs(scenario)
    split = Split.into_folds(known, folds, None, random_state)
    references = References(split, len(scenario.instances) - len(known.instances))
    references.warn()
    counts = [None, *map(checked_cores, cores)]
    predictions = _cross_validate({name: selector}, split, counts, 0.0, random_state, n_jobs)
    return _evaluations(name, predictions[name], references, may_know_copies=False)


def selectors_by_name(selectors: Iterable[Any] | Mapping[str, Any]) -> dict[str, Any]:
    """Selectors, or their names, under the names that they have in a result."""
    if isinstance(selectors, Mapping):
        pairs = [(name, named(selector)[1]) for name, selector in selectors.items()]
    else:
        pairs = [named(selector) for selector in ([selectors] if isinstance(selectors, str) else selectors)]
    by_name = dict(pairs)
    if not pairs or len(by_name) < len(pairs) or by_name.keys() & _RESERVED_NAMES:
        raise InputError("give each selector once, under a name of its own; a mapping names them")
    for name, selector in pairs:
        learns = hasattr(selector, "fit") and hasattr(selector, "recommend") and not isinstance(selector, type)
        if not learns and not isinstance(selector, Mapping):
            raise InputError(
                f"{name} is no selector: give a name, a scikit-learn estimator, or an object with fit and recommend"
            )
    return by_name


def _core_counts(cores: int) -> list[Cores]:
    doublings = (2**power for power in range(cores.bit_length()))
    return [*sorted({*range(1, min(cores, _EVERY_CORE_UP_TO)), *doublings, cores})]


def _planned_instances(scenario: Scenario, given: Sequence[Plans], all_needed: bool) -> pd.Index:
    """The instances to test: those that have plans, or all if there are no plans."""
    if not given:
        return scenario.instances
    if differing := {instance for plans in given for instance in plans.keys() ^ given[0].keys()}:
        raise InputError(f"plans must cover the same instances, but only some have {listing(sorted(differing))}")
    require_known(given[0], scenario.instances, "planned instance")
    planned = as_ids(given[0])
    if all_needed and len(absent := scenario.instances.difference(planned)):
        raise InputError(f"with a training scenario, every test instance needs a plan; {listing(absent)} has none")
    return planned


def _split(
    known: Scenario, tested: pd.Index, folds: Any, groups: Any, train: Scenario | None, seed: int | None
) -> Split:
    untested = len(known.instances) - len(tested)
    if train is None and not untested:
        return Split.into_folds(known, folds, groups, seed)
    if folds is not None or groups is not None:
        cause = "plans that leave instances out fix" if train is None else "a training scenario fixes"
        raise InputError(f"{cause} the split into training and test, so give no folds")
    if train is None and 10 * untested < len(tested):
        warn(f"the plans leave out only {untested:,} of the instances, and the single best is chosen on those alone")
    return Split.holding_out(known, tested, train)


def _cross_validate(
    selectors: dict[str, Any], split: Split, cores: Sequence[Cores], hide: float, seed: int | None, n_jobs: int | None
) -> dict[str, Predictions]:
    tests = split.tests
    jobs = [(selector, split, tested, cores, hide, seed) for selector in selectors.values() for tested in tests]
    folds = iter(run_all(predict_fold, jobs, n_jobs, "folds"))
    return {name: Predictions.joined(list(islice(folds, len(tests))), split.fold.index) for name in selectors}


def _evaluations(
    name: str, predictions: Predictions, references: References, may_know_copies: bool
) -> dict[Cores, Evaluation]:
    scenario = references.split.scenario
    ranks = predictions.ranks
    return {
        cores: Evaluation(
            name, scenario, cores or 1, references.score(plans, ranks), ranks, references, (), may_know_copies
        )
        for cores, plans in predictions.plans.items()
    }
