"""Small generated scenarios, one for each thing that a report can find, and their pages."""

from functools import cache
from unittest.mock import patch

import numpy as np
import pandas as pd
from bs4 import BeautifulSoup
from matplotlib.figure import Figure

from alors import FeatureStep, Scenario
from alors.report import make_report

CUTOFF = 100


def niches(instances, algorithms=3, seed=0):
    """Times and features. `kind` tells which algorithm is quick; the others are slow or fail."""
    rng = np.random.default_rng(seed)
    kind = rng.permutation(instances) % algorithms
    shape = (instances, algorithms)
    times = np.where(rng.random(shape) < 0.2, np.inf, rng.uniform(50, 99, shape))
    times[np.arange(instances), kind] = rng.uniform(1, 5, instances)
    features = pd.DataFrame({"kind": kind + rng.uniform(-0.1, 0.1, instances), "noise": rng.random(instances)})
    return pd.DataFrame(times).add_prefix("solver"), features


def in_two_folds(performance, features, **options):
    return Scenario(
        performance, features, folds=pd.Series(np.arange(len(performance)) % 2, performance.index), **options
    )


def works():
    times, features = niches(90)
    steps = {"telling": FeatureStep(("kind",)), "idle": FeatureStep(("noise",))}
    costs = pd.DataFrame({"telling": 0.1, "idle": 30.0}, times.index)
    times = times.assign(copy=times["solver0"], slow=99.0)
    return in_two_folds(times, features, cutoff=CUTOFF, steps=steps, feature_costs=costs, par=2)


def too_few_runs():
    return in_two_folds(*niches(60, 8), cutoff=CUTOFF).hide(0.85)


def weak_features():
    """A quality, so nothing fails and nothing costs."""
    times, features = niches(90)
    return in_two_folds(1 - times.clip(upper=100) / 100, features[["noise"]], maximize=True, measure="accuracy")


def costly_features():
    times, features = niches(90)
    costs = pd.DataFrame({"features": 99.0}, times.index)
    return in_two_folds(times, features, cutoff=CUTOFF, feature_costs=costs)


def nothing_to_gain():
    times, features = niches(60)
    return in_two_folds(times.assign(fast=0.5), features, cutoff=CUTOFF)


def loses():
    """The feature means in one fold the opposite of what it means in the other."""
    rng = np.random.default_rng(0)
    side = rng.choice([-1, 1], 120)
    left_wins = (side > 0) == (np.arange(120) % 2 == 0)
    times = pd.DataFrame({"left": np.where(left_wins, 1, 50), "right": np.where(left_wins, 50, 1)})
    features = pd.DataFrame({"side": side + rng.uniform(-0.1, 0.1, 120)})
    return in_two_folds(times + rng.random((120, 2)), features, cutoff=CUTOFF)


def searched():
    """A search of one solver. Only `restart` matters, and each value is quick on one family, which `size` tells."""
    rng = np.random.default_rng(0)
    default = {"restart": 1, "seed": 1, "phase": "saved", "decay": 0.5}
    found = {f"kissat --restart={r} --phase=saved --seed={s}": (r, s) for r in (1, 10, 100) for s in (1, 2)}
    kind = np.arange(90) % 3
    quick = 10 ** kind[:, None] == [restart for restart, _ in found.values()]
    names = [f"instances/{['flow', 'grid', 'plan'][k]}/{number:02}.cnf" for number, k in enumerate(kind)]
    times = pd.DataFrame(
        np.where(quick, 2, [20, 20, 16, 16, 18, 18]) * rng.uniform(0.9, 1.1, quick.shape), names, found
    )
    features = pd.DataFrame({"size": 100 * kind + rng.uniform(0, 110, 90), "noise": rng.random(90)}, names)
    tried = [{"restart": int(rng.integers(1, 100)), "decay": rng.random(), "phase": "random"} for _ in range(40)]
    tried = [{name: value for name, value in one.items() if rng.random() < 0.7} for one in tried]
    search = {
        "progress": [[30, 14.0], [200, 9.0], [450, 7.5], [900, 2.1], [1200, 2.0]],
        "seen": [],
        "defaults": {"kissat": default},
        "members": dict.fromkeys(found, "kissat"),
        "tried": [
            {"member": "kissat", "parameters": one, "score": rng.normal(-one.get("restart", 1) / 100, 0.05), "runs": 9}
            for one in tried
        ],
    }
    configurations = {name: default | {"restart": r, "seed": s} for name, (r, s) in found.items()}
    options = {"configurations": configurations, "source": {"search": search}, "overhead": 0.5, "name": "solvers"}
    return in_two_folds(times, features, cutoff=CUTOFF, **options)


@cache
def report_of(case):
    return make_report(case())


def page_of(report, folder):
    report.save(folder / "report.html")
    return BeautifulSoup((folder / "report.html").read_text("utf-8"), "html.parser")


def text_page_of(report, folder):
    """The page with blank pictures, since drawing takes most of the time."""
    with patch("alors.report.contents._figure", lambda *_: Figure()):
        return page_of(report, folder)


def words(page, selector):
    return " ".join(page.select_one(selector).text.split())


def rows(page, name):
    """A table of the page, as it is shown."""
    table = page.select_one(f"#{name}-table")
    cells = [[cell.text for cell in row("td")] for row in table.tbody("tr")]
    frame = pd.DataFrame(cells, columns=[header.text for header in table("th")])
    return frame.set_index(frame.columns[0])
