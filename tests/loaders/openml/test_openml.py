"""The real OpenML client against a loopback server, and exported tables."""

import json
import re
import socket
import sys
import traceback

import numpy as np
import pandas as pd
import pytest
from loader_support import serving

from alors import DataWarning, InputError
from aslib_loaders import load_openml, load_openml_export
from aslib_loaders.openml import client

COLUMNS = ["run_id", "task_id", "data_id", "flow_id", "setup_id", "value"]
RUNS = [
    (1, 10, 2, 5, 50, 0.5),
    (2, 10, 2, 5, 50, 0.7),
    (3, 10, 2, 5, 51, 0.9),
    (4, 11, 2, 6, 60, 0),
    (5, 12, 3, 6, 60, 1),
]
QUALITIES = {"NumberOfInstances": 898, "MajorityClassPercentage": 76, "ClassEntropy": -1, "kNN_1NErrRate": 0.25}


def element(tag, content, attributes=""):
    if isinstance(content, dict):
        content = "".join(element(*item) for item in content.items())
    return f"<oml:{tag}{attributes}>{content}</oml:{tag}>"


def document(tag, content, status=200):
    return status, element(tag, content, ' xmlns:oml="http://openml.org/openml"').encode()


def refusal(code, message):
    return document("error", {"code": code, "message": message}, 412)


class Server:
    def __init__(self):
        self.runs = RUNS
        self.replies = {}
        self.requests = []

    def __call__(self, path):
        self.requests.append(path := path.removeprefix("/api/v1/xml/").rstrip("/"))
        for prefix, reply in self.replies.items():
            if path.startswith(prefix):
                return reply
        if path.startswith("evaluation/list/"):
            return self.evaluations(dict(re.findall(r"([^/]+)/([^/]+)", path)))
        if path.startswith("user/list"):
            return document("users", element("user", {"id": 1, "username": "user"}))
        if path.startswith("study/"):
            facts = dict.fromkeys(["name", "description", "status", "creation_date", "creator"], "x")
            tasks = element("task_id", 10) + element("task_id", 12)
            return document("study", {"id": 99, "main_entity_type": "task", "tasks": tasks, **facts})
        if path.startswith("data/qualities/"):
            qualities = [element("quality", {"name": name, "value": value}) for name, value in QUALITIES.items()]
            return document("data_qualities", "".join(qualities))
        facts = {"name": "d", "version": 1, "format": "ARFF", "url": "unused"}
        return document("data_set_description", {"id": path.removeprefix("data/"), **facts})

    def evaluations(self, query):
        runs = [dict(zip(COLUMNS, run, strict=True)) for run in self.runs]
        for kind in query.keys() & {"task", "flow", "setup"}:
            runs = [run for run in runs if str(run[f"{kind}_id"]) in query[kind].split(",")]
        page = runs[int(query["offset"]) :][: int(query["limit"])]
        facts = {"uploader": 1, "flow_name": "f", "data_name": "d", "function": query["function"], "upload_time": "t"}
        rows = "".join(element("evaluation", run | facts) for run in page)
        return document("evaluations", rows) if page else refusal(542, "No results")


@pytest.fixture
def server(tmp_path, monkeypatch, recwarn):
    for variable in ("OPENML_CACHE_DIR", "XDG_CONFIG_HOME"):
        monkeypatch.setenv(variable, str(tmp_path))
    monkeypatch.setenv("no_proxy", "127.0.0.1")
    config = pytest.importorskip("openml").config
    with serving(server := Server()) as url:
        settings = {"server": f"{url}/api/v1/xml", "apikey": "", "connection_n_retries": 1}
        for name, value in (settings | {"_root_cache_directory": tmp_path}).items():
            monkeypatch.setattr(config, name, value)
        yield server


def test_tasks_become_a_sparse_scenario(server):
    scenario = load_openml(tasks=np.array([10, 11, 12]))
    assert scenario.maximize and list(scenario.algorithms) == ["50_f", "51_f", "60_f"]
    np.testing.assert_allclose(scenario.performance, [[0.6, 0.9, np.nan], [np.nan, np.nan, 0], [np.nan, np.nan, 1]])
    assert scenario.groups.to_dict() == {"10": "2", "11": "2", "12": "3"}
    assert scenario.features.shape[1] == 11
    known = {"examples": 898, "default_accuracy": 0.76, "nearest_neighbour_error": 0.25}
    assert scenario.features.loc["11"].dropna().to_dict() == known


def test_flows_suites_and_studies(server):
    with pytest.warns(DataWarning, match="for the tasks '12'"):
        scenario = load_openml(suite="CC18", flows=[5], measure="mean_absolute_error", all_qualities=True)
    assert scenario.performance.to_dict() == {"5_f": {"10": pytest.approx(0.7)}}
    assert not scenario.maximize and list(scenario.features) == list(QUALITIES)
    assert list(load_openml(study=3, setups=[60]).instances) == ["11", "12"]
    assert any(path.endswith("setup/60/study/3/sort_order/asc") for path in server.requests)


