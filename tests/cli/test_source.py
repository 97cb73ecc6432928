"""SOURCE and its options, by way of `alors info`."""

import json

import pytest
from loader_support import RUNS, runs_file, write_folder


@pytest.fixture(autouse=True)
def files(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    write_folder(tmp_path / "tiny", {"algorithm_runs.arff": runs_file(RUNS + "7,1,c,?,?,ok\n")})
    (tmp_path / "runs.csv").write_text("instance,a,b\nx,1,timeout\ny,,2\nz,9,9\n")
    (tmp_path / "features.csv").write_text("instance,n,same,family,fold\nx,1,0,p,1\ny,2,0,p,1\nz,3,0,q,2\n")
    (tmp_path / "costs.csv").write_text("instance,seconds\nx,1\ny,1\nz,4\n")


def test_table_with_all_its_options(alors):
    options = "--features features.csv --cutoff 5 --groups family --fold-column fold --feature-costs costs.csv --json"
    facts = json.loads(alors("info", "runs.csv", *options.split()).stdout)
    assert [facts[key] for key in ("finished", "failed", "never_run", "features", "folds", "groups")] == [
        2,
        3,
        1,
        2,
        2,
        2,
    ]
    assert facts["virtual_best"] == pytest.approx((1 + 2 + 50) / 3)
    assert facts["by_algorithm"][0] == {"algorithm": "a", "runs": 2, "failed": 1, "best_on": 1, "mean": 25.5}
    assert facts["feature_steps"][0]["mean_cost"] == 2
    assert facts["problems"] == [
        "instances on which every run failed: 1 ('z')",
        "features that are constant or empty: 1 ('same')",
    ]


def test_figures_are_in_the_users_direction(alors):
    facts = json.loads(alors("info", "tiny", "--measure", "score", "--json").stdout)
    assert facts["maximize"] and facts["virtual_best"] == pytest.approx((0.9 + 0.5 + 0) / 3)


def test_the_loaders_warnings_are_part_of_the_result(alors):
    result = alors("info", "tiny")
    assert "3 instances × 3 algorithms" in result.stdout and "are ok but have no value" in result.stdout
    assert not result.stderr


@pytest.mark.parametrize(("other", "is_noted"), [("2", True), (">3", False)])
def test_short_times_cast_doubt_on_the_cutoff_unless_runs_were_stopped(alors, tmp_path, other, is_noted):
    rows = "".join(f"i{i},1.{i},{other}\n" for i in range(12))
    (tmp_path / "short.csv").write_text(f"instance,a,b\n{rows}")
    assert ("far above every time" in alors("info", "short.csv", "--cutoff", 100).stdout) == is_noted


def test_a_table_of_features_given_as_runs_shows_as_one_algorithm(alors, tmp_path):
    (tmp_path / "sizes.csv").write_text("instance,girth\nx,1\ny,2\nz,3\n")
    shown = alors("info", "sizes.csv", "--features", "costs.csv").stdout
    assert "'girth' is the only algorithm" in shown
    assert "1 for each instance\n" in shown


def test_features_join_any_source_as_a_step(alors, tmp_path):
    (tmp_path / "more.csv").write_text('instance,girth\n7,3\n007,4\n"x, y",5\nspare,6\n')
    facts = json.loads(alors("info", "tiny", "--features", "more.csv", "--json").stdout)
    assert (facts["instances"], facts["features"], facts["default_features"]) == (3, 3, 2)
    assert [step["step"] for step in facts["feature_steps"]] == ["cheap", "deep", "added"]


def test_example(alors):
    assert "superlu" in alors("info", "example").stdout


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        ("tiny --cutoff 5", "--cutoff cannot be used with an ASlib scenario"),
        ("example --features features.csv --maximize", "--maximize/--minimize cannot be used"),
        ("runs.csv --flows 1", "--flows cannot be used with a table"),
        ("openml:runs.csv --cutoff 5", "--cutoff cannot be used"),
        ("runs.csv --cutoff 5 --maximize", "one or the other"),
        ("runs.csv --cutoff 0", "--cutoff"),
        ("runs.csv --cutof 5", "--cutof"),
        ("runs.csv --groups family", "need a table of features"),
        ("runs.csv --features features.csv --groups kind", "needs a column 'kind'"),
        ("absent.csv --cutoff 5", "absent.csv does not exist"),
        ("runs.csv --features absent.csv", "absent.csv does not exist"),
    ],
)
def test_mistakes_are_one_message(alors, arguments, message):
    result = alors("info", *arguments.split())
    assert result.exit_code != 0 and message in result.stderr and not result.stdout
