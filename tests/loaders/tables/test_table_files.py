"""A table reads the same however it was saved, or is refused with the cause."""

import bz2
import gzip
import lzma
import tarfile
import zipfile

import numpy as np
import openpyxl
import pandas as pd
import pytest
from hypothesis import given
from hypothesis import strategies as st

from alors import DataWarning, InputError
from alors.data import frames
from alors.support.text import write_table
from alors.tables import archives
from aslib_loaders import load_features, load_runs, load_tables

pytestmark = pytest.mark.filterwarnings("error::alors.DataWarning")

CLEAN = "instance,a,b c\n007,1.5,timeout\nété,1200.25,\nNA,0,3\n"
EXPECTED = pd.DataFrame({"a": [1.5, 1200.25, 0], "b c": [np.inf, np.nan, 3]}, ["007", "été", "NA"])
EUROPEAN = CLEAN.replace(",", ";").replace(".", ",")
SAVED = {
    "clean": CLEAN,
    "byte-order mark": CLEAN.encode("utf-8-sig"),
    "Excel on Windows": CLEAN.replace("\n", "\r\n").encode("cp1252"),
    "Excel's Unicode text": CLEAN.replace(",", "\t").encode("utf-16"),
    "old Mac line ends": CLEAN.replace("\n", "\r"),
    "separate accents": CLEAN.replace("é", "e\u0301"),
    "decimal commas": EUROPEAN,
    "thousands points": EUROPEAN.replace("1200", "1.200"),
    "thousands spaces": EUROPEAN.replace("1200", "1\u00a0200"),
    "thousands commas": CLEAN.replace("1200.25", '"1,200.25"'),
    "per cent": CLEAN.replace("1.5", "150%"),
    "separator line": "sep=;\n" + EUROPEAN,
    "title": "Results\n\n" + CLEAN,
    "padded title": "Results;;\nDate;2024-05-01;\n;;\n" + EUROPEAN,
    "empty rows and columns": "".join(f",{line},\n,,,,\n" for line in CLEAN.splitlines()),
    "spaces and case": CLEAN.replace(",", " , ").replace("instance", "Instance ID").replace("timeout", "TIMEOUT"),
    "question mark": CLEAN.replace(",\n", ",?\n"),
    "NA": CLEAN.replace(",\n", ",NA\n"),
    "joined files": CLEAN.replace("NA,", "instance,a,b c\nNA,"),
    "unnamed ids": CLEAN.replace("instance", ""),
    "ids last": "a,b c,instance\n1.5,timeout,007\n1200.25,,été\n0,3,NA\n",
    "comments": "# times, in seconds, on one core\n" + CLEAN.replace("NA,", "# later, on another machine\nNA,"),
    "pasted from Markdown": f"```csv\n{CLEAN}```\n",
    "header as a comment": "# " + CLEAN,
    "aligned by spaces": 'instance  a  "b c"\n007    1.5     timeout\nété   1200.25  -\nNA     0       3\n',
    "a stray byte after a byte-order mark": (CLEAN + "# 5 ").encode("utf-8-sig") + b"\xb5s\n",
    "row numbers": ",graph,a,b c\n0,007,1.5,timeout\n1,été,1200.25,\n2,NA,0,3\n",
}


def saved(folder, content, name="runs.csv"):
    (folder / name).write_bytes(content if isinstance(content, bytes) else content.encode())
    return folder / name


def assert_expected(frame, expected=EXPECTED):
    pd.testing.assert_frame_equal(frame, expected, check_names=False, check_exact=True)


@pytest.mark.parametrize("way", SAVED)
def test_same_result(tmp_path, way):
    assert_expected(load_runs(saved(tmp_path, SAVED[way])))


@pytest.mark.parametrize(("suffix", "packer"), [("gz", gzip), ("xz", lzma), ("bz2", bz2)])
def test_compressed_files(tmp_path, monkeypatch, suffix, packer):
    packed = packer.compress(CLEAN.encode())
    path = saved(tmp_path, packed, f"runs.csv.{suffix}")
    assert_expected(load_runs(path))
    with pytest.raises(InputError, match="cannot be unpacked"):
        load_runs(saved(tmp_path, packed[:-9], f"cut.csv.{suffix}"))
    monkeypatch.setattr(archives, "MAX_BYTES", 10)
    with pytest.raises(InputError, match="the limit is 10"):
        load_runs(path)


