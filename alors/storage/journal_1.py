"""Version 1 of the journal: each line is a run, of the feature command if its algorithm is null."""

import json
import os
from functools import cache
from pathlib import Path
from typing import Any

from alors.features import RELEASED_STEPS
from alors.portfolios.commands import Command, is_script
from alors.portfolios.file import PortfolioFile
from alors.portfolios.fingerprints import FileHashes, file_hash, text_hash
from alors.portfolios.programs import CommandProgram
from alors.portfolios.records import RunRecord, StepRecord, is_sound, line_of

_BUILT_IN_STEPS = {text_hash([kind]): step for kind, step in RELEASED_STEPS.items()}
_ENDS = {"timeout": "cpu", "memout": "memory"}


def upgraded(lines: list[bytes], portfolio: PortfolioFile) -> list[bytes]:
    """Line for line. A damaged line stays as it is."""
    programs = {name: member.program for name, member in portfolio.members.items()}
    first_step = next(iter((portfolio.steps or {}).values()), None)

    @cache
    def files(algorithm: str | None, program_hash: str) -> dict[str, str]:
        program = programs.get(algorithm) if algorithm else first_step and first_step.program
        return _files(program.command, program_hash) if isinstance(program, CommandProgram) else {}

    def upgraded_line(line: bytes) -> bytes:
        try:
            fields = json.loads(line)
            record = _record(fields | {"files": files(fields["algorithm"], fields.get("program_hash", ""))})
        except (ValueError, TypeError, KeyError, AttributeError):
            return line
        return line_of(record).rstrip() if is_sound(record) else line

    return [upgraded_line(line) for line in lines]


def _record(stored: dict[str, Any]) -> RunRecord | StepRecord:
    fields: dict[str, Any] = {"origin": "fill", "repetition": 1, "features": {}, **stored}
    if fields["algorithm"] is not None:
        end = "exit" if fields.get("exit_code") is not None else _ENDS.get(fields["status"], "error")
        return RunRecord(**{name: fields[name] for name in RunRecord._fields if name in fields}, end=end)
    fields["step"] = _BUILT_IN_STEPS.get(fields["command_hash"], "features")
    if fields["command_hash"] in _BUILT_IN_STEPS:
        fields |= {"command_hash": text_hash([fields["step"], "1"]), "files": {}}
    return StepRecord(**{name: fields[name] for name in StepRecord._fields if name in fields})


def _files(command: Command, program_hash: str) -> dict[str, str]:
    """Version 1 has one hash of a command's scripts. While that holds, all its files are taken to be as they were."""
    named = [word for word in command.words if is_script(word)] or [word for word in command.words[:1] if "/" in word]
    places = [Path(command.folder, os.path.expanduser(word)) for word in named]
    hashes = [file_hash(place) for place in places if place.is_file()]
    if not hashes or text_hash(hashes) == program_hash:
        return FileHashes().of(command.files())
    return dict.fromkeys(named, program_hash)
