from itertools import permutations

import numpy as np
import pandas as pd
import pytest
from loader_support import assert_same

from alors import DataWarning, FeatureStep, InputError
from aslib_loaders import hyperparameter_features, load_runs, load_tables

pytestmark = pytest.mark.filterwarnings("error::alors.DataWarning")
inf, nan = np.inf, np.nan

WIDE = "instance,a,b\n7,1,10\n8,,0\n"
LONG = "Instance,Solver,Time (s),Status\n7,a,1,OK\n7,b,3,crash\n8,b,0,SAT\n"
FEATURES = "instance,size,family\n8,2,01\n7,1,1\n"


@pytest.mark.parametrize("text", [WIDE, LONG, "algorithm,value,instance\na,1,7\nb,timeout,7\nb,0,8\n"])
def test_layouts_agree(file, text):
    """A time of exactly the cutoff is a failure, an absent line is unknown, and zero is a value."""
    scenario = load_tables(file(text), file(FEATURES), cutoff=10)
    np.testing.assert_array_equal(scenario.performance, [[1, inf], [nan, 0]])
    assert scenario.features["size"].to_dict() == {"7": 1, "8": 2}


def test_numeric_ids_of_data_frames_match_those_of_files(file):
    runs = pd.DataFrame({"a": [1, nan], "b": [10, 0]}, [7, 8])
    features = pd.DataFrame({"size": [2, 1], "id": [8.0, 7.0], "family": [1, 1]})
    assert_same(load_tables(runs, features, cutoff=10), load_tables(file(WIDE), file(FEATURES), cutoff=10))


@pytest.mark.parametrize(("column", "yes", "no"), [("status", "ok", "Time out"), ("solved", "1", "FALSE")])
def test_a_status_settles_a_time_at_the_cutoff(file, column, yes, no):
    text = f"instance,algorithm,time,{column}\nx,a,10,{yes}\nx,b,10,\nx,c,,{no}\nx,d,,\nx,e,2,\n"
    np.testing.assert_array_equal(load_tables(file(text), cutoff=10).performance, [[10, inf, inf, nan, 2]])


def test_the_quality_of_a_crashed_run_is_not_used(file):
    with pytest.warns(DataWarning, match="1 of the runs, the first on line 3, failed"):
        scenario = load_tables(file(LONG.replace("Time (s)", "score") + "8,a,,crash\n"), maximize=True)
    np.testing.assert_array_equal(scenario.performance, [[1, inf], [inf, 0]])


@pytest.mark.parametrize(
    "text", ["instance,algorithm,seed,time\nx,a,1,2\nx,a,2,10\nx,a,2,10\n", "instance,seed,a\nx,1,2\nx,2,timeout\n"]
)
def test_repetitions_are_penalised_then_averaged(file, text):
    assert load_tables(file(text), cutoff=10).performance.at["x", "a"] == 51


@pytest.mark.parametrize("text", ["instance,algorithm,time\nx,a,2\nx,a,4\n", "instance,a\nx,2\nx,4\n"])
def test_repetitions_without_their_column_get_a_warning(file, text):
    with pytest.warns(DataWarning, match=r"'a' has several runs on 'x' \(line 3\)"):
        assert load_tables(file(text)).performance.at["x", "a"] == 3


def test_an_algorithm_may_be_called_solver(file):
    assert load_runs(file("instance,solver,other\nx,1.5,2\n")).loc["x"].to_dict() == {"solver": 1.5, "other": 2}


def test_choice_of_measure(file):
    path = file("instance,algorithm,runtime,accuracy\nx,a,2,0.5\n")
    assert load_tables(path, measure="Accuracy", maximize=True).performance.iat[0, 0] == 0.5
    assert load_runs(path, measure="accuracy").iat[0, 0] == 0.5
    with pytest.warns(DataWarning, match="not 'accuracy'"):
        assert load_tables(path, cutoff=5).performance.iat[0, 0] == 2
    with pytest.raises(InputError, match="say which of them is the measure"):
        load_tables(path, maximize=True)


def test_instances_with_features_alone_were_never_run(file):
    with pytest.warns(DataWarning, match="no runs for '9'"):
        scenario = load_tables(file(LONG), file(FEATURES + "9,3,1\n"), cutoff=10)
    assert scenario.performance.loc["9"].isna().all() and scenario.features.at["9", "size"] == 3


