"""One instance's plan."""

from dataclasses import dataclass

Run = tuple[str, float]


@dataclass(frozen=True, kw_only=True)
class Schedule:
    """What to do on one instance, in order, until it is solved or the cutoff is reached.

    Attributes
    ----------
    presolve : tuple of (algorithm, seconds)
        Short runs before any feature is computed; they are the same for every instance.
    steps : tuple of str
        The feature steps, prerequisites first.
    hedges : tuple of (algorithm, seconds)
        Runs that cover for the main algorithm.
    main : str
        The algorithm that gets all the time left.
    """

    presolve: tuple[Run, ...] = ()
    steps: tuple[str, ...] = ()
    hedges: tuple[Run, ...] = ()
    main: str

    def to_list(self) -> list[str | list[str | float]]:
        """The plan in the form of the 2017 Open Algorithm Selection Challenge."""
        presolve, hedges = ([list[str | float](run) for run in runs] for runs in (self.presolve, self.hedges))
        return [*presolve, *self.steps, *hedges, self.main]

    def __str__(self) -> str:
        presolve, hedges = ([f"{name} for {time:.3g}" for name, time in runs] for runs in (self.presolve, self.hedges))
        steps = [f"features ({', '.join(self.steps)})".removesuffix(" (features)")] if self.steps else []
        return " → ".join([*presolve, *steps, *hedges, self.main])
