"""What the benchmarks share: their options, their scenarios, and sweeps that resume from finished parts."""

import functools
import json
import warnings
from collections.abc import Callable, Iterable
from itertools import product
from pathlib import Path
from typing import Any

import click
import joblib
import pandas as pd
from matplotlib.figure import Figure
from PIL import Image
from tqdm import tqdm

from alors import DataWarning, Scenario
from alors.cli._options import jobs_options
from alors.support.files import atomic
from alors.support.parallel import iter_all
from aslib_loaders import load_aslib


class Sweep:
    """Calls a function on every combination of some arguments and the seeds; each call gives a row of figures."""

    def __init__(self, seeds: int, jobs: int, folder: Path | None) -> None:
        self.seeds, self.jobs, self.folder = range(seeds), jobs, folder

    def __call__(self, function: Callable[..., dict[str, Any]], **choices: Iterable[Any]) -> pd.DataFrame:
        names, calls = [*choices, "seed"], list(product(*choices.values(), self.seeds))
        labels = [dict(zip(names, map(_label, call), strict=True)) for call in calls]
        rows = [self._finished(function, label) for label in labels]
        pending = [i for i, row in enumerate(rows) if row is None]
        results = iter_all(function, [calls[i] for i in pending], self.jobs, "parts")
        for figures, i in zip(tqdm(results, total=len(pending), disable=None), pending, strict=True):
            rows[i] = labels[i] | figures
            self._keep(function, labels[i], rows[i])
        return pd.DataFrame(rows)

    def _path(self, function: Callable[..., Any], label: dict[str, Any]) -> Path:
        return self.folder / f"{function.__name__}-{joblib.hash(json.dumps(label))}.json"

    def _finished(self, function: Callable[..., Any], label: dict[str, Any]) -> dict[str, Any] | None:
        return json.loads(path.read_text()) if self.folder and (path := self._path(function, label)).exists() else None

    def _keep(self, function: Callable[..., Any], label: dict[str, Any], row: dict[str, Any]) -> None:
        if self.folder:
            self.folder.mkdir(parents=True, exist_ok=True)
            with atomic(self._path(function, label)) as scratch:
                scratch.write_text(json.dumps(row))


def _label(argument: Any) -> Any:
    return argument.name if isinstance(argument, Scenario) else argument


def sweep_options(command: Callable[..., None]) -> Callable[..., None]:
    """Add --seeds, --resume, --jobs and --scheduler; the command receives `sweep`."""

    @click.option("--seeds", default=3, type=click.IntRange(1), show_default=True)
    @click.option("--resume", type=click.Path(path_type=Path), help="Keep finished parts here, and reuse them.")
    @jobs_options
    @functools.wraps(command)
    def wrapped(seeds: int, resume: Path | None, jobs: int, **options: Any) -> None:
        command(sweep=Sweep(seeds, jobs, resume), **options)

    return wrapped


def _scenarios(_: click.Context, __: click.Parameter, paths: tuple[Path, ...]) -> list[Scenario]:
    """Each path is a scenario, or a folder of them. A scenario is named after its folder."""
    found = [[file.parent for file in sorted(path.glob("*/description.txt"))] or [path] for path in paths]
    with warnings.catch_warnings(action="ignore", category=DataWarning):
        loaded = {path.name: load_aslib(path) for group in found for path in group}
    for name, scenario in loaded.items():
        scenario.name = name
    return list(loaded.values())


scenarios_argument = click.argument(
    "scenarios", nargs=-1, required=True, type=click.Path(path_type=Path), callback=_scenarios
)


def show(table: pd.DataFrame, digits: int = 3) -> None:
    """Print a Markdown table."""
    cells = table.map(lambda value: f"{value:.{digits}f}" if isinstance(value, float) else str(value))
    rows = [[table.index.name or "", *table.columns], ["---", *["---:"] * table.shape[1]], *cells.itertuples()]
    print("\n".join(f"| {' | '.join(map(str, row))} |".replace(" nan ", " ") for row in rows), end="\n\n")


def with_mean(table: pd.DataFrame) -> pd.DataFrame:
    return pd.concat([table, table.mean().to_frame("**mean**").T])


def save(figure: Figure, path: Path) -> None:
    """Write a small PNG."""
    figure.savefig(path, dpi=85)
    Image.open(path).convert("RGB").quantize(128, Image.Quantize.FASTOCTREE).save(path, optimize=True)
