"""The benchmark suite's design and its statistics."""

import pandas as pd
import pytest
from scipy import stats
from suite.measure import selector_of
from suite.summary import paired_gaps, summary
from suite.tasks import SOURCES, tasks


def results(gaps):
    rows = [(source, source != "c", task, "selection", 0, "pick", gap) for (source, task), gap in gaps.items()]
    return pd.DataFrame(rows, columns=["source", "tuned", "task", "protocol", "seed", "figure", "value"])


def test_the_tasks_of_one_source_count_as_one():
    names = [("a", "a1"), ("a", "a2"), ("a", "a3"), ("b", "b1"), ("c", "c1")]
    first = results(dict.fromkeys(names, 0.5))
    second = results(dict(zip(names, [0.3, 0.4, 0.5, 0.3, 0.8], strict=True)))
    table = summary(paired_gaps(first, second))
    interval = stats.ttest_1samp([-0.1, -0.2, 0.3], 0).confidence_interval()
    assert table.loc["pick: all", ["difference", "low", "high"]].tolist() == pytest.approx([0, *interval])
    assert table.loc[["pick: tuned", "pick: new"], "difference"].tolist() == pytest.approx([-0.15, 0.3])


def test_the_test_part_has_a_third_of_the_sources_and_most_of_the_new_ones():
    parts = [source.part for source in SOURCES]
    new = [source.part for source in SOURCES if not source.tuned]
    assert 0.3 < parts.count("test") / len(parts) < 0.4
    assert new.count("test") > new.count("development")
    assert len({task.name for task in tasks("development")}) >= 40


def test_a_setting_is_a_class_or_parameters():
    assert type(selector_of("Sunny", 1)).__name__ == "Sunny"
    assert selector_of("steps='all', cold_start__n_trees=7", 1).cold_start.n_trees == 7
