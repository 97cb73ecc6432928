"""What we ask of an OpenML server, through its own client."""

import itertools
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from typing import Any
from xml.parsers.expat import ExpatError

import pandas as pd

from alors.errors import InputError, import_extra, listing, warn
from alors.support.parallel import run_all

PAGE_ROWS = 10_000  # The most that the server gives at once.
IDS_PER_REQUEST = 100  # Ids travel in the URL, whose length is limited.

_NO_QUALITIES = (111, 362, 363, 364)  # Unknown data set, none found, not processed, processed with an error.


@contextmanager
def _client(task: str) -> Iterator[Any]:
    openml = import_extra("openml", "openml")
    try:
        yield openml
    except (openml.exceptions.PyOpenMLError, OSError) as error:
        raise InputError(f"cannot get {task} from {openml.config.server}: {error}") from error
    except (KeyError, TypeError, ValueError, ExpatError) as error:
        raise InputError(f"cannot get {task} from {openml.config.server}: unexpected reply ({error})") from error


def suite_tasks(suite: int | str) -> list[int]:
    with _client(f"the suite {suite}") as openml:
        return list(openml.study.get_suite(suite).tasks or [])


def evaluations(measure: str, study: int | None, **ids: Sequence[int] | None) -> pd.DataFrame:
    """One row for each run that matches the study and the `tasks`, `flows` and `setups`."""
    chunks = {kind: _chunks(values) for kind, values in ids.items() if values}
    requests = [dict(zip(chunks, choice, strict=True)) for choice in itertools.product(*chunks.values())]
    pages = [page for filters in requests for page in _pages(measure, study=study, **filters)]
    return pd.concat(pages, ignore_index=True).drop_duplicates("run_id") if pages else pd.DataFrame()


def _chunks(ids: Sequence[int]) -> list[Sequence[int]]:
    return [ids[start : start + IDS_PER_REQUEST] for start in range(0, len(ids), IDS_PER_REQUEST)]


def _pages(measure: str, **filters: Any) -> Iterator[pd.DataFrame]:
    # The client's own paging ends at a page that a repeated run has shortened; this goes on until nothing is new.
    seen: set[int] = set()
    for offset in itertools.count(0, PAGE_ROWS):
        with _client("evaluations") as openml:
            page = openml.evaluations.list_evaluations(
                measure, offset=offset, size=PAGE_ROWS, output_format="dataframe", **filters
            )
        if page.empty or seen.issuperset(page["run_id"]):
            return
        seen.update(page["run_id"])
        yield page


def qualities(data_ids: Sequence[str]) -> pd.DataFrame:
    """Data sets × qualities, with an empty row where the server has none to give."""
    rows = run_all(_qualities_of, [(int(data_id),) for data_id in data_ids], 1, "Qualities")
    if lacking := [data_id for data_id, row in zip(data_ids, rows, strict=True) if not row]:
        warn(f"OpenML has no qualities for the data sets {listing(lacking)}; their features count as missing")
    return pd.DataFrame(rows, list(data_ids), dtype=float)


def _qualities_of(data_id: int) -> dict[str, float]:
    with _client(f"the qualities of data set {data_id}") as openml:
        try:
            only_qualities = {"download_data": False, "download_qualities": True, "download_features_meta_data": False}
            return openml.datasets.get_dataset(data_id, **only_qualities).qualities or {}
        except openml.exceptions.OpenMLPrivateDatasetError:
            return {}
        except openml.exceptions.OpenMLServerException as error:
            if error.code in _NO_QUALITIES:
                return {}
            raise
