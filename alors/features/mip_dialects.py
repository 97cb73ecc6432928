"""What MPS and LP files may hold beyond the linear programs that HiGHS reads. It is counted, and taken out."""

import re
from typing import NamedTuple


class Extensions(NamedTuple):
    """How many constraints of each type a model has beyond linear ones."""

    sos_constraints: int = 0
    indicator_constraints: int = 0
    quadratic_constraints: int = 0


_MPS_SECTION = rb"(?m)^(?=[A-Z])"
_LP_SECTION = (
    rb"(?im)^(?=[ \t]*(?:subject to|such that|s\.?t\.?|lazy constraints|user cuts|bounds?|gen(?:erals?)?|integers?"
    rb"|bin(?:ary|aries)?|semi(?:s|-continuous)?|sos|end)(?:[ \t]*$|[ \t]+[\w.]+:))"
)
_NAME = rb"[^\s\d.+\-*^<>=:\[\]][^\s+\-*^<>=:\[\]]*"


def without_spaces_in_names(text: bytes) -> bytes:
    """Fixed MPS as free MPS."""
    lines = (line.ljust(47) for line in text.splitlines())
    return b"".join(_free_line(line) + b"\n" if line.startswith(b" ") else line + b"\n" for line in lines)


def _free_line(line: bytes) -> bytes:
    """The names in fixed MPS stand in columns 5 to 12, 15 to 22 and 40 to 47."""
    first, second, third = (line[start : start + 8].strip().replace(b" ", b"_").ljust(8) for start in (4, 14, 39))
    return line[:4] + first + line[12:14] + second + line[22:39] + third + line[47:]


def linear_mps(text: bytes) -> tuple[bytes, Extensions]:
    """The linear part of an MPS file. An indicator constraint stays as a row."""
    text = re.sub(rb"(?<=[\d.])[ \t]+\$ [^\n]*", b"", text)  # A comment after a number, which GLPK writes.
    sections = [(section.split(None, 1)[0], section) for section in re.split(_MPS_SECTION, text) if section.strip()]
    sets = b"".join(section for name, section in sections if name in (b"SOS", b"SETS"))
    indicators = b"".join(section for name, section in sections if name == b"INDICATORS")
    others = (b"SOS", b"SETS", b"INDICATORS", b"QCMATRIX")
    return b"".join(_unless(name in others, section) for name, section in sections), Extensions(
        len(re.findall(rb"\n[ \t]+S[12]\b", sets)),
        len(re.findall(rb"\n[ \t]+IF\b", indicators)),
        sum(name == b"QCMATRIX" for name, _ in sections),
    )


def linear_lp(text: bytes) -> tuple[bytes, Extensions]:
    """The linear part of an LP file. An indicator constraint and a lazy one stay as rows."""
    text = re.sub(rb"\\[^\n]*", b"", text)
    text = re.sub(rb"(?<=[\w\]])\[([^\s\[\]*^]*)\]", rb"{\1}", text)  # Names such as x[1,2], which Gurobi writes.
    objective, *sections = re.split(_LP_SECTION, text)
    sets = sum(len(re.findall(rb"(?i)\bS[12]\s*::", section)) for section in sections)
    rest = b"".join(_unless(section.lower().split()[0] == b"sos", section) for section in sections)
    rest = re.sub(rb"(?im)^[ \t]*(?:lazy constraints|user cuts)[ \t]*$", b"", rest)
    rest, indicators = re.subn(rb"(?<![^\s:])" + _NAME + rb"\s*=\s*[01]\s*->", b"", rest)
    rest, quadratic = re.subn(rb"\[([^\[\]]*)\](?:\s*/\s*2)?", _variables_alone, rest)
    return objective + rest, Extensions(sets, indicators, quadratic)


def _unless(dropped: bool, section: bytes) -> bytes:
    """A section that is dropped leaves empty lines, so that messages give the right numbers for later ones."""
    return b"\n" * section.count(b"\n") if dropped else section


def _variables_alone(quadratic_terms: re.Match[bytes]) -> bytes:
    """Terms that are zero, and keep these terms' variables in the model."""
    names = re.findall(rb"[\d.]+(?:[eE][-+]?\d+)?|(" + _NAME + rb")", quadratic_terms[1])
    return b" + ".join(b"0 " + name for name in dict.fromkeys(names) if name)
