"""The features of mixed-integer programs."""

import highspy
import pytest
from made_instances import LP, MPS, assert_has, features_of

from alors.errors import InputError
from alors.features import compute, instance_features

RANGED = MPS.replace("BOUNDS", "RANGES\n    RNG  load  4\nBOUNDS")
LOAD = " load: 4 a + 5 b + 2 c <= 9\n"


def test_mip_features():
    assert_has(
        features_of(LP, "mip"),
        variables=4,
        constraints=4,
        integer_variables=3,
        nonzeros=9,
        binary_share=1 / 2,
        unbounded_share=1 / 4,
        negative_cost_share=3 / 4,
        partitioning_share=1 / 4,
        variable_bound_share=1 / 4,
        mixed_type_row_share=1 / 2,
        coefficient_range=1,
        column_length_max=3,
        tightness_mean=14 / 23,
        components=1,
    )


def test_format_names_order_and_signs_change_nothing():
    assert features_of(MPS, "mip") == features_of(LP, "mip")


@pytest.mark.parametrize(
    "rows",
    [
        " rlo: 4 a + 5 b + 2 c >= 5\n rup: 4 a + 5 b + 2 c <= 9\n",
        " r_lhs: 4 a + 5 b + 2 c >= 5\n r_rhs: 4 a + 5 b + 2 c <= 9\n",
        LOAD + " load_low: 4 a + 5 b + 2 c >= 5\n",
        " load: 4 a + 5 b + 2 c - ~r_2 = 5\n",
    ],
    ids=["HiGHS", "SCIP", "CBC", "GLPK"],
)
def test_a_range_as_each_solver_writes_it(rows):
    text = LP.replace(LOAD, rows).replace("Bounds\n", "Bounds\n 0 <= ~r_2 <= 4\n" if "~r_" in rows else "Bounds\n")
    assert features_of(text, "mip") == features_of(RANGED, "mip")


def test_rows_with_other_terms_are_no_range_whatever_their_names():
    assert features_of(LP.replace("load:", "aup:").replace("least:", "alo:"), "mip") == features_of(LP, "mip")


@pytest.mark.parametrize(
    "text",
    [
        LP.replace(" a", " a[1,2]"),
        LP.replace(" least:", "Lazy Constraints\n least:"),
        LP.replace(" b", " bé").replace("load", "löad").encode("latin-1"),
        MPS.replace("load  5", "load  5 $ a comment"),
    ],
)
def test_dialects(text):
    assert features_of(text, "mip") == features_of(LP, "mip")


@pytest.mark.parametrize(
    ("name", "lp", "mps"),
    [
        ("sos_constraints", ("End", "SOS\n s: S1:: c:1 d:2\nEnd"), "SOS\n S1 s\n    z  1\n    w  2\n"),
        ("indicator_constraints", ("least:", "least: b = 1 ->"), "INDICATORS\n IF least  y  1\n"),
        ("quadratic_constraints", ("<= 9", "+ [ 2e+1 c ^ 2 ] <= 9"), "QCMATRIX   load\n    z  z  20\n"),
        ("quadratic_cost_terms", ("b + c", "b + c + [ - 2 c ^ 2 ] / 2"), "QUADOBJ\n    z  z  2\n"),
    ],
)
def test_extensions_are_counted_beside_the_linear_part(name, lp, mps):
    expected = features_of(LP, "mip") | {name: 1}
    assert features_of(LP.replace(*lp), "mip") == expected
    assert features_of(MPS.replace("ENDATA", mps + "ENDATA"), "mip") == expected


def test_fixed_mps_with_spaces_in_names():
    text = """NAME
ROWS
 N  my cost
 G  row 1
COLUMNS
    x 1       my cost              1   row 1                2
    x 2       row 1                3
RHS
              row 1                4
ENDATA
"""
    assert features_of(text, "mip") == features_of("min\n x\nst\n 2 x + 3 y >= 4\nend\n", "mip")


def test_symmetry_and_components():
    features = features_of("min\n a + b + c + d\nst\n a + b >= 1\n c + d >= 1\nbin\n a b c d\nend\n", "mip")
    assert_has(features, covering_share=1, components=2, distinguishable_share=2 / 6, one_way_column_share=1)


def test_a_model_without_constraints():
    assert_has(features_of("min\n x\nend\n", "mip"), variables=1, constraints=0, nonzeros=0, components=0)


@pytest.mark.parametrize(
    ("text", "message"),
    [
        (LP.replace("5 b", "five times b"), "line 5"),
        (LP.removesuffix("End\n"), "expected `end`"),
        ("a :- not b.\nb :- not a.\n", "the kind 'file'"),
        (MPS.removesuffix("ENDATA\n"), "BOUNDS section"),
        (MPS.replace("load  5", "load  5,5"), "5,5"),
        (MPS.replace(" L  load\n", ""), '"load" in COLUMNS section is not defined'),
        (MPS.replace("RHS\n", "    z  one  1\nRHS\n", 1), 'same name "z"'),
        ("NAME\nENDATA\n", "no variables"),
    ],
)
def test_faults_are_named(text, message):
    with pytest.raises(InputError, match=message):
        features_of(text, "mip")


def test_sizes_agree_with_the_catalogue_of_miplib(data):
    folder = data / "instances" / "miplib3"
    lines = (folder / "catalogue.txt").read_text().partition("PART B")[0].splitlines()
    catalogue = {words[0]: words[1:4] for words in map(str.split, lines) if len(words) > 6 and words[1].isdigit()}
    sizes = {}
    for path in folder.glob("*.mps.gz"):
        features = compute("mip.sizes", path)
        assert None not in (features | compute("mip.structure", path)).values()
        names = ("constraints", "variables", "integer_variables")
        sizes[path.name.removesuffix(".mps.gz")] = [f"{features[name]:.0f}" for name in names]
    assert len(sizes) == 65
    assert sizes == catalogue


@pytest.mark.parametrize("name", ["dsbmip", "noswot", "bell5", "gesa2"])
def test_miplib_written_as_lp(name, data, tmp_path):
    path = data / "instances" / "miplib3" / f"{name}.mps.gz"
    highs = highspy.Highs()
    highs.silent()
    highs.readModel(str(path))
    highs.writeModel(str(tmp_path / "a.lp"))
    assert instance_features(tmp_path / "a.lp") == pytest.approx(instance_features(path))
