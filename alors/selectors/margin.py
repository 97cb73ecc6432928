"""How far the picks may leave the single best: as far as that gained on training instances that were held out."""

from dataclasses import replace

import numpy as np

from alors.coldstart.neighbourhoods import Neighbourhoods
from alors.inference.predictor import Predictor


def with_margin(predictor: Predictor, held_out: Neighbourhoods) -> Predictor:
    """The predictor that picks another algorithm than the single best only if it leads by a margin.

    The margin is a head start in the table of regrets. If none is safe, the features get no trust.
    """
    trust = predictor.calibration.trust
    if predictor.by_factors or not trust:
        return predictor
    single_best = predictor.mean_loss.argmin()
    regret = predictor.local_regret(held_out)
    picked = np.arange(len(regret)), regret.argmin(axis=1)
    leads = regret[:, single_best] - regret[picked]
    margin = least_safe_margin(leads, predictor.risk[:, single_best] - predictor.risk[picked])
    if np.isinf(margin):
        return replace(predictor, calibration=replace(predictor.calibration, trust=0.0))
    head_start = margin / trust * (np.arange(regret.shape[1]) == single_best)
    return replace(predictor, regret=predictor.regret - head_start) if margin else predictor


def least_safe_margin(leads: np.ndarray, gains: np.ndarray) -> float:
    """The least margin such that the picks which lead by more have gained in all; infinity if there is none.

    `leads` are the held-out picks' predicted advantages over the single best, and `gains` the real ones. As in
    conformal risk control, the sum must also bear one more instance, since the next may be
    the unlucky one. With an even chance, that instance loses as much as the worst one did.
    """
    distinct, places = np.unique(np.append(leads, 0), return_inverse=True)
    totals = np.bincount(places[:-1], gains, len(distinct))[::-1].cumsum()[::-1]
    safe = np.flatnonzero((totals > -gains.min(initial=0) / 2) & (distinct > 0))
    if not len(safe):
        return np.inf
    return 0.0 if safe[0] == 1 else float(distinct[safe[0] - 1 : safe[0] + 1].mean())


def held_out_gap(predictor: Predictor, held_out: Neighbourhoods) -> float:
    """The share of the single best's regret that held-out picks leave, in risk, from 0 to 1."""
    regret = predictor.risk - predictor.risk.min(axis=1, keepdims=True)
    ours = regret[np.arange(len(regret)), predictor.local_risk(held_out).argmin(axis=1)].mean()
    single_best = regret[:, predictor.mean_loss.argmin()].mean()
    return float(ours / single_best) if ours < single_best else 1.0
