"""The features of SAT, MaxSAT, pseudo-Boolean and SMT formulas."""

import re

import gbdc
import pytest
from made_instances import CNF, OPB, SMT, WCNF, assert_has, features_of

from alors.errors import InputError
from alors.features import compute


def test_cnf_features():
    assert_has(
        features_of(CNF, "cnf"),
        variables=4,
        clauses=4,
        literals=9,
        unit_clause_share=1 / 4,
        horn_clause_share=3 / 4,
        positive_literal_share=5 / 9,
        occurrences_max=3,
        sign_imbalance_mean=1 / 12,
    )


def test_the_base_step_is_gbdc_on_the_file_itself(tmp_path):
    path = tmp_path / "a.cnf"
    path.write_text(CNF)
    assert compute("cnf.base", path) == gbdc.extract_base_features(str(path))


@pytest.mark.parametrize(
    "text",
    [
        CNF + "%\n0\n\n",
        "4 0 -1 2 0\nc between\n 1\t-2\n3 0\n-3 -4 1 0\n",
        CNF.replace("p cnf 4 4", "p  cnf  4  4 "),
    ],
)
def test_other_layouts_of_a_cnf(text):
    assert features_of(text, "cnf") == features_of(CNF, "cnf")


@pytest.mark.parametrize("text", ["p cnf 0 0\n", "p cnf 0 1\n0\n", "p cnf 1 2\n0\n1 0\n"])
def test_formulas_on_which_gbdc_would_crash(text):
    features = features_of(text, "cnf")
    assert features["clauses"] is None
    assert features["literals"] == text.count("\n1 0")


def test_wcnf_features():
    assert_has(
        features_of(WCNF, "wcnf"),
        variables=3,
        hard_clauses=2,
        soft_clauses=3,
        weight_mean=13 / 3,
        weight_max=5,
        soft_unit_share=2 / 3,
        hard_length_mean=2.5,
        components=1,
    )


def test_wcnf_formats_numbers_and_order_change_nothing():
    assert features_of("5 70 0\nh 9 -2 0\n3 2 70 0\nh -9 70 2 0\n5 -9 0\n", "wcnf") == features_of(WCNF, "wcnf")


@pytest.mark.parametrize(
    ("text", "hard", "soft"),
    [
        (f"p wcnf 1 2 {2**63}\n{2**63} 1 0\n{2**63 - 1} -1 0\n", 1, 1),
        ("p wcnf 1 2\n9 1 0\n0 -1 0\n", 0, 2),
        (CNF, 0, 4),
    ],
)
def test_which_clauses_are_hard(text, hard, soft):
    assert_has(features_of(text, "wcnf"), hard_clauses=hard, soft_clauses=soft)


def test_opb_features():
    assert_has(
        features_of(OPB, "opb"),
        variables=3,
        constraints=3,
        nonzeros=6,
        covering_share=1 / 3,
        partitioning_share=1 / 3,
        clause_share=2 / 3,
        negative_cost_share=1 / 3,
        product_share=0,
    )


def test_the_same_pseudo_boolean_problem_in_other_words():
    text = "max: 2 c -1 a;\n-1 c -1 b = -1 ;\n2 c\n -1 a -2 a<=0;\n1 ~b 1 ~a <= 1;"
    assert features_of(text, "opb") == features_of(OPB, "opb")


def test_products_soft_constraints_and_long_numbers():
    features = features_of(f"soft: 6 ;\n[2] +1 x1 ~x2 +{'9' * 400} x3 >= 1 ;\n+1 ~x2 x1 +1 x1 x2 = 1 ;\n", "opb")
    assert_has(features, variables=3, soft_constraints=1, product_share=3 / 4, column_length_max=2, nonzeros=4)
    assert None not in features.values()


def test_smt_features():
    assert_has(
        features_of(SMT, "smt"),
        assertions=2,
        applications=8,
        variables=3,
        functions=1,
        integer_variable_share=2 / 3,
        product_share=2 / 8,
        function_share=1 / 8,
        nonlinear_product_share=1 / 2,
        disjunction_length_max=3,
        assertion_depth_max=4,
        names_per_assertion_min=1,
        components=1,
    )


def test_bit_vectors():
    text = "(declare-const x (_ BitVec 8))(assert (= ((_ extract 3 0) (bvmul x (_ bv5 8))) #xF))"
    features = features_of(text, "smt")
    assert_has(features, bit_vector_variable_share=1, bit_width_max=8, bit_slice_share=1 / 5, nonlinear_product_share=0)


def test_names_order_comments_and_the_stated_answer_change_nothing():
    lines = SMT.splitlines()
    lines[5], lines[6] = lines[6], lines[5]
    text = re.sub(r"\bx\b", "|a (name;|", "\n".join(lines)).replace("(not p))", "(not |p|)) ; (")
    text = '(set-info :status unsat)(set-info :source "a "" ) ;")\n' + re.sub(r"\bf\b", "select", text)
    assert features_of(text, "smt") == features_of(SMT, "smt")


def test_deep_terms():
    text = "(declare-const p Bool)(assert " + "(not " * 5000 + "p" + ")" * 5001
    assert features_of(text, "smt")["assertion_depth_max"] == 5000


@pytest.mark.parametrize(
    ("text", "kind", "message"),
    [
        (WCNF, "cnf", "whose kind is 'wcnf'"),
        ("h 1 2 0\n3 -1 0\n", "cnf", "whose kind is 'wcnf'"),
        (CNF.replace("4 4", "4 5"), "cnf", "declares 5 clauses, but it has 4"),
        (CNF.replace("-1 2", "-1 two"), "cnf", "line 4 is not a clause"),
        (CNF.replace("-1 2", "- 1 2"), "cnf", "line 4 is not a clause"),
        (CNF.replace("-1 2", "1-2"), "cnf", "line 4 is not a clause"),
        ("p cnf 1 1\n2000000000 0\n", "cnf", "renumber them"),
        (WCNF.replace("5 -3", "-5 -3"), "wcnf", "line 4 is not a weight"),
        (WCNF.removesuffix("5 1 0\n"), "wcnf", "declares 5 clauses, but it has 4"),
        (OPB.replace(">= 2", "> 2"), "opb", "line 4 is not a constraint"),
        (OPB.replace("constraint= 3", "constraint= 4"), "opb", "declares 4 constraints, but has 3"),
        (SMT.replace("(not p))", "(not p)))"), "smt", "line 7 is not a command"),
        (SMT + '(echo "a)', "smt", "line 9 .* does not end"),
        ("(define (problem a) (:domain b))", "smt", "no command of SMT-LIB 2"),
    ],
)
def test_faults_are_named(text, kind, message):
    with pytest.raises(InputError, match=message):
        features_of(text, kind)
