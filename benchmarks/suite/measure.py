"""One selector's gaps on the suite's tasks. It runs in a process of its own, with the commit under test on the path."""

import ast
import json
import sys
import time
import warnings
from pathlib import Path

import joblib
import pandas as pd
from sklearn.base import clone
from threadpoolctl import threadpool_limits
from tqdm import tqdm

from alors import Alors, DataWarning, Scenario, evaluate_plans, selectors
from alors.completion import Bayesian
from suite.tasks import Task, tasks, with_folds

FOLDS = 5
HIDDEN = 0.8


def selector_of(setting: str, seed: int):
    """A class of `alors.selectors`, or parameters of `Alors` as in "steps='all', decision='factors'"."""
    if setting.isidentifier():
        return getattr(selectors, setting)(random_state=seed)
    keywords = ast.parse(f"dict({setting})", mode="eval").body.keywords
    return Alors(random_state=seed).set_params(**{word.arg: ast.literal_eval(word.value) for word in keywords})


def _fitted(selector, training: Scenario):
    """For each fold: the selector fitted on the other folds, the fold's instances, and the CPU time of the fit."""
    for _, fold in training.folds.groupby(training.folds):
        part = training.subset(training.instances.drop(fold.index))
        start = time.process_time()
        model = clone(selector).fit(part)
        yield model, fold.index, time.process_time() - start


def _picks(model, test: Scenario) -> dict:
    picks = model.rank(test.features).where(test.performance.notna()).idxmin(axis=1)
    return {instance: [*model.feature_steps_, pick] for instance, pick in picks.items()}


def selection(scenario: Scenario, selector, seed: int) -> dict[str, float]:
    picks = {}
    schedules = {}
    seconds = 0.0
    for model, instances, fit_seconds in _fitted(selector, scenario):
        test = scenario.subset(instances)
        seconds += fit_seconds
        picks |= _picks(model, test)
        if scenario.cutoff:
            schedules |= model.schedule(test.features)
    figures = {"pick": evaluate_plans(scenario, picks).gap, "seconds": seconds}
    if schedules:
        figures["schedule"] = evaluate_plans(scenario, schedules).gap
    return figures


def sparse(scenario: Scenario, selector, seed: int) -> dict[str, float]:
    """Picks from a fifth of the runs, against the full table's single best and against that of the same runs."""
    training = scenario.hide(HIDDEN, seed)
    picks = {}
    best_means = {}
    seconds = 0.0
    for model, instances, fit_seconds in _fitted(selector, training):
        test = scenario.subset(instances)
        seconds += fit_seconds
        picks |= _picks(model, test)
        best_means |= _best_mean(training.loss.drop(instances), test)
    gap = evaluate_plans(scenario, picks).gap
    return {
        "80% hidden": gap,
        "80% hidden, same runs": gap / (evaluate_plans(scenario, best_means).gap or float("nan")),
        "seconds": seconds,
    }


def _best_mean(known: pd.DataFrame, test: Scenario) -> dict:
    """Plans that run the algorithm with the best mean of the known losses."""
    ranks = test.loss * 0 + known.mean().rank(na_option="bottom")
    return {instance: [pick] for instance, pick in ranks.idxmin(axis=1).items()}


def completion(scenario: Scenario, selector, seed: int) -> dict[str, float]:
    method = getattr(selector, "completion", None) or Bayesian(random_state=seed)
    start = time.process_time()
    completed = clone(method).fit(scenario.hide(HIDDEN, seed)).complete()
    seconds = time.process_time() - start
    loss = scenario.loss
    predicted = (-completed if scenario.maximize else completed).where(loss.notna())
    means = loss * 0 + loss.mean()
    ours, single_best = (_regret(loss, table) for table in (predicted, means))
    return {"completion, 80% hidden": ours / single_best, "seconds": seconds}


def _regret(loss: pd.DataFrame, predicted: pd.DataFrame) -> float:
    picks = predicted.sort_index(axis=1).idxmin(axis=1)
    picked = pd.Series([loss.at[cell] for cell in picks.items()], picks.index)
    return (picked - loss.min(axis=1)).mean()


PROTOCOLS = {protocol.__name__: protocol for protocol in (selection, sparse, completion)}


def measure(task: Task, protocol: str, setting: str, seed: int, data: Path) -> dict[str, float]:
    with threadpool_limits(1), warnings.catch_warnings(action="ignore", category=DataWarning):
        scenario = with_folds(task.scenario(data, seed), FOLDS, seed)
        return PROTOCOLS[protocol](scenario, selector_of(setting, seed), seed)


def _keep(path: Path, *arguments) -> None:
    scratch = path.with_suffix(".part")
    scratch.write_text(json.dumps(measure(*arguments)))
    scratch.replace(path)


def main(order: dict) -> None:
    """Write a file for each part of the order: a path, a task's name, a protocol and a seed."""
    by_name = {task.name: task for task in tasks("development") + tasks("test")}
    calls = [
        joblib.delayed(_keep)(Path(path), by_name[name], protocol, order["setting"], seed, Path(order["data"]))
        for path, name, protocol, seed in order["parts"]
    ]
    finished = joblib.Parallel(order["jobs"], return_as="generator_unordered")(calls)
    for _ in tqdm(finished, total=len(calls), disable=None):
        pass


if __name__ == "__main__":
    from suite import measure as module  # Worker processes find functions by their module's name.

    module.main(json.load(sys.stdin))
