"""What the solvers of linear and mixed integer programs share: the LP and MPS formats."""

import re

from alors.portfolios.known.instances import CheckedSolver, ending, text_of

_TAIL = 10_000  # Characters in which an LP file's last word must stand.
_LP_END = re.compile(r"(?:^|\s)end\s*(?:\\.*\s*)*+\Z", re.IGNORECASE)
_SENSE = re.compile(r"OBJSENSE\s+(?:\*.*\s+)*(MAX|MIN)\w*[ \t]*\n", re.IGNORECASE)
_SHORT_HEADING = re.compile(r"\n(bin|gen|semis?|such that|st\.)[ \t]*(?=\n)", re.IGNORECASE)
_HEADINGS = {"bin": "binaries", "gen": "generals", "such that": "subject to", "st.": "subject to"}
_EMPTY_SECTION = re.compile(r"\nsemi-continuous\s*(?=\nend\b)", re.IGNORECASE)


class MipSolver(CheckedSolver):
    """All of these solvers take an LP file that is cut short for a smaller program, and solve that."""

    def flaw(self, instance: str) -> str | None:
        if ending(instance) == ".lp" and not _LP_END.search(text_of(instance)[-_TAIL:]):
            return "the file is cut short: an LP file ends with the word End"
        if ending(instance) == ".mps" and text_of(instance).rfind("\nENDATA") < 0:
            return "the file is cut short: an MPS file ends with the word ENDATA"
        return None


def in_old_dialect(instance: str) -> tuple[str, bool]:
    """The text as CBC and GLPK understand it, and whether they must be told to maximise.

    They know no OBJSENSE in MPS, and take some headings that HiGHS writes in LP for variables.
    """
    text = text_of(instance)
    if ending(instance) == ".lp":
        spelt_out = _SHORT_HEADING.sub(lambda found: "\n" + _HEADINGS.get(found[1].lower(), "semi-continuous"), text)
        return (text if spelt_out == text else _EMPTY_SECTION.sub("", spelt_out)), False
    start = 0 if text.startswith("OBJSENSE") else text.find("\nOBJSENSE") + 1
    sense = _SENSE.match(text, start)
    return (text[:start] + text[sense.end() :], sense[1].upper() == "MAX") if sense else (text, False)
