"""The direction that a measure's name suggests."""

import re
import unicodedata

from alors.tables.labels import as_text, names, terms
from aslib_loaders.tables.names import names_penalised_time, names_time

_HIGHER = frozenset(
    names(
        "accuracy, accuracies, acc, balacc, bacc, auc, auroc, auprc, rocauc, prauc, f1, f1score, fscore, r2, "
        "precision, recall, sensitivity, specificity, kappa, mcc, ndcg, mrr, iou, miou, bleu, rouge, psnr, ssim, "
        "reward, rewards, profit, revenue, utility, throughput, speedup, hypervolume, likelihood, loglikelihood, "
        "dice, fmeasure, elo, sharpe, qps, fps, flops, gflops"
    )
)
_LOWER = frozenset(
    names(
        "loss, logloss, error, errors, err, regret, mse, rmse, msle, rmsle, mae, mape, smape, mase, nll, brier, "
        "perplexity, cost, gap, makespan, memory"
    )
)
# These are maximised in some fields and minimised in others.
_EITHER = frozenset(
    names(
        "score, scores, fitness, rating, gain, return, coverage, solved, success, correct, correlation, points, wins, "
        "efficiency, speed, similarity, map, ops, rate, win, hits, passed, bandwidth"
    )
)
_NEGATIONS = frozenset(["neg", "negative", "negated", "minus", "1"])
_SENSE = re.compile(r"(?:^(?=m..imi[sz]e$)|:)(max|min)(?:imi[sz]e)?$", re.IGNORECASE)  # "minimise", or "PAR10:min".
_PER_TIME = re.compile(r"(/|[\W_]per[\W_])(s|sec|second)\W?$", re.IGNORECASE)


def usually_maximised(measure: str) -> bool | None:
    """The direction that a measure of this name has, or None if the name does not tell."""
    if sense := _SENSE.search(measure):
        return sense[1].lower() == "max"
    if _PER_TIME.search(measure):
        return True
    words = terms(unicodedata.normalize("NFKC", measure).replace("^", ""))
    is_higher = not _HIGHER.isdisjoint([*words, "".join(words)])
    is_lower = not _LOWER.isdisjoint(words) or names_time(measure) or names_penalised_time(measure)
    if is_higher == is_lower:
        return None
    return is_higher != (words[0] in _NEGATIONS or measure.startswith("-"))


def metric_name(cell: object) -> str:
    """A cell of a column of metrics. It may hold no more than the direction of its row's problem."""
    text = as_text(cell)
    return {"max": "maximize", "min": "minimize"}.get(text.lower(), text)


def may_be_maximised(measure: str) -> bool:
    """Whether the name speaks against the default, which is that lower is better."""
    words = terms(measure)
    is_suggestive = not (_HIGHER | _EITHER).isdisjoint(words) or words[:1] == ["neg"]
    return is_suggestive if usually_maximised(measure) is None else bool(usually_maximised(measure))
