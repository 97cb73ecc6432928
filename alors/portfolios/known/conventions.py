"""The ways to print an answer that whole fields share."""

import re

from alors.portfolios.known.adapter import NUMBER, Finding, last, last_value, no_answer

_STATUSES = {"SATISFIABLE": "sat", "UNSATISFIABLE": "unsat", "OPTIMUM FOUND": "optimum"}
_STATUS = r"^s +(SATISFIABLE|UNSATISFIABLE|OPTIMUM FOUND|UNKNOWN|UNSUPPORTED|INDETERMINATE)[ \t\r]*$"
_OBJECTIVE = rf"^o +({NUMBER})[ \t\r]*$"
_RESPONSE = r"^(sat|unsat|unknown|timeout)[ \t\r]*$"
_ERROR = r'^\(error ".*'
_ASKED_IN_VAIN = re.compile("(model|core|proof) is not available|construction is not enabled|[Cc]annot get")
_KILLED = 128  # A shell adds this to the number of the signal that ended its child.

COMPETITION_EVIDENCE = f"{_STATUS}|{_OBJECTIVE}"
SMT_EVIDENCE = f"{_RESPONSE}|{_ERROR}"
CONVENTIONAL_EVIDENCE = f"{COMPETITION_EVIDENCE}|{SMT_EVIDENCE}"


def read_conventions(exit_code: int | None, lines: str) -> Finding | None:
    """What any command's lines say, or None if they follow no convention. `CONVENTIONAL_EVIDENCE` picks the lines."""
    if re.search(COMPETITION_EVIDENCE, lines, re.MULTILINE):
        return read_competition(exit_code, lines)
    if re.search(SMT_EVIDENCE, lines, re.MULTILINE):
        return read_smt(exit_code, lines)
    return None


def read_competition(exit_code: int | None, lines: str) -> Finding:
    """The ``s`` and ``o`` lines of the SAT, MaxSAT and pseudo-Boolean competitions."""
    status, value = last(_STATUS, lines), last_value(_OBJECTIVE, lines)
    if status not in _STATUSES:
        return no_answer(exit_code, status and f"it answered {status}", value)
    return Finding(_STATUSES[status], value)


def read_smt(exit_code: int | None, lines: str) -> Finding:
    """SMT-LIB's responses. A script with several ``check-sat`` has the answer of its last, if all were answered.

    After an error a solver may go on without the faulty command, so that later answers are those of another formula.
    The exception is the error for asking a model after ``unsat``, or a core after ``sat``.
    """
    responses = re.findall(_RESPONSE, lines, re.MULTILINE)
    errors = [error for error in re.findall(_ERROR, lines, re.MULTILINE) if not _ASKED_IN_VAIN.search(error)]
    ended = exit_code is not None and 0 <= exit_code < _KILLED  # Or the script may have had more to check.
    if errors or not responses or not ended:
        return no_answer(exit_code, errors[0] if errors else None)
    if gave_up := {"unknown", "timeout"}.intersection(responses):
        return no_answer(exit_code, f"it answered {min(gave_up)}")
    return Finding(responses[-1])
