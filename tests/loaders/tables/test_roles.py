"""Each column gets the role that its name and cells show, or the one that the user gives."""

import numpy as np
import pandas as pd
import pytest
from hypothesis import given
from hypothesis import strategies as st

from alors import DataWarning, InputError
from aslib_loaders import load_features, load_tables

inf, nan = np.inf, np.nan
LONG = "instance,solver,time"


def statuses(path, **options):
    return load_tables(path, cutoff=10, **options).runs.to_frame()["status"].tolist()


@pytest.mark.parametrize(
    ("word", "status"),
    [
        ("SAT-VERIFIED", "ok"),
        ("false(valid-deref)", "ok"),
        ("StatusType.SUCCESS", "ok"),
        ("SAT-INCORRECT", "wrong"),
        ("OUT OF JAVA MEMORY", "memout"),
        ("KILLED BY SIGNAL 9", "crash"),
        ("run script error", "crash"),
        ("starexec-unknown", "other"),
    ],
)
def test_words_of_the_field(file, word, status):
    assert statuses(file(f"{LONG},status\nx,a,1,{word}\n")) == [status]


@pytest.mark.parametrize(
    ("columns", "rows", "expected"),
    [
        ("status,result,verifier-result", ["complete,SAT,SAT-VERIFIED", "complete,SAT,SAT-INCORRECT"], ["ok", "wrong"]),
        ("error", ["", "division by zero"], ["ok", "crash"]),
        ("crashed,memout", ["no,no", "no,yes"], ["ok", "memout"]),
        ("info", ["", "ran on node 3"], ["ok", "ok"]),
        ("status,answer", ["ok,sat", "ok,"], ["ok", "ok"]),
        ("result,expected", ["optimal,sat", "sat,unknown"], ["ok", "ok"]),
        ("result", ["done", "crash"], ["ok", "crash"]),
        ("result", ["", "crash"], ["ok", "crash"]),
        ("status", ["complete", "complete"], ["ok", "ok"]),
        ("status,checker", ["ok,ok", "ok,wrong"], ["ok", "wrong"]),
        ("exit code", ["0", "139"], ["ok", "crash"]),
        ("status", ["no error", "error"], ["ok", "crash"]),
        ("how it went", ["solved", "memout"], ["ok", "memout"]),
    ],
)
def test_all_columns_have_a_say(file, columns, rows, expected):
    assert statuses(file(f"{LONG},{columns}\nx,a,1,{rows[0]}\nx,b,2,{rows[1]}\n")) == expected


@pytest.mark.parametrize(
    ("columns", "rows", "expected", "note"),
    [
        ("status,result", ["complete,sat", "complete,--"], ["ok", "other"], "line 3, have no answer"),
        ("status", ["ok", "enqueued"], ["ok"], "count as never run"),
        ("result,expected", ["true,true", "false,true"], ["ok", "wrong"], "contradict the expected"),
        ("status,remark", ["ok,", "ok,crash"], ["ok", "crash"], "a failure in 'remark' counts too"),
    ],
)
def test_what_could_change_the_result_gets_a_note(file, columns, rows, expected, note):
    with pytest.warns(DataWarning, match=note):
        assert statuses(file(f"{LONG},{columns}\nx,a,1,{rows[0]}\nx,b,2,{rows[1]}\n"), measure="time") == expected


@pytest.mark.parametrize(
    ("text", "message"),
    [
        (f"{LONG},result\nx,a,1,sat\nx,b,2,perhaps\n", "line 3, nothing tells what 'perhaps' in the column 'result'"),
        (
            f"{LONG},end\nx,a,1,ok\nx,b,2,crash\nx,c,3,perhaps\n",
            "line 4, nothing tells what 'perhaps' in the column 'end'",
        ),
        (f"{LONG},status\nx,a,1,no crash\n", "'no crash'"),
        (f"{LONG},result\nx,a,1,sat\nx,b,2,unsat\n", "on 'x' the answers contradict each other"),
        (f"{LONG},status\nx,a,1,0\nx,b,2,1\n", "nothing tells what '0', '1' mean"),
        (f"{LONG},result\nx,a,1,true\nx,b,2,false\n", "nothing tells what 'true', 'false' mean"),
        ("instance,solver,time (ms),limit (s)\nx,a,1500,10\n", "the cutoff of 10 needs its unit"),
        ("graph,host,solver,time\nx,h,a,1\n", "--role graph=instance"),
        ("instance,who,secs\nx,a,1\nx,b,2\n", "--role who=algorithm"),
        ("instance,a,b\nx,1,12 kB\n", "'12 kB' in the column 'b' is not a number"),
        ("instance,VBS\nx,1\n", "no column of runs"),
    ],
)
def test_what_is_ambiguous_is_refused(file, text, message, recwarn):
    with pytest.raises(InputError, match=message):
        load_tables(file(text), cutoff=10)


@pytest.mark.parametrize(("role", "expected"), [("status", ["other", "ok"]), ("failure", ["ok", "other"])])
def test_the_user_says_what_zero_and_one_mean(file, role, expected):
    assert statuses(file(f"{LONG},status\nx,a,1,0\nx,b,2,1\n"), roles={"status": role}) == expected


def test_every_role_can_be_set_under_any_name(file):
    text = "g,n,p,k,s,cap,out,want,w,z\nu,1,a,1,2,10,42,42,7,q\nu,1,a,2,3,10,41,42,7,r\nu,2,a,1,4,4,,42,9,s\n"
    names = ["instance", "instance", "algorithm", "repetition", "value", "limit", "answer", "expected", "feature"]
    roles = dict(zip(text.partition("\n")[0].split(","), [*names, "ignore"], strict=True))
    with pytest.warns(DataWarning):
        scenario = load_tables(file(text), cutoff=10, roles=roles)
    assert scenario.runs.to_frame()["status"].tolist() == ["ok", "wrong", "stopped"]
    assert scenario.features["w"].to_dict() == {"u 1": 7, "u 2": 9}
    assert scenario.column_roles["runs"] == roles


