"""How good a selector or a completion is."""

from alors.evaluation import metrics
from alors.evaluation.benchmark_results import Benchmark
from alors.evaluation.benchmarking import benchmark
from alors.evaluation.comparison import Comparison
from alors.evaluation.folds import ScenarioFolds
from alors.evaluation.hidden_runs import CompletionEvaluation, evaluate_completion
from alors.evaluation.protocols import compare, evaluate, evaluate_plans
from alors.evaluation.results import Evaluation

__all__ = [
    "Benchmark",
    "Comparison",
    "CompletionEvaluation",
    "Evaluation",
    "ScenarioFolds",
    "benchmark",
    "compare",
    "evaluate",
    "evaluate_completion",
    "evaluate_plans",
    "metrics",
]
