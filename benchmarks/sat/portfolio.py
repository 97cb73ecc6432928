"""A portfolio of real SAT solvers, from generated instances to the time of `alors solve` on fresh ones.

Usage: pip install ".[cnf]" python-sat cnfgen && python benchmarks/sat/portfolio.py FOLDER

It takes about ten minutes of CPU time. Instances and journals stay in FOLDER, so it goes on where it stopped.
"""

import json
import random
import resource
import statistics
import subprocess
import sys
from pathlib import Path

import click
import cnfgen
import pandas as pd

from alors.running.journal import read_journal
from alors.running.portfolio import read_portfolio
from aslib_loaders import load_portfolio

SOLVERS = ["kissat404", "cadical195", "glucose42", "minisat22", "lingeling"]
CUTOFF = 3
PER_FAMILY = {"training": 5, "fresh": 5}
TIMINGS = 9
# Arguments of cnfgen for a size, and the range of sizes: from easy for most solvers to hard for most.
FAMILIES = {
    "threshold": (lambda n: f"randkcnf 3 {n} {round(4.26 * n)}", 200, 270),
    "satisfiable": (lambda n: f"randkcnf 3 {n} {4 * n}", 350, 500),
    "ordering": (lambda n: f"op {n}", 20, 45),
    "pigeonhole": (lambda n: f"php {n + 1} {n}", 7, 9),
    "colouring": (lambda n: f"kcolor 4 gnm {n} {round(4.35 * n)}", 95, 130),
    "clique": (lambda n: f"kclique 8 gnp {n} 0.4", 55, 80),
}
ALORS = [sys.executable, "-m", "alors"]


def generate(folder, part):
    """Variables, signs and clauses are shuffled, so that no two instances are the same."""
    (folder / part).mkdir(parents=True, exist_ok=True)
    for family, (arguments, smallest, largest) in FAMILIES.items():
        for number in range(PER_FAMILY[part]):
            path = folder / part / f"{family}-{number}.cnf"
            if not path.exists():
                random.seed(f"{part} {path.name}")
                words = arguments(random.randint(smallest, largest)).split()
                path.write_text(cnfgen.cnfgen(["cnfgen", "-q", *words, "-T", "shuffle"], mode="string"))


def write_portfolio(path, part, commands, features="cnf"):
    lines = [
        f'instances = "{part}/*.cnf"',
        f"cutoff = {CUTOFF}",
        f"features = {json.dumps(features)}",
        'solved = { 10 = "sat", 20 = "unsat" }',
        "[algorithms]",
        *(f"{name} = {json.dumps(command)}" for name, command in commands.items()),
    ]
    path.write_text("\n".join(lines) + "\n")
    return path


def alors(*arguments):
    subprocess.run([*ALORS, *map(str, arguments)], check=True, stdout=sys.stderr)


def timed(words):
    """The exit code, and the CPU time of the process and all of its descendants."""
    before = resource.getrusage(resource.RUSAGE_CHILDREN)
    code = subprocess.run(words, stdout=subprocess.DEVNULL, check=False).returncode
    after = resource.getrusage(resource.RUSAGE_CHILDREN)
    return code, after.ru_utime + after.ru_stime - before.ru_utime - before.ru_stime


def solve_times(portfolio, model, fresh):
    """The whole time of `alors solve`, which fails if it passes the cutoff. Its answers must be the solvers' own."""
    answers = fresh.runs.to_frame().dropna(subset="answer").groupby("instance")["answer"].first()
    times = {}
    for instance in fresh.instances:
        code, time = timed([*ALORS, "solve", portfolio, model, portfolio.parent / instance])
        answer = {10: "sat", 20: "unsat"}.get(code)
        assert code == 124 or (answer and answer == answers.get(instance, answer)), (instance, code)
        times[instance] = time if answer and time <= CUTOFF else float("inf")
    return pd.Series(times)


def scores(times):
    solved = times <= CUTOFF
    columns = {
        "solved": solved.sum(),
        "mean time": times.where(solved, CUTOFF).mean(),
        "PAR10": times.where(solved, 10 * CUTOFF).mean(),
    }
    return pd.DataFrame(columns).sort_values("PAR10")


def overhead(folder, model, training):
    """The CPU time of `alors solve` when features and solvers take none, as a multiple of importing NumPy."""
    entry = read_journal(read_portfolio(training).journal_path)[0]
    instant = dict.fromkeys(SOLVERS, ("sh", "-c", "exit 10"))
    portfolio = write_portfolio(folder / "instant.toml", "fresh", instant, ["echo", json.dumps(entry.features)])
    solve = [*ALORS, "solve", portfolio, model, folder / entry.instance]
    commands = {"numpy": [sys.executable, "-c", "import numpy"], "1 core": solve, "4 cores": [*solve, "--cores", "4"]}
    rounds = [{name: timed(words)[1] for name, words in commands.items()} for _ in range(TIMINGS)]
    medians = pd.Series({name: statistics.median(times[name] for times in rounds) for name in commands})
    return pd.DataFrame({"seconds": medians, "ratio": medians / medians["numpy"]})


@click.command(help=__doc__)
@click.argument("folder", type=click.Path(file_okay=False, path_type=Path))
def main(folder):
    for part in PER_FAMILY:
        generate(folder, part)
    program = str(Path(__file__).resolve().with_name("solver.py"))
    commands = {name: [sys.executable, program, name, "{instance}"] for name in SOLVERS}
    training = write_portfolio(folder / "training.toml", "training", commands)
    fresh = write_portfolio(folder / "fresh.toml", "fresh", commands)
    model = folder / "solvers.model"

    alors("collect", training)
    alors("fit", training, "-o", model)
    alors("collect", fresh)

    scenario = load_portfolio(fresh)
    times = scenario.performance.copy()
    times["virtual best"] = scenario.performance.min(axis=1)
    times["alors solve"] = solve_times(fresh, model, scenario)
    times.to_csv(folder / "times.csv")
    print(f"{len(times)} fresh instances, cutoff {CUTOFF} s:\n{scores(times).round(2)}\n")
    print(f"Own CPU time of alors solve:\n{overhead(folder, model, training).round(3)}")


if __name__ == "__main__":
    main()
