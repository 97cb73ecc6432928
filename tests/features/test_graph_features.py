"""The features of graphs."""

import numpy as np
import pytest
from made_instances import DIMACS, assert_has, features_of
from scipy.sparse.csgraph import connected_components

from alors.errors import InputError

EDGES = [(1, 2), (2, 3), (3, 1), (3, 4)]


def listed(pattern, edges=EDGES):
    return "".join(pattern.format(*edge, row=row) + "\n" for row, edge in enumerate(edges))


def test_graph_features():
    assert_has(
        features_of(DIMACS.replace("edge 4", "edge 5"), "graph"),
        vertices=5,
        edges=4,
        density=0.4,
        isolated_share=0.2,
        degree_max=3,
        assortativity=-5 / 7,
        triangles=1,
        transitivity=3 / 5,
        clustering=7 / 12,
        core_number_mean=7 / 4,
        bipartite_share=0,
        distinguishable_share=3 / 4,
    )


@pytest.mark.parametrize(
    "text",
    [
        listed("{} {}"),
        "# FromNodeId\tToNodeId\n" + listed("{}\t{}") + listed("{1}\t{0}"),
        "source,target\n" + listed("{},{}"),
        "My graph;;\n;;\nkind;From;To\n" + listed("road;{};{}"),
        ",source,target,weight\n" + listed("{row},{},{},1.0"),
        '"from" "to"\n' + listed('"{row}" "v{}" "v{}"'),
        "u,v\n" + listed("{}, {}.0"),
        listed('"New, {}","New, {}"'),
        listed("Town {}\tTown {}"),
        listed("node{} node{}"),
        listed("{} {} {{}}"),
        listed("{} {} {{'colour': 'red', 'weight': 1}}"),
        listed("({}, {})"),
        listed("{} -- {}"),
        listed("{:.18e} {}"),
        listed("{} {} 1,0"),
        listed("{}0000000000000000000000 {}0000000000000000000000"),
        listed("{},{}").encode("utf-16"),
        listed("é{},é{}").encode("latin-1"),
        "4 4\n" + listed("{} {} 1"),
        "4 8\n" + listed("{} {}") + listed("{1} {0}"),
        "%%MatrixMarket matrix coordinate pattern symmetric\n4 4 4\n" + listed("{} {}"),
        "p sp 4 4\n" + listed("a {} {} 1"),
        "p tw 4 4\n" + listed("{} {}"),
        "p col 4 4\nn 1 7\n" + listed("e\t{1} {0} "),
    ],
)
def test_the_same_graph_as_people_and_tools_save_it(text):
    assert features_of(text, "graph") == features_of(DIMACS, "graph")


def test_weights_and_loops():
    features = features_of("a b 2\nb c -4\nb a 1\nc c 9\n", "graph")
    assert_has(features, edges=2, loop_share=1 / 3, weight_mean=3, negative_weight_share=1 / 2, bipartite_share=1)


@pytest.mark.parametrize(("vertices", "edges"), [(30, 150), (900, 1000), (900, 3500)])
def test_random_graphs_agree_with_linear_algebra_under_any_names_and_order(vertices, edges):
    random = np.random.default_rng(0)
    ends = random.integers(vertices, size=(edges, 2))
    ends = ends[ends[:, 0] != ends[:, 1]]
    adjacent = np.zeros((vertices, vertices))
    adjacent[tuple(ends.T)] = adjacent[tuple(ends.T[::-1])] = 1
    features = features_of(listed("{} {}", ends), "graph")
    assert features["triangles"] == (adjacent @ adjacent * adjacent).sum() / 6
    assert features["components"] == connected_components(adjacent)[0] - (adjacent.sum(axis=0) == 0).sum()
    assert features["spectral_radius"] == pytest.approx(np.linalg.eigvalsh(adjacent)[-1], rel=0.05)
    renamed = random.permutation(random.permutation(vertices)[ends])
    assert features_of(listed("v{1} v{0}", renamed), "graph") == pytest.approx(features)


def test_declared_vertices_take_no_memory():
    assert_has(features_of(f"p edge {10**15} 0\n", "graph"), vertices=10**15, edges=0, isolated_share=1)


@pytest.mark.parametrize(
    ("text", "message"),
    [
        (DIMACS.removesuffix("e 3 4\n"), "declares 4 edges, but has 3"),
        (DIMACS.replace("3 4", "3 5"), "line 6, .* two of 4 vertices"),
        (listed("e {} {}"), "lacks the problem line"),
        (listed("{} {}") + "5\n", "line 5, '5', has more or fewer columns"),
        (listed("{},{}") + "Total,4\n", "line 5, 'Total,4', is not an edge"),
        ("a likes b\nb likes c\n", "line 1, .* not a number"),
        ("0 1 0 0 1\n" * 5, "not two vertices"),
        ("4 4\n" + listed("{} {}"), "could be an edge, or the numbers of vertices and edges"),
        ("source,target\n", "no edges"),
    ],
)
def test_faults_are_named(text, message):
    with pytest.raises(InputError, match=message):
        features_of(text, "graph")