def test_a_tar_archive_is_named(tmp_path):
    with tarfile.open(tmp_path / "runs.tar.xz", "w:xz") as archive:
        archive.add(saved(tmp_path, CLEAN), "runs.csv")
    with pytest.raises(InputError, match="a tar archive; unpack it"):
        load_runs(tmp_path / "runs.tar.xz")


@pytest.mark.parametrize("lines", [True, False])
def test_json(tmp_path, lines):
    table = EXPECTED.replace(np.inf, "timeout").reset_index(names="instance")
    assert_expected(load_runs(saved(tmp_path, table.to_json(orient="records", lines=lines), "runs.json")))


@pytest.mark.parametrize(
    ("content", "note"),
    [
        (CLEAN.removeprefix("instance,"), "one cell short"),
        ("instance,a,b c,d\n007,1.5,timeout,\nété,1200.25,\nNA,0,3,\n", "3 of the"),
    ],
)
def test_missing_cells_that_can_be_placed(tmp_path, content, note):
    with pytest.warns(DataWarning, match=note):
        assert_expected(load_runs(saved(tmp_path, content))[["a", "b c"]])


def test_runs_and_features_on_sheets_of_one_workbook(tmp_path):
    path = tmp_path / "all.xlsx"
    with pd.ExcelWriter(path) as book:
        pd.DataFrame({"size": [7]}, ["x"]).to_excel(book, sheet_name="graphs")
        pd.DataFrame({"a": [1.5]}, ["x"]).to_excel(book, sheet_name="times")
    scenario = load_tables(path, path, sheet="times", feature_sheet="graphs")
    assert (scenario.performance.at["x", "a"], scenario.features.at["x", "size"]) == (1.5, 7)


@pytest.mark.parametrize(
    ("part", "old", "new"),
    [
        ("xl/workbook.xml", b'sheetId="1"', b'sheetId="one"'),
        ("xl/workbook.xml", b"<sheet ", b'<sheet odd="1" '),
        ("xl/styles.xml", b'<sz val="11"', b'<sz val="big"'),
        ("xl/worksheets/sheet1.xml", b"</sheetData>", b""),
    ],
)
def test_a_malformed_workbook(tmp_path, part, old, new):
    EXPECTED.to_excel(tmp_path / "good.xlsx")
    with zipfile.ZipFile(tmp_path / "good.xlsx") as good, zipfile.ZipFile(tmp_path / "bad.xlsx", "w") as bad:
        for name in good.namelist():
            bad.writestr(name, good.read(name).replace(old, new) if name == part else good.read(name))
    with pytest.raises(InputError, match="not a readable Excel workbook"):
        load_runs(tmp_path / "bad.xlsx")


def test_excel(tmp_path):
    book = openpyxl.Workbook()
    rows = [["Results"], [], ["Instance", "a", "b c"], ["007", 1.5, "timeout"], ["été", "1200,25"], ["NA", 0, 3]]
    for row in rows:
        book.active.append(row)
    book.create_sheet("cover", 0).append(["Read me"])
    book.save(path := tmp_path / "runs.XLSX")
    assert_expected(load_runs(path))
    book.create_sheet("notes").append(["more", "cells"])
    book.save(path)
    with pytest.warns(DataWarning, match="not 'notes'"):
        assert_expected(load_runs(path))


@pytest.mark.parametrize(
    "frame",
    [
        EXPECTED,
        EXPECTED.rename_axis("graph"),
        EXPECTED.reset_index(),
        EXPECTED.reset_index().set_index("index", drop=False),
    ],
)
def test_parquet_and_data_frames(tmp_path, frame):
    frame.to_parquet(tmp_path / "runs.parquet")
    assert_expected(load_runs(tmp_path / "runs.parquet"))
    assert_expected(load_runs(frame))


