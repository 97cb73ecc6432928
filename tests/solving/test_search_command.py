"""`alors collect --budget` on a real program with parameters, and the commands that use what it found."""

import json
import tomllib

import pytest
from distributed import LocalCluster
from made_portfolios import journal_runs, started, table, wait_until, write_portfolio

# An instance names the style that is quick on it. Two styles are quick everywhere, but one crashes and one lies.
SCRIPT = """echo "$2" >> calls.log; read suited < "$1"
case $2 in crashing) kill -SEGV $$;; lying) echo s UNSAT; exit;; $suited) ;;
*) awk 'BEGIN { for (i = 0; i < 1000000; i++); }';; esac; echo s SAT"""
WALKER = table(
    command=["sh", "-c", SCRIPT, "walker", "{instance}", "{style}"],
    answers={"sat": "^s SAT", "unsat": "^s UNSAT"},
    parameters={"style": {"choices": ["plain", "left", "right", "crashing", "lying"]}},
)
SIZE = ["sh", "-c", 'printf \'{"size": %s}\' $(wc -c < "$0")', "{instance}"]


def portfolio(folder, styles):
    instances = {f"i{number:02}": f"{style}\n{number:02}" for number, style in enumerate(styles)}
    return write_portfolio(folder, {"walker": WALKER}, instances, cutoff=1, features=SIZE)


def styles_of(found):
    return {name: each["settings"]["style"] for name, each in found["configurations"].items()}


def last_call(folder):
    return (folder / "calls.log").read_text().split()[-1]


def test_a_killed_search_goes_on_and_ends_in_a_solver_that_picks_configurations(alors, answer, tmp_path):
    path, model = portfolio(tmp_path, ["left"] * 8 + ["right"] * 8), tmp_path / "model"
    with started("collect", path, "--budget", 5):
        wait_until(lambda: (tmp_path / "calls.log").exists() and last_call(tmp_path) != "plain")
    before = journal_runs(tmp_path)
    result = alors("collect", path, "--budget", 5, "--jobs", 2, "--json")
    found = json.loads(result.stdout)
    assert journal_runs(tmp_path)[: len(before)] == before
    assert found["spent"] <= 5
    assert sorted(styles_of(found).values()) == ["left", "right"]
    assert "a tuned configuration of walker failed" in result.stderr
    assert answer("collect", path, "--budget", 5)["configurations"] == found["configurations"]

    alors("fit", path, "-o", model)
    assert "style=left" in alors("info", model).stdout
    (tmp_path / "new.csv").write_text("instance,size\nnew,8\n")
    assert "style=right" in alors("recommend", model, tmp_path / "new.csv").stdout
    (tmp_path / "new").write_text("right\n99")
    solved = answer("solve", path, model, tmp_path / "new")
    assert (solved["answer"], styles_of(found)[solved["algorithm"]]) == ("sat", "right")


def test_a_larger_budget_goes_on_and_the_best_configuration_can_be_pasted(alors, tmp_path):
    path = portfolio(tmp_path, ["left"] * 8)
    alors("collect", path, "--budget", 0.1)
    before = journal_runs(tmp_path)
    printed = alors("collect", path, "--budget", 3).stdout
    assert journal_runs(tmp_path)[: len(before)] == before
    pasted = tomllib.loads(printed.splitlines()[-1])
    assert pasted == {"settings": {"style": "left"}}
    member = table(command=WALKER("walker")["command"], **pasted)
    assert alors("collect", write_portfolio(tmp_path, {"walker": member}, ())).exit_code == 0
    assert last_call(tmp_path) == "left"


@pytest.fixture
def address():
    http = {"dashboard": False, "dashboard_address": "127.0.0.1:0"}
    options = {"processes": False, "protocol": "tcp://", "host": "127.0.0.1", "scheduler_kwargs": http}
    with LocalCluster(n_workers=1, threads_per_worker=2, **options) as cluster:
        yield cluster.scheduler_address


def test_a_workload_on_a_cluster_gives_each_instance_its_best_run(alors, answer, address, tmp_path):
    wanted = ["left", "right", "plain"]
    path, model = portfolio(tmp_path, wanted), tmp_path / "model"
    found = answer("collect", path, "--budget", 4, "--goal", "workload", "--scheduler", address)
    styles = styles_of(found) | {"walker": "plain"}
    assert [styles[pick] for pick in found["workload"].values()][:2] == wanted[:2]
    alors("fit", path, "-o", model)
    for instance, pick in found["workload"].items():
        assert answer("solve", path, model, tmp_path / instance)["algorithm"] == pick
