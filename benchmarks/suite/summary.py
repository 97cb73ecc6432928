"""Paired differences between two contenders, with the tasks of one source counted as one."""

import numpy as np
import pandas as pd
from scipy import stats

# A small task can leave almost nothing to gain, and its gap is then a ratio to almost zero. It must not rule a mean.
LARGEST_GAP = 2.0


def paired_gaps(first: pd.DataFrame, second: pd.DataFrame) -> pd.DataFrame:
    """Both contenders' gaps for each figure and source, as means over its tasks and seeds."""
    keys = ["figure", "source", "tuned", "task", "protocol", "seed"]
    pairs = pd.concat({"first": first.set_index(keys)["value"], "second": second.set_index(keys)["value"]}, axis=1)
    pairs = pairs[pairs.index.get_level_values("figure") != "seconds"].dropna().clip(upper=LARGEST_GAP)
    return pairs.groupby(["figure", "source", "tuned"], sort=False).mean()


def difference(sources: pd.DataFrame) -> dict[str, float]:
    """The mean of second − first, and Student's 95% interval over the sources."""
    differences = sources["second"] - sources["first"]
    margin = stats.t.ppf(0.975, len(sources) - 1) * differences.sem() if len(sources) > 1 else np.nan
    return {
        "sources": len(sources),
        "first": sources["first"].mean(),
        "second": sources["second"].mean(),
        "difference": differences.mean(),
        "low": differences.mean() - margin,
        "high": differences.mean() + margin,
    }


def summary(gaps: pd.DataFrame) -> pd.DataFrame:
    """A row per figure: for all sources, and apart for those that the first release was and was not tuned on."""
    rows = {}
    for figure, sources in gaps.groupby("figure", sort=False):
        rows[f"{figure}: all"] = difference(sources)
        for tuned, kind in sources.groupby("tuned"):
            rows[f"{figure}: {'tuned' if tuned else 'new'}"] = difference(kind)
    return pd.DataFrame.from_dict(rows, "index")


def seconds(first: pd.DataFrame, second: pd.DataFrame) -> pd.DataFrame:
    """The CPU time of all fits, by protocol."""
    contenders = {"first": first, "second": second}
    totals = {
        name: rows.query("figure == 'seconds'").groupby("protocol")["value"].sum() for name, rows in contenders.items()
    }
    table = pd.DataFrame(totals).rename_axis("CPU seconds")
    return table.assign(ratio=table["second"] / table["first"])
