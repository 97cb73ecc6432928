"""Generate mixed integer programs of eight classic families, as LP files.

Usage: python mip_families.py FOLDER NUMBER

It writes NUMBER programs of each family. The folder's name seeds them, so another folder gets other programs.
"""

import itertools
import math
import random
import sys
from pathlib import Path


def total(terms):
    """A linear expression from pairs of a coefficient and a variable, ten to a line."""
    words = [f"{'-' if factor < 0 else '+'} {abs(factor)} {variable}" for factor, variable in terms]
    return "\n  ".join(" ".join(words[start : start + 10]) for start in range(0, len(words), 10))


def count(variables):
    return total((1, variable) for variable in variables)


def program(sense, objective, constraints, binaries):
    rows = [f" c{number}: {constraint}" for number, constraint in enumerate(constraints)]
    lines = [sense, f" obj: {total(objective)}", "Subject To", *rows, "Binaries", *(f" {name}" for name in binaries)]
    return "\n".join([*lines, "End\n"])


def set_cover(rng):
    """Cover each element with sets of the least cost."""
    sets = [f"x{j}" for j in range(rng.randint(350, 550))]
    rows = [f"{count(rng.sample(sets, len(sets) // 20))} >= 1" for _ in range(rng.randint(120, 250))]
    return program("Minimize", [(rng.randint(1, 100), name) for name in sets], rows, sets)


def auction(rng):
    """Accept the best bids on bundles that share no item."""
    values = [rng.randint(10, 100) for _ in range(rng.randint(35, 60))]
    bids = {f"x{j}": rng.sample(range(len(values)), rng.randint(2, 6)) for j in range(4 * len(values))}
    prices = [(round(sum(values[i] for i in items) * rng.uniform(0.8, 1.4)), bid) for bid, items in bids.items()]
    rivals = [[bid for bid, items in bids.items() if item in items] for item in range(len(values))]
    return program("Maximize", prices, [f"{count(each)} <= 1" for each in rivals if each], bids)


def facility_location(rng):
    """Open facilities of limited capacity, and serve all customers from them."""
    sites = [(rng.random(), rng.random()) for _ in range(rng.randint(15, 25))]
    customers = [(rng.random(), rng.random()) for _ in range(rng.randint(25, 45))]
    demands = [rng.randint(5, 35) for _ in customers]
    capacities = [round(rng.uniform(0.5, 5.5) * sum(demands) / len(sites)) for _ in sites]
    costs = [
        (round(rng.uniform(100, 110) * size**0.5 + rng.uniform(0, 90)), f"y{j}") for j, size in enumerate(capacities)
    ]
    rows = [f"{count(f'x{i}_{j}' for j in range(len(sites)))} = 1" for i in range(len(customers))]
    for j, site in enumerate(sites):
        costs += [(round(10 * demands[i] * math.dist(site, place)), f"x{i}_{j}") for i, place in enumerate(customers)]
        rows += [f"{total((demand, f'x{i}_{j}') for i, demand in enumerate(demands))} - {capacities[j]} y{j} <= 0"]
        rows += [f"x{i}_{j} - y{j} <= 0" for i in range(len(customers))]
    return program("Minimize", costs, rows, [f"y{j}" for j in range(len(sites))])


def knapsack(rng):
    """Pack the most profit under five limits of weight."""
    items = [f"x{j}" for j in range(rng.randint(25, 38))]
    weights = [[rng.randint(1, 1000) for _ in items] for _ in range(5)]
    profits = [sum(column) // 5 + rng.randint(1, 500) for column in zip(*weights, strict=True)]
    rows = [f"{total(zip(row, items, strict=True))} <= {sum(row) // 2}" for row in weights]
    return program("Maximize", zip(profits, items, strict=True), rows, items)


def independent_set(rng):
    """Choose the most nodes of a random graph of which no two are neighbours."""
    nodes = [f"x{j}" for j in range(rng.randint(60, 85))]
    rows = [f"{one} + {other} <= 1" for one, other in itertools.combinations(nodes, 2) if rng.random() < 0.1]
    return program("Maximize", [(1, node) for node in nodes], rows, nodes)


def assignment(rng):
    """Give each job to one agent, within the agents' capacities."""
    agents, jobs = range(rng.randint(4, 7)), range(rng.randint(30, 55))
    pairs = [f"x{i}_{j}" for i in agents for j in jobs]
    rows = [f"{count(f'x{i}_{j}' for i in agents)} = 1" for j in jobs]
    for i in agents:
        loads = [(rng.randint(5, 25), f"x{i}_{j}") for j in jobs]
        rows.append(f"{total(loads)} <= {int(0.8 * sum(load for load, _ in loads) / len(agents))}")
    return program("Minimize", [(rng.randint(10, 50), pair) for pair in pairs], rows, pairs)


def lot_sizing(rng):
    """Plan when one machine makes each product, between the costs of setting up and of stock."""
    products, periods = range(rng.randint(3, 6)), range(rng.randint(9, 13))
    capacity = 100 * len(products)
    costs, rows = [], [f"{count(f'x{i}_{t}' for i in products)} <= {capacity}" for t in periods]
    for i in products:
        demands, setup = [rng.randint(20, 100) for _ in periods], rng.randint(200, 600)
        for t in periods:
            costs += [(setup, f"y{i}_{t}"), (rng.randint(1, 3), f"s{i}_{t}")]
            rows.append(f"x{i}_{t} - s{i}_{t}{f' + s{i}_{t - 1}' if t else ''} = {demands[t]}")
            rows.append(f"x{i}_{t} - {min(capacity, sum(demands[t:]))} y{i}_{t} <= 0")
    return program("Minimize", costs, rows, [f"y{i}_{t}" for i in products for t in periods])


def fixed_charge(rng):
    """Ship goods from sources to sinks, with a charge for each route that is used."""
    demands = [rng.randint(5, 30) for _ in range(rng.randint(10, 14))]
    supplies = [math.ceil(rng.uniform(1, 1.4) * sum(demands) / 7) for _ in range(7)]
    routes = {f"{i}_{j}": min(supply, demand) for i, supply in enumerate(supplies) for j, demand in enumerate(demands)}
    costs = [term for name in routes for term in ((rng.randint(3, 8), f"x{name}"), (rng.randint(50, 200), f"y{name}"))]
    rows = [f"{count(f'x{i}_{j}' for j in range(len(demands)))} <= {supply}" for i, supply in enumerate(supplies)]
    rows += [f"{count(f'x{i}_{j}' for i in range(len(supplies)))} = {demand}" for j, demand in enumerate(demands)]
    rows += [f"x{name} - {most} y{name} <= 0" for name, most in routes.items()]
    return program("Minimize", costs, rows, [f"y{name}" for name in routes])


FAMILIES = [set_cover, auction, facility_location, knapsack, independent_set, assignment, lot_sizing, fixed_charge]


def generate(folder, number, families=FAMILIES, ending=".lp"):
    """Write the instances that the folder lacks. A family is a function from a random generator to a file's text."""
    folder.mkdir(parents=True, exist_ok=True)
    for family, index in itertools.product(families, range(number)):
        path = folder / f"{family.__name__}-{index}{ending}"
        if not path.exists():
            path.write_text(family(random.Random(f"{folder.name} {path.stem}")))


if __name__ == "__main__":
    generate(Path(sys.argv[1]), int(sys.argv[2]))
