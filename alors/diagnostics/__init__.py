"""Why selection works or fails, as labelled tables. `alors.report` draws them."""

from alors.diagnostics._clusters import Clusters, compare_clusters
from alors.diagnostics._explanation import Explanation, explain
from alors.diagnostics._portfolio import Portfolio, portfolio
from alors.diagnostics._relevance import feature_relevance, score_features
from alors.diagnostics._steps import step_gains
from alors.diagnostics.diagnosis import Diagnosis, diagnose
from alors.diagnostics.distortions import distortion

__all__ = [
    "Clusters",
    "Diagnosis",
    "Explanation",
    "Portfolio",
    "compare_clusters",
    "diagnose",
    "distortion",
    "explain",
    "feature_relevance",
    "portfolio",
    "score_features",
    "step_gains",
]
