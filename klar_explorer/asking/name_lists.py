"""Finds the names in pasted text or in a file. The graph's own names show how it is laid out."""

import re
from collections.abc import Iterator
from itertools import islice

from kg_core.arrays import Bools
from kg_core.errors import UserError
from kg_core.search import NameIndex
from kg_core.sheets import InputFile, Limits, Row, sheets_of
from kg_core.spelling import normalise

LIST_LIMITS = Limits(megabytes=20, unpacked_megabytes=200, rows=1_000_000)
_SAMPLED_ROWS = 300
_SEPARATORS = (r"[\t;]", r"[\t;,]", r"[\s;,]")
_HEADING = re.compile(
    r"((gene|symbol|name|id|identifier|disease|disorder|drug|compound|phenotype|symptom|term|hpo|hgnc|entrez|ncbi"
    r"|omim|protein|target|candidate|query|entity|input|label|official|approved|external|my|list|of)s? ?)+"
)


def names_in_text(text: str, index: NameIndex, among: Bools | None = None) -> list[str]:
    """A line is one name, unless it is no name and most of its pieces are: names can hold commas."""
    lines = _below_heading([line.strip() for line in text.splitlines() if line.strip()], index, among)
    cuts = {line: [line] for line in lines}
    unknown = [
        line for line, found in zip(cuts, index.exact_all(list(cuts), among), strict=True) if not found
    ]
    for separator in _SEPARATORS:
        tried = {
            line: [piece.strip() for piece in re.split(separator, line) if piece.strip()] for line in unknown
        }
        pieces = list({piece for own in tried.values() if len(own) > 1 for piece in own})
        known = {piece for piece, found in zip(pieces, index.exact_all(pieces, among), strict=True) if found}
        for line, own in tried.items():
            # Spaces and commas occur within names, so half of two pieces is not enough.
            matched = sum(piece in known for piece in own)
            if 2 * matched > len(own) or (matched and separator == _SEPARATORS[0]):
                cuts[line] = own
        unknown = [line for line in unknown if cuts[line] == [line]]
    return [name for line in lines for name in cuts[line]]


def names_in_file(file: InputFile, index: NameIndex, among: Bools | None = None) -> list[str]:
    """The column with the most names that the graph knows, from below its heading."""

    def known(column: list[str]) -> tuple[int, int]:
        cells = list(dict.fromkeys(column[:_SAMPLED_ROWS]))
        found = [cell for cell, own in zip(cells, index.exact_all(cells, among), strict=True) if own]
        # Row numbers and counts can pass for Entrez ids, so words count first.
        return sum(not cell.isdigit() for cell in found), len(found)

    def columns(rows: list[Row]) -> Iterator[list[str]]:
        if len(rows) == 1:
            yield names_in_text("\t".join(rows[0]), index, among)
        for at in range(max(map(len, rows), default=0)):
            yield [name for row in rows if at < len(row) and (name := " ".join(row[at].split()).strip(",;"))]

    sheets = sheets_of(file, LIST_LIMITS)
    heads = [list(filter(any, sheet.head(_SAMPLED_ROWS))) for sheet in sheets]
    tried = [
        (known(own), -number, -at)
        for number, rows in enumerate(heads)
        for at, own in enumerate(columns(rows))
    ]
    if not tried:
        raise UserError(f"{file.name} holds no names.")
    _, number, at = max(tried)
    rows = [row for row in sheets[-number].rows() if "".join(row).strip()]
    best = next(islice(columns(rows), -at, None))
    return _below_heading(best, index, among)


def _below_heading(names: list[str], index: NameIndex, among: Bools | None) -> list[str]:
    """A heading such as "Gene symbol" goes, with any title above it, if no known name comes first."""
    first = names[:10]
    rows = zip(normalise(first).to_pylist(), index.exact_all(first, among), strict=True)
    start = 0
    for at, (term, found) in enumerate(rows):
        if _HEADING.fullmatch(term):
            start = at + 1
        elif found:
            break
    return names[start:]
