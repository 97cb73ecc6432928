"""Write pickles of a release, with the answers that they must give in every later one.

    PYTHONPATH=CHECKOUT_OF_THAT_RELEASE python tests/make_pickle_fixtures.py ITS_NAME

The objects of alors are pickled as always. Those of NumPy, pandas and SciPy are written as calls of their public
constructors, since their own pickles do not open in all the versions that alors admits.
"""

import io
import lzma
import pickle
import sys
from importlib.metadata import version
from pathlib import Path

import numpy as np
import pandas as pd
import pickle_cases
from scipy.sparse import csr_array

FOLDER = Path(__file__).parent / "storage" / "pickles"
# Each file's objects, and the package whose objects they hold.
FILES = {
    "alors": (pickle_cases.of_alors_alone, None),
    "scikit-learn": (pickle_cases.with_scikit_learn, "scikit-learn"),
    "surprise": (pickle_cases.with_surprise, "scikit-surprise"),
}


class PortablePickler(pickle.Pickler):
    def reducer_override(self, value):
        match value:
            case np.ndarray() if value.dtype.names is None:
                return np.reshape, (_Call(np.array, value.ravel().tolist(), value.dtype.str), value.shape)
            case np.generic():
                return type(value), (value.item(),)
            case csr_array():
                return pickle_cases.sparse_matrix, (value.data, value.indices, value.indptr, value.shape)
            case pd.Categorical():
                return pd.Categorical, (value.tolist(), value.categories.tolist())
            case pd.MultiIndex():
                return pd.MultiIndex, (list(value.levels), list(value.codes), None, list(value.names))
            case pd.Index():
                return pd.Index, (value.tolist(), _dtype(value), False, value.name)
            case pd.Series():
                return pd.Series, (value.tolist(), value.index, _dtype(value), value.name)
            case pd.DataFrame():
                return pickle_cases.table, ([column.to_numpy() for _, column in value.items()], *value.axes)
            case _Call():
                return value.function, value.arguments
        return NotImplemented


class _Call:
    def __init__(self, function, *arguments):
        self.function = function
        self.arguments = arguments


def _dtype(values):
    """None leaves the type of text to the version of pandas that reads it."""
    return values.dtype.str if isinstance(values.dtype, np.dtype) else None


def portable(thing):
    file = io.BytesIO()
    PortablePickler(file, protocol=4).dump(thing)
    return file.getvalue()


def read(release, name):
    """The version of the file's package, and for each case its pickle and its answers."""
    return pickle.loads(lzma.decompress((FOLDER / release / f"{name}.pickle.xz").read_bytes()))


if __name__ == "__main__":
    folder = FOLDER / sys.argv[1]
    folder.mkdir(exist_ok=True)
    for name, (make, package) in FILES.items():
        cases = {case: (portable(thing), pickle_cases.answers(thing)) for case, thing in make().items()}
        content = pickle.dumps((package and version(package), cases), protocol=4)
        (folder / f"{name}.pickle.xz").write_bytes(lzma.compress(content))
