import functools
import hashlib
import http.server
import json
import shutil
import sys
import threading

import numpy as np
import pandas as pd
import pytest
from made_ratings import planted_rows, rating_rows, user_rows

from alors import DataWarning, InputError
from alors.ratings import Pool
from aslib_loaders import downloads, load_aslib, load_errors, load_movielens, load_predictions, load_ratings
from aslib_loaders.movielens import reader as movielens

COMEDY = "|".join("1" if i == 5 else "0" for i in range(19))
EDITIONS = {
    "ml-100k": {
        "u.data": "1\t20\t3\t881250949\n2\t10\t5\t0\n",
        "u.user": "1|24|M|none|0571A\n2|53|F|other|94043\n",
        "u.item": f'10|"Café (1995)|4-Feb-1971||url|{COMEDY}\n20|unknown||||1{"|0" * 18}\n'.encode("latin-1"),
    },
    "ml-1m": {
        "ratings.dat": "1::20::3::978300760\n2::10::5::0\n",
        "users.dat": "1::M::24::10::48067\n2::F::53::0::01002-1\n",
        "movies.dat": '10::"Café: 2 (1950) (1971)::Comedy|Sci-Fi\n20::No year::Drama\n'.encode("latin-1"),
    },
    "ml-10M100K": {
        "ratings.dat": "1::20::3::978300760\n\n2::10::5.0::0\n",
        "movies.dat": "10.0::Café (1971)::Comedy\n20::No year::(no genres listed)\n",
    },
    "ml-latest-small": {
        "ratings.csv": "userId,movieId,rating,timestamp\r\n1,20,3.0,0\r\n2,10,5.0,0\r\n",
        "movies.csv": 'movieId,title,genres\r\n10,"Café, The (1971) ",Comedy|IMAX\r\n20,NA,(no genres listed)\r\n',
    },
}


def write(folder, files):
    folder.mkdir(parents=True, exist_ok=True)
    for name, text in files.items():
        (folder / name).write_bytes(text if isinstance(text, bytes) else text.encode())
    return folder


def zipped(folder):
    return shutil.make_archive(str(folder), "zip", folder.parent, folder.name)


@pytest.fixture(autouse=True)
def mirror(tmp_path, monkeypatch):
    """A folder that a local server offers in place of GroupLens."""

    class Quiet(http.server.SimpleHTTPRequestHandler):
        def log_message(self, *_):
            pass

    folder = write(tmp_path / "mirror", {})
    with http.server.HTTPServer(("127.0.0.1", 0), functools.partial(Quiet, directory=folder)) as server:
        threading.Thread(target=server.serve_forever, args=[0.01], daemon=True).start()
        monkeypatch.setenv("ALORS_MOVIELENS_URL", f"http://127.0.0.1:{server.server_port}")
        monkeypatch.setenv("no_proxy", "127.0.0.1")
        monkeypatch.setenv("ALORS_CACHE", str(tmp_path / "cache"))
        monkeypatch.chdir(tmp_path)
        yield folder
        server.shutdown()


@pytest.mark.parametrize("pack", [str, zipped])
@pytest.mark.parametrize("edition", EDITIONS)
def test_every_edition_reads_alike(tmp_path, edition, pack):
    ratings = load_movielens(pack(write(tmp_path / edition, EDITIONS[edition])))
    assert (ratings.name, ratings.values.to_dict()) == (edition, {("1", "20"): 3, ("2", "10"): 5})
    assert ratings.items["Comedy"].to_dict() == {"10": 1, "20": 0}
    assert ratings.items["year"].dropna().to_dict() == {"10": 1971}
    assert "(no genres listed)" not in ratings.items
    if occupation := {"ml-100k": "none", "ml-1m": "10"}.get(edition):
        assert ratings.users.loc["1"].to_dict() == {"age": 24, "gender": "M", "occupation": occupation}


