"""A second set of MIP families, on which no default was chosen. They share no family with the example's."""

import itertools
import math

from mip_families import count, program, total


def distances(rng, size):
    points = [(rng.random(), rng.random()) for _ in range(size)]
    return {(i, j): round(100 * math.dist(a, b)) for i, a in enumerate(points) for j, b in enumerate(points)}


def random_graph(rng, size, density):
    return [pair for pair in itertools.combinations(range(size), 2) if rng.random() < density]


def bin_packing(rng):
    """Pack items into the fewest bins."""
    sizes = [rng.randint(15, 60) for _ in range(rng.randint(18, 28))]
    bins = range(sum(sizes) // 100 + 4)
    rows = [f"{count(f'x{i}_{b}' for b in bins)} = 1" for i in range(len(sizes))]
    rows += [f"{total((size, f'x{i}_{b}') for i, size in enumerate(sizes))} - 100 y{b} <= 0" for b in bins]
    used = [f"y{b}" for b in bins]
    return program(
        "Minimize", [(1, y) for y in used], rows, used + [f"x{i}_{b}" for i in range(len(sizes)) for b in bins]
    )


def colouring(rng):
    """Colour a random graph with the fewest colours."""
    nodes, colours = range(rng.randint(18, 26)), range(7)
    rows = [f"{count(f'x{i}_{c}' for c in colours)} = 1" for i in nodes]
    rows += [f"x{i}_{c} + x{j}_{c} - y{c} <= 0" for i, j in random_graph(rng, len(nodes), 0.3) for c in colours]
    rows += [f"y{c} - y{d} >= 0" for c, d in itertools.pairwise(colours)]
    used = [f"y{c}" for c in colours]
    return program("Minimize", [(1, y) for y in used], rows, used + [f"x{i}_{c}" for i in nodes for c in colours])


def salesman(rng):
    """Find the shortest tour, with the constraints of Miller, Tucker and Zemlin."""
    size = rng.randint(10, 15)
    arcs = {pair: length for pair, length in distances(rng, size).items() if pair[0] != pair[1]}
    rows = [f"{count(f'x{i}_{j}' for i, j in arcs if (i, j)[end] == k)} = 1" for k in range(size) for end in (0, 1)]
    rows += [f"u{i} - u{j} + {size} x{i}_{j} <= {size - 1}" for i, j in arcs if i and j]
    costs = [(length, f"x{i}_{j}") for (i, j), length in arcs.items()]
    return program("Minimize", costs, rows, [name for _, name in costs])


def median(rng):
    """Choose a few of the points, so that all are near a chosen one."""
    points = range(rng.randint(50, 90))
    costs = [(length, f"x{i}_{j}") for (i, j), length in distances(rng, len(points)).items()]
    rows = [f"{count(f'x{i}_{j}' for j in points)} = 1" for i in points]
    rows += [f"x{i}_{j} - y{j} <= 0" for i in points for j in points]
    chosen = [f"y{j}" for j in points]
    return program("Minimize", costs, [*rows, f"{count(chosen)} = {rng.randint(4, 9)}"], chosen)


def job_shop(rng):
    """Finish all jobs soonest, with a large constant in each disjunction."""
    machines, size = rng.randint(4, 6), 6
    jobs = [[(f"s{j}_{m}", m, rng.randint(1, 20)) for m in rng.sample(range(machines), machines)] for j in range(size)]
    steps = [step for job in jobs for step in job]
    horizon = sum(length for *_, length in steps)
    rows = [f"{b[0]} - {a[0]} >= {a[2]}" for job in jobs for a, b in itertools.pairwise([*job, ("span",)])]
    orders = {f"z{a[0]}{b[0]}": (a, b) for a, b in itertools.combinations(steps, 2) if a[1] == b[1]}
    for z, (a, b) in orders.items():
        rows += [f"{b[0]} - {a[0]} + {horizon} {z} >= {a[2]}", f"{a[0]} - {b[0]} - {horizon} {z} >= {b[2] - horizon}"]
    return program("Minimize", [(1, "span")], rows, orders)


def network_design(rng):
    """Build arcs of limited capacity, over which several commodities flow."""
    size = rng.randint(7, 10)
    lengths = distances(rng, size)
    arcs = [(i, j) for i, j in lengths if j == (i + 1) % size or (i != j and rng.random() < 0.45)]
    goods = [(*rng.sample(range(size), 2), rng.randint(5, 25)) for _ in range(rng.randint(8, 13))]
    costs, rows = [(20 * lengths[i, j] + 100, f"y{i}_{j}") for i, j in arcs], []
    for k, (source, sink, amount) in enumerate(goods):
        costs += [(1 + lengths[i, j] // 10, f"x{k}_{i}_{j}") for i, j in arcs]
        for node in range(size):
            flows = [(1 if i == node else -1, f"x{k}_{i}_{j}") for i, j in arcs if node in (i, j)]
            rows.append(f"{total(flows)} = {amount * ((node == source) - (node == sink))}")
    capacity = sum(amount for *_, amount in goods) // 2
    rows += [f"{count(f'x{k}_{i}_{j}' for k in range(len(goods)))} - {capacity} y{i}_{j} <= 0" for i, j in arcs]
    return program("Minimize", costs, rows, [f"y{i}_{j}" for i, j in arcs])


def max_cut(rng):
    """Split a random graph so that the heaviest edges cross."""
    size = rng.randint(22, 32)
    edges = random_graph(rng, size, 0.2)
    rows = [row for i, j in edges for row in (f"e{i}_{j} - x{i} - x{j} <= 0", f"e{i}_{j} + x{i} + x{j} <= 2")]
    sides = sorted({f"x{node}" for edge in edges for node in edge})
    return program("Maximize", [(rng.randint(1, 20), f"e{i}_{j}") for i, j in edges], rows, sides)


def partitioning(rng):
    """Cover each duty exactly once with the cheapest shifts."""
    duties = range(rng.randint(20, 32))
    shifts = [[duty] for duty in duties] + [rng.sample(duties, rng.randint(3, 7)) for _ in range(rng.randint(150, 300))]
    costs = [(60 + 10 * len(shift) + rng.randint(0, 40), f"x{j}") for j, shift in enumerate(shifts)]
    rows = [f"{count(f'x{j}' for j, shift in enumerate(shifts) if duty in shift)} = 1" for duty in duties]
    return program("Minimize", costs, rows, [name for _, name in costs])


OTHER_FAMILIES = [bin_packing, colouring, salesman, median, job_shop, network_design, max_cut, partitioning]
