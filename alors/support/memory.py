"""A clear end under a limit on address space (ulimit -v), as clusters set one."""

import mmap
import os
import sys

_MEGABYTE = 2**20
_LIBRARY_BYTES = 256 * _MEGABYTE  # What NumPy and SciPy map when they are loaded, rounded up.
_THREAD_BYTES = 64 * _MEGABYTE  # Each has its own OpenBLAS, with a buffer of 32 MB for each thread.


def reserve_blas_memory() -> None:
    """Under a limit, have SciPy's OpenBLAS take its buffers now, or raise `MemoryError` if they would not fit.

    It takes them when it is loaded and first used, and if it cannot, it tries again for ever. Any other allocation
    that fails ends in an error, so these must come first.
    """
    if not _is_limited():
        return
    needed = _LIBRARY_BYTES + _THREAD_BYTES * _blas_threads()
    try:
        mmap.mmap(-1, needed).close()
    except OSError:
        raise MemoryError(
            f"The limit on address space leaves less than the {needed // _MEGABYTE:,} MB that linear algebra needs; "
            "raise ulimit -v, or use fewer threads with OMP_NUM_THREADS"
        ) from None
    import numpy as np
    import scipy.linalg

    scipy.linalg.lu(np.ones((256, 256)) @ np.eye(256))


def _is_limited() -> bool:
    if sys.platform == "win32":
        return False
    import resource

    return resource.getrlimit(resource.RLIMIT_AS)[0] != resource.RLIM_INFINITY


def _blas_threads() -> int:
    setting = os.environ.get("OPENBLAS_NUM_THREADS") or os.environ.get("OMP_NUM_THREADS") or ""
    if setting.isdecimal():
        return int(setting)
    cores = len(os.sched_getaffinity(0)) if hasattr(os, "sched_getaffinity") else os.cpu_count() or 1
    return min(cores, 64)  # The most that OpenBLAS is built for.
