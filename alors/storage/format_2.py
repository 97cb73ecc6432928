"""Model files of format 2. What they have learnt stands, so they keep their picks and predictions."""

_REMOVED = {
    *("scale.intervals_ignore_chance", "nearest.keeps_ties", "policy.sharpness", "policy.background"),
    *("policy.linear_penalty", "policy.square_penalty", "policy.main_first"),
}


def upgraded(description: dict, arrays: dict) -> dict:
    kept = {name: value for name, value in description["values"].items() if name not in _REMOVED}
    added = {"model.configurations": {}, "model.source": {}, "objective.relative": False, "scenario.overhead": 0.0}
    added |= {"scale.horizon": 0.0, "scale.frailty": 0.0}
    return kept | added | arrays
