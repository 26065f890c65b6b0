"""Reads a user's text or Excel file as rows of text, without reinterpreting a cell."""

import csv
import io
import zipfile
from collections.abc import Iterator
from pathlib import PurePath

from charset_normalizer import from_bytes
from python_calamine import CalamineError, CalamineWorkbook

from kg_core.errors import UserError

WORKBOOK_SUFFIXES = (".xlsx", ".xls", ".ods")
MAX_BYTES = 20_000_000
MAX_UNPACKED_BYTES = 10 * MAX_BYTES
Rows = list[list[str]]


def readings_of(data: bytes, file_name: str) -> Iterator[Rows]:
    """Each sheet of a workbook, or a text under each delimiter. Only the content can say which is meant."""
    if len(data) > MAX_BYTES:
        raise UserError(f"{file_name} is larger than {MAX_BYTES // 10**6} MB.")
    read = _sheets if PurePath(file_name).suffix.lower() in WORKBOOK_SUFFIXES else _delimited
    try:
        for rows in read(data):
            yield [[cell.strip() for cell in row] for row in rows if "".join(row).strip()]
    except (CalamineError, csv.Error, zipfile.BadZipFile, ValueError) as error:
        raise UserError(f"{file_name} cannot be read: {error}.") from error


def _sheets(data: bytes) -> Iterator[Rows]:
    if zipfile.is_zipfile(io.BytesIO(data)):
        unpacked = sum(member.file_size for member in zipfile.ZipFile(io.BytesIO(data)).infolist())
        if unpacked > MAX_UNPACKED_BYTES:
            raise ValueError(f"it unpacks to more than {MAX_UNPACKED_BYTES // 10**6} MB")
    workbook = CalamineWorkbook.from_filelike(io.BytesIO(data))
    for name in workbook.sheet_names:
        # A workbook holds the id 5468 as the number 5468.0.
        yield [
            [str(cell).removesuffix(".0") if isinstance(cell, float) else str(cell) for cell in row]
            for row in workbook.get_sheet_by_name(name, load_merged_cells=False).to_python()
        ]


def _delimited(data: bytes) -> Iterator[Rows]:
    text = from_bytes(data, cp_isolation=["utf_8", "utf_16", "cp1252"], threshold=1).best()
    if text is None or "\0" in str(text):
        raise ValueError("it is not text. Save it as CSV, TSV, plain text or Excel")
    for delimiter in "\t,;":
        yield list(csv.reader(io.StringIO(str(text), newline=""), delimiter=delimiter, skipinitialspace=True))
