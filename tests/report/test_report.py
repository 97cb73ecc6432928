import base64
import json
from dataclasses import replace
from itertools import combinations
from xml.etree import ElementTree

import numpy as np
import pandas as pd
import pytest
from bs4 import BeautifulSoup
from matplotlib.backends.backend_agg import FigureCanvasAgg
from matplotlib.figure import Figure
from matplotlib.text import Text

from alors import FeatureStep, InputError, Scenario, diagnostics
from alors import report as plots
from alors.report import make_report

ODD = ["<b>x</b>", "$a_b$", "=1+1", "_hidden", "$\\frac$"]


def scenario_of(n=40, algorithms=("a", "b", "c"), features=("x", "y"), **options):
    rng = np.random.default_rng(0)
    values = pd.DataFrame(rng.normal(size=(n, len(features))), columns=list(features))
    times = np.exp(values.to_numpy()[:, :2] @ rng.normal(size=(min(len(features), 2), len(algorithms))))
    times = pd.DataFrame(times * rng.uniform(0.9, 1.1, times.shape), columns=list(algorithms))
    return Scenario(times, values, folds=pd.Series(np.arange(n) % 2), **options)


def page_of(report, folder):
    report.save(folder / "report.html")
    return BeautifulSoup((folder / "report.html").read_text("utf-8"), "html.parser")


@pytest.fixture(scope="module")
def odd():
    steps = {f"{name} step": FeatureStep(tuple(ODD)) for name in ODD[:1]}
    scenario = scenario_of(algorithms=ODD, features=ODD, cutoff=5, steps=steps, name="</title><b>x</b>")
    return make_report(scenario, instance=7)


def test_the_page_stands_alone_and_names_stay_text(odd, tmp_path):
    page = page_of(odd, tmp_path)
    assert page.main.find(["h1", "h2"]).text == odd.diagnosis.finding.capitalize()
    assert page.find("b") is None and len(page("script")) == 1
    assert all(tag.get("src", tag.get("href")).startswith(("data:", "#")) for tag in page.select("[src], [href]"))
    assert set(ODD) <= {cell.text for cell in page("td")}
    assert len(page("img")) == 10 and all(figure.figcaption.text.strip() for figure in page("figure"))
    for title in ("Cactus plot", "Feature relevance", "Distortion", "The algorithms in latent space"):
        drawing = ElementTree.fromstring(base64.b64decode(page.find("img", alt=title)["src"].split(",")[1]))
        assert set(ODD) <= set(drawing.itertext())
    assert page.select_one("#pick code").text == "7" and "7" not in odd.explanation.neighbours.index


def test_names_stay_text_in_a_spreadsheet(odd, tmp_path):
    odd.save_tables(tmp_path)
    assert {path.stem for path in tmp_path.iterdir()} == set(odd.tables)
    for path in tmp_path.iterdir():
        assert not any(str(cell).startswith("=") for cell in pd.read_csv(path, header=None).to_numpy().ravel())
    saved = pd.read_csv(tmp_path / "algorithms.csv", index_col=0)
    assert saved.loc["'=1+1", "shapley"] == pytest.approx(odd.portfolio.algorithms.loc["=1+1", "shapley"])


def test_no_labels_overlap_with_many_long_names(odd):
    names = [f"{i:03} a very long name that goes on and on, with WIDE LETTERS {i}" for i in range(115)]
    scenario = scenario_of(algorithms=names[:31], features=names, cutoff=5)
    relevance = diagnostics.feature_relevance(scenario_of()).sample(115, replace=True, random_state=0).set_axis(names)
    distortion = diagnostics.distortion(scenario.features.iloc[:, :2], scenario.features)
    report = replace(odd, portfolio=diagnostics.portfolio(scenario), relevance=relevance, distortion=distortion)
    for name, figure in report.figures().items():
        drawn, canvas = {}, FigureCanvasAgg(figure)
        canvas.draw()
        with pytest.MonkeyPatch.context() as patch:  # only drawing tells which tick labels are shown
            patch.setattr(Text, "draw", lambda text, _, drawn=drawn: drawn.setdefault(text))
            figure.set_layout_engine("none")
            canvas.draw()
        boxes = [(t.get_text(), Text.get_window_extent(t)) for t in drawn if t.get_visible() and t.get_text()]
        assert boxes and all(figure.bbox.padded(1).count_contains(box.corners()) == 4 for _, box in boxes), name
        assert not [(a, b) for (a, one), (b, other) in combinations(boxes, 2) if one.overlaps(other)], name


