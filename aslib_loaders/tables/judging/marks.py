"""Numbers such as -1 that stand in for a value."""

import numpy as np
import pandas as pd

from alors.data.runs import Status
from alors.errors import listing
from alors.tables.labels import as_text
from alors.tables.questions import Options
from aslib_loaders.tables.names import Role
from aslib_loaders.tables.runs import RunTable
from aslib_loaders.tables.words import Glossary

_USUAL_MARKS = (-1, -9, -99, -999, -9999, -99999, -999999)
_MOST_CODES = 3


def evident_marks(found: RunTable) -> pd.Series:
    """The runs with a negative quality, if those are a usual mark, or a few codes that stand apart from the rest."""
    values = found.runs["value"]
    is_negative = (values < 0) & np.isfinite(values)
    codes, others = values[is_negative].unique(), values[values >= 0]
    if not 0 < len(codes) <= _MOST_CODES or (codes % 1 > 0).any() or not others.any():
        return is_negative & False
    is_score = {0, 1} <= set(others) and (others % 1 == 0).all() and is_negative.sum() <= 2 * others.isin([0, 1]).sum()
    is_usual = len(codes) == 1 and codes[0] in _USUAL_MARKS and not is_score
    stands_apart = is_negative.sum() > 2 * len(codes) and (others.min() > -2 * codes.min() or (others % 1 > 0).any())
    return is_negative & (is_usual or stands_apart)


def ask_about_negative_marks(found: RunTable, marked: pd.Series) -> RunTable:
    """Ask what these values mean, unless their runs have failed anyway. Meanwhile they count as failures."""
    runs, reading = found.runs, found.reading
    marked = marked & (runs["status"] <= Status.OK) & np.isfinite(runs["value"])
    if not marked.any():
        return found
    cells = _written(found, marked)
    may_stand = reading.cutoff is None
    if may_stand and Glossary(reading.words, reading.measure).get(cells[0]):
        return found
    meanings = {"that marks a failure": "failed", "it marks a run that was never made": "never-run"}
    meanings |= {"it is a value like any other": "ok"} if may_stand else {}
    first = runs[marked].iloc[0]
    answers: dict[str, Options] = {said: {"words": dict.fromkeys(cells, word)} for said, word in meanings.items()}
    if len(cells) > _MOST_CODES and not reading.is_long:
        answers["that column holds no runs"] = {"roles": {first["algorithm"]: "ignore"}}
    found.table.ask(
        f"on {found.first_place(marked)}, {first['algorithm']!r} on {first['instance']!r} has {listing(cells)}, "
        + ("and no other value is negative" if may_stand else "a negative time"),
        answers,
    )
    return found.with_runs(runs.assign(status=runs["status"].mask(marked, Status.OTHER.value)))


def _written(found: RunTable, chosen: pd.Series) -> list[str]:
    """The distinct cells of these runs, as the table has them."""
    runs = found.runs[chosen].drop_duplicates("value").head(10)
    is_long = found.reading.is_long
    columns = found.reading.columns(Role.VALUE) * len(runs) if is_long else runs["algorithm"]
    return [as_text(found.table.cells[column].iloc[row]) for column, row in zip(columns, runs["row"], strict=True)]
