"""Graphs in DIMACS form, in Matrix Market's, and as lists of edges."""

import re
import unicodedata
from typing import NamedTuple

import numpy as np
import webencodings

from alors.errors import InputError
from alors.features.contents import unpacked
from alors.features.edge_tables import NUMBER, EdgeTable, Lines
from alors.features.summaries import numbered

_PROBLEM_LINE = re.compile(r"p\s+([A-Za-z]\w*)\s+(\d{1,18})\s+(\d{1,18})\b")
_WHOLE_AS_FLOAT = re.compile(r"\d{1,15}\.0+|\d(?:\.\d+)?[eE]\+\d\d?")
_NO_EDGE_LINE = ("c", "p", "n", "v", "d", "x")  # In DIMACS form: comments, the problem, and facts about vertices.


class EdgeList(NamedTuple):
    """Edges as the file has them, with loops and repetitions."""

    ends: np.ndarray  # Edges × 2. The vertices are numbered from 0.
    weights: np.ndarray
    vertices: int  # A file that declares its vertices may have some without edges.


def read_edges(path: str) -> EdgeList:
    text = webencodings.decode(unpacked(path), "utf-8", "surrogateescape")[0]
    if "\0" in text:
        raise InputError("it is binary, not text")
    lines = Lines.of(text)
    if not lines.texts:
        raise InputError("it has no edges")
    first = next((line for line in lines.texts if not line.startswith("c")), "")
    if problem := _PROBLEM_LINE.match(first):
        return _dimacs(lines, problem[1], int(problem[2]), int(problem[3]))
    if re.fullmatch(r"[ea]\s+\d+\s+\d+(\s+\S+)?", first) and all(line[0] in (first[0], "c") for line in lines.texts):
        raise InputError("it lacks the problem line of a DIMACS graph, such as 'p edge 10 15'")
    return _listed(lines, text.startswith("%%MatrixMarket"))


def _dimacs(lines: Lines, problem: str, vertices: int, edges: int) -> EdgeList:
    if problem in ("cnf", "wcnf"):
        raise InputError(f"it is a formula, whose kind is {problem!r}")
    kept = lines.at([place for place, line in enumerate(lines.texts) if not line.startswith(_NO_EDGE_LINE)])
    bare = kept._replace(texts=[line[1:] if line[0] in "ea" and line[1:2].isspace() else line for line in kept.texts])
    return _declared(EdgeTable.without_header(bare, None), vertices, edges)


def _listed(lines: Lines, is_matrix: bool) -> EdgeList:
    """A list of edges, whose first line may give the numbers of vertices and edges."""
    first = lines.texts[0].split()
    has_counts = all(word.isdecimal() and len(word) < 19 for word in first)
    if has_counts and (is_matrix or len(first) < len(lines.texts[-1].split()) or _counts_the_rest(first, lines)):
        edges = int(first[-1]) if len(first) > 1 else 0
        if is_matrix and (len(first) != 3 or first[0] != first[1]):
            raise InputError("only a square matrix in coordinate form is a graph")
        table = EdgeTable.without_header(lines.after(1), None)
        return _declared(table, int(first[0]), edges) if len(first) > 1 else _named(table)
    return _named(EdgeTable.of(lines))


def _counts_the_rest(first: list[str], lines: Lines) -> bool:
    """Whether a first line that looks like an edge holds the numbers of vertices and of the edges after it."""
    if len(first) != 2 or int(first[1]) != len(lines.texts) - 1 or int(first[1]) == 0:
        return False
    vertices, edges = map(int, first)
    labels = {word for line in lines.texts[1:] for word in line.split()}
    if not all(label.isdecimal() and len(label) < 19 and int(label) <= vertices for label in labels):
        return False
    if edges <= vertices:
        raise lines.fault(0, "could be an edge, or the numbers of vertices and edges; put it second, or '#' before it")
    return True


def _declared(table: EdgeTable, vertices: int, edges: int) -> EdgeList:
    if len(table.ends) < edges:
        raise InputError(f"it declares {edges} edges, but has {len(table.ends)}: it is cut short, or that is wrong")
    ends, labels = _numbered_ends(table)
    wrong = np.array([not (label.isdecimal() and float(label) <= vertices) for label in labels], bool)
    if wrong.any():
        raise table.lines.fault(wrong[ends].any(axis=1).argmax(), f"is not an edge between two of {vertices} vertices")
    return EdgeList(ends, table.weights, max(vertices, len(labels)))


def _named(table: EdgeTable) -> EdgeList:
    if not len(table.ends):
        raise InputError("it has no edges")
    ends, labels = _numbered_ends(table)
    words = np.array([not NUMBER.fullmatch(label) for label in labels])
    # Among numbers, a word that occurs just once is a slip or a footer.
    slips = words & (np.bincount(ends.ravel()) == 1) & (4 * words.sum() < len(labels))
    wrong = slips | np.array([not label for label in labels])
    if wrong.any():
        raise table.lines.fault(wrong[ends].any(axis=1).argmax(), "is not an edge like the others")
    return EdgeList(ends, table.weights, len(labels))


def _numbered_ends(table: EdgeTable) -> tuple[np.ndarray, list[str]]:
    cells, spellings = numbered(table.ends.ravel())
    vertex, labels = numbered(map(_label, spellings))
    return vertex[cells].reshape(-1, 2), labels


def _label(spelling: str) -> str:
    """The same vertex may be written as 7, 7.0, 7e+00, '7' or, at the end of a pair, 7)."""
    label = unicodedata.normalize("NFKC", spelling).strip(" \t\"'()[];")
    return f"{float(label):.15g}" if _WHOLE_AS_FLOAT.fullmatch(label) else label
