"""Time several ways to solve on the same instances, in turns, on one core."""

import json
import math
import os
import subprocess
import sys
import time

import numpy as np
import pandas as pd
import psutil
from bare import Timing, race

from alors.portfolios.known import GAP

ALORS = [sys.executable, "-m", "alors"]


def alors(*arguments):
    return subprocess.run([*ALORS, *map(str, arguments)], check=True, stdout=subprocess.PIPE, text=True).stdout


def use_one_core():
    """For this process and all that it starts."""
    os.sched_setaffinity(0, {max(os.sched_getaffinity(0))})


def bare(cutoff, *configurations):
    """One solver with its parameters and no overhead; or several that share the core."""
    return lambda instance: race(configurations, instance, cutoff)


def warm(solver):
    return timed(lambda instance: solver.solve(instance)._asdict())


def cold(portfolio, model):
    def solve(instance):
        ended = subprocess.run([*ALORS, "solve", portfolio, model, instance, "--json"], capture_output=True)
        return json.loads(ended.stdout)

    return timed(solve)


def timed(solve):
    def contender(instance):
        cpu, began = cpu_so_far(), time.perf_counter()
        result = solve(instance)
        clock = time.perf_counter() - began
        return Timing(clock, cpu_so_far() - cpu, result["answer"], result["value"], result["algorithm"])

    return contender


def cpu_so_far():
    """Of this process, its living descendants and those that have ended."""
    return sum(os.times()[:4]) + sum(sum(child.cpu_times()[:4]) for child in psutil.Process().children(recursive=True))


def measure(contenders, instances, path):
    """Each contender's timing on each instance. They are kept in a file, so that it goes on where it stopped."""
    rows = [json.loads(line) for line in path.read_text().splitlines()] if path.exists() else []
    done = {(row["instance"], row["contender"]) for row in rows}
    for instance in instances:
        for name, solve in contenders.items():
            if (instance.name, name) not in done:
                rows.append({"instance": instance.name, "contender": name, **solve(instance)._asdict()})
                with path.open("a") as file:
                    print(json.dumps(rows[-1]), file=file)
    return pd.DataFrame(rows)


def require_agreement(timings):
    for instance, runs in timings.dropna(subset="answer").groupby("instance"):
        values = runs["value"].dropna()
        same_value = values.empty or math.isclose(values.min(), values.max(), rel_tol=2 * GAP, abs_tol=1e-6)
        assert runs["answer"].nunique() == 1 and same_value, f"the answers to {instance} differ:\n{runs}"


def summary(timings, defaults, cutoff):
    """Total times, in which an unsolved instance counts the cutoff, and speed-ups over the best of the defaults."""
    require_agreement(timings)
    defaults = list(defaults)
    table = timings.assign(solved=timings["answer"].notna()).pivot(index="instance", columns="contender")
    solved = table["solved"]
    columns = {"solved": solved.assign(**{"virtual best": solved[defaults].any(axis=1)}).sum()}
    for kind in ("cpu", "clock"):
        times = table[kind].where(solved, cutoff)
        times["virtual best"] = times[defaults].min(axis=1)
        columns |= {kind: times.sum(), f"{kind} speed-up": times[defaults].sum().min() / times.sum()}
    columns["from"], columns["to"] = speed_up_interval(times, defaults)
    results = pd.DataFrame(columns).sort_values("clock").round(2)
    return f"{len(solved)} instances, cutoff {cutoff} s\n{results.to_string()}"


def speed_up_interval(times, defaults):
    """The ends of a 95% interval for each contender, by drawing the instances again."""
    counts = np.random.default_rng(0).multinomial(len(times), [1 / len(times)] * len(times), size=2000)
    totals = pd.DataFrame(counts @ times.to_numpy(), columns=times.columns)
    speed_ups = totals.rdiv(totals[times[defaults].sum().idxmin()], axis=0)
    return speed_ups.quantile(0.025), speed_ups.quantile(0.975)
