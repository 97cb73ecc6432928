"""How the lanes open, learnt from plans for training instances that were held out.

By default every lane waits for the features. Pre-solvers, and lanes that never wait, are ways of avoiding the
features' cost, and are taken only where that saving is clear.
"""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from alors.scheduling.chances import risk
from alors.scheduling.costs import Recorded
from alors.scheduling.hedges import BUDGETS, frequent_winners
from alors.scheduling.optimiser import Lane
from alors.scheduling.policy import Opening, Policy, ShortRuns

# These four bound the time of fitting and of planning.
_MOST_SAMPLES = 4000
_MOST_TRIALS = 400
_MOST_TUNED_CORES = 4
_MOST_PRESOLVERS = 2
_DRAWS = 3  # Of each row that has unknown runs, so that no plan rests on one lucky draw.
_LEAST_LEFT = 0.1  # Runs are planned for this much time even if the features typically leave less.
_PRESOLVE_BUDGETS = np.append([0.0001, 0.0003], BUDGETS[BUDGETS <= 0.1])


def sample_rows(count: int, has_unknown_runs: bool, rng: np.random.Generator) -> np.ndarray:
    """The training instances that make up a policy's sample, in a random order."""
    return rng.permutation(np.tile(np.arange(count), _DRAWS if has_unknown_runs else 1))[:_MOST_SAMPLES]


def trial_places(policy: Policy) -> np.ndarray:
    """The places in the sample at which openings are tried; no instance is at two of them."""
    return np.sort(np.unique(policy.rows, return_index=True)[1])[:_MOST_TRIALS]


def tuned(policy: Policy, steps: Sequence[str], recorded: Recorded, near: np.ndarray, picks: np.ndarray) -> Policy:
    """The policy with the best opening for each number of cores.

    The last three arguments are for the instances at `trial_places`: their runs and costs, their held-out weights on
    the sample, and their held-out picks.
    """
    weights = policy.weights(near)
    weights[policy.rows[trial_places(policy), None] == policy.rows] = 0
    trials = _Trials(policy, steps, recorded, weights, picks)
    most = min(_MOST_TUNED_CORES, max(1, policy.times.shape[1] - 1))
    return policy.with_openings([trials.best_opening(cores) for cores in range(1, most + 1)])


@dataclass(frozen=True)
class _Trials:
    """Finish times have two rows here: with the feature steps paid for, and with them free."""

    policy: Policy
    steps: Sequence[str]
    recorded: Recorded
    weights: np.ndarray
    picks: np.ndarray

    def best_opening(self, cores: int) -> Opening:
        left = max(1 - self.recorded.typical_cost(self.steps), _LEAST_LEFT)
        openings = [Opening(static_lanes, [], left) for static_lanes in range(cores + 1)]
        lanes = [self._finishes(cores, opening) for opening in openings]
        finishes = np.stack([finish.min(axis=0) for finish in lanes], axis=-1)
        presolve, finishes[0, :, 0] = self._presolvers(lanes[0])
        openings[0] = Opening(0, presolve, left * (1 - sum(budget for _, budget in presolve)))
        losses = risk(finishes, self.policy.objective.par)
        return openings[self.recorded.safe_saving(*(losses[:, :, :1] - losses)).argmax()]

    def _finishes(self, cores: int, opening: Opening) -> np.ndarray:
        """Lanes × 2 × instances. To save time, several lanes go without hedges, which then matter little."""
        hedged = cores == 1
        static = self.policy.static_part(cores, opening)
        lanes: list[tuple[Sequence[str], Lane]]
        lanes = [((), lane if hedged else Lane.without_hedges(lane.main)) for lane in static]
        if len(static) < cores:
            informed = self.policy.informed(self.weights, self.picks, cores, opening, hedged=hedged)
            lanes += [(self.steps, lane) for lane in informed]
        records = self.recorded, self.recorded.with_free_steps()
        return np.array([[record.finish(steps, lane.actions()) for record in records] for steps, lane in lanes])

    def _presolvers(self, lanes: np.ndarray) -> tuple[ShortRuns, np.ndarray]:
        """Short runs for the last lane that save more than they delay it, and the plan's paid finish with them."""
        others = lanes[:-1].min(axis=0, initial=np.inf)[:, :, None, None]
        last = lanes[-1][:, :, None, None]
        candidates = frequent_winners(self.policy.times)
        chosen: ShortRuns = []
        while len(chosen) < _MOST_PRESOLVERS and len(candidates):
            times = self.recorded.times[:, candidates, None]
            tried = np.where(times <= _PRESOLVE_BUDGETS, times, last + _PRESOLVE_BUDGETS)
            before, after = (risk(np.minimum(finish, others), self.policy.objective.par) for finish in (last, tried))
            savings = self.recorded.safe_saving(*(before - after))
            if savings.max() <= 0:
                break
            best, size = np.unravel_index(savings.argmax(), savings.shape)
            chosen.insert(0, (int(candidates[best]), float(_PRESOLVE_BUDGETS[size])))
            last = tried[:, :, best, size, None, None]
            candidates = np.delete(candidates, best)
        return chosen, np.minimum(last, others)[0, :, 0, 0]