@pytest.mark.parametrize(
    ("content", "message"),
    [
        ("", "is empty"),
        (b"\x1f\x8b\x08\0\0\0", "not text"),
        ("instance,a\n", "no rows"),
        ("instance:a:b\nx:1:2\n", "one column only"),
        ("x,1.5,2\ny,3,4\n", "no header"),
        ("a,b\n1.5,2\n3,4\n", "needs a column 'instance'"),
        ("instance,a,a\nx,1,2\n", "more than one column named 'a'"),
        ("instance,a,\nx,1,2\ny,3,4\n", "line 2: column 3 has a value, but no name"),
        (CLEAN + "z,1,5,2\n", "line 5: column 4"),
        (CLEAN + "z,1\n", "line 5: the row has 2 of"),
        (CLEAN + ",1,2\n", "line 5: the column 'instance' is empty"),
        (CLEAN + '"z,1,2\n', "line 5: a quote"),
        ("Title\n\n" + CLEAN + "z,1,#DIV/0!\n", "line 7, '#DIV/0!' in the column 'b c'"),
        (CLEAN + "z,1_0,2\n", "line 5: '1_0'"),
        (EUROPEAN + "z;2.5;1\n", "line 5: '2.5' .* another decimal mark"),
        (EUROPEAN + "z;2.125;1\n", "line 5, '2.125' .* could have decimals or thousands"),
        ('instance,a\nx,7\ny,"1,234"\n', "line 3, '1,234' .* could have"),
    ],
)
def test_refusals_name_the_cause(tmp_path, content, message):
    with pytest.raises(InputError, match=rf"runs\.csv.*{message}"):
        load_runs(saved(tmp_path, content))


@pytest.mark.parametrize("name", ["runs.xlsx", "runs.parquet", "runs.arff"])
def test_a_file_that_is_not_what_its_name_says(tmp_path, name):
    with pytest.raises(InputError, match=name):
        load_runs(saved(tmp_path, CLEAN, name))


@pytest.mark.parametrize("suffix", ["csv", "excel", "parquet"])
def test_limit_on_cells(tmp_path, monkeypatch, suffix):
    getattr(EXPECTED, f"to_{suffix}")(path := tmp_path / f"runs.{suffix.replace('excel', 'xlsx')}")
    monkeypatch.setattr(frames, "MAX_CELLS", 5)
    with pytest.raises(InputError, match="the limit is 5"):
        load_runs(path)


def test_a_row_of_totals_is_pointed_out(tmp_path):
    with pytest.raises(InputError, match="--role Total=ignore"):
        load_runs(saved(tmp_path, CLEAN + "Total,1,2\n"))


def test_kinds_of_features(tmp_path):
    text = "instance,n,kind,flag,code\nx,1,none,TRUE,25_04\ny,timeout,sat,false,25_05\nz,None,NA,,25_04\n"
    features = load_features(saved(tmp_path, text)).astype(object).fillna("missing")
    assert features.to_numpy().tolist() == [
        [1, "none", 1, "25_04"],
        ["missing", "sat", 0, "25_05"],
        ["missing", "missing", "missing", "25_04"],
    ]


def test_categories_that_look_alike_are_pointed_out(tmp_path):
    with pytest.warns(DataWarning, match="'sat', 'SAT'"):
        load_features(saved(tmp_path, "instance,kind\nx,sat\ny,SAT\n"))


def test_a_slip_does_not_turn_numbers_into_categories(tmp_path):
    with pytest.raises(InputError, match="line 4: 'about 3'"):
        load_features(saved(tmp_path, "instance,n\nx,1\ny,2\nz,about 3\n"))
    with pytest.warns(DataWarning, match="'12 kB'"):
        load_features(saved(tmp_path, "instance,n\nx,12 kB\ny,2.5 MB\n"))


names = st.lists(
    st.sampled_from(["=1+1", "'=x", "-1", "@a", "'q", "007", "a;b", "a,b", '"', "é|"]), min_size=1, unique=True
)


@given(names, names, st.floats(allow_infinity=False))
def test_written_tables_read_back(tmp_path_factory, instances, algorithms, value):
    frame = pd.DataFrame(value, pd.Index(instances, name="instance"), algorithms)
    write_table(frame, path := tmp_path_factory.mktemp("out") / "table.csv")
    assert_expected(load_runs(path), frame)


def test_no_text_is_a_formula(tmp_path):
    frame = pd.DataFrame({"=a": ["+1", "x"], "n": [-1.5, 2], "c": pd.Categorical(["@x", "y"])}, ["=1+1", "b"])
    write_table(frame.rename_axis("-id"), path := tmp_path / "table.csv")
    assert path.read_text().splitlines() == ["'-id,'=a,n,c", "'=1+1,'+1,-1.5,'@x", "b,x,2.0,y"]
    assert frame.index.name is None and frame.iat[0, 0] == "+1"
