"""Time and peak memory on large generated tables, each in a process of its own.

Usage: python benchmarks/scale.py
"""

import resource
import sys
import tempfile
import time
from concurrent.futures import ProcessPoolExecutor
from pathlib import Path

import numpy as np
import pandas as pd
from sweep import show
from threadpoolctl import threadpool_limits

from alors import Alors, Scenario
from alors.report import make_report
from aslib_loaders import make_artificial


def fit(scenario):
    Alors(random_state=0).fit(scenario)


def report(scenario):
    with tempfile.TemporaryDirectory() as folder:
        make_report(scenario).save(Path(folder, "report.html"))


CASES = [(fit, 10_000, 100), (fit, 100_000, 100), (fit, 1000, 2000), (report, 100_000, 100)]


def generated(instances, algorithms):
    """Runtimes with a fifth of timeouts and 90% missing; ten features that matter and ninety that do not."""
    made = make_artificial(instances, algorithms)
    times = np.exp(8 * made.performance)
    noise = pd.DataFrame(np.random.default_rng(0).random((instances, 90)), made.instances).add_prefix("noise")
    options = {"cutoff": np.quantile(times, 0.8), "algorithm_features": made.algorithm_features}
    return Scenario(times, made.features.join(noise), **options).hide(0.9)


def measured(job, instances, algorithms):
    scenario = generated(instances, algorithms)
    start = time.process_time()
    with threadpool_limits(1):
        job(scenario)
    peak = resource.getrusage(resource.RUSAGE_SELF).ru_maxrss * (1 if sys.platform == "darwin" else 1024)
    return {"CPU seconds": time.process_time() - start, "peak GB": peak / 1e9}


if __name__ == "__main__":
    with ProcessPoolExecutor(1, max_tasks_per_child=1) as pool:
        rows = {f"{job.__name__}, {n:,} × {m:,}": pool.submit(measured, job, n, m).result() for job, n, m in CASES}
    show(pd.DataFrame(rows).T, digits=1)
