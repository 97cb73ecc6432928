"""Train the pool of recommenders: in parallel, cached on disk, and only if it fits in memory."""

import hashlib
import time
import zipfile
from collections.abc import Sequence
from dataclasses import KW_ONLY, dataclass
from pathlib import Path
from typing import NamedTuple

import numpy as np
import pandas as pd
from joblib import effective_n_jobs

from alors.errors import InputError, import_extra, listing, require_known, warn
from alors.ratings._data import PAIR, Ratings
from alors.ratings._surprise import ALGORITHMS, Trained, memory_use
from alors.ratings._table import ErrorTable
from alors.support.files import PathLike, atomic
from alors.support.parallel import iter_all, run_all

_CACHE_FORMAT = 1
Arrays = tuple[np.ndarray, ...]


class _Outcome(NamedTuple):
    predictions: np.ndarray
    seconds: np.ndarray  # CPU time to train, and to predict.


@dataclass(frozen=True)
class Pool:
    """Algorithms of scikit-surprise with their default settings; it needs the extra `ratings`.

    Parameters
    ----------
    algorithms : list of str
        By default, the nine of Collins et al.
    random_state : int
        Seeds the algorithms and the order in which they see the ratings.
    cache : path, optional
        A folder that keeps each algorithm's predictions, as plain arrays, for the same ratings and seed.
    n_jobs : int, optional
        Algorithms to train at once, through joblib.
    memory : float, optional
        The gigabytes that training may take. By default, what is free on this machine.
    """

    algorithms: Sequence[str] = ALGORITHMS
    _: KW_ONLY
    random_state: int = 0
    cache: PathLike | None = None
    n_jobs: int | None = None
    memory: float | None = None

    def __post_init__(self) -> None:
        require_known(self.algorithms, ALGORITHMS, "algorithm")
        if not 0 < len(self.algorithms) == len(set(self.algorithms)):
            raise InputError("a pool needs at least one algorithm, and each only once")

    def errors(self, train: Ratings, test: Ratings) -> ErrorTable:
        """Train every algorithm on some ratings, and record its error on each of the others."""
        if test.pairs.isin(train.pairs).any():
            raise InputError("the ratings to predict must not be among those that train the pool")
        outcomes = self._outcomes(train, _columns(train, test.pairs))
        predictions = pd.DataFrame({name: outcomes[name].predictions for name in self.algorithms}, test.pairs)
        table = ErrorTable.from_predictions(predictions.assign(rating=test.values).reset_index(), train)
        table.seconds = pd.DataFrame([outcomes[name].seconds for name in predictions], predictions.columns)
        table.seconds.columns = ["train", "predict"]
        return table

    def _outcomes(self, train: Ratings, arrays: Arrays) -> dict[str, _Outcome]:
        files = self._files(arrays)
        outcomes = {name: outcome for name, file in files.items() if (outcome := _read(file))}
        missing = [name for name in ALGORITHMS if name in self.algorithms and name not in outcomes]
        _check_memory(self, missing, train, keep=False)
        jobs = [(name, self.random_state, arrays) for name in missing]
        # Results are written here and not by the workers, who may have another disk.
        for name, outcome in zip(missing, iter_all(_run, jobs, self.n_jobs, "Training"), strict=True):
            outcomes[name] = outcome
            if name in files:
                _write(files[name], outcome)
        return outcomes

    def _files(self, arrays: Arrays) -> dict[str, Path]:
        version = import_extra("surprise", "ratings").__version__
        key = hashlib.sha256(f"{_CACHE_FORMAT} {version} {self.random_state} {len(arrays[0])}".encode())
        for array in arrays:
            key.update(array.tobytes())
        if self.cache is None:
            return {}
        return {name: Path(self.cache, f"{name}-{key.hexdigest()[:32]}.npz").expanduser() for name in self.algorithms}


class TrainedPool:
    """Every algorithm of a pool, trained on the same ratings and kept in memory."""

    def __init__(self, pool: Pool, train: Ratings) -> None:
        _check_memory(pool, pool.algorithms, train, keep=True)
        self.ids = [train.pairs.unique(side) for side in PAIR]
        columns = *_numbered(train.pairs, self.ids), train.values.to_numpy()
        jobs = [(name, *columns, pool.random_state) for name in pool.algorithms]
        self.models = dict(zip(pool.algorithms, run_all(Trained, jobs, pool.n_jobs, "Training"), strict=True))

    def predict(self, name: str, pairs: pd.MultiIndex) -> np.ndarray:
        return self.models[name].predict(*_numbered(pairs, self.ids))


def _check_memory(pool: Pool, names: Sequence[str], train: Ratings, keep: bool) -> None:
    """Refuse algorithms that will not fit when the largest train at once; `keep` if the others stay in memory."""
    free = import_extra("psutil", "ratings").virtual_memory().available / 1e9
    limit, at_once = free if pool.memory is None else pool.memory, effective_n_jobs(pool.n_jobs)
    users, items = (len(train.pairs.unique(side)) for side in PAIR)
    use = pd.DataFrame([memory_use(name, users, items, len(train)) for name in names], names, ["peak", "kept"]) / 1e9
    use = use.sort_values("peak", ascending=False, kind="stable")
    # What is needed once the i largest are dropped.
    needs = [use.peak.iloc[i : i + at_once].sum() + keep * use.kept.iloc[i + at_once :].sum() for i in range(len(use))]
    if drop := [name for name, need in zip(use.index, needs, strict=True) if need > limit]:
        fewer = ", or train fewer at once" if at_once > 1 and use.peak.max() <= limit else ""
        raise InputError(
            f"the pool needs about {needs[0]:.3g} GB for {users:,} users and {items:,} items, "
            f"and {limit:.3g} GB is available: drop {listing(drop, len(drop))}{fewer}"
        )


def _numbered(pairs: pd.MultiIndex, known: Sequence[pd.Index]) -> Arrays:
    """The users and the items as their positions among the known ones, -1 where unknown."""
    return tuple(ids.get_indexer(pairs.get_level_values(ids.name)) for ids in known)


def _columns(train: Ratings, asked: pd.MultiIndex) -> Arrays:
    """The users, items and values of the training ratings, then the users and items of the pairs to predict."""
    known = [train.pairs.unique(side) for side in PAIR]
    return *_numbered(train.pairs, known), train.values.to_numpy(), *_numbered(asked, known)


def _run(name: str, seed: int, arrays: Arrays) -> _Outcome:
    users, items, ratings, *asked = arrays
    start = time.thread_time()
    model = Trained(name, users, items, ratings, seed)
    trained = time.thread_time()
    return _Outcome(model.predict(*asked), np.array([trained - start, time.thread_time() - trained]))


def _read(file: Path) -> _Outcome | None:
    if not file.exists():
        return None
    try:
        with file.open("rb") as stream:
            return _Outcome(**np.load(stream, allow_pickle=False))
    except (OSError, ValueError, TypeError, EOFError, zipfile.BadZipFile):
        warn(f"{file} is damaged; the algorithm is trained again")
        return None


def _write(file: Path, outcome: _Outcome) -> None:
    try:
        file.parent.mkdir(parents=True, exist_ok=True)
        with atomic(file) as scratch:
            np.savez(scratch, **outcome._asdict())
    except OSError as error:
        warn(f"predictions cannot be cached in {file.parent}: {error.strerror}")
