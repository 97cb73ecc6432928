"""Model files of format 2. What they have learnt stands, so they keep their picks and predictions."""

_WRONG = 5  # The status of a run whose answer was wrong.
_REMOVED = {
    *("scale.intervals_ignore_chance", "nearest.keeps_ties", "policy.sharpness", "policy.background"),
    *("policy.linear_penalty", "policy.square_penalty", "policy.main_first"),
}


def upgraded(description: dict, arrays: dict) -> dict:
    kept = {name: value for name, value in description["values"].items() if name not in _REMOVED}
    added = {"model.configurations": {}, "objective.relative": False, "scenario.overhead": 0.0}
    added |= {"scale.horizon": 0.0, "scale.frailty": 0.0, "policy.held_out_gap": 0.5}
    return kept | added | arrays | {"model.source": _source(kept["names.algorithms"], arrays)}


def _source(algorithms: list[str], arrays: dict) -> dict:
    """Solving must not trust the algorithms whose answers were wrong."""
    columns = arrays["runs.column"][(arrays["runs.status"] == _WRONG) & (arrays["runs.answer"] >= 0)]
    wrong = sorted({algorithms[column] for column in columns})
    return {"portfolio": {"wrong": wrong}} if wrong else {}
