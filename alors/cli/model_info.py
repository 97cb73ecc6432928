"""alors info MODEL"""

import functools
from collections.abc import Callable
from typing import TYPE_CHECKING, Any

import click

from alors.cli.output import echo_json, objective
from alors.cli.reading_info import reading_paragraphs
from alors.data.configurations import as_words, changes_from_defaults
from alors.errors import InputError, listing
from alors.inference.model_file import is_model

if TYPE_CHECKING:
    from alors.selectors import Alors

_MOST_NAMES = 20


def or_model(command: Callable[..., None]) -> Callable[..., None]:
    """Let the command's SOURCE be a model file, which is then described in its place."""

    @functools.wraps(command)
    def wrapped(source: str, as_json: bool, **options: Any) -> None:
        if not is_model(source):
            return command(source=source, as_json=as_json, **options)
        if any(value not in (None, ()) for value in options.values()):
            raise InputError(f"{source} is a model, so the only option is --json")
        _show(source, as_json)

    wrapped.__doc__ = f"{command.__doc__}\n\nSOURCE may also be a model: then it shows what that has learnt, and needs."
    return wrapped


def _show(path: str, as_json: bool) -> None:
    from alors.selectors import Alors  # Describing data does not need the training code.

    model = Alors.load(path)
    facts: dict[str, Any] = {"model": path} | _facts(model)
    if as_json:
        return echo_json(facts)
    trained = model.scenario_
    lines = {
        "Model": f"{path}, learnt from {facts['instances']:,} instances × {facts['algorithms']:,} algorithms",
        "Measure": f"{trained.measure}; {objective(trained)}",
        "Runs": f"{facts['runs']:,}; cells that were never run: {facts['never_run']:,}",
        "Algorithms": listing(facts["algorithm_names"], _MOST_NAMES),
        "Feature steps": listing(facts["feature_steps"], _MOST_NAMES) or "none",
        "Features": listing(facts["features"], _MOST_NAMES) or "none",
        "Without features": facts["plan_without_features"],
    }
    click.echo("\n".join(f"{label:<18}{text}" for label, text in lines.items()))
    for paragraph in reading_paragraphs(trained):
        click.echo(f"\n{paragraph}")
    if changes := facts["changes_from_defaults"]:
        click.echo("\nThe configurations differ from their defaults in:")
        width = max(map(len, changes))
        click.echo("\n".join(f"  {name:<{width}}  {as_words(changed)}" for name, changed in changes.items()))


def _facts(model: "Alors") -> dict[str, Any]:
    trained = model.scenario_
    return {
        **{name: getattr(trained, name) for name in ("name", "measure", "maximize", "relative", "cutoff")},
        "par": trained.par if trained.objective.is_runtime else None,
        "instances": len(trained.instances),
        "algorithms": len(trained.algorithms),
        "runs": len(trained.runs),
        "never_run": trained.performance.isna().to_numpy().sum(),
        "algorithm_names": list(model.algorithms_),
        "reading": trained.source.get("reading"),
        "configurations": trained.configurations,
        "changes_from_defaults": changes_from_defaults(trained.configurations, trained.source),
        "feature_steps": model.feature_steps_,
        "features": model.model_.encoder.names,
        "plan_without_features": str(model.model_.plan(None)),
    }
