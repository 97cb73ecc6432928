"""The built-in features "smt", for scripts in SMT-LIB 2. They read neither the logic's name nor the stated answer."""

from collections import Counter
from typing import NamedTuple

import numpy as np

from alors.features.connections import Edges, connection_features
from alors.features.contents import text_of
from alors.features.smt_scripts import Script, parse
from alors.features.summaries import distinct, ratio, renumbered, share, spread

_OPERATORS = {
    "and": b"and",
    "or": b"or",
    "not": b"not",
    "implication": b"=> xor",
    "ite": b"ite",
    "equality": b"=",
    "distinct": b"distinct",
    "let": b"let",
    "quantifier": b"forall exists",
    "comparison": b"< <= > >=",
    "sum": b"+ -",
    "product": b"*",
    "division": b"/ div mod abs to_int to_real is_int",
    "array": b"select store",
    "bit_logic": b"bvand bvor bvxor bvnot bvnand bvnor bvxnor bvcomp",
    "bit_sum": b"bvadd bvsub bvneg",
    "bit_product": b"bvmul bvudiv bvurem bvsdiv bvsrem bvsmod",
    "bit_shift": b"bvshl bvlshr bvashr rotate_left rotate_right",
    "bit_comparison": b"bvult bvule bvugt bvuge bvslt bvsle bvsgt bvsge",
    "bit_slice": b"concat extract zero_extend sign_extend repeat",
}
_GROUPS = {word: group for group, words in _OPERATORS.items() for word in words.split()}
_PREFIXES = {b"fp": "floating_point", b"str": "string", b"re": "string", b"seq": "string"}  # As in fp.add.
_SORTS = {
    b"Bool": "boolean",
    b"Int": "integer",
    b"Real": "real",
    b"BitVec": "bit_vector",
    b"Array": "array",
    b"String": "string",
    **dict.fromkeys([b"FloatingPoint", b"Float16", b"Float32", b"Float64", b"Float128"], "floating_point"),
}
_DEFINITIONS = (b"define-fun", b"define-const", b"define-fun-rec", b"define-funs-rec")


class Assertions(NamedTuple):
    script: Script
    declared: np.ndarray  # For each word, whether the script declares it as a constant or function.
    command: np.ndarray  # For each token, the number of its command.
    in_term: np.ndarray  # For each token, whether it lies within an assertion or a definition.


def read(path: str) -> Assertions:
    script = parse(text_of(path))
    declared = np.zeros(len(script.words), bool)
    declared[script.word[script.headed(script.commands, b"declare-fun", b"declare-const") + 2]] = True
    command = np.repeat(np.arange(len(script.commands)), np.diff(script.commands, append=len(script.word)))
    has_terms = script.among((b"assert", b"check-sat-assuming", *_DEFINITIONS))[script.word[script.commands + 1]]
    return Assertions(script, declared, command, has_terms[command])


def sizes(assertions: Assertions) -> dict[str, float]:
    script = assertions.script
    asserted = assertions.command[script.headed(script.commands, b"assert")]
    applications = script.lists[assertions.in_term[script.lists] & (script.depth[script.lists] > 1)]
    return {
        "assertions": len(asserted),
        "applications": len(applications),
        "definitions": len(script.headed(script.commands, *_DEFINITIONS)),
        "datatypes": len(script.headed(script.commands, b"declare-datatype", b"declare-datatypes")),
        "checks": len(script.headed(script.commands, b"check-sat", b"check-sat-assuming")),
        **spread("assertion_size", np.bincount(assertions.command[script.lists])[asserted] - 1),
        **spread("assertion_depth", np.maximum.reduceat(script.depth, script.commands)[asserted] - 1),
        **_of_declarations(script),
        **_of_operators(assertions, applications),
    }


