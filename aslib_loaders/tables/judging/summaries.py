"""Algorithms and instances that only sum up the others, such as a virtual best or a row of totals."""

import re
from collections.abc import Iterator
from dataclasses import replace

import numpy as np
import pandas as pd

from alors.errors import InputError, listing
from alors.tables.labels import as_text, names, plain, terms
from aslib_loaders.tables.formats.proposal import ProposedReading
from aslib_loaders.tables.names import Role
from aslib_loaders.tables.runs import RunTable

_VIRTUAL = re.compile(r"v[bw]s|(v[bw]s|virtual ?(best|worst)|single ?best)[\W\d].*|virtual ?(best|worst).*|.* vbs|sbs")
# For a term that names a summary, the methods of pandas that may have computed it.
_METHODS = {
    **dict.fromkeys(names("total, totals, subtotal, sum, sums, overall, all"), ("sum", "mean")),
    **dict.fromkeys(names("mean, means, average, averages, avg"), ("mean",)),
    **dict.fromkeys(names("min, minimum, max, maximum, best, worst, oracle, fastest, slowest"), ("min", "max")),
    **dict.fromkeys(names("count, solved"), ("count",)),
    **dict.fromkeys(names("std, stddev, stdev, sd"), ("std",)),
    "median": ("median",),
    **dict.fromkeys(names("geomean, gmean, sgm, par, par2, par10, timeouts, unsolved, wins, rank, summary"), ()),
}
_FILLERS = names(
    "2, 10, grand, geometric, geo, shifted, arithmetic, number, num, no, of, instances, time, runtime, score, s"
)
_ROUNDING = 0.01  # A summary may be written with as few as three digits.
_FEW_ROWS = 5


def without_summaries(found: RunTable) -> RunTable:
    """Leave out what is named like a summary and equals it, and ask about what has only one of the two signs."""
    if found.runs.empty:
        return found
    found = _without(found, "algorithm", _ignored(found, "algorithm"))
    found = _without(found, "algorithm", list(_summary_algorithms(found)))
    found = _without(found, "algorithm", list(_best_of_the_others(found)))
    return _without(found, "instance", list(_summary_instances(found)))


def without_grand_totals(proposal: ProposedReading) -> ProposedReading:
    """Leave out the rows of a long table that have a name such as "Total", and lack the instance or the algorithm."""
    table, reading = proposal.table, proposal.reading
    if not reading.is_long:
        return proposal
    is_total = np.zeros(len(table), bool)
    instance, algorithm = reading.columns(Role.INSTANCE), reading.columns(Role.ALGORITHM)
    for named, lacking in ((instance, algorithm), (algorithm, instance)):
        is_blank = np.all([table[column].each(as_text) == "" for column in lacking], axis=0)
        labels = table.cells[named][is_blank].to_numpy()
        is_total[is_blank] |= np.array([_names_summary(row) for row in labels], bool)
    if not is_total.any():
        return proposal
    table.note(f"{table.place(is_total.argmax())} sums up the others; such rows are left out")
    return replace(proposal, table=table.with_cells(table.cells[~is_total]))


def _names_summary(cells: np.ndarray) -> bool:
    return summary_methods(" ".join(map(as_text, cells))) is not None


def summary_methods(name: str) -> tuple[str, ...] | None:
    """How a summary of this name may be computed, or None if it is not the name of one."""
    if len(name) > 40 or not (words := [term for term in terms(name) if term not in _FILLERS]):
        return None
    return tuple(method for term in words for method in _METHODS[term]) if set(words) <= _METHODS.keys() else None


def sums_up(summary: np.ndarray, parts: pd.DataFrame, methods: tuple[str, ...], rounding: float = _ROUNDING) -> bool:
    """Whether `summary` is what one of the methods gives for each column of `parts`."""
    finite = parts.where(np.isfinite(parts))
    known = np.isfinite(summary) & finite.notna().any().to_numpy()
    computed = (getattr(finite, method)().to_numpy(float) for method in methods)
    return len(parts) > 1 and known.any() and any(np.allclose(summary[known], x[known], rounding) for x in computed)


def _ignored(found: RunTable, key: str) -> list[str]:
    return [name for name, role in found.reading.row_roles.items() if role == Role.IGNORE and name in found.names(key)]


def _is_open(found: RunTable, name: str) -> bool:
    """Whether nobody has said what this algorithm or instance is."""
    return name not in found.reading.row_roles and name not in found.reading.declared


