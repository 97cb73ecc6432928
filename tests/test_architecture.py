"""Imports run one way, reach no other folder's private names, and stay light where they must."""

import ast
import re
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


def folder_of(module):
    """The folder that a module or a name lies in. The modules at the root of a package each stand alone."""
    return ".".join(module.split(".")[:2])


def modules():
    """Each module's dotted name, and its syntax tree."""
    for path in (path for package in PACKAGES for path in (ROOT / package).rglob("*.py")):
        yield ".".join(path.relative_to(ROOT).with_suffix("").parts), ast.parse(path.read_text(encoding="utf-8"))


def imports():
    """Each module, with the dotted name of everything of ours that it imports."""
    for module, tree in modules():
        for node in ast.walk(tree):
            if isinstance(node, ast.Import | ast.ImportFrom):
                prefix = f"{node.module}." if isinstance(node, ast.ImportFrom) else ""
                names = [prefix + alias.name for alias in node.names]
                yield from ((module, name) for name in names if name.startswith(PACKAGES))


def test_folders_import_each_other_without_a_cycle():
    needs = defaultdict(set)
    for module, name in imports():
        needs[folder_of(module)] |= {folder_of(name)} - {folder_of(module)}
    assert "alors.data" in needs["alors.selectors"]
    TopologicalSorter(needs).prepare()


def test_only_the_command_imports_the_loaders_and_nothing_imports_the_command():
    core = [(module, name) for module, name in imports() if not module.startswith(("alors.cli", "alors.__main__"))]
    assert [pair for pair in core if pair[1].startswith("alors.cli")] == []
    assert [pair for pair in core if pair[0].startswith("alors.") and pair[1].startswith("aslib_loaders")] == []


def test_the_core_never_imports_the_migrations():
    importers = {folder_of(module) for module, name in imports() if name.startswith("alors.storage")}
    assert importers == {"alors.__init__", "alors.storage"}


def test_no_module_name_begins_with_an_underscore():
    assert [module for module, _ in modules() if re.search(r"\._(?!_)", module)] == []


def test_one_name_means_one_type():
    homes = defaultdict(list)
    for module, tree in modules():
        for node in tree.body:
            if isinstance(node, ast.ClassDef):
                homes[node.name].append(module)
    assert {name: found for name, found in homes.items() if len(found) > 1} == {}


def test_no_folder_imports_the_private_names_of_another():
    private = [(module, name) for module, name in imports() if "._" in name and not name.endswith("__")]
    assert [(module, name) for module, name in private if not module.startswith(name.split("._")[0])] == []


def imported_by(*arguments):
    command = [sys.executable, "-X", "importtime", "-m", "alors", *map(str, arguments)]
    lines = subprocess.run(command, capture_output=True, text=True, check=True).stderr.splitlines()
    return {line.rpartition("|")[2].strip() for line in lines}


def test_help_imports_no_numerical_library():
    imported = imported_by("--help")
    assert "click" in imported
    assert not imported & {"numpy", *HEAVY}


@pytest.mark.parametrize("command", ["recommend", "schedule"])
def test_advice_imports_no_training_code(command, tmp_path):
    quick().fit(runtime()).save(tmp_path / "model")
    (tmp_path / "new.csv").write_text("instance,f0,f1\nx,1.0,0.5\n")
    (tmp_path / "runs.csv").write_text("instance,a0\nx,60\n")
    imported = imported_by(command, tmp_path / "model", tmp_path / "new.csv", "--runs", tmp_path / "runs.csv")
    assert imported & HEAVY == {"pandas"}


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
