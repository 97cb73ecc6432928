import hashlib
import os
import socket

import pytest
from loader_support import FILES, serving

from alors import DataWarning, InputError
from aslib_loaders import aslib_names, downloads, load_aslib
from aslib_loaders.aslib import catalogue

CHECKSUMS = {name: "git:" + hashlib.sha1(f"blob {len(t)}\0{t}".encode()).hexdigest() for name, t in FILES.items()}


class Mirror:
    """Serves the small scenario as CPMP-2015."""

    def __init__(self, cache):
        self.cache = cache
        self.requests = []
        self.faults = {}
        self.passing_faults = []

    def __call__(self, path):
        self.requests.append(path)
        name = path.removeprefix("/CPMP-2015/")
        if self.passing_faults:
            return self.passing_faults.pop()
        return self.faults.get(name) or (200, FILES[name].encode())


@pytest.fixture
def mirror(tmp_path, monkeypatch):
    with serving(mirror := Mirror(tmp_path / "cache")) as url:
        monkeypatch.chdir(tmp_path)
        monkeypatch.setenv("ALORS_ASLIB_URL", url)
        monkeypatch.setenv("ALORS_CACHE", str(mirror.cache))
        monkeypatch.setenv("no_proxy", "127.0.0.1")
        monkeypatch.setattr(catalogue, "_checksums", lambda: {"CPMP-2015": CHECKSUMS})
        monkeypatch.setattr(downloads, "RETRY_DELAYS", (0, 0))
        yield mirror


def test_a_name_is_downloaded_once(mirror, alors):
    assert load_aslib("CPMP-2015").performance.at["007", "a"] == 1
    assert "3 instances" in alors("info", "cpmp-2015").stdout
    with pytest.warns(DataWarning, match="called CPMP-2015 today"):
        load_aslib("PREMARSHALLING-ASTAR-2015")
    assert sorted(mirror.requests) == sorted(f"/CPMP-2015/{name}" for name in FILES)


def test_a_damaged_cache_is_mended(mirror):
    load_aslib("CPMP-2015")
    (mirror.cache / "aslib/CPMP-2015/cv.arff").write_text("damaged")
    assert load_aslib("CPMP-2015").folds.tolist() == [1, 2, 1]
    assert mirror.requests[len(FILES) :] == ["/CPMP-2015/cv.arff"]


@pytest.mark.parametrize(
    ("reply", "message"),
    [((200, b"<html>"), "checksum"), ((200, b"@REL", 1000), "cv.arff"), ((404, b""), "404")],
    ids=["corrupt", "interrupted", "absent"],
)
def test_a_failed_download_leaves_no_entry(mirror, reply, message):
    mirror.faults["cv.arff"] = reply
    with pytest.raises(InputError, match=message):
        load_aslib("CPMP-2015")
    assert not list((mirror.cache / "aslib").iterdir())


@pytest.mark.parametrize("fault", [(503, b""), (200, b"@REL", 1000), (200, b"<html>")])
def test_a_passing_fault_gets_another_try(mirror, fault):
    mirror.passing_faults = [fault, fault]
    assert load_aslib("CPMP-2015").name == "tiny"
    assert len(mirror.requests) == len(FILES) + 2


def test_a_file_that_is_not_there_is_asked_for_once(mirror):
    mirror.passing_faults = [(404, b"")]
    with pytest.raises(InputError, match="404"):
        load_aslib("CPMP-2015")
    assert len(mirror.requests) == 1


def test_offline_use_says_where_the_files_go(mirror, monkeypatch):
    folder = mirror.cache / "aslib" / "CPMP-2015"
    with socket.socket() as deaf:
        deaf.bind(("127.0.0.1", 0))
        monkeypatch.setenv("ALORS_ASLIB_URL", f"http://127.0.0.1:{deaf.getsockname()[1]}")
        with pytest.raises(InputError, match="To work offline") as caught:
            load_aslib("CPMP-2015")
        assert str(folder) in str(caught.value)
        folder.mkdir()
        for name, text in FILES.items():
            (folder / name).write_bytes(text.encode())
        assert load_aslib("CPMP-2015").name == "tiny"


def test_a_misspelt_name_gets_a_hint_and_no_request(mirror):
    with pytest.raises(InputError, match="did you mean the ASlib scenario CPMP-2015"):
        load_aslib("CPMP2015")
    assert not mirror.requests


def test_other_checksums(mirror):
    url, text = os.environ["ALORS_ASLIB_URL"] + "/CPMP-2015", FILES["cv.arff"].encode()
    with pytest.raises(InputError, match="checksum"):
        downloads.fetch(url, "other", {"cv.arff": "md5:" + "0" * 32})
    folder = downloads.fetch(url, "other", {"cv.arff": f"md5:{hashlib.md5(text).hexdigest()}"})
    assert (folder / "cv.arff").read_bytes() == text


def test_names_are_listed(alors):
    assert alors("info", "--list").stdout.split() == aslib_names()
    assert len(aslib_names()) == 45 and "SAT12-ALL" in aslib_names()


def test_pinned_hashes_are_those_of_the_real_files(data):
    checksums = catalogue._checksums()["SAT11-HAND-ALGO"]
    assert len(checksums) == 9
    assert all(downloads._is_intact(data / "aslib/SAT11-HAND-ALGO" / name, value) for name, value in checksums.items())
