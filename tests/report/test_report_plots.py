import re
from dataclasses import replace
from itertools import combinations, product

import numpy as np
import pandas as pd
import pytest
import report_cases as cases
from hypothesis import given
from hypothesis import strategies as st
from matplotlib.backends.backend_agg import FigureCanvasAgg
from matplotlib.colors import to_hex
from matplotlib.figure import Figure
from matplotlib.text import Text

from alors import InputError, Scenario, Schedule, diagnostics
from alors import report as plots
from alors.report.drawing import BLUE, GREY
from alors.report.labels import labels, wrapped


@pytest.fixture(scope="module")
def report():
    return cases.report_of(cases.works)


def drawn_texts(figure):
    """Each text that is drawn, with its box. Only drawing tells which tick labels are shown."""
    drawn = {}
    canvas = FigureCanvasAgg(figure)
    figure.get_layout_engine().execute(figure)
    with pytest.MonkeyPatch.context() as patch:
        patch.setattr(Text, "draw", lambda text, _: drawn.setdefault(text))
        figure.set_layout_engine(None)
        canvas.draw()
    return [(text.get_text(), Text.get_window_extent(text)) for text in drawn if text.get_visible() and text.get_text()]


def test_no_labels_overlap_with_many_long_names(report):
    names = [f"{number:03} a very long name that goes on and on, with WIDE LETTERS {number}" for number in range(115)]
    times, _ = cases.niches(62, 25)
    portfolio = diagnostics.portfolio(Scenario(times.set_axis(names[:25], axis=1), cutoff=cases.CUTOFF))
    relevance = report.relevance.sample(115, replace=True, random_state=0).set_axis(names)
    distortion = pd.DataFrame(np.random.default_rng(0).random((40, 115)), columns=names)
    lanes = [Schedule(hedges=((names[core + 4], 5),), main=names[core]) for core in range(4)]
    axes = {
        "contributions": plots.plot_contributions(portfolio)[0],
        "subsets": plots.plot_subsets(portfolio),
        "cactus": plots.plot_cactus(portfolio),
        "algorithms": plots.plot_algorithms(portfolio),
        "relevance": plots.plot_relevance(relevance)[0],
        "distortion": plots.plot_distortion(distortion),
        "regrets": plots.plot_regrets(report.regrets),
        "diagnosis": plots.plot_diagnosis(report.diagnosis),
        "plan": plots.plot_plan(replace(lanes[0], alongside=tuple(lanes[1:])), report.scenario, "0"),
    }
    for name, ax in axes.items():
        figure = ax.figure
        boxes = drawn_texts(figure)
        assert boxes, name
        assert not [text for text, box in boxes if figure.bbox.padded(1).count_contains(box.corners()) < 4], name
        assert not [(a, b) for (a, one), (b, other) in combinations(boxes, 2) if one.overlaps(other)], name


def test_the_diagnosis_says_so_if_there_is_no_gap_to_draw():
    ax = plots.plot_diagnosis(cases.report_of(cases.nothing_to_gain).diagnosis)
    assert [text.get_text() for text in ax.texts] == ["There is no gap to close."]


def test_shortened_names_keep_what_tells_them_apart():
    options = list(product([1, 10, 2], [1, 2]))
    names = [f"kissat --quiet --restart={restart} --phase=saved --seed={seed} --no-colors" for restart, seed in options]
    for label, (restart, seed) in zip(wrapped(names), options, strict=True):
        assert re.search(rf"(?s)^kis.*t={restart}\b.*d={seed}", label.replace("\n", " "))
    assert labels(["short", "a\nb"], 16) == ["short", "a b"]


@given(st.lists(st.text("ab =\n", max_size=60), max_size=25, unique=True), st.integers(12, 40))
def test_labels_are_short_and_distinct(names, most):
    names = [f"solver with options {name}" for name in names]
    shortened = labels(names, most)
    assert len(set(shortened)) == len(names)
    assert all(len(label) <= most for label in shortened)


def test_the_map_of_algorithms_has_one_scale(report):
    ax = plots.plot_algorithms(report.portfolio)
    drawn_texts(ax.figure)
    origin, corner = ax.transData.transform([(0, 0), (1, 1)])
    assert corner[0] - origin[0] == pytest.approx(corner[1] - origin[1], rel=0.01)


def test_plots_draw_on_the_axes_that_they_are_given(report):
    one, two, *four = Figure().subplots(6)
    assert plots.plot_cactus(report.portfolio, one) is one
    assert len(one.lines) == len(report.scenario.algorithms) + 1
    plots.plot_distortion(report.distortion, two)
    top = two.collections[-1].get_paths()[0].vertices[:, 1].max()
    assert top == pytest.approx(report.distortion.quantile(0.98).sum())
    plots.plot_clusters(report.clusters, np.reshape(four, (2, 2)))
    assert [len(ax.collections) for ax in four] == report.clusters.spaces["clusters"].repeat(2).tolist()


def test_bands_are_ordered_by_their_share_of_the_shuffled_baseline():
    own = pd.DataFrame({"thin but useless": [0.1] * 5, "thick but good": [0.2] * 5})
    ax = plots.plot_distortion(own, shuffled=pd.DataFrame({"thin but useless": [0.1] * 5, "thick but good": [0.8] * 5}))
    assert [text.get_text() for text in ax.texts] == ["thick but good", "thin but useless"]
    assert ax.get_ylim() == pytest.approx((0, 0.9))


@pytest.mark.parametrize("high", [2.5, 40])
def test_intervals_stay_inside_their_axes(report, high):
    curves = report.diagnosis.curves.assign(completion_high=[0.1, np.inf, high])
    ax = plots.plot_diagnosis(replace(report.diagnosis, curves=curves))
    whiskers = np.concatenate([np.concatenate(lines.get_segments())[:, 1] for lines in ax.collections])
    assert 0 <= whiskers.min() < high < whiskers.max() == ax.get_ylim()[1]


def test_colours_follow_the_flags(report):
    def colours(ax):
        return [to_hex(bar.get_facecolor()) for bar in ax.patches]

    assert colours(plots.plot_relevance(report.relevance)[0]) == [BLUE.lower(), GREY]
    assert colours(plots.plot_steps(report.steps)) == [BLUE.lower(), GREY]
    blue = [colour != GREY for colour in colours(plots.plot_contributions(report.portfolio)[0])]
    assert blue == report.portfolio.algorithms["keep"].tolist()


def test_a_plan_is_drawn_as_it_would_be_played():
    times, features = cases.niches(6)
    scenario = Scenario(times, features, cutoff=100, feature_costs=pd.DataFrame({"features": 7.0}, times.index))
    first = {"presolve": (("solver0", 3),), "steps": ("features",), "hedges": (("solver1", 20),), "main": "solver2"}
    ax = plots.plot_plan(Schedule(**first, alongside=(Schedule(main="solver1"),)), scenario, "0")
    ends = [(round(bar.get_center()[1]), bar.get_x() + bar.get_width()) for bar in ax.patches]
    assert ends == [(0, 3), (0, 10), (0, 30), (0, 100), (1, 100)]
    assert [text.get_text() for text in ax.texts] == ["1", "2", "3", "2"]
    with pytest.raises(InputError, match="only if the measure is a runtime"):
        plots.plot_plan(Schedule(main="solver0"), Scenario(times), "0")
