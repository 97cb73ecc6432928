"""alors fit"""

from pathlib import Path

import click

from alors.cli.messages import note
from alors.cli.options import json_option, output_option, seed_option
from alors.cli.output import echo_json, objective, working
from alors.cli.source import source_options
from alors.data.leaks import refuse_runs_among_features
from alors.data.scenario import Scenario
from alors.errors import InputError, warn
from alors.selectors.names import SELECTORS


@click.command()
@source_options
@output_option("The model file to write.")
@click.option(
    "--selector",
    type=click.Choice(["alors", "classic"]),
    default="alors",
    show_default=True,
    help="The default configuration, or the paper's.",
)
@click.option(
    "--steps",
    metavar="NAMES",
    help="The feature steps to use, separated by commas; or default, or all.  [default: those that pay]",
)
@json_option
@seed_option
def fit(scenario: Scenario, output: Path, selector: str, steps: str | None, as_json: bool, seed: int) -> None:
    """Learn a model from all of SOURCE."""
    if output.is_dir():
        raise InputError(f"cannot write {output}: it is a folder")
    refuse_runs_among_features(scenario)
    model = SELECTORS[selector]().set_params(random_state=seed)
    if steps is not None:
        model.steps = steps if steps in ("auto", "default", "all") else [name.strip() for name in steps.split(",")]
    with working("fitting"):
        model.fit(scenario).save(output)
    if not scenario.runs.finished.any():
        warn("no run finished, so the model's advice is arbitrary; alors info shows how the runs ended")
    features = scenario.features_of(model.feature_steps_)
    sizes = {"instances": len(scenario.instances), "algorithms": len(scenario.algorithms)}
    size = f"{sizes['instances']:,} instances × {sizes['algorithms']:,} algorithms"
    note(f"Wrote {output}, learnt from {size}, {objective(scenario)}.")
    note(_reliance(scenario, model.feature_steps_, model.model_.encoder.names))
    if as_json:
        echo_json({"model": str(output), **sizes, "feature_steps": model.feature_steps_, "features": features})


def _reliance(scenario: Scenario, steps: list[str], features: list[str]) -> str:
    if not features:
        return "It uses no features, so only --runs can tell new instances apart."
    source = f", from the steps {', '.join(steps)}" if len(scenario.steps) > 1 else ""
    return f"It uses {len(features):,} of {scenario.features.shape[1]:,} features{source}."
