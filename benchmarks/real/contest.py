"""Time several ways to solve on the same instances, in turns, on one core."""

import json
import math
import os
import subprocess
import sys
import time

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
        return Timing(clock, cpu_so_far() - cpu, result["answer"], result["value"])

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
    solved = timings.assign(solved=timings["answer"].notna()).pivot(index="instance", columns="contender")["solved"]
    columns = {"solved": solved.assign(**{"virtual best": solved[list(defaults)].any(axis=1)}).sum()}
    for kind in ("clock", "cpu"):
        times = timings.pivot(index="instance", columns="contender", values=kind).where(solved, cutoff)
        totals = times.assign(**{"virtual best": times[list(defaults)].min(axis=1)}).sum()
        columns |= {kind: totals, f"{kind} speed-up": totals[list(defaults)].min() / totals}
    return f"{len(solved)} instances, cutoff {cutoff} s\n{pd.DataFrame(columns).sort_values('clock').round(2)}"