def test_more_than_ten_thousand_rows_with_a_run_sent_twice(server):
    runs = [(i, i % 101, 2, 5, i // 101, 0.5) for i in range(10_100)]
    server.runs = [runs[0], *runs[:9999], runs[1], *runs[9999:]]
    scenario = load_openml(study=3)
    assert scenario.performance.count().sum() == 10_100 and scenario.repetitions.empty


def test_long_lists_of_ids_are_split(server, monkeypatch):
    monkeypatch.setattr(client, "IDS_PER_REQUEST", 2)
    assert load_openml(tasks=[10, 11, 12], setups=[50, 51, 60]).performance.count().sum() == 4
    assert max(part.count(",") for path in server.requests for part in path.split("/")) == 1


@pytest.mark.parametrize(
    ("path", "code"), [("data/qualities/3", 362), ("data/qualities/3", 364), ("data/3", 112), ("data/3", 113)]
)
def test_a_data_set_without_qualities(server, path, code):
    server.replies[path] = refusal(code, "None here")
    with pytest.warns(DataWarning, match="no qualities for the data sets '3'"):
        assert load_openml(study=3).features["examples"].isna().tolist() == [False, False, True]


@pytest.mark.parametrize(
    ("reply", "message"),
    [
        (refusal(542, "No results"), "no evaluations of 'predictive_accuracy'"),
        (refusal(555, "Not a study of runs"), "Not a study of runs"),
        ((502, b"<html><body>Bad gateway</body></html>"), "unexpected reply"),
        ((200, b"not XML"), "unexpected reply"),
        (document("evaluations", ""), "unexpected reply"),
    ],
)
def test_error_replies(server, reply, message):
    server.replies["evaluation"] = reply
    with pytest.raises(InputError, match=message):
        load_openml(study=3)


@pytest.mark.parametrize(
    ("options", "message"),
    [({}, "exactly one"), ({"tasks": []}, "one or more"), ({"study": 3, "measure": "odd"}, "direction of .*'odd'")],
)
def test_bad_choices_make_no_request(server, options, message):
    with pytest.raises(InputError, match=message):
        load_openml(**options)
    assert not server.requests


@pytest.fixture
def silent_server(server, monkeypatch):
    """A port of our own, which refuses connections, or takes them without a word once it listens."""
    with socket.socket() as port:
        port.bind(("127.0.0.1", 0))
        monkeypatch.setattr(sys.modules["openml"].config, "server", f"http://127.0.0.1:{port.getsockname()[1]}/api")
        yield port


def test_the_api_key_appears_nowhere(silent_server, monkeypatch):
    key = "0123" * 8
    monkeypatch.setattr(sys.modules["openml"].config, "apikey", key)
    with pytest.raises(InputError, match=r"api_key=\*\*\*") as caught:
        load_openml(study=3)
    assert key not in "".join(traceback.format_exception(caught.value))
    assert caught.value.__context__ is None


def test_a_silent_server_ends_in_a_message(silent_server, monkeypatch):
    silent_server.listen()
    monkeypatch.setattr(client, "TIMEOUT_SECONDS", 0.05)
    with pytest.raises(InputError, match="timed out"):
        load_openml(study=3)


@pytest.mark.parametrize("body", [b"<html><body>Log in</body></html>", b"not XML"])
@pytest.mark.parametrize("path", ["data/qualities/2", "data/2"])
def test_a_wrong_body_does_not_stay_in_the_cache(server, path, body):
    server.replies[path] = (200, body)
    with pytest.raises(InputError, match="cannot get the qualities"):
        load_openml(tasks=[10])
    server.replies.clear()
    assert load_openml(tasks=[10]).features.at["10", "examples"] == 898


def test_missing_extra_is_named(server, monkeypatch):
    monkeypatch.setitem(sys.modules, "openml", None)
    with pytest.raises(ImportError, match="'openml' extra"):
        load_openml(study=3)


def test_as_a_source(server, alors):
    result = alors("info", "openml:tasks/10,11", "--flows", "5,6", "--measure", "odd", "--minimize", "--json")
    facts = json.loads(result.stdout)
    assert (facts["instances"], facts["algorithms"], facts["maximize"], facts["groups"]) == (2, 2, False, 1)
    assert "suite/ID" in alors("info", "openml:bench/3").stderr


def test_replies_of_the_real_server(server, data):
    files = {"data/qualities/2": "qualities_2_old.xml", "data/2": "description_2.xml"}
    server.replies = {path: (200, (data / "openml" / name).read_bytes()) for path, name in files.items()}
    features = load_openml(tasks=[10]).features.loc["10"]
    assert features["examples"] == 898 and features["default_accuracy"] == pytest.approx(0.76169, abs=1e-5)
    assert np.isnan(features["class_entropy"])


def test_export_of_the_clients_table(tmp_path, alors, recwarn):
    table = pd.DataFrame(RUNS, columns=COLUMNS)
    pd.concat([table.assign(function="kappa"), table.assign(function="ram_hours", value=9)]).to_csv(tmp_path / "e.csv")
    qualities = pd.DataFrame({"did": [3, 2], "name": ["a", "b"], "NumberOfClasses": [4, 5]})
    scenario = load_openml_export(tmp_path / "e.csv", qualities, measure="kappa", per="flow")
    np.testing.assert_allclose(scenario.performance, [[0.7, np.nan], [np.nan, 0], [np.nan, 1]])
    assert scenario.maximize and scenario.features["classes"].tolist() == [5, 5, 4]
    assert "say which is the measure" in alors("info", f"openml:{tmp_path / 'e.csv'}").stderr


def test_fillers_of_openml_aslib_are_not_runs():
    table = pd.DataFrame(
        {"openml_data_id": 2, "algorithm": ["a", "b"], "kappa": [0.5, 0], "runstatus": ["ok", "other"]}
    )
    with pytest.warns(DataWarning, match="never run"):
        np.testing.assert_array_equal(load_openml_export(table).performance, [[0.5, np.nan]])


def test_export_of_study_14(data, recwarn):
    files = [data / f"openml/study_14_{name}.arff" for name in ("run_evaluations_predictive_accuracy", "metafeatures")]
    scenario = load_openml_export(*files)
    assert scenario.maximize and scenario.performance.isna().sum().sum() == 38
    assert scenario.features.at["2", "examples"] == 898 and scenario.features.notna().any().all()