def test_the_role_algorithm_is_not_for_a_column_of_runs(file):
    with pytest.raises(InputError, match="has the role value"):
        load_tables(file("instance,a\nx,1.5\n"), roles={"a": "algorithm"})


def test_a_data_frame_may_name_configurations_by_dicts():
    runs = pd.DataFrame({"instance": "x", "config": [{"k": 1}, {"k": 2}], "value": [3, 4]})
    assert load_tables(runs).performance.loc["x"].to_dict() == {"{'k': 1}": 3, "{'k': 2}": 4}


def test_roles_reach_the_feature_table(file):
    features = file("answer,graph,size\nsat,x,3\n")
    roles = {"graph": "instance", "answer": "ignore"}
    assert load_tables(file("instance,a\nx,1\n"), features, roles=roles).features.to_dict() == {"size": {"x": 3}}
    assert load_features(features, roles=roles).to_dict() == {"size": {"x": 3}}


def test_names_of_two_parts_join_the_features(file):
    runs = file("domain,problem,planner,time\nd,1,a,1\nd,1,b,2\ne,1,a,3\ne,1,b,4\n")
    scenario = load_tables(runs, file("domain,problem,objects\ne,1,20\nd,1,10\n"), cutoff=10)
    assert scenario.features["objects"].to_dict() == {"d 1": 10, "e 1": 20}


@pytest.mark.parametrize("column", ["id", "size", "file"])
def test_a_column_about_single_runs_does_not_split_an_instance(file, column):
    text = f"{LONG},{column}\nx,a,1,1\nx,a,3,2\nx,b,5,3\nx,b,7,4\n"
    with pytest.warns(DataWarning) as caught:
        assert load_tables(file(text), cutoff=10, measure="time").performance.to_numpy().tolist() == [[2, 6]]
    assert "count as repetitions" in str(caught[-1].message)


def test_a_rerun_with_its_own_date_is_a_repetition(file):
    text = "task,framework,fold,result,utc,info\nx,a,0,,monday,Error\nx,a,0,0.5,tuesday,\n"
    with pytest.warns(DataWarning) as caught:
        assert load_tables(file(text), maximize=True, measure="result").solved.iat[0, 0] == 0.5
    assert "count as repetitions" in str(caught[-1].message)


SPARKLE = """\
,,,a,a,a,b,b,b
,,,Value,Seed,Configuration,Value,Seed,Configuration
Objective,Instance,Run,,,,,,
cpu_time:metric,x,1,1.5,7,{},0.5,8,{}
cpu_time:metric,x,2,2.5,9,{},0.5,10,{}
status:metric,x,1,SAT,7,{},CRASHED,8,{}
status:metric,x,2,SAT,9,{},CRASHED,10,{}
"""


@pytest.mark.parametrize(
    ("text", "measure"),
    [
        (SPARKLE, "cpu_time"),
        (",a,,b,\ninstance,time,status,time,status\nx,2,ok,0.5,crash\n", None),
        ("tool\ta\tb\nrun set\t\t\n\tcputime (s)\tcputime (s)\nx\t2\tERROR\n", None),
        ("instance,algorithm,metric,value\nx,a,time,2\nx,a,memory,9.5\nx,b,memory,1.5\nx,b,time,crash\n", "time"),
        ("Objective,Instance,a,b\nsize,x,9,1\nPAR10,x,2,100\n", "PAR10"),
    ],
)
def test_several_header_rows_and_rows_for_each_metric(file, text, measure):
    assert load_tables(file(text), cutoff=10, measure=measure).performance.to_dict() == {"a": {"x": 2}, "b": {"x": inf}}


def test_a_column_of_remarks_beside_several_header_rows(file):
    text = "".join(f"{line},remark\n" for line in SPARKLE.splitlines())
    with pytest.warns(DataWarning, match="under 'remark' are not used"):
        assert load_tables(file(text), cutoff=10).performance.to_dict() == {"a": {"x": 2}, "b": {"x": inf}}


def test_a_virtual_best_under_another_name_is_no_algorithm():
    runs = pd.DataFrame(np.random.default_rng(0).random((20, 3)), columns=list("abc"))
    with pytest.raises(InputError, match="'quickest' always repeats the best"):
        load_tables(runs.assign(quickest=runs.min(axis=1)))
    with pytest.warns(DataWarning, match="'Best' is left out"):
        assert list(load_tables(runs.assign(Best=runs.min(axis=1))).algorithms) == list("abc")
    with pytest.raises(InputError, match="'mean' is named like a summary"):
        load_tables(runs.assign(mean=0.123))


def test_folders_that_differ_are_not_joined(file):
    with pytest.raises(InputError, match="no row for 'train/1'"):
        load_tables(file("instance,a\ntrain/1,1\n"), file("instance,n\ntest/1,1\n"))


@given(st.permutations(["benchmark", "solver", "configuration", "time", "status", "result", "expected"]))
def test_the_order_of_columns_does_not_change_the_runs(order):
    table = pd.DataFrame(
        {
            "benchmark": ["x", "x", "y"],
            "solver": ["a", "b", "a"],
            "configuration": "default",
            "time": [1, 2, 10],
            "status": ["complete", "complete", "timeout (cpu)"],
            "result": ["sat", "unknown", "--"],
            "expected": "sat",
        }
    )
    np.testing.assert_array_equal(load_tables(table[order], cutoff=10).performance, [[1, inf], [inf, nan]])
