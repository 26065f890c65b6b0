"""Reads the columns of a layout. Every row is taken, counted in the report, or refused by its number."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from itertools import islice
from operator import itemgetter

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from kg_core.arrays import Ints
from kg_core.errors import UserError
from kg_core.importing.layout import Layout
from kg_core.importing.report import Report
from kg_core.progress import Progress
from kg_core.sheets import Row

_ROWS_PER_BATCH = 2**13  # small, so that the garbage collector never sees a batch grow old
MAX_CELL_LENGTH = 2000
_LISTS = ("synonyms", "aliases", "pubmed")


@dataclass(frozen=True)
class Cells:
    name: str
    columns: dict[str, pa.ChunkedArray]  # by role, trimmed
    numbers: Ints  # of the rows

    def __len__(self) -> int:
        return len(self.numbers)

    def column(self, role: str, default: str = "") -> pa.ChunkedArray:
        return (
            self.columns[role] if role in self.columns else pa.chunked_array([pa.repeat(default, len(self))])
        )

    def where(self, row: int) -> str:
        return f"{self.name}, row {self.numbers[row]:,}"


def read_cells(
    layout: Layout, required: Sequence[str], report: Report, *, skip_bad: bool, progress: Progress
) -> Cells:
    sheet, roles = layout.sheet, layout.columns
    chunks: dict[str, list[pa.Array]] = {role: [] for role in roles}
    numbers, skipped, repeated = [], [], []

    def refuse(number: int, problem: str) -> None:
        if not skip_bad:
            raise UserError(
                f"{sheet.name}, row {number:,}: {problem}. Mend it, or import with --skip-bad-rows."
            )
        skipped.append(f"row {number:,}: {problem}")

    for first, rows in _batches(layout):
        kept, shifted = np.ones(len(rows), dtype=bool), set()
        for at in np.flatnonzero(np.fromiter(map(len, rows), int) != layout.width).tolist():
            if "".join(rows[at][layout.width :]).strip():
                shifted.add(at)
            rows[at] = rows[at] + [""] * (layout.width - len(rows[at]))
        columns = {
            role: pc.utf8_trim_whitespace(pa.array(map(itemgetter(at), rows), pa.string(), size=len(rows)))
            for role, at in roles.items()
        }
        for at in sorted(shifted.union(_doubtful(layout, columns, required))):
            row, kept[at] = [cell.strip() for cell in rows[at]], False
            if row == layout.header:
                repeated.append(f"row {first + at:,}")
            elif at in shifted:
                refuse(
                    first + at,
                    f"it has {len(row)} cells, not {layout.width}, so a name may need quotation marks",
                )
            elif problem := any(row) and _problem(row, roles, required):
                refuse(first + at, problem)
            else:
                kept[at] = any(row)
        for role, column in columns.items():
            chunks[role].append(column if kept.all() else column.filter(kept))
        numbers.append((first + np.flatnonzero(kept)).astype(np.int32))
        progress(f"Reading {sheet.name}", first + len(rows) - 1, max(sheet.length, first + len(rows)))
    if not sum(map(len, numbers)):
        raise UserError(f"{sheet.name} has no usable rows below its header.")
    taken = np.concatenate(numbers)
    _report_layout(layout, len(taken), report)
    report.add(f"Repeats of the header in {sheet.name}, left out", len(repeated), repeated)
    report.add(f"Bad rows in {sheet.name}, left out", len(skipped), skipped, check=True)
    chunks |= {role: [pa.repeat(value, len(taken))] for role, value in layout.fixed.items()}
    return Cells(sheet.name, {role: pa.chunked_array(own) for role, own in chunks.items()}, taken)


def _report_layout(layout: Layout, count: int, report: Report) -> None:
    name, headings = layout.sheet.name, layout.header or [f"column {at + 1}" for at in range(layout.width)]
    roles = [f"{role} is {headings[at]}" for role, at in layout.columns.items()]
    roles += [f"{role} is always {value}" for role, value in layout.fixed.items()]
    report.add(f"Rows read from {name}", count, [", ".join(roles)])
    report.add(
        f"Rows above the table in {name}, left out", len(layout.above), map("row {}".format, layout.above)
    )
    report.add(
        f"Other sheets of {layout.sheet.file_name}, left out",
        len(layout.other_sheets),
        layout.other_sheets,
        check=True,
    )
    unused = [
        heading
        for at, heading in enumerate(layout.header or ())
        if heading and at not in layout.columns.values()
    ]
    # One of them may be the relation, under a heading that is not known.
    unrelated = "head" in layout.columns and "relation" not in layout.columns | layout.fixed
    report.add(f"Columns of {name} that are not used", len(unused), unused, check=unrelated)


def _batches(layout: Layout) -> Iterator[tuple[int, list[Row]]]:
    """With the number of each one's first row."""
    rows, first = islice(layout.sheet.rows(), layout.start, None), layout.start + 1
    while batch := list(islice(rows, _ROWS_PER_BATCH)):
        yield first, batch
        first += len(batch)


def _doubtful(layout: Layout, columns: dict[str, pa.Array], required: Sequence[str]) -> list[int]:
    """The few rows that need a closer look."""
    doubts = [pc.equal(columns[role], "") for role in required if role in columns]
    doubts += [
        pc.greater(pc.binary_length(own), MAX_CELL_LENGTH)
        for role, own in columns.items()
        if role not in _LISTS
    ]
    if layout.header:
        doubts.append(pc.equal(columns[required[0]], layout.header[layout.columns[required[0]]]))
    return [at for doubt in doubts for at in pc.indices_nonzero(doubt).to_pylist()]


def _problem(row: Row, roles: dict[str, int], required: Sequence[str]) -> str:
    for role, at in roles.items():
        if role in required and not row[at]:
            return f"it has no {role}"
        if role not in _LISTS and len(row[at]) > MAX_CELL_LENGTH:
            return f"its {role} has more than {MAX_CELL_LENGTH:,} characters"
    return ""
