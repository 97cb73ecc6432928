"""The figures of the Alors paper's section 6.4, and the table that docs/report.md sets against its findings.

Usage: python benchmarks/paper_figures.py SAT12-ALL CPMP-2015 MACHINE-LEARNING-UCI-WEKA-DEFAULTS [--seeds N]
"""

from pathlib import Path

import click
import pandas as pd
from matplotlib.figure import Figure
from sweep import save, show

from alors import Scenario
from alors.diagnostics import Clusters, Diagnosis, compare_clusters, diagnose, distortion, feature_relevance
from alors.diagnostics.latent import from_runs_alone
from alors.report import plot_clusters, plot_diagnosis, plot_distortion
from aslib_loaders import load_aslib

COUNTS = ["Instances", "Features", "SymbolicFeatures", "NumericFeatures", "MissingValues", "Classes"]
LANDMARKS = ["EntropyClass", "DefaultAccuracy", "LandmarkerNaiveBayes", "LandMarker1NN", "LandMarker1Rule"]
ELEVEN = [*(f"NumberOf{name}" for name in COUNTS), *LANDMARKS]


def as_in_the_paper(folder: Path) -> tuple[str, Scenario]:
    """The scenario and a short name for it; of OpenML's features, only the paper's eleven."""
    scenario = load_aslib(folder)
    if not set(ELEVEN) <= set(scenario.features):
        return folder.name.lower(), scenario
    return "openml", Scenario(scenario.performance, scenario.features[ELEVEN], scenario.maximize)


def measures(diagnosis: Diagnosis, clusters: Clusters) -> dict[str, float]:
    return {
        "completion gap, 50% hidden": diagnosis.curves.loc[0.5, "completion"],
        "completion gap, 80% hidden": diagnosis.curves.loc[0.8, "completion"],
        "cold-start gap": diagnosis.evaluation.gap,
        "agreement of the clusters": clusters.agreement,
        "overlap of neighbours": clusters.overlap,
        "overlap by chance": clusters.chance_overlap,
    }


def draw(scenario: Scenario, diagnosis: Diagnosis, clusters: Clusters, path: Path) -> None:
    figure = Figure((12, 6.4), layout="constrained")
    left, right = figure.subfigures(1, 2)
    plot_clusters(clusters, left.subplots(2, 2))
    above, below = right.subfigures(2, 1, height_ratios=[3, 2])
    factors = from_runs_alone(scenario).instance_factors_
    plot_distortion(distortion(factors, scenario.features), above.subplots())
    plot_diagnosis(diagnosis, below.subplots())
    save(figure, path)


@click.command(help=__doc__)
@click.argument("folders", nargs=-1, required=True, type=click.Path(path_type=Path))
@click.option("--seeds", default=3, type=click.IntRange(1), show_default=True)
@click.option("--jobs", default=1, show_default=True)
@click.option("-o", "--output", default="docs/figures", type=click.Path(path_type=Path), show_default=True)
def main(folders: list[Path], seeds: int, jobs: int, output: Path) -> None:
    output.mkdir(parents=True, exist_ok=True)
    table = {}
    for name, scenario in map(as_in_the_paper, folders):
        trials = [
            (diagnose(scenario, random_state=seed, n_jobs=jobs), compare_clusters(scenario, random_state=seed))
            for seed in range(seeds)
        ]
        draw(scenario, *trials[0], output / f"paper-{name}.png")
        table[name] = pd.DataFrame([measures(*trial) for trial in trials]).mean()
        print(f"{name}: {', '.join(diagnosis.finding for diagnosis, _ in trials)}")
        if name == "openml":
            relevance = pd.concat(feature_relevance(scenario, random_state=seed) for seed in range(seeds))
            show(relevance.groupby("feature")[["distortion", "shuffled", "agreement", "importance"]].mean())
    show(pd.DataFrame(table), digits=2)


if __name__ == "__main__":
    main()
