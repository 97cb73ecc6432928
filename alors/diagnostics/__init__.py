"""Why selection works or fails, as labelled tables. `alors.report` draws them."""

from alors.diagnostics.clusters import Clusters, compare_clusters
from alors.diagnostics.contributions import Portfolio, portfolio
from alors.diagnostics.diagnosis import Diagnosis, diagnose
from alors.diagnostics.distortions import distortion
from alors.diagnostics.explanation import Explanation, explain
from alors.diagnostics.regrets import Regrets, where_it_loses
from alors.diagnostics.relevance import feature_relevance, score_features
from alors.diagnostics.steps import step_gains

__all__ = [
    "Clusters",
    "Diagnosis",
    "Explanation",
    "Portfolio",
    "Regrets",
    "compare_clusters",
    "diagnose",
    "distortion",
    "explain",
    "feature_relevance",
    "portfolio",
    "score_features",
    "step_gains",
    "where_it_loses",
]
