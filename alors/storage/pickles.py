"""Opening a pickle of any release: its classes are looked up where they are today, and each object is migrated."""

import pickle
from typing import IO, Any

from alors.data.scenario import Scenario
from alors.errors import InputError
from alors.storage import first_pickles, second_pickles
from alors.storage.first_pickles import Retired
from alors.support.files import PathLike

# Classes that have another module or name. Apart from these, modules have only lost a leading underscore.
_MOVED = {
    "alors.diagnostics._portfolio.Portfolio": "alors.diagnostics.Portfolio",
    "alors.evaluation.results.Comparison": "alors.evaluation.Comparison",
    "alors.report._report.Report": "alors.storage.earlier_report.EarlierReport",
    "alors.scenario.FeatureStep": "alors.FeatureStep",
    "alors.scenario.Scenario": "alors.Scenario",
    "alors.scheduling.schedule.Schedule": "alors.Schedule",
    "alors.selectors.baselines.RandomPick": "alors.selectors.RandomPick",
    "alors.selectors.baselines.SingleBest": "alors.selectors.SingleBest",
    "alors.selectors.baselines.StaticSchedule": "alors.selectors.StaticSchedule",
}
# Modules whose classes have no successor with the same attributes.
_RETIRED = {"alors._belief", "alors.coldstart.encoding", "alors.selectors._predictor", "alors.selectors._warm"}


def load_pickle(file: PathLike | IO[bytes]) -> Any:
    """Open a pickle that this or an earlier release wrote.

    Like any pickle it can run code, so open only those that you trust.

    Parameters
    ----------
    file : path or binary file
        The pickle. Your own classes in it must be importable.
    """
    if hasattr(file, "read"):
        return _Unpickler(file).load()  # type: ignore[arg-type]
    try:
        with open(file, "rb") as stream:
            return _Unpickler(stream).load()
    except OSError as error:
        raise InputError(f"cannot read {file}: {error.strerror}") from error
    except (pickle.UnpicklingError, EOFError, LookupError) as error:
        raise InputError(f"{file} is damaged, or is not a pickle ({error!r})") from error


class _Unpickler(pickle._Unpickler):
    """Only the unpickler that is written in Python lets a subclass see each object as it is built."""

    stack: list[Any]

    def find_class(self, module: str, name: str) -> Any:
        if module in _RETIRED:
            return Retired
        if moved := _MOVED.get(f"{module}.{name}"):
            module, name = moved.rsplit(".", 1)
        elif module.startswith(("alors.", "aslib_loaders.")):
            module = module.replace("._", ".")
        return super().find_class(module, name)

    def build(self) -> None:
        """Give an object its state. Its parts have been built and migrated by then."""
        instance = self.stack[-2]
        if isinstance(instance, Scenario):
            vars(instance).update(self.stack.pop())  # Its own `__setstate__` refuses an earlier release's.
        else:
            pickle._Unpickler.dispatch[pickle.BUILD[0]](self)  # type: ignore[arg-type]
        if hasattr(instance, "__dict__"):
            first_pickles.migrate(instance)
            second_pickles.migrate(instance)

    dispatch = pickle._Unpickler.dispatch | {pickle.BUILD[0]: build}  # type: ignore[assignment]
