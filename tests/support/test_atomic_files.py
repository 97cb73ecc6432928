"""Outputs appear whole or not at all, under the rules of Windows too."""

import os
from pathlib import Path

import pytest

from alors.support import files
from alors.support.files import atomic


def write_folder(path):
    with atomic(path) as scratch:
        scratch.mkdir()
        (scratch / "a").write_text("1")
        (scratch / "b").write_text("2")


@pytest.fixture
def busy(monkeypatch):
    """Rename as Windows does: never onto a folder, nor onto a name in this list, each entry of which is used once."""
    names = []
    replace = os.replace

    def windows_replace(source, target):
        if Path(target).name in names:
            names.remove(Path(target).name)
        elif not Path(target).is_dir():
            return replace(source, target)
        raise PermissionError(13, "Access is denied")

    monkeypatch.setattr(os, "replace", windows_replace)
    monkeypatch.setattr(files, "_RENAME_DELAYS", (0, 0))
    return names


def test_the_working_folder_is_filled_and_not_replaced(tmp_path, monkeypatch, busy):
    monkeypatch.chdir(tmp_path)
    write_folder(".")
    assert sorted(os.listdir(".")) == ["a", "b"]


def test_a_folder_that_cannot_be_filled_stays_empty(tmp_path, busy):
    busy += ["b"] * 3
    with pytest.raises(PermissionError):
        write_folder(tmp_path)
    assert not os.listdir(tmp_path)


def test_a_folder_with_files_is_left_alone(tmp_path):
    (tmp_path / "a").write_text("mine")
    with pytest.raises(OSError, match="not empty"):
        write_folder(tmp_path)
    assert os.listdir(tmp_path) == ["a"]
    assert (tmp_path / "a").read_text() == "mine"


def test_what_a_killed_write_left_is_no_obstacle(tmp_path):
    (tmp_path / ".alors-left").mkdir()
    write_folder(tmp_path)
    assert (tmp_path / "b").read_text() == "2"


def test_a_file_that_is_briefly_open_is_replaced_and_one_that_stays_open_is_kept(tmp_path, busy):
    path = tmp_path / "out"
    busy += ["out"] * 2
    with atomic(path) as scratch:
        scratch.write_text("first")
    busy += ["out"] * 3
    with pytest.raises(PermissionError) as caught, atomic(path) as scratch:
        scratch.write_text("second")
    assert (path.read_text(), caught.value.filename, os.listdir(tmp_path)) == ("first", str(path), ["out"])
