"""Tables of text as Markdown and LaTeX, in which users' names stay text."""

import re
from collections.abc import Callable

import pandas as pd

_MARKDOWN_SPECIAL = re.compile(r"[\\`*_\[\]<>|~&$]")
_LATEX_SPECIAL = str.maketrans(
    {character: f"\\{character}" for character in "&%$#_{}"}
    | {"\\": r"\textbackslash{}", "~": r"\textasciitilde{}", "^": r"\textasciicircum{}"}
    | {"<": r"\textless{}", ">": r"\textgreater{}", "|": r"\textbar{}"}
    | {"[": "{[}", "*": "{*}"}  # At the start of a row, these would be read as options of the line break before it.
)


def markdown_table(cells: pd.DataFrame, bold: pd.DataFrame | None = None) -> str:
    header, *body = _rows(cells, bold, lambda text: _MARKDOWN_SPECIAL.sub(r"\\\g<0>", text), "**{}**")
    rule = ["---", *["---:"] * cells.shape[1]]
    return "".join(f"| {' | '.join(row)} |\n" for row in [header, rule, *body])


def latex_table(cells: pd.DataFrame, bold: pd.DataFrame | None = None, summary_rows: int = 0) -> str:
    """A `tabular` with the rules of booktabs, one of which sets the last `summary_rows` rows apart."""
    rows = _rows(cells, bold, lambda text: text.translate(_LATEX_SPECIAL), "\\textbf{{{}}}")
    header, *body = (" & ".join(row) + r" \\" for row in rows)
    if summary_rows:
        body.insert(-summary_rows, r"\midrule")
    begin = rf"\begin{{tabular}}{{l{'r' * cells.shape[1]}}}"
    return "\n".join([begin, r"\toprule", header, r"\midrule", *body, r"\bottomrule", r"\end{tabular}", ""])


def _rows(
    cells: pd.DataFrame, bold: pd.DataFrame | None, escape: Callable[[str], str], bold_form: str
) -> list[list[str]]:
    """The header and the rows, each with its label first."""

    def escaped(value: object) -> str:
        return escape(" ".join(str(value).split()))

    texts = cells.map(escaped)
    if bold is not None:
        texts = texts.mask(bold.to_numpy(), texts.map(bold_form.format).to_numpy())
    header = [escaped(name) for name in [cells.index.name or "", *cells.columns]]
    return [header, *([escaped(label), *row] for label, *row in texts.itertuples())]