def structure(assertions: Assertions) -> dict[str, float]:
    """The shapes of terms, and the graph that joins each assertion to the declared names in it."""
    script = assertions.script
    uses = np.flatnonzero(assertions.in_term & assertions.declared[script.word])
    command, name = np.divmod(
        distinct(assertions.command[uses] * len(script.words) + script.word[uses]), len(script.words)
    )
    edges = Edges.between(renumbered(command)[0], renumbered(name)[0])
    arguments, varying = _arguments(script)
    lists = script.lists[assertions.in_term[script.lists]]
    return {
        "nonlinear_product_share": share(varying[script.headed(lists, b"*", b"bvmul")] > 1),
        **spread("conjunction_length", arguments[script.headed(lists, b"and")]),
        **spread("disjunction_length", arguments[script.headed(lists, b"or")]),
        **spread("sum_length", arguments[script.headed(lists, b"+", b"bvadd")]),
        **spread("occurrences", np.bincount(script.word[uses], minlength=len(script.words))[assertions.declared]),
        **spread("names_per_assertion", np.bincount(edges.first)),
        **connection_features(edges, np.zeros(len(name), int)),
    }


def _of_declarations(script: Script) -> dict[str, float]:
    constants = script.headed(script.commands, b"declare-const")
    functions = script.headed(script.commands, b"declare-fun")
    # The sort follows the name, and in `declare-fun` the brackets of the arguments. It may start with "(" or "( _".
    without_arguments = script.among([b")"])[script.word.take(functions + 4, mode="clip")]
    positions = np.concatenate([constants + 3, functions[without_arguments] + 5])
    for opening in (b"(", b"_"):
        positions += script.among([opening])[script.word.take(positions, mode="clip")]
    sorts = Counter(
        _SORTS.get(script.words[word], "other") for word in script.word.take(positions, mode="clip").tolist()
    )
    widths = [script.words[word] for word in script.word[np.flatnonzero(script.among([b"BitVec"])[script.word]) + 1]]
    return {
        "variables": len(positions),
        "functions": (~without_arguments).sum(),
        **{f"{sort}_variable_share": ratio(sorts[sort], len(positions)) for sort in [*_SORTS.values(), "other"]},
        **spread("bit_width", np.array([float(width[:20]) for width in widths if width.isdigit()])),
    }


def _of_operators(assertions: Assertions, applications: np.ndarray) -> dict[str, float]:
    script = assertions.script
    indexed = script.among([b"_"])[script.word[applications + 1]]  # As in (_ extract 7 0).
    heads = np.bincount(script.word[applications + 1 + indexed], minlength=len(script.words))
    counts: Counter[str | None] = Counter()
    for head in np.flatnonzero(heads):
        counts["function" if assertions.declared[head] else _group(script.words[head])] += heads[head]
    groups = [*_OPERATORS, *_PREFIXES.values(), "function"]
    return {f"{group}_share": ratio(counts[group], len(applications)) for group in groups}


def _group(operator: bytes) -> str | None:
    prefix, dot, _ = operator.partition(b".")
    return _PREFIXES.get(prefix) if dot else _GROUPS.get(operator)


def _arguments(script: Script) -> tuple[np.ndarray, np.ndarray]:
    """At the position of each list, how many members follow its head, and how many of them are not constants."""
    opens = script.among([b"("])[script.word]
    members = np.flatnonzero(~script.among([b")"])[script.word] & (script.depth - opens > 0))
    # In the order of depth and then position, a member's list is the last one before it, and a list's end the next one.
    keys = script.depth.astype(np.int64) * len(opens) + np.arange(len(opens))
    starts = np.sort(keys[opens])
    ends = np.sort(keys[script.among([b")"])[script.word]])
    parents = starts[np.searchsorted(starts, (keys - opens * len(opens))[members]) - 1] % len(opens)
    last = np.arange(len(opens))
    last[starts % len(opens)] = ends % len(opens)
    names_before = np.append(0, np.cumsum(~_is_constant(script)))
    varies = (names_before[last[members] + 1] > names_before[members]) & (members > parents + 1)
    return np.bincount(parents, minlength=len(opens)) - 1, np.bincount(parents, varies, len(opens))


def _is_constant(script: Script) -> np.ndarray:
    """Whether each token can be part of a constant, such as (- (/ 1 2)), #b01 or (_ bv5 32)."""
    numerals = np.array([word[:1].isdigit() or word.startswith(b"#") for word in script.words])
    signs = script.among([b"(", b")", b"+", b"-", b"*", b"/", b"_", b"to_real"])
    return (numerals | signs)[script.word] | np.roll(script.among([b"_"])[script.word], 1)