def test_plots_draw_on_the_axes_that_they_are_given(odd):
    one, two, *four = Figure().subplots(6)
    assert plots.plot_cactus(odd.portfolio, one) is one and len(one.lines) == len(ODD) + 1
    plots.plot_distortion(odd.distortion, two)
    top = two.collections[-1].get_paths()[0].vertices[:, 1].max()
    assert top == pytest.approx(odd.distortion.quantile(0.98).sum())
    plots.plot_clusters(odd.clusters, np.reshape(four, (2, 2)))
    assert [len(ax.collections) for ax in four] == odd.clusters.spaces["clusters"].repeat(2).tolist()


def test_awkward_data(tmp_path):
    base = scenario_of(algorithms="ab")
    features = base.features.assign(word=["p", "q"] * 20)
    features.iloc[:10], features.iloc[10:20] = np.nan, features.iloc[[10] * 10]
    runs = base.hide(0.3).performance
    runs.iloc[0], runs.iloc[1] = np.nan, np.inf
    report = make_report(Scenario(runs, features, maximize=True, folds=base.folds))
    text = page_of(report, tmp_path).main.text
    assert "without any run are left out: 1." in text and "never made" in text and "higher is better" in text
    assert "nan" not in text.lower().split() and report.clusters.points.notna().all(axis=None)


def test_a_large_table_without_features_is_sampled_openly(tmp_path):
    runs = pd.DataFrame(np.random.default_rng(0).random((100_000, 3)))
    report = make_report(Scenario(runs), sample=200)
    page = page_of(report, tmp_path)
    assert report.portfolio.algorithms["wins"].sum() == 200
    assert "random sample of 200 of the 100,000 instances" in page.select_one("#verdict").text
    assert [section["id"] for section in page("section")] == ["verdict", "diagnosis", "portfolio"]


def test_the_command_writes_page_tables_figures_and_json(alors, tmp_path):
    scenario_of(features=()).performance.to_csv(tmp_path / "runs.csv")
    options = ["--tables", tmp_path / "t", "--figures", tmp_path / "f", "--figure-format", "pdf", "--json"]
    result = alors("report", tmp_path / "runs.csv", "--cutoff", 5, "-o", tmp_path / "r.html", *options)
    content = json.loads(result.stdout)
    assert content["finding"].capitalize() in (tmp_path / "r.html").read_text("utf-8")
    assert [row["algorithm"] for row in content["tables"]["algorithms"]] == list(
        pd.read_csv(tmp_path / "t" / "algorithms.csv")["algorithm"]
    )
    assert (tmp_path / "f" / "cactus.pdf").read_bytes().startswith(b"%PDF")


@pytest.mark.parametrize(
    ("options", "message"),
    [(["--instance", "nowhere"], "unknown instance 'nowhere'"), (["--sample", 1], "at least two instances")],
)
def test_a_mistake_leaves_the_old_page(alors, tmp_path, options, message):
    (tmp_path / "r.html").write_text("old")
    result = alors("report", "example", "-o", tmp_path / "r.html", *options)
    assert result.exit_code and message in result.stderr and (tmp_path / "r.html").read_text() == "old"


def test_an_unknown_format_is_refused(odd, tmp_path):
    with pytest.raises(InputError, match="unknown format 'gif'"):
        odd.save_figures(tmp_path, "gif")
