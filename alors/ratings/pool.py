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
from alors.ratings.data import PAIR, Ratings, count_ids
from alors.ratings.surprise import ALGORITHMS, Trained, memory_use
from alors.ratings.table import ErrorTable
from alors.support.files import PathLike, atomic
from alors.support.parallel import iter_all, run_all

_CACHE_FORMAT = 1


class _Problem(NamedTuple):
    """The training ratings and the pairs to predict. Ids count from 0, and -1 is one that has no training rating."""

    users: np.ndarray
    items: np.ndarray
    ratings: np.ndarray
    asked_users: np.ndarray
    asked_items: np.ndarray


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
        outcomes = self._outcomes(train, test.pairs)
        predictions = pd.DataFrame({name: outcomes[name].predictions for name in self.algorithms}, test.pairs)
        table = ErrorTable.from_predictions(predictions.assign(rating=test.values).reset_index(), train)
        seconds = [outcomes[name].seconds for name in self.algorithms]
        table.seconds = pd.DataFrame(seconds, predictions.columns, ["train", "predict"])
        return table

    def _outcomes(self, train: Ratings, asked: pd.MultiIndex) -> dict[str, _Outcome]:
        """Each algorithm's predictions, from the cache where it has them."""
        problem = _problem(train, asked)
        files = self._cache_files(problem)
        cached = {name: _read(file) for name, file in files.items()}
        outcomes = {name: outcome for name, outcome in cached.items() if outcome is not None}
        missing = [name for name in ALGORITHMS if name in self.algorithms and name not in outcomes]
        _check_memory(self, missing, train, keep_models=False)
        jobs = [(name, self.random_state, problem) for name in missing]
        # Results are written here and not by the workers, who may have another disk.
        for name, outcome in zip(missing, iter_all(_train_and_predict, jobs, self.n_jobs, "Training"), strict=True):
            outcomes[name] = outcome
            if name in files:
                _write(files[name], outcome)
        return outcomes

    def _cache_files(self, problem: _Problem) -> dict[str, Path]:
        """Each algorithm's file, named by a hash of all that its predictions depend on."""
        version = import_extra("surprise", "ratings").__version__
        if self.cache is None:
            return {}
        key = hashlib.sha256(f"{_CACHE_FORMAT} {version} {self.random_state} {len(problem.ratings)}".encode())
        for array in problem:
            key.update(array.tobytes())
        folder = Path(self.cache).expanduser()
        return {name: folder / f"{name}-{key.hexdigest()[:32]}.npz" for name in self.algorithms}


class TrainedPool:
    """Every algorithm of a pool, trained on the same ratings and kept in memory."""

    def __init__(self, pool: Pool, train: Ratings) -> None:
        _check_memory(pool, pool.algorithms, train, keep_models=True)
        self.ids = [train.pairs.unique(side) for side in PAIR]
        users, items = _numbered(train.pairs, self.ids)
        jobs = [(name, users, items, train.values.to_numpy(), pool.random_state) for name in pool.algorithms]
        models = run_all(Trained, jobs, pool.n_jobs, "Training")
        self.models = dict(zip(pool.algorithms, models, strict=True))

    def predict(self, name: str, pairs: pd.MultiIndex) -> np.ndarray:
        """One algorithm's predicted ratings."""
        return self.models[name].predict(*_numbered(pairs, self.ids))


def _check_memory(pool: Pool, names: Sequence[str], train: Ratings, keep_models: bool) -> None:
    """Refuse algorithms that will not fit when the largest train at once, beside the others if models are kept."""
    free = import_extra("psutil", "ratings").virtual_memory().available / 1e9
    limit = free if pool.memory is None else pool.memory
    at_once = effective_n_jobs(pool.n_jobs)
    users, items = count_ids(train)
    sizes = [memory_use(name, users, items, len(train)) for name in names]
    gigabytes = pd.DataFrame(sizes, names, ["peak", "kept"]).sort_values("peak", ascending=False, kind="stable") / 1e9

    def needed(dropped: int) -> float:
        """The gigabytes that the pool takes without this many of its largest algorithms."""
        rest = gigabytes.iloc[dropped:]
        kept = rest["kept"].iloc[at_once:].sum() if keep_models else 0.0
        return rest["peak"].iloc[:at_once].sum() + kept

    too_large = [name for position, name in enumerate(gigabytes.index) if needed(position) > limit]
    if too_large:
        fits_alone = gigabytes["peak"].max() <= limit
        alternative = ", or train fewer at once" if at_once > 1 and fits_alone else ""
        raise InputError(
            f"the pool needs about {needed(0):.3g} GB for {users:,} users and {items:,} items, "
            f"and {limit:.3g} GB is available: drop {listing(too_large, len(too_large))}{alternative}"
        )


def _numbered(pairs: pd.MultiIndex, known: Sequence[pd.Index]) -> list[np.ndarray]:
    """The users and the items as their positions among the known ones, -1 where unknown."""
    return [ids.get_indexer(pairs.get_level_values(ids.name)) for ids in known]


def _problem(train: Ratings, asked: pd.MultiIndex) -> _Problem:
    known = [train.pairs.unique(side) for side in PAIR]
    users, items = _numbered(train.pairs, known)
    asked_users, asked_items = _numbered(asked, known)
    return _Problem(users, items, train.values.to_numpy(), asked_users, asked_items)


def _train_and_predict(name: str, seed: int, problem: _Problem) -> _Outcome:
    start = time.thread_time()
    model = Trained(name, problem.users, problem.items, problem.ratings, seed)
    trained = time.thread_time()
    predictions = model.predict(problem.asked_users, problem.asked_items)
    return _Outcome(predictions, np.array([trained - start, time.thread_time() - trained]))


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
