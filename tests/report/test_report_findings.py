"""On a scenario made for each finding, the verdict, the cards, the flags and the evidence all say the same."""

import re
from dataclasses import replace

import numpy as np
import pytest
import report_cases as cases
from report_cases import report_of, rows, text_page_of, words

from alors import Alors, DataWarning
from alors.report import make_report
from alors.report.report import _by_cores

EXPECTED = {
    cases.works: ("Working well", "good", "Yes.", None, "alors fit"),
    cases.too_few_runs: ("Too few runs", "wanting", "Not yet.", "More runs.", "alors suggest"),
    cases.weak_features: ("Inadequate features", "wanting", "Not yet.", "Better features.", "alors report"),
    cases.costly_features: ("Inadequate features", "wanting", "Not yet.", "Cheaper features.", "alors evaluate"),
    cases.nothing_to_gain: ("Nothing to gain", "plain", "No.", "Neither.", None),
    cases.loses: ("Inadequate features", "bad", "No.", "Better features.", "alors report"),
}


@pytest.fixture(scope="module")
def pages(tmp_path_factory):
    return {case: text_page_of(report_of(case), tmp_path_factory.mktemp("page")) for case in EXPECTED}


def number(text):
    return float(text.replace("−", "-").replace(",", ""))


@pytest.mark.parametrize("case", EXPECTED)
def test_verdict_colour_cards_and_command_agree(pages, case):
    page = pages[case]
    headline, mood, worth, need, command = EXPECTED[case]
    if need is None:
        still_learning = "That is clearly worse" in words(page, "#diagnosis")
        need = "More runs, on new instances." if still_learning else "Neither."
    assert page.h1.text == headline
    assert page.select_one("#verdict")["class"] == [mood]
    assert words(page, "#worth-card strong") == worth
    assert words(page, "#need-card strong") == need
    assert (page.kbd and " ".join(page.kbd.text.split()[:2])) == command


@pytest.mark.parametrize("case", [case for case in EXPECTED if case is not cases.nothing_to_gain])
def test_the_evidence_bears_out_the_cards(pages, case):
    page = pages[case]
    evidence = words(page, "#diagnosis .evidence")
    assert ("alors beats the single best" in evidence) == words(page, "#worth-card").startswith(
        "Is selection worth it? Yes"
    )
    if "not clearly worse" in words(page, "#need-card"):
        assert "That is not clearly worse" in evidence
    headline = [score.text.removesuffix("\N{NO-BREAK SPACE}s") for score in page.select(".scores dd")]
    assert rows(page, "scores").iloc[[2, 1, 0], 0].tolist() == headline

    features = rows(page, "features")
    features["flags"] = features.get("flags", "")
    important = features["importance"].map(number) > features["importance threshold"].map(number)
    agrees = features["rank agreement"].map(number) > features["agreement threshold"].map(number)
    assert (features["keep"] == "yes").equals((important | agrees) & ~features["flags"].str.contains("does not pay"))
    assert ("Grey features" in words(page, "#relevance-plot")) == (features["keep"] == "no").any()

    algorithms = rows(page, "algorithms")
    kept = algorithms[algorithms["keep"] == "yes"]
    assert str(len(kept)) in words(page, "#algorithms-card strong")
    assert page.select_one("#algorithms-card code").text == kept.index[0]
    assert (kept["wins"].map(number) > 0).all()


@pytest.mark.parametrize("case", EXPECTED)
def test_each_plot_has_its_finding_as_its_text_alternative(pages, case):
    for figure in pages[case].select("figure:has(img)"):
        assert figure.img["alt"] == f"{figure.h3.text}. {words(figure, '.finding')}"
        assert words(figure, ".finding").endswith(".")
    assert not re.search(r"\b(nan|inf)\b", pages[case].main.text)


@pytest.mark.parametrize("case", [cases.works, cases.costly_features])
def test_the_steps_that_pay_are_those_that_fit_uses(pages, case):
    pays = rows(pages[case], "steps")["pays"]
    assert pays.index[pays == "yes"].tolist() == Alors(random_state=0).fit(case()).feature_steps_


