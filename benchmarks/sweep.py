"""What the benchmarks share: their options, their scenarios, and sweeps that resume from finished parts."""

import functools
import json
import warnings
from collections.abc import Callable, Iterable
from dataclasses import dataclass
from itertools import product
from pathlib import Path
from typing import Any

import click
import joblib
import pandas as pd
from matplotlib.figure import Figure
from PIL import Image

from alors import DataWarning, Scenario, benchmark
from alors.cli.benchmark import load_sources
from alors.cli.messages import progress_bar
from alors.cli.options import jobs_options
from alors.evaluation import Benchmark
from alors.evaluation.resuming import run_resuming
from alors.support.progress import reporting


@dataclass(frozen=True)
class Sweep:
    """The seeds, the number of jobs, and the folder of finished parts that a script was given."""

    seeds: int
    jobs: int
    folder: Path | None

    def benchmark(self, scenarios: Any, selectors: Any, **options: Any) -> Benchmark:
        """`alors.benchmark` with these settings."""
        return benchmark(scenarios, selectors, repeats=self.seeds, resume=self.folder, n_jobs=self.jobs, **options)

    def __call__(self, function: Callable[..., dict[str, Any]], **choices: Iterable[Any]) -> pd.DataFrame:
        """For other measurements: the figures that a function returns for each combination of arguments and seed."""
        names = [*choices, "seed"]
        calls = list(product(*choices.values(), range(self.seeds)))
        labels = [dict(zip(names, map(_label, call), strict=True)) for call in calls]
        keys = [f"{function.__name__}-{joblib.hash(json.dumps(label))}" for label in labels]
        rows = run_resuming(function, dict(zip(keys, calls, strict=True)), self.folder, self.jobs)
        for label, row in zip(labels, rows, strict=True):
            if "error" in row:
                raise ChildProcessError(f"{label}: {row['error']}")
        return pd.DataFrame([label | row for label, row in zip(labels, rows, strict=True)])


def _label(argument: Any) -> Any:
    return argument.name if isinstance(argument, Scenario) else argument


def sweep_options(command: Callable[..., None]) -> Callable[..., None]:
    """Add --seeds, --resume, --jobs and --scheduler; the command receives `sweep`."""

    @click.option("--seeds", default=3, type=click.IntRange(1), show_default=True)
    @click.option("--resume", type=click.Path(path_type=Path), help="Keep finished parts here, and reuse them.")
    @jobs_options
    @functools.wraps(command)
    def wrapped(seeds: int, resume: Path | None, jobs: int, **options: Any) -> None:
        with reporting(progress_bar):
            command(sweep=Sweep(seeds, jobs, resume), **options)

    return wrapped


def _scenarios(_: click.Context, __: click.Parameter, paths: tuple[Path, ...]) -> list[Scenario]:
    """Each path is a scenario, or a folder of them. A scenario is named after its folder."""
    with warnings.catch_warnings(action="ignore", category=DataWarning):
        loaded = load_sources([str(path) for path in paths], {})
    for name, scenario in loaded.items():
        scenario.name = name
    return list(loaded.values())


scenarios_argument = click.argument(
    "scenarios", nargs=-1, required=True, type=click.Path(path_type=Path), callback=_scenarios
)


def show(table: pd.DataFrame, digits: int = 3) -> None:
    """Print a Markdown table."""
    cells = table.map(lambda value: f"{value:.{digits}f}" if isinstance(value, float) else str(value))
    header = [table.index.name or "", *table.columns]
    rule = ["---", *["---:"] * table.shape[1]]
    for row in [header, rule, *cells.replace("nan", "").itertuples()]:
        print(f"| {' | '.join(map(str, row))} |")
    print()


def with_mean(table: pd.DataFrame) -> pd.DataFrame:
    return pd.concat([table, table.mean().to_frame("**mean**").T])


def save(figure: Figure, path: Path) -> None:
    """Write a small PNG."""
    figure.savefig(path, dpi=85)
    Image.open(path).convert("RGB").quantize(128, Image.Quantize.FASTOCTREE).save(path, optimize=True)