@pytest.mark.parametrize(
    "text", ["instance,a,b\n7,,\n8,,\n", "instance,a,b\n7\n8\n", "instance,algorithm\n7,a\n8,b\n", "instance,a,b\n"]
)
def test_names_without_values(file, text, recwarn):
    performance = load_tables(file(text), file(FEATURES), cutoff=10).performance
    assert sorted(performance.index) == ["7", "8"] and list(performance) == ["a", "b"]
    assert performance.isna().all(axis=None)


def test_groups_folds_and_costs(file):
    costs = file("instance,parse,probe\n7,1,2\n8,0.5,0\n")
    scenario = load_tables(file(WIDE), file(FEATURES), groups="Family", feature_costs=costs)
    assert (scenario.groups.tolist(), list(scenario.features)) == (["1", "01"], ["size"])
    assert scenario.feature_costs["features"].tolist() == [3, 0.5]
    steps = {"parse": FeatureStep(("size",)), "probe": FeatureStep((), ("parse",))}
    scenario = load_tables(file(WIDE), file(FEATURES), folds="family", feature_costs=costs, steps=steps)
    assert scenario.folds.tolist() == [1, 1] and scenario.feature_costs["probe"].tolist() == [2, 0]


def test_algorithm_features(file):
    with pytest.warns(DataWarning, match="no row for 'b'"):
        scenario = load_tables(file(WIDE), algorithm_features=file("solver,depth\na,3\nnew,5\n"))
    assert scenario.algorithm_features["depth"].fillna(0).to_dict() == {"a": 3, "b": 0, "new": 5}
    assert scenario.performance["new"].isna().all()


@pytest.mark.parametrize(
    ("runs", "features", "message"),
    [
        (WIDE, "instance,size\n007,1\n8,2\n", r"table1\.csv has no row for '7'"),
        (WIDE, WIDE, "has no features beside 'a', 'b'"),
        (WIDE, FEATURES + "7,5,1\n", "line 4: '7' appears more than once"),
        (WIDE + "9,-1,2\n", FEATURES, "line 4, 'a' on '9' has '-1', a negative time"),
        (LONG + "8,a,1,maybe\n", FEATURES, "line 5, nothing tells what 'maybe'"),
        ("algorithm,7,8\na,1.5,2.5\n", FEATURES, "needs a column 'instance'"),
        ("instance,who,time\n7,a,1\n8,a,2\n", FEATURES, "without a column 'algorithm'"),
        ("instance,algorithm,status\n7,a,ok\n", FEATURES, "no column of values"),
        ("instance,algorithm,rep,time\n7,a,1,1\n7,a,1,2\n8,a,1,1\n", FEATURES, "they contradict each other"),
    ],
)
def test_bad_input_is_named(file, runs, features, message):
    with pytest.raises(InputError, match=message):
        load_tables(file(runs), file(features), cutoff=10)


def test_runs_for_a_warm_start(file):
    runs = load_runs(file(LONG + "8,b,,\n9,c,,\n"))
    assert (list(runs.index), list(runs)) == (["7", "8", "9"], ["a", "b", "c"])
    np.testing.assert_array_equal(runs, [[1, inf, nan], [nan, 0, nan], [nan, nan, nan]])


def test_warm_start_runs_may_be_repeated(file):
    with pytest.warns(DataWarning, match="count as repetitions"):
        assert load_runs(file(WIDE + "7,2,\n")).at["7", "a"] == 1.5


def test_hyperparameters():
    settings = {"t": {"family": "tree", "fit": {"depth": 3}}, "u": {"fit": {"depth": None}}, "k": {"family": "knn"}}
    assert hyperparameter_features(settings).astype(object).fillna("absent").to_dict("list") == {
        "family": ["tree", "absent", "knn"],
        "fit.depth": [3, "absent", "absent"],
        "fit.depth (word)": ["absent", "None", "absent"],
    }
    assert hyperparameter_features(["{'C': 1}", '{"C": 0.5, "dual": true}'])["C"].tolist() == [1, 0.5]
    with pytest.raises(InputError, match="'minisat' does not spell"):
        hyperparameter_features(["minisat"])