@pytest.mark.parametrize("case", [case for case in EXPECTED if case is not cases.nothing_to_gain])
def test_the_page_has_one_single_best_and_one_pick_for_an_instance(pages, case):
    page, report = pages[case], report_of(case)
    means = rows(page, "algorithms").filter(regex="^PAR|^mean").iloc[:, 0].map(number) * report.scenario.sign
    single_best = page.select_one("#worth-card code").text
    assert single_best == rows(page, "subsets")["algorithms"].iloc[0]
    assert means[single_best] == means.min()
    assert report.explanation.pick == report.regrets.instances.loc[report.explanation.instance, "pick"]


@pytest.mark.parametrize("case", EXPECTED)
def test_the_shapley_values_sum_to_what_the_page_says(pages, case):
    values = rows(pages[case], "algorithms").filter(like="Shapley").iloc[:, 0].map(number)
    said = re.search(r"sum to ([\d.,]*\d)", words(pages[case], "#algorithms-table figcaption"))[1]
    assert values.sum() == pytest.approx(number(said), rel=0.01)


def test_one_core_helps_whenever_the_verdict_says_that_selection_wins():
    picks = report_of(cases.works).diagnosis.evaluation
    losing_schedule = report_of(cases.loses).diagnosis.evaluation
    row = _by_cores(picks, [losing_schedule]).loc[1]
    assert (row["helps"], row["plan"], row["gap"]) == (True, "one pick", picks.gap)


def test_the_instances_that_carry_the_loss_have_their_real_results(pages):
    page, times = pages[cases.loses], cases.loses().performance
    table = rows(page, "instances")
    assert words(page, "#regrets-card strong") == f"{len(report_of(cases.loses).regrets.worst)} of 120 instances"
    for instance, row in table.iterrows():
        assert number(row["pick's result (s)"]) == pytest.approx(times.loc[instance, row["pick"]], rel=0.01)
        assert row["best"] == times.loc[instance].idxmin() != row["pick"]


def test_a_pick_that_timed_out_says_so(tmp_path):
    times, features = cases.niches(40)
    times.loc[7] = np.where(times.loc[7] < 10, np.inf, [60, 70, 80])
    report = make_report(cases.in_two_folds(times, features, cutoff=cases.CUTOFF), instance="7")
    page = text_page_of(report, tmp_path)
    best = times.loc[7].idxmin()
    assert words(page, "#real-result") == (
        f"The pick's real result: timeout. The best known run is that of {best}: {times.loc[7].min():.0f} s."
    )
    assert rows(page, "results")["real (s)"].iloc[0] == rows(page, "instances").loc["7", "pick's result (s)"]
    assert report.explanation.rival == best


def test_a_search_shows_its_speed_up_configurations_parameters_and_progress(tmp_path):
    report = report_of(cases.searched)
    page = text_page_of(replace(report, source="solvers.toml"), tmp_path)
    paid = report.diagnosis.evaluation.speedups["best default"]
    assert number(rows(page, "speed-ups").loc["one pick", "over the best default"]) == pytest.approx(paid, abs=0.005)
    assert "as the best default, kissat --restart=1 --phase=saved --seed=1," in words(page, "#gains-card")
    row = rows(page, "configurations").loc["kissat --restart=100 --phase=saved --seed=2"]
    assert row["changes to the default"] == "restart=100, seed=2"
    assert row["good for"].startswith("the family instances/plan")
    assert words(page, "#parameters-plot .finding").startswith("restart matters.")
    assert "In 20 min, the search took its estimate from 14 s to 2 s." in words(page, "#progress-plot")
    assert page("kbd")[-1].text.startswith("alors collect solvers.toml --budget")
    report.save_tables(tmp_path)
    assert "restart=100 seed=2" in (tmp_path / "configurations.csv").read_text()


@pytest.mark.parametrize(
    ("best", "ending"), [(50, "restart=50, where the default is 1."), (1, "restart=1, which is the default.")]
)
def test_the_best_value_of_a_parameter_is_set_against_its_default_only_if_they_differ(best, ending, tmp_path):
    report = report_of(cases.searched)
    page = text_page_of(replace(report, parameters=report.parameters.assign(best=best)), tmp_path)
    assert words(page, "#parameters-plot .finding").endswith(ending)


