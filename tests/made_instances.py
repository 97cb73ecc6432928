"""A small instance of each kind, and helpers for the tests of built-in features."""

import tempfile
from pathlib import Path

import pytest

from alors.features import instance_features

CNF = "c a comment\np cnf 4 4\n1 -2 3 0\n-1 2 0\n4 0\n-3 -4 1 0\n"
WCNF = "p wcnf 3 5 100\n100 1 2 -3 0\n100 -2 3 0\n5 -3 0\n3 1 2 0\n5 1 0\n"
OPB = "* #variable= 3 #constraint= 3\nmin: +1 x1 -2 x3 ;\n+1 x1 +1 x2 >= 1;\n+3 x1 +2 ~x3 >= 2;\n+1 x2 +1 x3 = 1;\n"
LP = """Maximize
 gain: 3 a + 2 b + c
Subject To
 one: a + b = 1
 load: 4 a + 5 b + 2 c <= 9
 link: d - 10 a <= 0
 least: c + d >= 2
Bounds
 c <= 7
Binaries
 a b
Generals
 c
End
"""
MPS = """NAME small
ROWS
 N  cost
 L  least
 G  link
 L  load
 E  one
COLUMNS
    w  link  -1  least  -1
    MARKER  'MARKER'  'INTORG'
    z  cost  -1  load  2
    z  least  -1
    y  cost  -2  one  -1
    y  load  5
    x  cost  -3  one  -1
    x  load  4  link  10
    MARKER  'MARKER'  'INTEND'
RHS
    RHS  one  -1  load  9
    RHS  least  -2
BOUNDS
 UP BND  x  1
 BV BND  y
 UP BND  z  7
ENDATA
"""
SMT = """(set-logic QF_UFNIA)
(declare-fun x () Int)
(declare-const y Int)
(declare-fun p () Bool)
(declare-fun f (Int) Int)
(assert (or p (< (* x y) 3) (= (f x) (* (- 2) y))))
(assert (not p))
(check-sat)
"""
DIMACS = "c a triangle with a tail\np edge 4 4\ne 1 2\ne 2 3\ne 3 1\ne 3 4\n"
TABLE = "x,colour,class\n" + "1,red,0\n2,blue,1\n" * 5
TEXTS = {"a.cnf": CNF, "a.wcnf": WCNF, "a.opb": OPB, "a.lp": LP, "a.mps": MPS, "a.smt2": SMT, "a.col": DIMACS}


def features_of(text, kind=None, name="instance"):
    with tempfile.TemporaryDirectory() as folder:
        path = Path(folder, name)
        path.write_bytes(text.encode() if isinstance(text, str) else text)
        return instance_features(path, kind)


def assert_has(features, **expected):
    assert {name: features[name] for name in expected} == pytest.approx(expected)
