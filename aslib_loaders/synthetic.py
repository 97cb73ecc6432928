"""An artificial problem in the manner of the Alors paper's."""

import numpy as np
import pandas as pd
from scipy.spatial.distance import cdist

from alors.data.frames import check_size
from alors.data.scenario import Scenario


def make_artificial(
    n_instances: int = 200,
    n_algorithms: int = 30,
    *,
    n_features: int = 10,
    noise: float = 0.1,
    random_state: int | None = 0,
) -> Scenario:
    """Instances and algorithms as random points; performance is their distance plus Gaussian noise, lower is better.

    The points are uniform in the unit cube, and their coordinates are the features of both. `noise` is the noise's
    standard deviation. The paper's own generator is not public: this one is ours, so only trends compare.
    """
    check_size(n_instances, max(n_algorithms, n_features), "the artificial problem")
    rng = np.random.default_rng(random_state)
    instances = _points(rng, n_instances, n_features, "instance_")
    algorithms = _points(rng, n_algorithms, n_features, "algorithm_")
    distances = cdist(instances, algorithms) + rng.normal(0, noise, (n_instances, n_algorithms))
    performance = pd.DataFrame(distances, instances.index, algorithms.index)
    return Scenario(performance, instances, algorithm_features=algorithms, name="artificial", measure="distance")


def _points(rng: np.random.Generator, count: int, dimensions: int, prefix: str) -> pd.DataFrame:
    return pd.DataFrame(rng.random((count, dimensions))).add_prefix("x").add_prefix(prefix, axis=0)
