"""Plans with names and seconds, from a policy's lanes."""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass, replace

import numpy as np

from alors.scheduling.optimiser import Lane, best_together
from alors.scheduling.plan import Schedule, TimedRun
from alors.scheduling.policy import Opening, Policy

_WEIGHTS_AT_ONCE = 4_000_000  # Over all lanes; it bounds the memory.


@dataclass(frozen=True)
class PlanTerms:
    """What plans are asked for.

    Attributes
    ----------
    algorithms : sequence of str
        The names of the columns.
    steps : tuple of str
        The feature steps that a lane waits for if it depends on the instance.
    cores : int
        The most lanes that a plan may have.
    """

    algorithms: Sequence[str]
    steps: tuple[str, ...] = ()
    cores: int = 1


def static_schedule(policy: Policy, terms: PlanTerms, first: int | None = None) -> Schedule:
    """The plan without features that is best for the policy's whole sample."""
    return _joined(_written_once(policy.static(terms.cores, first), policy, terms))


def cold_schedules(policy: Policy, terms: PlanTerms, near: np.ndarray, picks: np.ndarray) -> list[Schedule]:
    """A plan for each instance with these weights on the policy's sample, and this single pick."""
    opening = policy.opening(terms.cores)
    static = _written_once(policy.static_part(terms.cores, opening), policy, terms)
    if opening.static_lanes == terms.cores:
        return [_joined(static)] * len(picks)
    plans = []
    size = max(1, _WEIGHTS_AT_ONCE // (near.shape[1] * terms.cores))
    for start in range(0, len(picks), size):
        batch = slice(start, start + size)
        lanes = _informed(policy, terms, opening, near[batch], picks[batch])
        plans += [_joined([*informed, *static]) for informed in zip(*lanes, strict=True)]
    return plans


def _informed(
    policy: Policy, terms: PlanTerms, opening: Opening, near: np.ndarray, picks: np.ndarray
) -> list[list[Schedule]]:
    """Lanes × instances: the lanes that wait for the features."""
    *earlier, last = policy.informed(policy.weights(near), picks, terms.cores, opening)
    presolve = _timed(opening.presolve, policy, terms)
    lanes = [_written(lane, policy, terms, terms.steps) for lane in earlier]
    return [*lanes, _written(last, policy, terms, terms.steps, presolve)]


def warm_schedule(policy: Policy, terms: PlanTerms, times: np.ndarray, settled: np.ndarray, pick: int) -> Schedule:
    """The plan for one instance that has runs, from a sample of what its `times` may be.

    `settled` marks the algorithms that are known to finish or to fail. One that fails is not run again, and a pick
    that finishes needs no hedges.
    """
    useless = settled & np.isinf(times).all(axis=0)
    useless[pick] = False
    kept = np.flatnonzero(~useless)
    sample = replace(policy, times=times).keeping(kept)
    among_kept = replace(terms, algorithms=[terms.algorithms[column] for column in kept.tolist()])
    lanes = static_schedule(sample, among_kept, kept.tolist().index(pick)).per_core
    if settled[pick]:
        lanes[0] = Schedule(main=lanes[0].main)
    return _joined([replace(lane, steps=terms.steps) for lane in lanes])


def quality_schedule(terms: PlanTerms, losses: np.ndarray, weights: np.ndarray, pick: int) -> Schedule:
    """For a quality measure, one algorithm a core: the pick, and those that best cover for it on these rows."""
    chosen = best_together(losses, weights, pick, terms.cores)
    return _joined([Schedule(steps=terms.steps, main=terms.algorithms[main]) for main in chosen])


def _joined(lanes: Sequence[Schedule]) -> Schedule:
    return replace(lanes[0], alongside=tuple(lanes[1:])) if len(lanes) > 1 else lanes[0]


def _written_once(static: Sequence[Lane], policy: Policy, terms: PlanTerms) -> list[Schedule]:
    return [_written(lane, policy, terms)[0] for lane in static]


def _written(
    lane: Lane, policy: Policy, terms: PlanTerms, steps: tuple[str, ...] = (), presolve: tuple[TimedRun, ...] = ()
) -> list[Schedule]:
    """The lane of each instance."""
    schedules = []
    for row, main in enumerate(lane.main.tolist()):
        runs = zip(lane.hedges.algorithms[row].tolist(), lane.hedges.budgets[row].tolist(), strict=True)
        hedges = _timed(runs, policy, terms)
        schedules.append(Schedule(presolve=presolve, steps=steps, hedges=hedges, main=terms.algorithms[main]))
    return schedules


def _timed(runs: Iterable[tuple[int, float]], policy: Policy, terms: PlanTerms) -> tuple[TimedRun, ...]:
    """Runs by name, with their budgets in seconds to six digits."""
    cutoff = policy.objective.time_limit
    return tuple((terms.algorithms[column], float(f"{budget * cutoff:.6g}")) for column, budget in runs if budget > 0)
