"""Imports run one way, reach no other folder's private names, and stay light where they must."""

import ast
import subprocess
import sys
from collections import defaultdict
from graphlib import TopologicalSorter
from pathlib import Path

import pytest
from made_scenarios import quick, runtime

ROOT = Path(__file__).parents[1]
PACKAGES = ("alors", "aslib_loaders")
HEAVY = {"pandas", "scipy", "sklearn", "matplotlib"}
MIGRATION = "alors.old_pickles.migration"  # It stands above all folders, and is imported only by opening an old pickle.


def folder_of(module):
    """The folder that a module or a name lies in. The modules at the root of a package each stand alone."""
    return MIGRATION if module.startswith(MIGRATION) else ".".join(module.split(".")[:2])


def imports():
    """Each module, with the dotted name of everything of ours that it imports."""
    for path in (path for package in PACKAGES for path in (ROOT / package).rglob("*.py")):
        module = ".".join(path.relative_to(ROOT).with_suffix("").parts)
        for node in ast.walk(ast.parse(path.read_text(encoding="utf-8"))):
            if isinstance(node, ast.Import | ast.ImportFrom):
                prefix = f"{node.module}." if isinstance(node, ast.ImportFrom) else ""
                names = [prefix + alias.name for alias in node.names]
                yield from ((module, name) for name in names if name.startswith(PACKAGES))


def test_folders_import_each_other_without_a_cycle():
    needs = defaultdict(set)
    for module, name in imports():
        needs[folder_of(module)] |= {folder_of(name)} - {folder_of(module)}
    needs["alors.old_pickles"].remove(MIGRATION)
    assert "alors.data" in needs["alors.selectors"]
    TopologicalSorter(needs).prepare()


def test_only_the_command_imports_the_loaders_and_nothing_imports_the_command():
    core = [(module, name) for module, name in imports() if not module.startswith(("alors.cli", "alors.__main__"))]
    assert [pair for pair in core if pair[1].startswith("alors.cli")] == []
    assert [pair for pair in core if pair[0].startswith("alors.") and pair[1].startswith("aslib_loaders")] == []


def test_no_folder_imports_the_private_names_of_another():
    private = [(module, name) for module, name in imports() if "._" in name and not name.endswith("__")]
    assert [(module, name) for module, name in private if not module.startswith(name.split("._")[0])] == []


def imported_by(*arguments):
    command = [sys.executable, "-X", "importtime", "-m", "alors", *map(str, arguments)]
    lines = subprocess.run(command, capture_output=True, text=True, check=True).stderr.splitlines()
    return {line.rpartition("|")[2].strip() for line in lines}


def test_help_imports_no_numerical_library():
    modules = imported_by("--help")
    assert "click" in modules
    assert not modules & {"numpy", *HEAVY}


@pytest.mark.parametrize("command", ["recommend", "schedule"])
def test_advice_imports_no_training_code(command, tmp_path):
    quick().fit(runtime()).save(tmp_path / "model")
    (tmp_path / "new.csv").write_text("instance,f0,f1\nx,1.0,0.5\n")
    (tmp_path / "runs.csv").write_text("instance,a0\nx,60\n")
    modules = imported_by(command, tmp_path / "model", tmp_path / "new.csv", "--runs", tmp_path / "runs.csv")
    assert modules & HEAVY == {"pandas"}


@pytest.mark.parametrize("module", ["click", "pandas"])
def test_ctrl_c_during_start_up_gives_no_traceback(module):
    program = f"""
import signal, sys
signal.signal(signal.SIGINT, signal.default_int_handler)
def interrupt(event, details):
    if event == "import" and details[0] == {module!r}:
        signal.raise_signal(signal.SIGINT)
sys.addaudithook(interrupt)
sys.argv = ["alors", "info", "example"]
from alors.__main__ import main
main()
"""
    result = subprocess.run([sys.executable, "-c", program], capture_output=True, text=True)
    assert result.returncode in (1, 130)
    assert "Traceback" not in result.stderr and not result.stdout
