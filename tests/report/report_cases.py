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
    return Scenario(performance, features, folds=pd.Series(np.arange(len(performance)) % 2), **options)


def works():
    times, features = niches(90)
    steps = {"telling": FeatureStep(("kind",)), "idle": FeatureStep(("noise",))}
    return in_two_folds(times.assign(copy=times["solver0"], slow=99.0), features, cutoff=CUTOFF, steps=steps, par=2)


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
