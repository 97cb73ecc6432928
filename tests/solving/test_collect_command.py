"""alors collect, and the portfolio file as a source."""

import json
import os

import numpy as np
import pytest
from made_portfolios import BURN, calls, journal_runs, python, shell, started, write_portfolio

from alors import DataWarning
from aslib_loaders import load_portfolio

SAT = 'solved = { 10 = "sat", 20 = "unsat" }'
OK = shell("true")


def statuses(scenario):
    runs = scenario.runs.to_frame()
    return dict(
        zip(runs["algorithm"] + " " + runs["instance"].str.removeprefix("instances/"), runs["status"], strict=True)
    )


def test_the_ways_to_fail_are_told_apart(alors, tmp_path):
    solvers = {
        "good": shell("exit 10"),
        "slow": shell(BURN),
        "crashing": shell("echo last words >&2; kill -SEGV $$"),
        "wrapped": shell("sh -c 'kill -ABRT $$'; exit $?"),
        "odd": shell("exit 3"),
        "greedy": python('import time; x = b"x" * (80 << 20); time.sleep(1)'),
    }
    path = write_portfolio(tmp_path, solvers, ["a"], cutoff=1, keys=f'{SAT}\nmemory = "40M"')
    result = alors("collect", path, "--jobs", 2)
    assert result.exit_code == 0
    assert "crashing failed on instances/a: it died of signal 11" in result.stderr
    assert "'last words'" in result.stderr
    scenario = load_portfolio(path)
    assert [statuses(scenario)[f"{name} a"] for name in solvers] == [
        "ok",
        "timeout",
        "crash",
        "crash",
        "other",
        "memout",
    ]
    assert np.isfinite(scenario.performance.iloc[0]).tolist() == [True] + [False] * 5
    assert scenario.runs.to_frame().set_index("algorithm").loc["good", "answer"] == "sat"


def test_only_missing_runs_are_added(alors, tmp_path):
    solvers = {"quick": OK, "slow": shell(BURN)}
    path = write_portfolio(tmp_path, solvers, ["a"], cutoff=0.1)

    def collected(*arguments, **options):
        alors("collect", write_portfolio(tmp_path, *arguments, **options))
        return calls(tmp_path)

    assert collected(solvers, ["a"], 0.1) == ["quick a", "slow a"]
    assert collected(solvers, ["a"], 0.1) == []
    assert collected(solvers, ["a", "b"], 0.1) == ["quick b", "slow b"]
    assert collected(solvers | {"new": OK}, [], 0.1) == ["new a", "new b"]
    write_portfolio(tmp_path, solvers, [], 0.2)
    assert statuses(load_portfolio(path))["slow a"] == "stopped"
    assert collected(solvers, [], 0.2) == ["slow a", "slow b"]
    assert statuses(load_portfolio(path))["slow a"] == "timeout"
    assert collected(solvers, [], 0.1) == []


def test_a_changed_command_or_instance_is_never_mixed_with_old_runs(alors, tmp_path):
    path = write_portfolio(tmp_path, {"one": OK, "two": OK})
    alors("collect", path)
    calls(tmp_path)
    instance = tmp_path / "instances" / "a"
    before = instance.stat()
    write_portfolio(tmp_path, {"one": OK, "two": shell("exit 0")}, {"a": "2"})
    os.utime(instance, ns=(before.st_atime_ns, before.st_mtime_ns))
    with pytest.warns(DataWarning, match="has changed") as caught:
        assert statuses(load_portfolio(path)) == {"one b": "ok"}
    assert len(caught) == 2
    stderr = alors("collect", path).stderr
    assert "the command of 'two' has changed" in stderr
    assert "the instance file 'instances/a' has changed" in stderr
    assert calls(tmp_path) == ["one a", "two a", "two b"]
    assert len(load_portfolio(path).runs) == 4


