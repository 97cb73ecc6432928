"""From a file to judged runs."""

from alors.tables.files import Source, read_content
from alors.tables.questions import Inquiry
from aslib_loaders.tables.formats.recognition import recognise
from aslib_loaders.tables.judging.disputes import with_disputes_settled
from aslib_loaders.tables.judging.qualities import as_qualities
from aslib_loaders.tables.judging.repetitions import with_repetitions
from aslib_loaders.tables.judging.runtimes import as_runtimes
from aslib_loaders.tables.judging.spellings import with_one_spelling
from aslib_loaders.tables.judging.summaries import without_grand_totals, without_summaries
from aslib_loaders.tables.reading import Reading
from aslib_loaders.tables.runs import CELL, RunTable, apply


def stated_runs(source: Source, sheet: str | None, given: Reading, inquiry: Inquiry) -> RunTable:
    """The runs of a table, after the steps that hold for any measure."""
    proposal = recognise(read_content(source, "the table of runs", sheet), given, inquiry)
    found = apply(with_one_spelling(without_grand_totals(proposal)))
    found = with_disputes_settled(without_summaries(found))
    for key in CELL:
        found.table.note_similar_names(found.names(key), f"{key}s")
    return found


def judged(found: RunTable) -> RunTable:
    """The runs under their objective, which is a runtime if the reading has a cutoff."""
    cutoff = found.reading.cutoff
    return with_repetitions(as_qualities(found) if cutoff is None else as_runtimes(found, cutoff))
