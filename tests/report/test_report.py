import base64
import json
import re
import shlex
from xml.etree import ElementTree

import numpy as np
import pandas as pd
import pytest
from bs4 import BeautifulSoup
from report_cases import in_two_folds, niches, page_of, text_page_of

from alors import FeatureStep, InputError, Scenario
from alors.diagnostics import portfolio
from alors.report import make_report

ODD = ["<b>x</b>", "$a_b$", "=1+1", "_hidden", '"$\\frac$']


def scenario_of(n=40, algorithms=("a", "b", "c"), features=("x", "y"), **options):
    rng = np.random.default_rng(0)
    values = pd.DataFrame(rng.normal(size=(n, len(features))), columns=list(features))
    times = np.exp(values.to_numpy()[:, :2] @ rng.normal(size=(2, len(algorithms))))
    times = pd.DataFrame(times * rng.uniform(0.9, 1.1, times.shape), columns=list(algorithms))
    return in_two_folds(times, values, **options)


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
    assert len(page("img")) == 12
    assert all(figure.figcaption.text.strip() for figure in page("figure"))
    for name in ("cactus", "relevance", "distortion", "algorithms"):
        drawing = ElementTree.fromstring(base64.b64decode(page.select_one(f"#{name}-plot img")["src"].split(",")[1]))
        assert set(ODD) <= set(drawing.itertext())
    assert page.select_one("#pick code").text == "7" and "7" not in odd.explanation.neighbours.index


def test_names_stay_text_in_a_spreadsheet(odd, tmp_path):
    odd.save_tables(tmp_path)
    assert {path.stem for path in tmp_path.iterdir()} == set(odd.tables)
    for path in tmp_path.iterdir():
        assert not any(str(cell).startswith("=") for cell in pd.read_csv(path, header=None).to_numpy().ravel())
    saved = pd.read_csv(tmp_path / "algorithms.csv", index_col=0)
    assert saved.loc["'=1+1", "shapley"] == pytest.approx(odd.portfolio.algorithms.loc["=1+1", "shapley"])


def test_awkward_data(tmp_path):
    base = scenario_of(algorithms="ab")
    features = base.features.assign(word=["p", "p", "q", "q"] * 10)
    features.iloc[:10] = np.nan
    features.iloc[10:20] = features.iloc[[10] * 10]
    runs = base.hide(0.3).performance.copy()
    runs.iloc[0] = np.nan
    runs.iloc[1] = np.inf
    report = make_report(Scenario(runs, features, maximize=True, folds=base.folds))
    text = text_page_of(report, tmp_path).main.text
    assert "without any run are left out: 1." in text and "never made" in text and "higher is better" in text
    assert "nan" not in text.lower().split() and report.clusters.points.notna().all(axis=None)


def test_an_algorithm_that_was_shown_wrong_is_left_out_openly():
    scenario = scenario_of(source={"portfolio": {"distrusted": ["b"]}})
    report = make_report(scenario, instance=3)
    assert set(report.results.index) == set(report.portfolio.algorithms.index) == {"a", "c"}
    assert "wrong answers are left out, as they are in solving: 'b'" in report.notes[0]
    assert set(portfolio(scenario).algorithms.index) == {"a", "c"}


def test_a_large_table_without_features_is_sampled_openly(tmp_path):
    runs = pd.DataFrame(np.random.default_rng(0).random((100_000, 3)))
    report = make_report(Scenario(runs), sample=200)
    page = text_page_of(report, tmp_path)
    assert report.portfolio.algorithms["wins"].sum() == 200
    assert "random sample of 200 of the 100,000 instances" in page.select_one("#verdict").text
    assert [section["id"] for section in page("section")] == ["verdict", "diagnosis", "regrets", "portfolio"]


def test_the_command_writes_page_tables_figures_and_json(alors, tmp_path):
    niches(40)[0].to_csv(tmp_path / "runs.csv")
    options = ["--tables", tmp_path / "t", "--figures", tmp_path / "f", "--figure-format", "pdf", "--json"]
    result = alors("report", tmp_path / "runs.csv", "--cutoff", 100, "-o", tmp_path / "r.html", *options)
    content = json.loads(result.stdout)
    assert content["finding"].capitalize() in (tmp_path / "r.html").read_text("utf-8")
    assert [row["algorithm"] for row in content["tables"]["algorithms"]] == list(
        pd.read_csv(tmp_path / "t" / "algorithms.csv")["algorithm"]
    )
    assert (tmp_path / "f" / "cactus.pdf").read_bytes().startswith(b"%PDF")


def test_times_have_the_unit_of_their_table(alors, tmp_path):
    niches(12)[0].stack().rename_axis(["instance", "solver"]).rename("time (ms)").to_csv(tmp_path / "runs.csv")
    alors("report", tmp_path / "runs.csv", "--cutoff", 100, "-o", tmp_path / "r.html")
    page = BeautifulSoup((tmp_path / "r.html").read_text("utf-8"), "html.parser")
    assert set(re.findall(r"(?:\d\N{NO-BREAK SPACE}|\()(m?s)\b", page.text)) == {"ms"}
    assert b"time (ms)" in base64.b64decode(page.select_one("#cactus-plot img")["src"].split(",")[1])


def test_the_suggested_command_can_be_typed_as_it_stands(alors, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    runs = tmp_path / "my runs; $HOME.csv"
    Scenario(niches(25, 6)[0]).hide(0.5).performance.to_csv(runs)
    options = ["--cutoff", "100", "--par", "2", "--role", "solver5=ignore", "--exclude", "solver4", "--seed", "3"]
    result = alors("report", runs, *options, "-o", tmp_path / "r.html")
    _, *arguments = shlex.split(next(line for line in result.stdout.splitlines() if "alors suggest" in line))
    assert arguments[: len(options) + 2] == ["suggest", str(runs), *options]
    assert len(json.loads(alors(*arguments, "--json").stdout)) == int(arguments[len(options) + 3])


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