def test_an_edited_script_is_noticed_and_an_absent_one_is_not_needed_for_reading(alors, tmp_path):
    script = tmp_path / "solver.sh"
    script.write_text("exit 1")
    path = write_portfolio(tmp_path, {"one": lambda _: "sh solver.sh {instance}"}, ["a"])
    alors("collect", path)
    script.write_text("exit 0")
    assert "the program of 'one' has changed" in alors("collect", path).stderr
    script.unlink()
    assert statuses(load_portfolio(path)) == {"one a": "ok"}


def test_a_moved_folder_keeps_its_runs(alors, tmp_path):
    (tmp_path / "here").mkdir()
    alors("collect", write_portfolio(tmp_path / "here", {"one": OK}))
    moved = (tmp_path / "here").rename(tmp_path / "there")
    assert json.loads(alors("collect", moved / "portfolio.toml", "--json").stdout)["made"] == 0


def test_a_higher_memory_limit_repeats_only_the_memouts(alors, tmp_path):
    solvers = {"modest": OK, "greedy": python('x = b"x" * (80 << 20)')}
    alors("collect", write_portfolio(tmp_path, solvers, ["a"], keys='memory = "40M"'))
    alors("collect", write_portfolio(tmp_path, solvers, [], keys='memory = "1G"'))
    made = [(run.algorithm, run.status) for run in journal_runs(tmp_path)]
    assert made == [("modest", "ok"), ("greedy", "memout"), ("greedy", "ok")]


def test_correcting_the_exit_codes_costs_no_run(alors, tmp_path):
    solvers = {"one": shell("exit 10")}
    assert "exit code 10 is not listed" in alors("collect", write_portfolio(tmp_path, solvers, ["a"])).stderr
    assert statuses(load_portfolio(write_portfolio(tmp_path, solvers, [], keys=SAT))) == {"one a": "ok"}


def test_a_command_that_only_fails_is_told_while_the_runs_go_on(tmp_path):
    solvers = {"uneven": shell('exit $(cat "$1")'), "unlisted": shell('[ "${1##*/}" != e ] || sleep 25; exit 10')}
    path = write_portfolio(tmp_path, solvers, {"a": "0", "b": "1", "c": "1", "d": "1", "e": "1"})
    with started("collect", path) as process:
        warning = next(line for line in process.stderr if line.startswith("Warning"))
        assert "unlisted has failed 3 times and never succeeded: its exit code 10 is not listed" in warning
        assert len(journal_runs(tmp_path)) < 10


def test_a_command_that_has_succeeded_raises_no_alarm(alors, tmp_path):
    path = write_portfolio(tmp_path, {"uneven": shell('exit $(cat "$1")')}, {"a": "0", "b": "1", "c": "1", "d": "1"})
    assert "never succeeded" not in alors("collect", path).stderr


@pytest.mark.parametrize(("honest", "expected"), [(["x", "y"], ["wrong", "ok", "ok"]), (["x"], ["wrong", "wrong"])])
def test_a_disputed_answer_is_reported_and_cannot_win(alors, tmp_path, honest, expected):
    solvers = {"liar": shell("exit 10")} | dict.fromkeys(honest, shell('exit $(cat "$1")'))
    path = write_portfolio(tmp_path, solvers, {"a": "10", "b": "20"}, keys=SAT)
    assert "disagree on instances/b: sat from liar; unsat from x" in alors("collect", path).stderr
    with pytest.warns(DataWarning, match="disagree on instances/b"):
        scenario = load_portfolio(path)
    assert [statuses(scenario)[f"{name} b"] for name in solvers] == expected
    assert np.isfinite(scenario.performance["liar"]).tolist() == [True, False]


def test_repetitions_get_their_seed_and_give_a_chance(alors, tmp_path):
    path = write_portfolio(tmp_path, {"lucky": lambda _: "test {seed} = 2"}, ["a"], keys="repetitions = 4")
    alors("collect", path)
    scenario = load_portfolio(path)
    assert scenario.solved.iloc[0, 0] == 0.25
    assert scenario.runs.repetition.tolist() == [1, 2, 3, 4]


