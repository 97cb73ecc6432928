"""The families under which results are summed up. They serve the reader alone: no model or fold sees them."""

import pandas as pd

from alors.data.scenario import Scenario


def families_of(scenario: Scenario) -> pd.Series:
    """The scenario's groups; or else the instances' folders, or the first words of their names; or else "".

    Folders and words count only if they make several families, of two instances or more on average.
    """
    if scenario.groups is not None:
        return scenario.groups.astype(str)
    parts = scenario.instances.to_series().str.extract(r"(?s)^(?:(.*)[/\\])?(.*)$").fillna("")
    first_words = parts[1].str.extract(r"^([^\W_]*[^\W\d_])", expand=False).fillna("")
    for names in (parts[0], first_words):
        if 2 <= names.nunique() <= len(names) / 2:
            return names.replace("", "(other)")
    return pd.Series("", scenario.instances)
