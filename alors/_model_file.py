"""The model file: a zip of `model.json` and NumPy arrays, with no pickle. docs/model-file.md gives the format."""

import importlib
import json
import zipfile
import zlib
from typing import TYPE_CHECKING, Any

import numpy as np
import pandas as pd
from scipy.sparse import csr_array

from alors._atomic import PathLike, atomic
from alors.errors import InputError

if TYPE_CHECKING:
    from alors.selectors.recommender import Alors

VERSION = 1
MAX_UNPACKED_BYTES = 16 * 2**30

# The only classes that a file can name. Their attributes are part of the format: to change one, raise VERSION and
# migrate older files in `load`.
_CLASSES = {
    name: f"alors.{module}"
    for module, names in {
        "scenario": "Scenario FeatureStep",
        "_belief": "Belief Scale",
        "completion": "Bayesian LeastSquares Neighbours Ranking",
        "coldstart": "Forest NeuralNetwork",
        "coldstart.encoding": "Encoder",
        "scheduling.policy": "Policy",
        "selectors._predictor": "Predictor Training",
        "selectors._warm": "Kernel",
        "selectors.recommender": "Alors",
    }.items()
    for name in names.split()
}
_DAMAGE = (zipfile.BadZipFile, zlib.error, EOFError, LookupError, ValueError, TypeError, AttributeError, RuntimeError)


def _class(name: str) -> Any:
    return getattr(importlib.import_module(_CLASSES[name]), name)


def save(model: "Alors", path: PathLike) -> None:
    arrays: list[np.ndarray] = []
    content = {"format": "alors-model", "version": VERSION, "model": _encode(model, arrays)}
    with atomic(path) as scratch, zipfile.ZipFile(scratch, "w", zipfile.ZIP_DEFLATED, compresslevel=1) as archive:
        archive.writestr("model.json", json.dumps(content))
        for number, array in enumerate(arrays):
            with archive.open(f"arrays/{number}.npy", "w", force_zip64=True) as file:
                np.save(file, array, allow_pickle=False)


def load(path: PathLike) -> "Alors":
    with open(path, "rb") as file:
        try:
            with zipfile.ZipFile(file) as archive:
                model = _decode(_content(archive, path)["model"], archive)
            model.recommend()
        except InputError:
            raise
        except (*_DAMAGE, OSError, MemoryError) as error:
            raise InputError(f"{path} is damaged, or is not an alors model file ({error})") from error
    return model


def _content(archive: zipfile.ZipFile, path: PathLike) -> dict[str, Any]:
    if sum(member.file_size for member in archive.infolist()) > MAX_UNPACKED_BYTES:
        raise InputError(f"{path} unpacks to more than the limit of {MAX_UNPACKED_BYTES >> 30} GiB")
    content = json.loads(archive.read("model.json"))
    if content["version"] > VERSION:
        raise InputError(f"{path} has format {content['version']}, newer than this alors reads ({VERSION}): upgrade it")
    return content


def _encode(value: Any, arrays: list[np.ndarray]) -> Any:
    """JSON for a value. Whatever is not a scalar or a list becomes `{kind: content}`."""

    def each(items: Any) -> list[Any]:
        return [_encode(item, arrays) for item in items]

    match value:
        case np.generic():
            return value.item()
        case None | bool() | int() | float() | str():
            return value
        case np.random.RandomState():  # it has done its work in fitting
            return None
        case list():
            return each(value)
        case tuple():
            return {"tuple": each(value)}
        case dict():
            return {"dict": dict(zip(value, each(value.values()), strict=True))}
        case np.ndarray() if value.dtype.kind in "biuf":
            if (number := next((i for i, array in enumerate(arrays) if array is value), len(arrays))) == len(arrays):
                arrays.append(value)
            return {"array": number}
        case np.ndarray():
            return {"text": [None if pd.isna(item) else str(item) for item in value]}
        case csr_array():
            return {"sparse": each([value.data, value.indices, value.indptr, value.shape])}
        case pd.Index():
            return {"index": each([value.to_numpy(), value.name])}
        case pd.Series():
            return {"series": each([value.to_numpy(), value.index, value.name])}
        case pd.DataFrame():
            return {"table": each([[column.to_numpy() for _, column in value.items()], value.index, value.columns])}
    name = type(value).__name__
    if name not in _CLASSES or type(value) is not _class(name):
        raise InputError(f"a model file holds only built-in parts, and {name} is none: save this model with pickle")
    return {name: dict(zip(vars(value), each(vars(value).values()), strict=True))}


def _decode(value: Any, archive: zipfile.ZipFile) -> Any:
    if isinstance(value, list):
        return [_decode(item, archive) for item in value]
    if not isinstance(value, dict):
        return value
    ((kind, content),) = value.items()
    if isinstance(content, dict):
        content = {name: _decode(item, archive) for name, item in content.items()}
    else:
        content = _decode(content, archive)
    match kind:
        case "tuple":
            return tuple(content)
        case "dict":
            return content
        case "array":
            with archive.open(f"arrays/{content}.npy") as file:
                return np.lib.format.read_array(file, allow_pickle=False)
        case "text":
            return np.array([np.nan if item is None else item for item in content], dtype=object)
        case "sparse":
            matrix = csr_array(tuple(content[:3]), shape=content[3])
            matrix.check_format(full_check=True)  # SciPy's compiled code trusts these indices
            return matrix
        case "index":
            return pd.Index(content[0], name=content[1])
        case "series":
            return pd.Series(content[0], content[1], name=content[2])
        case "table":
            return pd.DataFrame(dict(enumerate(content[0])), content[1]).set_axis(content[2], axis=1)
    instance = object.__new__(_class(kind))
    vars(instance).update(content)
    return instance