def test_odd_file_names_stay_names(alors, tmp_path):
    names = ["two words", "$(touch hacked)", "-n", "{seed}", 'it\'s; "a"\nb', "=1+1", "ü*", os.fsdecode(b"\xff")]
    solvers = {"named": lambda _: "grep -q 1 {instance}", "piped": lambda _: "grep -q 1"}
    path = write_portfolio(tmp_path, solvers, names)
    assert alors("collect", path).exit_code == 0
    scenario = load_portfolio(path)
    assert scenario.solved.to_numpy().tolist() == [[1, 1]] * len(names)
    assert not list(tmp_path.rglob("hacked"))


def test_features_have_a_cost_and_may_fail(alors, tmp_path):
    instances = {"a": '{"n": 1, "m": 2}', "b": '{"n": 3}', "c": "garbage"}
    path = write_portfolio(tmp_path, {"one": OK}, instances, features="cat {instance}")
    assert "features failed on instances/c" in alors("collect", path).stderr
    with pytest.warns(DataWarning, match="instances/c"):
        scenario = load_portfolio(path)
    np.testing.assert_array_equal(scenario.features[["n", "m"]], [[1, 2], [3, np.nan], [np.nan, np.nan]])
    assert (scenario.feature_costs["features"] > 0).all()
    assert scenario.performance.notna().all(axis=None)


@pytest.mark.parametrize(
    ("name", "file", "content", "expected"),
    [
        ("file", "a", "one two\n", {"bytes": 8, "lines": 1}),
        ("cnf", "a.cnf", "p cnf 3 2\n1 -2 0\n2 3 0\n", {"clauses": 2, "variables": 3}),
        ("dataset", "a.csv", "x,colour,class\n" + "1,red,0\n2,blue,1\n" * 5, {"examples": 10, "class_entropy": 1}),
    ],
)
def test_built_in_features(alors, tmp_path, name, file, content, expected):
    path = write_portfolio(tmp_path, {"one": OK}, {file: content}, features=name)
    (tmp_path / "json.py").write_text("raise SystemExit('a file of the user was imported')")
    alors("collect", path)
    assert expected.items() <= load_portfolio(path).features.iloc[0].to_dict().items()


def test_a_quality_is_read_from_the_output(alors, tmp_path):
    solvers = {"rising": shell('echo score 0; echo score $(cat "$1")'), "silent": OK}
    quality = r"quality = { pattern = 'score (\S+)', maximize = true }"
    path = write_portfolio(tmp_path, solvers, {"a": "0.5", "b": "-2e3"}, keys=quality)
    assert "printed no number" in alors("collect", path).stderr
    scenario = load_portfolio(path)
    assert scenario.maximize
    assert scenario.cutoff is None
    assert scenario.performance.to_numpy().tolist() == [[0.5, np.inf], [-2000, np.inf]]


def test_a_program_that_cannot_start_is_not_stored_as_a_failure(alors, tmp_path):
    (tmp_path / "solver").write_text("a script without a first line")
    (tmp_path / "solver").chmod(0o755)
    result = alors("collect", write_portfolio(tmp_path, {"one": lambda _: "./solver {instance}"}))
    assert "one cannot be run" in result.stderr
    assert journal_runs(tmp_path) == []


def test_the_file_is_a_source_and_algorithms_can_be_excluded(alors, tmp_path):
    path = write_portfolio(tmp_path, {"one": OK, "two": OK, "absent": lambda _: "no-such-solver"})
    assert "no runs yet" in alors("info", path).stderr
    alors("collect", path, "--exclude", "absent")
    facts = json.loads(alors("info", path, "--exclude", "absent,two", "--json").stdout)
    assert (facts["algorithms"], facts["finished"], facts["cutoff"]) == (1, 2, 30)
    assert "unknown algorithm in --exclude: 'on'" in alors("info", path, "--exclude", "on").stderr
    assert "leaves no algorithm" in alors("info", path, "--exclude", "one,two", "--exclude", "absent").stderr
    assert "--cutoff cannot be used" in alors("info", path, "--cutoff", 5).stderr
