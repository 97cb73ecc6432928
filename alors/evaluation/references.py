"""What selectors on one split are measured against, and what a claim that one of them is better must withstand."""

from enum import Enum, auto
from functools import cached_property

import pandas as pd

from alors.data.configurations import changes_from_defaults
from alors.data.encoding import warn_of_outliers
from alors.data.leaks import refuse_runs_among_features
from alors.data.sources import shown_wrong
from alors.errors import InputError, listing, warn
from alors.evaluation.folds import Split
from alors.evaluation.missing_runs import why_missing
from alors.evaluation.scoring import Plans, Scorer
from alors.evaluation.significance import clearly_lower
from alors.scheduling.plan import Action
from alors.selectors.featureless import SingleBest

# Where algorithms nearly tie, each fold's single best tends to be the one that does badly on that very fold, and
# selectors that learn nothing then pass the test against it in up to a tenth of all scenarios. Asking also for a modest
# lead over the algorithm that is best in hindsight brings that back to the test's 2.5%.
_HINDSIGHT_LEVEL = 0.5


class Doubt(Enum):
    """Why a lead is not called a win."""

    UNKNOWN_RUNS = auto()
    COPIES = auto()
    NOISE = auto()
    HINDSIGHT = auto()
    SEARCH = auto()


class References:
    """The virtual best and the single best on a split.

    Attributes
    ----------
    loss : DataFrame
        The losses of the scored instances, which are the tested ones on which some run is known to have ended.
    virtual_best : Series
        Their least known loss.
    single_best : DataFrame
        The scores, on all tested instances, of the algorithm with the best mean on each one's training part.
    stopped : Series
        For each tested instance, the number of its cells in which the run was stopped.
    sign_of_bias : str or None
        What suggests that runs are missing for a reason.
    """

    def __init__(self, split: Split, without_runs: int = 0) -> None:
        refuse_runs_among_features(split.scenario)
        self.split = split
        self.without_runs = without_runs
        self.loss = split.scenario.loss.loc[split.fold.index].dropna(how="all")
        if self.loss.empty:
            raise InputError("every run on the tested instances was stopped, so there is nothing to score")
        self.virtual_best = self.loss.min(axis=1)
        self.stopped = split.scenario.stopped.loc[split.fold.index].sum(axis=1)
        self.sign_of_bias = why_missing(split.scenario, split.groups)
        self._scorer = Scorer(split.scenario)
        self._ranks_by_mean = pd.concat(map(self._ranks_in_training, split.tests)).loc[split.fold.index]
        self.single_best = self._score_leaders(self._ranks_by_mean)

    def _ranks_in_training(self, tested: pd.Index) -> pd.DataFrame:
        training = self.split.training.subset(self.split.training_instances(tested))
        return SingleBest().fit(training).rank(pd.DataFrame(index=tested))

    def score(self, plans: Plans, ranks: pd.DataFrame | None) -> pd.DataFrame:
        """A selector's scores on all tested instances. Without ranks, the training means choose the stand-ins."""
        scores = self._scorer(plans, self._ranks_by_mean if ranks is None else ranks)
        scenario = self.split.scenario
        if scenario.objective.is_runtime:  # A failure costs its penalty and no more.
            scores["loss"] += scenario.overhead * scores["solved"]
            scores[["least", "most"]] += scenario.overhead * (scores[["least", "most"]] < scenario.penalty)
        return scores

    @cached_property
    def best_default(self) -> pd.DataFrame | None:
        """The scores of the single best among the untuned algorithms, or None if no algorithm is tuned."""
        scenario = self.split.scenario
        tuned = changes_from_defaults(scenario.configurations, scenario.source)
        if not 0 < len(tuned) < len(scenario.algorithms):
            return None
        is_tuned = self._ranks_by_mean.columns.isin(list(tuned))
        return self._score_leaders(self._ranks_by_mean + len(is_tuned) * is_tuned)

    def _score_leaders(self, ranks: pd.DataFrame) -> pd.DataFrame:
        return self._scorer({instance: [[Action(name)]] for instance, name in ranks.idxmin(axis=1).items()}, ranks)

    @cached_property
    def _best_in_hindsight(self) -> pd.DataFrame:
        scenario = self.split.scenario
        return self._score_leaders(SingleBest().fit(scenario).rank(scenario.features))

    @cached_property
    def _seen(self) -> pd.Series:
        return self.split.seen_in_training

    @cached_property
    def _searched(self) -> pd.Series:
        return self.split.seen_by_the_search

    def doubt(self, ours: pd.DataFrame, theirs: pd.DataFrame, may_know_copies: bool) -> Doubt | None:
        """Why our scores cannot be called better than theirs, or None if they can.

        Plans from elsewhere `may_know_copies` of the tested instances; a selector that is fitted here never does.
        """
        groups = self.split.groups
        differences = self._differences(ours, theirs)
        if not clearly_lower(differences, groups):
            return Doubt.NOISE
        seen = self._seen[differences.index]
        if may_know_copies and seen.any() and not clearly_lower(differences[~seen], groups):
            return Doubt.COPIES
        if self._searched[differences.index].all():
            return Doubt.SEARCH
        suspect = (self.stopped > 0) | (self.sign_of_bias is not None)
        if suspect.any():
            at_worst = differences.reindex(suspect.index, fill_value=0.0)
            same_run = (ours["named"] == theirs["named"]) & ours["unknown"] & theirs["unknown"]
            at_worst = at_worst.mask(suspect & ~same_run, ours["most"] - theirs["least"])
            if not clearly_lower(at_worst, groups):
                return Doubt.UNKNOWN_RUNS
        return None

    def doubt_against_single_best(self, ours: pd.DataFrame, may_know_copies: bool) -> Doubt | None:
        doubt = self.doubt(ours, self.single_best, may_know_copies)
        if doubt is not None or self._is_one_ample_split:
            return doubt
        differences = self._differences(ours, self._best_in_hindsight)
        return None if clearly_lower(differences, self.split.groups, _HINDSIGHT_LEVEL) else Doubt.HINDSIGHT

    @property
    def _is_one_ample_split(self) -> bool:
        """Whether one single best was chosen, on at least as many instances as are tested."""
        tested, *others = self.split.tests
        return not others and len(self.split.training_instances(tested)) >= len(tested)

    def _differences(self, ours: pd.DataFrame, theirs: pd.DataFrame) -> pd.Series:
        return (ours["loss"] - theirs["loss"]).loc[self.loss.index]

    @property
    def notes(self) -> list[str]:
        """What a reader must know of the data in order to trust the figures."""
        notes = [self._note_on_stopped_runs(), self._note_on_bias(), self._note_on_copies(), self._note_on_search()]
        scenario = self.split.scenario
        if unused := [name for name in shown_wrong(scenario.source) if name not in scenario.algorithms]:
            notes.append(f"Left out, because of wrong answers that no check would catch: {listing(unused)}.")
        if self.without_runs:
            notes.append(f"Instances with no runs at all were not scored: {self.without_runs}.")
        return [note for note in notes if note]

    def warn(self) -> None:
        """Warn of whatever may make the figures look better than they are, and of absurd features."""
        warn_of_outliers(self.split.scenario.features)
        on_search = self._note_on_search() if self._searched[self.loss.index].all() else None
        for note in filter(None, [self._note_on_stopped_runs(), self._note_on_bias(), on_search]):
            warn(note)

    def _note_on_stopped_runs(self) -> str | None:
        if not self.stopped.any():
            return None
        note = (
            f"{self.stopped.sum():,} test runs were stopped before the cutoff, so their ends are unknown. A plan that "
            "outlasts one pays its limit and goes on with a known run, which may flatter it."
        )
        if unscored := len(self.stopped) - len(self.loss):
            note += f" Instances on which every run was stopped are left out of the figures: {unscored:,}."
        return note

    def _note_on_bias(self) -> str | None:
        return None if self.sign_of_bias is None else note_on_bias(self.sign_of_bias)

    def _note_on_search(self) -> str | None:
        if not self._searched.any():
            return None
        if self._searched[self.loss.index].all():
            return "The configurations were chosen on these very instances, so new ones will gain less from them."
        return (
            f"Only the {len(self.loss):,} instances that the search of configurations did not see were scored. "
            "The others served for training."
        )

    def _note_on_copies(self) -> str | None:
        if self._seen.any():
            seen = self._seen.index[self._seen]
            return (
                f"{len(seen):,} test instances have an exact or near copy among their training instances "
                f"({listing(seen, 2)}). Selectors did not learn from those copies. Plans from elsewhere must also win "
                "without these instances."
            )
        copies = self.split.copies[self.split.fold.index]
        copied = copies.index[copies.duplicated(keep=False)]
        if copied.empty:
            return None
        return (
            f"{len(copied):,} instances have exact or near copies ({listing(copied, 2)}). Copies were kept in one "
            "fold, and count as one instance in the intervals."
        )


def note_on_bias(sign: str) -> str:
    return (
        f"Runs seem to be missing for a reason: {sign}. The figures assume that the missing runs are like the known "
        "ones, and are too good if they are the bad ones."
    )
