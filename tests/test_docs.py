"""The manual's Python examples run, in order on each page, and its links lead somewhere."""

import re
from importlib import import_module
from pathlib import Path

import matplotlib
import pytest

from alors.cli import COMMANDS, main

ROOT = Path(__file__).parents[1]
PAGES = [ROOT / "README.md", *sorted(ROOT.glob("docs/*.md"))]
API = (ROOT / "docs" / "api.md").read_text(encoding="utf-8")
BLOCK = re.compile(r"^```python\n(.*?)^```", re.DOTALL | re.MULTILINE)


def text_of(page):
    return page.read_text(encoding="utf-8")


@pytest.mark.filterwarnings("ignore::alors.DataWarning")
@pytest.mark.parametrize("page", [page for page in PAGES if BLOCK.search(text_of(page))], ids=lambda page: page.name)
def test_examples_run(page, tmp_path, monkeypatch):
    matplotlib.use("agg")
    monkeypatch.chdir(tmp_path)
    text, names = text_of(page), {"__name__": "__main__"}
    for block in BLOCK.finditer(text):
        padding = "\n" * text.count("\n", 0, block.start(1))  # so that a traceback gives the page's own line
        exec(compile(padding + block[1], str(page), "exec"), names)


def test_links_lead_to_files():
    prose = {page: re.sub(r"```.*?```|`.*?`", "", text_of(page), flags=re.DOTALL) for page in PAGES}
    links = [(page, link) for page, text in prose.items() for link in re.findall(r"\]\((?!\w+:)([^)#\s]+)", text)]
    assert [(page.name, link) for page, link in links if not (page.parent / link).exists()] == []


@pytest.mark.parametrize("name", COMMANDS)
def test_options_in_the_examples_exist(name):
    flags = {flag for option in main.get_command(None, name).params for flag in option.opts + option.secondary_opts}
    lines = [line for page in PAGES for line in re.findall(rf"alors {name} [^`#|\n]*", text_of(page))]
    assert lines
    assert {flag for line in lines for flag in re.findall(r"(?<=[ \[])--?[a-z][a-z-]*", line)} <= flags | {"--help"}


@pytest.mark.parametrize("module", re.findall(r"^(?:##|\|) `(alors[\w.]*|aslib_loaders)`", API, re.MULTILINE))
def test_the_api_page_names_everything_public(module):
    assert [name for name in import_module(module).__all__ if f"`{name}`" not in API] == []
