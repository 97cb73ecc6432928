"""The diagnostics as plots, and as one page."""

from alors.report.feature_plots import plot_clusters, plot_distortion, plot_explanation, plot_relevance, plot_steps
from alors.report.gain_plots import plot_parameters, plot_progress, plot_regrets
from alors.report.plan_plots import plot_cores, plot_plan
from alors.report.report import Report, make_report
from alors.report.run_plots import plot_algorithms, plot_cactus, plot_contributions, plot_diagnosis, plot_subsets

__all__ = [
    "Report",
    "make_report",
    "plot_algorithms",
    "plot_cactus",
    "plot_clusters",
    "plot_contributions",
    "plot_cores",
    "plot_diagnosis",
    "plot_distortion",
    "plot_explanation",
    "plot_parameters",
    "plot_plan",
    "plot_progress",
    "plot_regrets",
    "plot_relevance",
    "plot_steps",
    "plot_subsets",
]
