"""What the benchmarks share."""

import runpy
from pathlib import Path

import pytest

Sweep = runpy.run_path(str(Path(__file__).parents[1] / "benchmarks" / "sweep.py"))["Sweep"]


def test_a_sweep_resumes_from_its_finished_parts(tmp_path):
    made, broken = [], {3}

    def square(x, seed):
        if x in broken:
            raise MemoryError
        made.append((x, seed))
        return {"y": x * x + seed}

    with pytest.raises(MemoryError):
        Sweep(2, 1, tmp_path)(square, x=[2, 3])
    broken.clear()
    assert Sweep(2, 1, tmp_path)(square, x=[2, 3])["y"].tolist() == [4, 5, 9, 10]
    assert made == [(2, 0), (2, 1), (3, 0), (3, 1)]