def test_a_working_selector_names_what_to_keep_and_what_to_drop(pages):
    page = pages[cases.works]
    assert words(page, "#features-card p") == "1 of 2, led by kind. Of 2 steps, 1 pays."
    assert words(page, "#relevance-plot .finding") == "kind has the highest importance, and noise the lowest."
    assert rows(page, "steps")["pays"].to_dict() == {"telling": "yes", "idle": "no"}
    assert words(page, "#steps-plot .finding").startswith("Only telling pays.")
    assert words(page, "#algorithms-card strong") == "3 of 5"
    assert "Twins: copy and solver0 do nearly the same" in words(page, "#portfolio")
    assert "PAR2 is the mean time, with 2 times the cutoff" in words(page, "#diagnosis")
    assert "PAR10" not in page.main.text


def test_the_cores_are_shown_with_their_plan(pages):
    page = pages[cases.works]
    cores = report_of(cases.works).cores
    assert cores.index.tolist() == [1, 2, 4]
    assert rows(page, "cores")["gap"].map(number).tolist() == pytest.approx(cores["gap"].tolist(), abs=0.005)
    assert words(page, "#cores-plot .finding").count("clearly narrows") == cores["helps"].iloc[1:].sum()
    assert report_of(cases.works).explanation.instance in words(page, "#plan-plot .finding")


def test_with_a_core_for_each_algorithm_no_gap_is_left():
    cores = report_of(cases.weak_features).cores
    assert cores.index.tolist() == [1, 2, 3]
    assert cores.loc[3, "gap"] == 0
    assert cores["helps"].tolist() == [False, True, True]


def test_costly_features_are_good_but_their_step_does_not_pay(pages):
    page = pages[cases.costly_features]
    step = rows(page, "steps").loc["features"]
    assert rows(page, "features").loc["kind", ["keep", "flags"]].tolist() == ["no", "step does not pay"]
    assert words(page, "#features-card strong") == "None."
    assert step["pays"] == "no"
    assert "A schedule of several algorithms does beat it" in words(page, "#worth-card")
    assert number(step["alone (s)"]) < 0 < number(step["alone, if free (s)"])


def test_a_quality_has_no_costs_no_failures_and_no_time_axis(pages):
    page = pages[cases.weak_features]
    assert not re.search("cost|paid|free|fail|solved|cutoff|feature step", page.main.text)
    assert not page.select("#plan-plot")
    assert words(page, "#features-card strong") == "None stands out"


def test_with_nothing_to_gain_there_is_no_advice_on_features(pages):
    page = pages[cases.nothing_to_gain]
    assert [section["id"] for section in page("section")] == ["verdict", "diagnosis", "portfolio"]
    assert not page.select("#features-card, #diagnosis-plot, #subsets-plot, .meter")
    assert words(page, "#algorithms-card p") == "One is enough: fast."


def test_the_headline_explains_a_single_best_that_differs_from_the_tables(pages):
    page = pages[cases.weak_features]
    scores = rows(page, "algorithms")["mean"]
    assert page.select_one(".scores dd").text != scores.max()
    assert f"chosen anew for each fold. Chosen in hindsight, it is {scores.idxmax()}, " in words(page, "#verdict")
    assert f"whose own score is {scores.max()}." in words(page, "#verdict")


def test_a_selector_that_works_but_still_learns_asks_for_runs(tmp_path):
    report = report_of(cases.works)
    report = replace(report, diagnosis=replace(report.diagnosis, need="instances"), source="portfolio.toml")
    commands = [command.text for command in text_page_of(report, tmp_path)("kbd")]
    assert commands == ["alors fit portfolio.toml -o model.alors", "alors collect portfolio.toml"]


def test_stopped_runs_are_not_shown_as_failures(tmp_path):
    times, features = cases.niches(60)
    times = times.clip(upper=99)
    limits = times * 0 + cases.CUTOFF
    limits.iloc[:30, 0] = 10
    stopped = times > limits
    scenario = cases.in_two_folds(times.mask(stopped, np.inf), features, cutoff=cases.CUTOFF, limits=limits)
    with pytest.warns(DataWarning):
        page = text_page_of(make_report(scenario), tmp_path)
    algorithms = rows(page, "algorithms")
    assert algorithms.loc["solver0", "stopped runs"] == str(stopped["solver0"].sum())
    assert "solved" not in algorithms
    assert "failures begin" not in page.main.text
    assert "count as unknown, not as failures" in words(page, "#verdict")
