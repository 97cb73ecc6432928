"""The entry point of the `alors` command."""

import gc
import os
import sys

_INTERRUPTED = 130  # What a shell reports for a command that Ctrl-C ended.


def main() -> None:
    try:
        if sys.argv[1:2] == ["solve"]:
            _solve()
        else:
            _command()
    except KeyboardInterrupt:
        sys.exit(_INTERRUPTED)


def _command() -> None:
    from alors import cli  # Ctrl-C may come while this is imported.

    cli.main(prog_name="alors")


def _solve() -> None:
    """`alors solve` stands in for a solver, so it spares what it can of Python's start and end."""
    gc.disable()  # Imports make many objects, and little garbage.
    _import_numpy_without_threads()
    import alors.cli.solve  # noqa: F401
    from alors.running.supervisor import Supervisor

    gc.freeze()
    gc.enable()
    Supervisor.may_fork = True
    try:
        _command()
    except SystemExit as end:
        sys.stdout.flush()
        sys.stderr.flush()
        os._exit(int(end.code or 0))


def _import_numpy_without_threads() -> None:
    """A plan is too small to need them. The solvers get the user's own setting."""
    is_unset = "OPENBLAS_NUM_THREADS" not in os.environ
    os.environ.setdefault("OPENBLAS_NUM_THREADS", "1")
    import numpy  # noqa: F401

    if is_unset:
        del os.environ["OPENBLAS_NUM_THREADS"]


if __name__ == "__main__":
    main()
