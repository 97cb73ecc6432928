"""A report that an earlier release pickled."""

from functools import cached_property

from matplotlib.figure import Figure

from alors.report import Report, make_report
from alors.support.files import PathLike


class EarlierReport(Report):
    """It keeps its tables. The page and the figures show results that it lacks, so they come from a new report."""

    @cached_property
    def _made_again(self) -> Report:
        instance = self.explanation.instance if self.explanation and self._instance_was_chosen else None
        return make_report(self.scenario, instance=instance)

    def figures(self) -> dict[str, Figure]:
        return self._made_again.figures()

    def save(self, path: PathLike) -> None:
        self._made_again.save(path)