@pytest.mark.parametrize(
    ("name", "text", "message"),
    [
        ("ratings.dat", "1::20::3::0\n\n2::10::five::0\n", "line 3: 'five'"),
        ("ratings.dat", "1::20::3::0\n2::10::4\n", "line 2: a user, a film"),
        ("ratings.dat", "1::20::3::0\n2::10::4::0::0\n", "line 2"),
        ("u.data", "1,20,3,0\n", "line 1: expected 4 fields, and found 1"),
        ("u.data", "", "u.data is not in MovieLens's format"),
        ("ratings.csv", "movieId,userId,rating,timestamp\n1,2,3,0\n", "does not start with userId,movieId"),
        ("notes.txt", "", "holds no u.data"),
    ],
)
def test_a_damaged_edition_is_named(tmp_path, name, text, message):
    with pytest.raises(InputError, match=message):
        load_movielens(write(tmp_path / "bad", {name: text}))


def test_a_film_without_an_id_is_named(tmp_path):
    files = EDITIONS["ml-1m"] | {"movies.dat": "10::Up::Drama\n::Down::Drama\n"}
    with pytest.raises(InputError, match=r"movies\.dat, line 2: an id"):
        load_movielens(write(tmp_path / "bad", files))


def test_a_wrong_body_does_not_stay_in_the_cache(tmp_path, mirror, monkeypatch):
    monkeypatch.setattr(downloads, "RETRY_DELAYS", ())
    cached = tmp_path / "cache/movielens/ml-latest-small.zip"
    (mirror / cached.name).write_text("<html>Log in</html>")
    with pytest.raises(InputError, match="discarded"):
        load_movielens("ml-latest-small")
    assert not cached.exists()
    cached.parent.mkdir()
    cached.write_text("<html>Log in</html>")
    zipped(write(mirror / "ml-latest-small", {"ratings.csv": "userId,movieId,rating,timestamp\n1,2,3.5,0\n"}))
    assert len(load_movielens("ml-latest-small")) == 1


def test_a_name_is_downloaded_checked_and_kept(tmp_path, mirror, monkeypatch):
    monkeypatch.setattr(downloads, "RETRY_DELAYS", ())
    zipped(write(mirror / "ml-1m", EDITIONS["ml-1m"]))
    with pytest.raises(InputError, match="does not match its checksum"):
        load_movielens("ml-1m")
    assert not list((tmp_path / "cache").rglob("*.zip"))
    checksum = hashlib.md5((mirror / "ml-1m.zip").read_bytes()).hexdigest()
    monkeypatch.setitem(movielens.CHECKSUMS, "ml-1m", f"md5:{checksum}")
    assert len(load_movielens("ML-1M")) == 2
    (mirror / "ml-1m.zip").unlink()
    assert len(load_movielens("ml-1m")) == 2
    with pytest.raises(InputError, match=r"put 'ml-100k\.zip' in"):
        load_movielens("ml-100k")


@pytest.mark.parametrize(
    "text",
    [
        "user,item,rating\n007,Café,3.5\n7,b,1\n",
        "My ratings\n\nRating;Movie ID;User ID;Note\n3,5;Café;007;fine\n\n1;b;7;\n".encode("cp1252"),
        ",userId,movieId,rating,timestamp\n0,007,Café,3.5,1\n1,7,b,1,2\n".encode("utf-16"),
    ],
)
def test_ratings_as_people_save_them(tmp_path, text):
    file = write(tmp_path, {"mine.csv": text}) / "mine.csv"
    assert load_ratings(file).values.to_dict() == {("007", "Café"): 3.5, ("7", "b"): 1}


def test_gaps_and_slips_in_a_table_are_named(tmp_path):
    head = "user,item,rating\na,x,1\n"
    write(tmp_path, {"gap.csv": head + "a,y,\n", "slip.csv": head + "a,y,good\n", "users.csv": "id,age\na,1\na,2\n"})
    with pytest.warns(DataWarning, match="from line 3"):
        assert len(load_ratings("gap.csv")) == 1
    with pytest.raises(InputError, match=r"slip\.csv, line 3: 'good'"):
        load_ratings("slip.csv")
    with pytest.raises(InputError, match=r"users\.csv, line 3: the user 'a'"):
        load_ratings(rating_rows(), users="users.csv")
    with pytest.raises(InputError, match="a column of numbers for each algorithm"):
        load_errors(pd.DataFrame({"user": "a", "item": "x", "algorithm": ["A", "B"], "error": [1, 2]}))
    with pytest.warns(DataWarning, match="'remark' holds text"):
        assert list(load_errors(pd.DataFrame({"user": ["a"], "item": "x", "remark": "ok", "A": 1})).errors) == ["A"]


