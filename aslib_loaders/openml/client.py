"""What we ask of an OpenML server, through its own client."""

import functools
import itertools
import re
from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager
from pathlib import Path
from typing import Any, TypeVar
from xml.parsers.expat import ExpatError

import pandas as pd

from alors.errors import InputError, import_extra, listing, warn
from alors.support.parallel import run_all

PAGE_ROWS = 10_000  # The most that the server gives at once.
IDS_PER_REQUEST = 100  # Ids travel in the URL, whose length is limited.
TIMEOUT_SECONDS = 60  # Of silence: the server may be slow to start a page.

# The data set is unknown (111) or has no file (113); it has no qualities (362), is not processed (363), or was
# processed with an error (364).
_NO_QUALITIES = (111, 113, 362, 363, 364)
_UNEXPECTED_REPLY = (KeyError, TypeError, ValueError, AssertionError, ExpatError)  # What the client then raises.

Reply = TypeVar("Reply")


def _ask(what: str, request: Callable[[Any], Reply]) -> Reply:
    """Call `request` with the client. Its errors can hold the API key, so none is kept as the cause of ours."""
    openml = import_extra("openml", "openml")
    try:
        with _time_limit():
            return request(openml)
    except (openml.exceptions.PyOpenMLError, OSError) as error:
        fault = str(error)
    except _UNEXPECTED_REPLY as error:
        fault = f"unexpected reply ({error})"
    raise InputError(_without_key(f"cannot get {what} from {openml.config.server}: {fault}", openml.config.apikey))


def _without_key(message: str, key: str | None) -> str:
    message = re.sub(r"(api_key(=|%3d))[^&\s'\")]+", r"\1***", message, flags=re.IGNORECASE)
    return message.replace(key, "***") if key else message


@contextmanager
def _time_limit() -> Iterator[None]:
    """The client neither sets a timeout nor takes one, so requests gets a default for the length of the call."""
    session = import_extra("requests", "openml").Session
    original = session.request
    session.request = functools.partialmethod(original, timeout=TIMEOUT_SECONDS)
    try:
        yield
    finally:
        session.request = original


def suite_tasks(suite: int | str) -> list[int]:
    """The tasks of a benchmark suite."""
    return list(_ask(f"the suite {suite}", lambda openml: openml.study.get_suite(suite).tasks) or [])


def evaluations(measure: str, study: int | None, **ids: Sequence[int] | None) -> pd.DataFrame:
    """One row for each run that matches the study and the `tasks`, `flows` and `setups`, in the order of their ids."""
    chunks = {kind: _chunks(values) for kind, values in ids.items() if values}
    requests = [dict(zip(chunks, choice, strict=True)) for choice in itertools.product(*chunks.values())]
    pages = [page for filters in requests for page in _pages(measure, study=study, **filters)]
    if not pages:
        return pd.DataFrame()
    return pd.concat(pages).drop_duplicates("run_id").sort_values("run_id", ignore_index=True)


def _chunks(ids: Sequence[int]) -> list[Sequence[int]]:
    return [ids[start : start + IDS_PER_REQUEST] for start in range(0, len(ids), IDS_PER_REQUEST)]


def _pages(measure: str, **filters: Any) -> Iterator[pd.DataFrame]:
    """The client's own paging ends at a page that a repeated run has shortened; this goes on until nothing is new."""
    seen: set[int] = set()
    for offset in itertools.count(0, PAGE_ROWS):
        page = _ask("evaluations", functools.partial(_page, measure=measure, offset=offset, **filters))
        if page.empty or seen.issuperset(page["run_id"]):
            return
        if repeated := len(seen.intersection(page["run_id"])):
            warn(f"OpenML sent {repeated:,} runs on two pages, and may have skipped as many; ask for fewer at once")
        seen.update(page["run_id"])
        yield page


def _page(openml: Any, measure: str, **filters: Any) -> pd.DataFrame:
    """Without `sort_order` the server's pages have no order. It can order them by value alone."""
    options = {"size": PAGE_ROWS, "sort_order": "asc", "output_format": "dataframe"}
    return openml.evaluations.list_evaluations(measure, **options, **filters)


def qualities(data_ids: Sequence[str]) -> pd.DataFrame:
    """Data sets × qualities, with an empty row where the server has none to give."""
    rows = run_all(_qualities_of, [(int(data_id),) for data_id in data_ids], 1, "Qualities")
    if lacking := [data_id for data_id, row in zip(data_ids, rows, strict=True) if not row]:
        warn(f"OpenML has no qualities for the data sets {listing(lacking)}; their features count as missing")
    return pd.DataFrame(rows, list(data_ids), dtype=float)


def _qualities_of(data_id: int) -> dict[str, float]:
    def request(openml: Any) -> dict[str, float]:
        try:
            return _cached_qualities(openml, data_id)
        except _UNEXPECTED_REPLY:  # It may have come from the cache, which is now clear.
            return _cached_qualities(openml, data_id)

    return _ask(f"the qualities of data set {data_id}", request)


def _cached_qualities(openml: Any, data_id: int) -> dict[str, float]:
    """The client caches a reply before it parses it, so one that it cannot parse is removed here."""
    only_qualities = {"download_data": False, "download_qualities": True, "download_features_meta_data": False}
    try:
        return openml.datasets.get_dataset(data_id, **only_qualities).qualities or {}
    except openml.exceptions.OpenMLPrivateDatasetError:
        return {}
    except openml.exceptions.OpenMLServerException as error:
        if error.code in _NO_QUALITIES:
            return {}
        raise
    except _UNEXPECTED_REPLY:
        for name in ("description.xml", "qualities.xml", "qualities.xml.pkl"):
            Path(openml.config.get_cache_directory(), "datasets", str(data_id), name).unlink(missing_ok=True)
        raise
