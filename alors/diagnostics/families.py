"""The families under which results are summed up. They serve the reader alone: no model or fold sees them."""

import pandas as pd

from alors.data.scenario import Scenario


def families_of(scenario: Scenario) -> pd.Series:
    """The scenario's groups; or else the instances' folders, names without their last number, or first words; or "".

    These count only if they make several families, of two instances or more on average.
    """
    if scenario.groups is not None:
        return scenario.groups.astype(str)
    parts = scenario.instances.to_series().str.extract(r"(?s)^(?:(.*)[/\\])?(.*)$").fillna("")
    first_words = parts[1].str.extract(r"^([^\W_]*[^\W\d_])", expand=False).fillna("")
    unnumbered = parts[1].str.extract(r"^(.*[^\W_])[-_ ]\d+(?:\.\w+)*$", expand=False).fillna(first_words)
    for names in (parts[0], unnumbered, first_words):
        if 2 <= names.nunique() <= len(names) / 2:
            return names.replace("", "(other)")
    return pd.Series("", scenario.instances)
