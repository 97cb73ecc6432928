"""Known solvers as bare processes, without the supervisor, the features or the model of alors."""

import os
import re
import select
import subprocess
import tempfile
import time
from contextlib import ExitStack
from pathlib import Path
from typing import NamedTuple

import psutil

from alors.portfolios.known import known_solver


class Timing(NamedTuple):
    """Seconds on the clock and of the CPU, the answer if there is one, and which member of a portfolio gave it."""

    clock: float
    cpu: float
    answer: str | None = None
    value: float | None = None
    algorithm: str | None = None


class BareRun:
    def __init__(self, name, parameters, instance, folder):
        self.solver = known_solver(name)
        arguments, files = self.solver.invocation(str(instance), None, parameters, 0)
        for file, text in files.items():
            (folder / file).write_text(text)
        self._words, self._folder = [self.solver.program, *arguments], folder

    def start(self):
        with open(self._folder / "stdout", "w") as stdout:
            streams = {"stdin": subprocess.DEVNULL, "stdout": stdout, "stderr": subprocess.DEVNULL}
            self._process = subprocess.Popen(self._words, cwd=self._folder, **streams)
        self._descriptor = os.pidfd_open(self._process.pid)

    def fileno(self):
        """Readable once the process has ended."""
        return self._descriptor

    def cpu(self):
        return sum(psutil.Process(self._process.pid).cpu_times()[:2])

    def end(self):
        """Kill it if it still runs. Return its CPU time, and what it found."""
        os.kill(self._process.pid, 9)
        _, status, usage = os.wait4(self._process.pid, 0)
        self._process.returncode = os.waitstatus_to_exitcode(status)
        os.close(self._descriptor)
        printed = (self._folder / "stdout").read_text(errors="replace").splitlines()
        evidence = "\n".join(filter(re.compile(self.solver.evidence).search, printed))
        return usage.ru_utime + usage.ru_stime, self.solver.read(self._process.returncode, evidence)


def race(configurations, instance, limit):
    """Run pairs of a solver and its parameters side by side, until one answers or they have had `limit` of CPU."""
    with ExitStack() as stack:
        folders = [Path(stack.enter_context(tempfile.TemporaryDirectory())) for _ in configurations]
        runs = [BareRun(*each, instance, folder) for each, folder in zip(configurations, folders, strict=True)]
        began = time.perf_counter()
        for run in runs:
            run.start()
        spent, answer, value = 0.0, None, None
        while runs and not answer and (left := limit - spent - sum(run.cpu() for run in runs)) > 0:
            ended, _, _ = select.select(runs, [], [], max(left, 0.005))
            clock = time.perf_counter() - began
            if ended:
                runs.remove(ended[0])
                cpu, (answer, value, _) = ended[0].end()
                spent += cpu
        return Timing(clock, spent + sum(run.end()[0] for run in runs), answer, value)