def test_predictions_and_errors_give_the_same_table():
    ratings = load_ratings(pd.DataFrame({"user": ["a", "b"], "item": "x", "rating": [4, 2]}))
    pair = pd.DataFrame({"User": ["a"], "Item": "x", "Timestamp": 99})
    tables = [
        load_predictions(pair.assign(A=3.5, B=5), ratings),
        load_predictions(pair.assign(A=3.5, Rating=4, B=5)),
        load_errors(pair.assign(A=-0.5, B=1)),
    ]
    assert [table.errors.to_dict("list") for table in tables] == [{"A": [-0.5], "B": [1]}] * 3
    assert tables[0].features["item_mean"].item() == 2


def test_the_command_runs_the_study_and_saves_what_it_is_asked(alors, tmp_path):
    rating_rows().to_csv("mine.csv")
    user_rows().to_csv("users.csv")
    options = ["--users", "users.csv", "--drop", "NMF", "--top", 3, "--figures", "plots", "--scenario", "by-user"]
    content = json.loads(alors("ratings", "mine.csv", *options, "--json").stdout)
    assert {"oracle", "single_best", "mean_of_all", "linear", "alors", "per_side"} <= content["rmse"].keys()
    assert min(content["rmse"], key=content["rmse"].get) == "oracle"
    assert [content["methods"][name]["algorithms_run"] for name in ("alors_top_3", "stacking")] == [3, 8]
    assert [file.read_bytes()[1:4] for file in (tmp_path / "plots").iterdir()] == [b"PNG"] * 3
    assert load_aslib("by-user").performance.shape == (40, 8)
    assert len(list((tmp_path / "cache").rglob("*.npz"))) == 2 * 8


def test_the_command_needs_no_surprise_for_your_own_errors(alors, monkeypatch):
    monkeypatch.setitem(sys.modules, "surprise", None)
    train, rows = planted_rows()
    train.values.to_csv("train.csv")
    train.users.to_csv("users.csv")
    rows.to_csv("errors.csv", index=False)
    assert "Alors beats" in alors("ratings", "train.csv", "--users", "users.csv", "--errors", "errors.csv").stdout
    assert "'ratings' extra" in alors("ratings", "train.csv").stderr


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        ([], "give a SOURCE"),
        (["absent.csv"], "absent.csv does not exist"),
        (["mine.csv", "--drop", "svd+"], "unknown algorithm 'svd+'"),
        (["mine.csv", "--top", 10], "from 1 to 9, not 10"),
        (["mine.csv", "--level", "town"], "unknown level 'town'"),
        (["mine.csv", "--memory", 1e-6], "drop 'SVD++'"),
        (["mine.csv", "--errors", "a", "--predictions", "b"], "not both"),
    ],
)
def test_the_command_names_mistakes(alors, arguments, message):
    rating_rows().to_csv("mine.csv")
    result = alors("ratings", *arguments)
    assert result.exit_code == 1
    assert message in result.stderr


def test_the_real_data_sets(data):
    small, large = (load_movielens(data / "movielens" / name) for name in ("ml-100k", "ml-1m.zip"))
    assert (len(small), small.users.shape, small.items.shape) == (100_000, (943, 3), (1682, 20))
    assert (len(large), large.users.shape, large.items.shape) == (1_000_152, (6040, 3), (3883, 19))
    errors = Pool(["KNNBaseline"]).errors(*small.split(0.7)).errors
    assert np.sqrt((errors**2).mean()).item() == pytest.approx(0.934, abs=0.015)  # The paper's figure.
