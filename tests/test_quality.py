"""A quick part of the benchmark suite, which fails when picks, schedules or completion get clearly worse."""

import pandas as pd
import pytest
from suite.measure import measure
from suite.tasks import tasks

TASKS = [
    "CPMP-2015, whole",
    "MAXSAT12-PMS, whole",
    "SAT11-HAND, whole",
    "QBF-2016, whole",
    "colouring, whole",
]
# Mean gaps on these tasks over three seeds. A change that improves the models should lower them.
RECORDED = {"pick": 0.279, "schedule": 0.136, "completion, 80% hidden": 0.315}
# The test runs one seed, and the means of single seeds lie within about half of this.
NOISE = 0.06


@pytest.mark.parametrize("protocol", ["selection", "completion"])
def test_gaps_are_not_clearly_worse_than_recorded(protocol, data):
    by_name = {task.name: task for task in tasks("development")}
    gaps = (
        pd.DataFrame([measure(by_name[name], protocol, "", 0, data) for name in TASKS]).drop(columns="seconds").mean()
    )
    assert {figure: gap for figure, gap in gaps.items() if not gap < RECORDED[figure] + NOISE} == {}
