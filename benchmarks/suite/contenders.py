"""What the suite compares: a commit or the working tree, with a setting."""

import hashlib
import io
import json
import os
import subprocess
import sys
import tarfile
from dataclasses import dataclass
from itertools import product
from pathlib import Path

import pandas as pd

from suite.tasks import Task

ROOT = Path(__file__).parents[2]
PACKAGES = ["alors", "aslib_loaders"]


@dataclass(frozen=True)
class Contender:
    """A frozen copy of some code, in a folder that also keeps its finished results."""

    folder: Path
    setting: str

    @classmethod
    def of(cls, text: str, cache: Path) -> "Contender":
        """From REVISION or REVISION:SETTING, where the revision "." is the working tree."""
        revision, _, setting = text.partition(":")
        files = _working_tree() if revision == "." else _commit(revision)
        digest = hashlib.sha256(repr(sorted(files.items())).encode()).hexdigest()
        folder = cache.resolve() / digest[:16]
        for name, content in files.items():
            (folder / name).parent.mkdir(parents=True, exist_ok=True)
            (folder / name).write_bytes(content)
        return cls(folder, setting)

    def results(self, chosen: list[Task], protocols: list[str], seeds: int, data: Path, jobs: int) -> pd.DataFrame:
        """A row per task, seed and figure. Only what is not yet in the folder is computed."""
        wanted = {
            self._path(task.name, protocol, seed): (task, protocol, seed)
            for seed, task, protocol in product(range(seeds), chosen, protocols)
        }
        missing = [(str(path), task.name, *rest) for path, (task, *rest) in wanted.items() if not path.exists()]
        if missing:
            self._measure({"parts": missing, "setting": self.setting, "data": str(data), "jobs": jobs})
        rows = [
            (task.source.name, task.source.tuned, task.name, protocol, seed, figure, value)
            for path, (task, protocol, seed) in wanted.items()
            for figure, value in json.loads(path.read_text()).items()
        ]
        return pd.DataFrame(rows, columns=["source", "tuned", "task", "protocol", "seed", "figure", "value"])

    def _path(self, task: str, protocol: str, seed: int) -> Path:
        key = json.dumps([self.setting, task, protocol, seed])
        return self.folder / f"{hashlib.sha256(key.encode()).hexdigest()[:16]}.json"

    def _measure(self, order: dict) -> None:
        search_path = os.pathsep.join([str(self.folder), str(ROOT / "benchmarks")])
        command = [sys.executable, "-P", "-m", "suite.measure"]
        environment = os.environ | {"PYTHONPATH": search_path}
        subprocess.run(command, input=json.dumps(order), text=True, env=environment, check=True)


def _working_tree() -> dict[str, bytes]:
    names = _git("ls-files", "--cached", "--others", "--exclude-standard", *PACKAGES).decode().splitlines()
    return {name: (ROOT / name).read_bytes() for name in names if (ROOT / name).exists()}


def _commit(revision: str) -> dict[str, bytes]:
    with tarfile.open(fileobj=io.BytesIO(_git("archive", revision, *PACKAGES))) as archive:
        return {member.name: archive.extractfile(member).read() for member in archive if member.isfile()}


def _git(*arguments: str) -> bytes:
    return subprocess.run(["git", *arguments], cwd=ROOT, stdout=subprocess.PIPE, check=True).stdout