def test_automl_matrix(data):
    path = data / "automl/error_matrix.csv"
    scenario = load_tables(path, algorithm_features=hyperparameter_features(load_runs(path).columns))
    assert scenario.performance.shape == (418, 219) and scenario.performance.loc["00003"].iloc[0] == 0.03465158192567405
    assert scenario.algorithm_features.iloc[0].dropna().tolist() == ["AB", 50, 1]


@pytest.mark.parametrize("name, crashed, fine", [("result", "CRASH", "SATISFIABLE"), ("memout", "True", "False")])
def test_a_status_is_found_under_any_name(file, name, crashed, fine):
    path = file(f"benchmark,solver,time,{name}\nx,a,5,{fine}\nx,b,0.2,{crashed}\n")
    assert load_tables(path, cutoff=10).performance.loc["x"].tolist() == [5, inf]


def test_an_algorithm_may_be_called_like_a_column_of_repetitions(file):
    assert load_runs(file("instance,REP,other\nx,1.5,2\n")).loc["x"].to_dict() == {"REP": 1.5, "other": 2}


@pytest.mark.parametrize("row", ["7,A,1", "7,a.,1", "7,\uff41,1"])
def test_one_name_may_have_several_spellings(file, row):
    path = file(f"instance,solver,time\n{row}\n7,b,2\n8,a,3\n8,b,4\n9,a,5\n9,b,6\n")
    with pytest.warns(DataWarning, match="is read as 'a'"):
        assert load_runs(path).to_dict("list") == {"a": [1, 3, 5], "b": [2, 4, 6]}


def test_similar_names_stay_apart_if_the_user_says_so_or_the_runs_are_too_few_to_tell(file):
    rows = "instance,solver,time\n7,A,1\n8,a,3\n"
    with pytest.warns(DataWarning, match="count as different"):
        assert list(load_tables(file(rows), roles={"A": "value"}).algorithms) == ["A", "a"]
        assert list(load_tables(file(rows + "9,b,4\n10,b,5\n11,b,6\n")).algorithms) == ["A", "a", "b"]


@pytest.mark.parametrize("total", ["Total,,4,", ",Mean,2,"])
def test_a_long_table_may_end_in_a_total(file, total):
    with pytest.warns(DataWarning, match="line 5 sums up the others"):
        assert_same(load_tables(file(f"{LONG}{total}\n"), cutoff=10), load_tables(file(LONG), cutoff=10))


def test_statuses_belong_to_their_algorithms_in_any_order_of_columns():
    columns = {"problem": ["x", "y"], "a": [1.5, 2.5], "a_status": ["ok", "crash"]}
    columns |= {"b": [3.5, 4.5], "b_status": ["crash", "ok"]}
    for order in [order for order in permutations(columns) if order[2] == "problem" or order[0] == "problem"]:
        runs = load_runs(pd.DataFrame(columns)[list(order)], cutoff=10)
        assert runs.to_dict("list") == {"a": [1.5, inf], "b": [inf, 4.5]}, order


def test_repeated_costs_are_averaged(file):
    costs = file("instance,repetition,t\n7,1,0.5\n7,2,1.5\n8,1,3\n")
    scenario = load_tables(file(WIDE), file(FEATURES), cutoff=10, feature_costs=costs)
    assert scenario.feature_costs["features"].tolist() == [1, 3]


@pytest.mark.parametrize(
    ("runs", "features", "message"),
    [
        ("instance,algorithm,value\nx,cg,1\nx,CG,2\n", None, "'cg', 'CG' count as different algorithms"),
        ("instance,a\ny,1\n", "instance,kind,\nx,u,v\ny,w,z\n", "line 1 leaves a column unnamed"),
    ],
)
def test_a_likely_slip_gets_a_warning(file, runs, features, message):
    with pytest.raises(DataWarning, match=message):
        load_tables(file(runs), features and file(features))


def test_an_id_that_nearly_matches_is_pointed_out(file):
    with pytest.raises(InputError, match="no row for '007'; it has '7'"):
        load_tables(file("instance,a\n007,1\n"), file(FEATURES))


def test_a_measure_that_is_absent_is_not_replaced(file):
    with pytest.raises(InputError, match="needs a column 'accuracy'"):
        load_runs(file(LONG), measure="accuracy")