def _summary_algorithms(found: RunTable) -> Iterator[str]:
    algorithms = [name for name in found.names("algorithm") if _is_open(found, name)]
    virtual = [name for name in algorithms if _VIRTUAL.fullmatch(" ".join(terms(name)))]
    named = {name: methods for name in algorithms if (methods := summary_methods(name)) is not None}
    found.table.note_left_out(virtual, "the virtual best or worst of the others")
    yield from virtual
    others = found.values.drop(columns=[*virtual, *named]) if named else pd.DataFrame()
    for name in named if len(others.columns) else []:
        own = found.values[name]
        if sums_up(own.to_numpy(), others.T, named[name]):
            found.table.note_left_out([name], "a summary of the others")
            yield name
        elif (not found.reading.is_long and plain(name) != "oracle") or _is_bound(own, others):
            _ask(found, name, "is named like a summary of the algorithms", "an algorithm", Role.VALUE)
            yield name


def _is_bound(own: pd.Series, others: pd.DataFrame) -> bool:
    known = np.isfinite(own)
    return known.sum() >= _FEW_ROWS and not (own > others.min(axis=1))[known].any()


def _best_of_the_others(found: RunTable) -> Iterator[str]:
    """The one algorithm that always ties with the lowest or the highest of the others, where ties are else rare."""
    values = found.values.to_numpy()
    for sign in (1, -1) if values.shape[1] > 2 else ():
        known = np.where(np.isfinite(values), sign * values, np.nan)
        lowest = np.fmin.reduce(known, axis=1)
        is_lowest = known == lowest[:, None]
        always = np.flatnonzero((is_lowest | np.isnan(lowest)[:, None]).all(axis=0))
        ties = is_lowest.sum(axis=1)[~np.isnan(lowest)]
        if len(always) != 1 or len(ties) < _FEW_ROWS or (ties < 2).any() or (ties == 2).mean() < 0.6:
            continue
        name = found.names("algorithm")[always[0]]
        if _is_open(found, name) and 2 * len(np.unique(lowest[~np.isnan(lowest)])) > len(ties):
            _ask(found, name, "always repeats the best or the worst of the others", "an algorithm", Role.VALUE)
            yield name


def _summary_instances(found: RunTable) -> Iterator[str]:
    """A row that is only named like a summary is doubted if it stands at an end of the table."""
    instances = found.names("instance")
    is_short = instances.str.len() <= 40
    likely = instances[is_short & instances.str.contains("|".join(_METHODS), case=False)]
    named = {name: methods for name in likely if (methods := summary_methods(name)) is not None}
    others = found.values.drop(index=list(named)) if named else found.values
    if others.empty:
        return
    inner = range(instances.get_loc(others.index[0]), instances.get_loc(others.index[-1]))
    for name in filter(lambda name: _is_open(found, name), named):
        if sums_up(found.values.loc[name].to_numpy(), others, named[name]):
            found.table.note(f"the row {name!r} sums up the others, and is left out")
            yield name
        elif instances.get_loc(name) not in inner:
            _ask(found, name, "is named like a summary of the instances", "an instance", Role.INSTANCE)
            yield name
    last = others.iloc[-1]
    could_sum_up = (
        len(others) > _FEW_ROWS and last.nunique() > 1 and (last % 1 > 0).any() and _is_open(found, last.name)
    )
    if could_sum_up and sums_up(last.to_numpy(), others.iloc[:-1], ("sum", "mean"), 1e-3) and _is_varied(others):
        _ask(
            found,
            last.name,
            "is the last row, and equals the sum or mean of the others",
            "an instance",
            Role.INSTANCE,
        )
        yield last.name


def _is_varied(values: pd.DataFrame) -> bool:
    finite = values.where(np.isfinite(values))
    return bool((finite.std() > 0.1 * finite.mean().abs()).sum() > 1)


def _ask(found: RunTable, name: str, doubt: str, what: str, role: Role) -> None:
    answers = {"it is a summary": {"roles": {name: "ignore"}}, f"it is {what}": {"roles": {name: role.value}}}
    found.table.ask(f"{name!r} {doubt}", answers)


def _without(found: RunTable, key: str, names: list[str]) -> RunTable:
    """The reading remembers what was left out."""
    if not names:
        return found
    runs = found.runs.assign(**{key: found.runs[key].cat.remove_categories(names)}).dropna(subset=key)
    if runs.empty:
        raise InputError(f"{found.table.name} has no column of runs beside {listing(names)}")
    order = found.names(key).difference(names, sort=False)
    runs[key] = runs[key].cat.reorder_categories(order)
    is_column = key == "algorithm" and not found.reading.is_long
    field = "roles" if is_column else "row_roles"
    return found.with_runs(runs).with_reading(
        **{field: getattr(found.reading, field) | dict.fromkeys(names, Role.IGNORE)}
    )
