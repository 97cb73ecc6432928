"""Families of SAT and SMT formulas. Each is a function from a random generator to the text of a file."""

import itertools
import random


def cnf(rng, arguments):
    """A formula of CNFgen. Variables, signs and clauses are shuffled, so that no two are the same."""
    import cnfgen

    random.seed(rng.random())
    return cnfgen.cnfgen(["cnfgen", "-q", *arguments.split(), "-T", "shuffle"], mode="string")


def threshold(rng):
    size = rng.randint(180, 240)
    return cnf(rng, f"randkcnf 3 {size} {round(4.26 * size)}")


def satisfiable(rng):
    size = rng.randint(300, 450)
    return cnf(rng, f"randkcnf 3 {size} {4 * size}")


def ordering(rng):
    return cnf(rng, f"op {rng.randint(18, 36)}")


def pigeonhole(rng):
    holes = rng.randint(7, 8)
    return cnf(rng, f"php {holes + 1} {holes}")


def colouring(rng):
    size = rng.randint(85, 120)
    return cnf(rng, f"kcolor 4 gnm {size} {round(4.35 * size)}")


def clique(rng):
    return cnf(rng, f"kclique 8 gnp {rng.randint(45, 70)} 0.4")


def script(logic, constants, assertions, header=""):
    lines = [f"(set-logic {logic}){header}", *(f"(declare-fun {name} {sort})" for name, sort in constants.items())]
    return "\n".join([*lines, *(f"(assert {each})" for each in assertions), "(check-sat)\n"])


def job_shop(rng):
    """Finish all jobs by a deadline, in difference logic."""
    size = rng.randint(9, 12)
    jobs = [[(f"s{j}_{m}", m, rng.randint(1, 99)) for m in rng.sample(range(size), size)] for j in range(size)]
    deadline = round(rng.uniform(1.15, 1.35) * max(sum(length for *_, length in job) for job in jobs))
    steps = [step for job in jobs for step in job]

    def before(one, other):
        return f"(>= (- {other[0]} {one[0]}) {one[2]})"

    rules = [before(*pair) for job in jobs for pair in itertools.pairwise([("zero", 0, 0), *job])]
    rules += [f"(<= (- {name} zero) {deadline - length})" for name, _, length in steps]
    rules += [f"(or {before(a, b)} {before(b, a)})" for a, b in itertools.combinations(steps, 2) if a[1] == b[1]]
    return script("QF_IDL", dict.fromkeys(["zero", *(step[0] for step in steps)], "() Int"), rules)


def packing(rng):
    """Fit rectangles into a square, in real arithmetic."""
    boxes = [(rng.randint(2, 10), rng.randint(2, 10)) for _ in range(rng.randint(13, 17))]
    side = round((1.2 * sum(width * height for width, height in boxes)) ** 0.5)
    axes = list(enumerate("xy"))
    rules = [f"(<= 0 {axis}{i} {side - box[k]})" for i, box in enumerate(boxes) for k, axis in axes]
    for pair in itertools.combinations(range(len(boxes)), 2):
        apart = [f"(<= (+ {axis}{i} {boxes[i][k]}) {axis}{j})" for i, j in (pair, pair[::-1]) for k, axis in axes]
        rules.append(f"(or {' '.join(apart)})")
    return script("QF_LRA", {f"{axis}{i}": "() Real" for i in range(len(boxes)) for axis in "xy"}, rules)


def factoring(rng):
    """Find two factors of a number, in bit vectors."""
    bits = rng.randint(13, 16)
    number = rng.getrandbits(2 * bits - 1) | 1 << (2 * bits - 2) | 1
    product = f"(bvmul ((_ zero_extend {bits}) x) ((_ zero_extend {bits}) y))"
    return script("QF_BV", dict.fromkeys("xy", f"() (_ BitVec {bits})"), [f"(= {product} (_ bv{number} {2 * bits}))"])


def equations(rng):
    """Solve two linear equations in small integers."""
    names = [f"x{j}" for j in range(rng.randint(8, 12))]
    rules = [f"(<= 0 {name} 3)" for name in names]
    for _ in range(2):
        weights = {name: rng.randint(10, 99) for name in names}
        terms = " ".join(f"(* {weight} {name})" for name, weight in weights.items())
        rules.append(f"(= (+ {terms}) {3 * sum(weights.values()) // 2})")
    return script("QF_LIA", dict.fromkeys(names, "() Int"), rules)


def quasigroup(rng):
    """Complete a Latin square, with an uninterpreted function."""
    symbols = [f"e{i}" for i in range(rng.randint(9, 13))]
    cells = [[f"(f {row} {column})" for column in symbols] for row in symbols]
    rules = [f"(distinct {' '.join(line)})" for line in (symbols, *cells, *zip(*cells, strict=True))]
    rules += [f"(or {' '.join(f'(= {cell} {symbol})' for symbol in symbols)})" for row in cells for cell in row]
    rules += [f"(= {rng.choice(row)} {symbol})" for row, symbol in zip(cells, symbols, strict=True)]
    return script("QF_UF", {**dict.fromkeys(symbols, "() U"), "f": "(U U) U"}, rules, "\n(declare-sort U 0)")


def stores(rng):
    """Show that the order of stores at distinct places does not matter, in arrays."""
    places = range(rng.randint(25, 60))
    arrays = []
    for _ in range(2):
        order = rng.sample(places, len(places))
        arrays.append("(store " * len(order) + "a" + "".join(f" i{k} v{k})" for k in order))
    constants = {"a": "() (Array Int Int)", **{f"{letter}{k}": "() Int" for k in places for letter in "iv"}}
    rules = [f"(distinct {' '.join(f'i{k}' for k in places)})", f"(distinct {' '.join(arrays)})"]
    return script("QF_ALIA", constants, rules)


SAT_FAMILIES = [threshold, satisfiable, ordering, pigeonhole, colouring, clique]
SMT_FAMILIES = [job_shop, packing, factoring, equations, quasigroup, stores]
