"""The built-in features "cnf": the base features of the Global Benchmark Database, computed by its library gbdc."""

import json
import sys


def main(path: str) -> None:
    import gbdc

    features = gbdc.extract_base_features(path)
    features.pop("base_features_runtime", None)  # The supervisor measures the cost.
    json.dump(features, sys.stdout)
