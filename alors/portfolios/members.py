"""A member of a portfolio: one way to solve, how its runs are read, and its parameters."""

import json
from collections.abc import Mapping
from pathlib import Path
from typing import Any, NamedTuple

from alors.errors import InputError, listing, require_known
from alors.portfolios.commands import Command
from alors.portfolios.keys import read_answers, read_quality, read_solved
from alors.portfolios.known import NAMES, KnownSolver, known_solver
from alors.portfolios.programs import PLACEHOLDERS, CommandProgram, FunctionProgram, KnownProgram, Program
from alors.portfolios.spaces import Parameters
from alors.portfolios.verdicts import Judge

_KINDS = ("command", "solver", "function")
_KEYS = (*_KINDS, "program", "answers", "solved", "quality", "parameters", "settings")
_SOLVERS_BY_PROGRAM = {"glpsol" if name == "glpk" else name: name for name in NAMES}


class Member(NamedTuple):
    """What the portfolio file says of one algorithm.

    Attributes
    ----------
    parameters : Parameters, optional
        The space in which configurations are searched.
    settings : dict
        Parameters that have one value in all runs.
    has_own_defaults : bool
        Whether the program takes the defaults without being told.
    """

    name: str
    program: Program
    judge: Judge
    parameters: Parameters | None
    settings: dict[str, Any]
    has_own_defaults: bool

    def defaults(self) -> dict[str, Any]:
        return self.parameters.defaults() if self.parameters else {}

    def values(self, parameters: Mapping[str, Any]) -> dict[str, Any]:
        """What the program is told for a configuration."""
        implied = self.defaults() if self.has_own_defaults else {}
        told = {name: value for name, value in parameters.items() if name not in implied or implied[name] != value}
        return told | self.settings

    def definition(self, parameters: Mapping[str, Any]) -> list[str]:
        """All that the file says which can change a configuration's run, or what is read from it."""
        parts = [part for part in (self.judge.answers, self.values(parameters)) if part]
        texts = [json.dumps(part, sort_keys=True) for part in parts]
        return [*self.program.words, *filter(None, [self.judge.quality]), *texts]


def read_member(name: str, written: object, folder: Path, common: Judge) -> Member:
    """From a command or a table. `common` is what the file says for all members."""
    keys = _keys(written)
    solver = known_solver(str(keys["solver"]).lower()) if "solver" in keys else None
    parameters = _parameters(keys.get("parameters"), solver, folder)
    settings = _settings(keys.get("settings", {}))
    program = _program(keys, solver, parameters, settings, folder)
    judge = _judge(keys, common, solver or _solver_run_by(program))
    return Member(name, program, judge, parameters, settings, keys.get("parameters") == "built-in")


def _keys(written: object) -> dict[str, Any]:
    keys = written if isinstance(written, dict) else {"command": written}
    if not set(keys).intersection(_KEYS):
        raise InputError(
            "a command, or a table with a command, solver or function, is needed here. "
            'A name with a dot needs quotes, as in "minisat-2.2" = ...'
        )
    require_known(keys, _KEYS, "key")
    if sum(kind in keys for kind in _KINDS) != 1:
        raise InputError(f"exactly one of the keys {listing(_KINDS)} is needed")
    if "program" in keys and "solver" not in keys:
        raise InputError("'program' gives the path of a known solver, so it needs 'solver'")
    return keys


def _parameters(written: object, solver: KnownSolver | None, folder: Path) -> Parameters | None:
    if written != "built-in":
        return None if written is None else Parameters.parse(written, folder)
    if solver is None:
        raise InputError('only a known solver has built-in parameters, as in { solver = "highs", parameters = ... }')
    return Parameters.parse(solver.parameters, folder)


def _settings(written: object) -> dict[str, Any]:
    if not isinstance(written, dict) or not all(isinstance(value, str | int | float) for value in written.values()):
        raise InputError(f'settings must give a value for each name, as in {{ presolve = "off" }}, not {written!r}')
    return written


def _program(
    keys: dict[str, Any], solver: KnownSolver | None, space: Parameters | None, settings: dict[str, Any], folder: Path
) -> Program:
    names = [*(space.names if space else ()), *settings]
    if twice := [name for name in settings if names.count(name) > 1]:
        raise InputError(f"{listing(twice)} cannot be both among the parameters and among the settings")
    if solver:
        executable = Command.parse(keys.get("program", solver.program), folder, ())
        return KnownProgram(keys["solver"].lower(), solver, executable)
    if "function" in keys:
        return FunctionProgram.parse(keys["function"], folder)
    if reserved := [name for name in names if name in PLACEHOLDERS]:
        raise InputError(f"a parameter cannot be called {listing(reserved)}, which is a placeholder of its own")
    command = Command.parse(keys["command"], folder, [*PLACEHOLDERS, *names])
    if not command.has("parameters") and (unused := [name for name in names if not command.has(name)]):
        raise InputError(f"the command never gets {listing(unused)}; add {{{unused[0]}}} or {{parameters}} to it")
    return CommandProgram(command, space)


def _solver_run_by(program: Program) -> KnownSolver | None:
    """A command that calls a known solver is read as that solver, whose exit code says little."""
    name = _SOLVERS_BY_PROGRAM.get(program.command.program) if isinstance(program, CommandProgram) else None
    return known_solver(name) if name else None


def _judge(keys: dict[str, Any], common: Judge, solver: KnownSolver | None) -> Judge:
    """What the file says for all members is meant for commands, since the others have no exit codes of their own."""
    if "solver" in keys:
        common = common._replace(solved=None, answers={}, quality=None)
    elif "function" in keys or "answers" in keys:
        common = common._replace(solved=None)
    return common._replace(
        solved=read_solved(keys["solved"]) if "solved" in keys else common.solved,
        answers=read_answers(keys["answers"]) if "answers" in keys else common.answers,
        quality=read_quality(keys.get("quality", {})).pattern or common.quality,
        solver=solver,
    )
