"""Generated tables whose causes are known."""

import numpy as np
import pandas as pd

RNG = np.random.default_rng


def planted(n=150, m=10):
    """Losses of rank three, and the three causes."""
    rng = RNG(0)
    causes = pd.DataFrame(rng.normal(size=(n, 3)), columns=["a", "b", "c"])
    return causes @ np.linalg.qr(rng.normal(size=(m, 3)))[0].T + rng.normal(0, 0.03, (n, m)), causes


def noise(n, *names):
    return pd.DataFrame(RNG(1).normal(size=(n, len(names))), columns=names)


def two_kinds(n=80):
    """Times of 1 or 50: "left" is fast where `side` is negative, and "right" elsewhere."""
    side = np.linspace(-1, 1, n) + np.repeat([-1, 1], n // 2)
    times = pd.DataFrame({"left": np.where(side < 0, 1, 50), "right": np.where(side < 0, 50, 1)})
    return times + RNG(0).random((n, 2)) / 10, noise(n, "noise").assign(side=side)
