"""Reads a user's text, gzip, Excel or Parquet file as rows of text, without reinterpreting a cell."""

import csv
import gzip
import io
import zipfile
import zlib
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from functools import partial
from itertools import islice
from pathlib import Path
from typing import IO, Any, NamedTuple

import pyarrow as pa
import pyarrow.compute as pc
from charset_normalizer import from_bytes
from pyarrow.parquet import ParquetFile
from python_calamine import CalamineError, CalamineWorkbook

from kg_core.errors import UserError

WORKBOOK_SUFFIXES = (".xlsx", ".xls", ".ods")
SUFFIXES = (".csv", ".tsv", ".txt", ".sif", ".gz", ".parquet", *WORKBOOK_SUFFIXES)
_BLOCK = 2**23
_MAX_INFLATION = 300  # tables unpack to 5 to 30 times their size
_FAULTS = (
    CalamineError,
    csv.Error,
    zipfile.BadZipFile,
    gzip.BadGzipFile,
    zlib.error,
    EOFError,
    pa.ArrowException,
)
Row = list[str]


class Limits(NamedTuple):
    megabytes: int
    unpacked_megabytes: int
    rows: int


@dataclass(frozen=True)
class InputFile:
    name: str
    size: int
    open: Callable[[], IO[bytes]]

    @classmethod
    def at(cls, path: str | Path) -> "InputFile":
        path = Path(path)
        return cls(path.name, path.stat().st_size, lambda: path.open("rb"))

    @classmethod
    def holding(cls, data: bytes, name: str) -> "InputFile":
        return cls(name, len(data), lambda: io.BytesIO(data))


@dataclass(frozen=True)
class Sheet:
    """One way to read a file: a sheet of a workbook, or a text under one delimiter."""

    file_name: str
    title: str  # empty but in a workbook
    length: int  # about how many rows
    read: Callable[[], Iterator[Row]]

    @property
    def name(self) -> str:
        return f"{self.file_name}, sheet {self.title}" if self.title else self.file_name

    def rows(self) -> Iterator[Row]:
        """With the blank ones, so that the nth is row n in a spreadsheet."""
        with _naming(self.name):
            yield from self.read()

    def head(self, count: int) -> list[Row]:
        """Trimmed. It ends early at a fault, which under the wrong delimiter means nothing."""
        rows = []
        try:
            for row in islice(self.rows(), count):
                rows.append([cell.strip() for cell in row])
        except _RowError:
            rows.append([])
        return rows


class _RowError(UserError):
    pass


def sheets_of(file: InputFile, limits: Limits) -> list[Sheet]:
    """Only the content can say which is meant."""
    if file.size > limits.megabytes * 10**6:
        raise UserError(f"{file.name} is larger than {limits.megabytes:,} MB.")
    suffix = Path(file.name).suffix.lower()
    reader = _workbook if suffix in WORKBOOK_SUFFIXES else _parquet if suffix == ".parquet" else _text
    with _naming(file.name):
        return reader(file, limits)


@contextmanager
def _naming(name: str) -> Iterator[None]:
    try:
        yield
    except UnicodeError as error:
        raise UserError(f"{name} mixes text encodings. Save it as UTF-8.") from error
    except _FAULTS as error:
        raise UserError(f"{name} cannot be read: {error}.") from error


def _check(file: InputFile, limits: Limits, *, unpacked: int = 0, rows: int = 0) -> None:
    if unpacked > limits.unpacked_megabytes * 10**6:
        raise UserError(f"{file.name} unpacks to more than {limits.unpacked_megabytes:,} MB.")
    if unpacked > max(_MAX_INFLATION * file.size, 8 * _BLOCK):
        raise UserError(
            f"{file.name} unpacks to more than {_MAX_INFLATION} times its size, as no table does."
        )
    if rows > limits.rows:
        raise UserError(f"{file.name} has more than {limits.rows:,} rows.")


def _text(file: InputFile, limits: Limits) -> list[Sheet]:
    @contextmanager
    def unpacked() -> Iterator[Any]:
        with file.open() as stream:
            yield gzip.GzipFile(fileobj=stream) if file.name.lower().endswith(".gz") else stream

    with unpacked() as stream:
        start = block = stream.read(_BLOCK)
        size = lines = 0
        while block:
            size, lines = size + len(block), lines + block.count(b"\n")
            _check(file, limits, unpacked=size, rows=lines)
            block = stream.read(_BLOCK)
    sample = start if size == len(start) else start[: start.rfind(b"\n")]
    guess = from_bytes(sample, cp_isolation=["utf_8", "utf_16", "cp1252"], threshold=1).best()
    if guess is None or "\0" in str(guess):
        raise UserError(f"{file.name} is not text. Save it as CSV, TSV, Excel or Parquet, with that suffix.")

    def read(delimiter: str) -> Iterator[Row]:
        with unpacked() as stream:
            text = io.TextIOWrapper(stream, guess.encoding.replace("utf_8", "utf-8-sig"), newline="")
            if delimiter == "\t":
                yield from map(_split_at_tabs, text)
                return
            reader = csv.reader(text, delimiter=delimiter, skipinitialspace=True, strict=True)
            ended = 0
            try:
                for row in reader:
                    ended = reader.line_num
                    yield row
            except csv.Error as error:
                raise _RowError(
                    f"{file.name}, row {ended + 1:,}: a quotation mark is out of place."
                ) from error

    return [Sheet(file.name, "", lines + 1, partial(read, delimiter)) for delimiter in "\t,;|"]


def _split_at_tabs(line: str) -> Row:
    """Line by line, since many TSV files use quotation marks as plain text, and one would swallow rows."""
    if '"' in line:
        try:
            return next(csv.reader([line], delimiter="\t", strict=True))
        except csv.Error:
            pass
    return line.rstrip("\r\n").split("\t")


def _workbook(file: InputFile, limits: Limits) -> list[Sheet]:
    with file.open() as stream:
        if zipfile.is_zipfile(stream):
            _check(file, limits, unpacked=sum(own.file_size for own in zipfile.ZipFile(stream).infolist()))
        stream.seek(0)
        workbook = CalamineWorkbook.from_filelike(stream)

    def read(cells: list[list[Any]]) -> Iterator[Row]:
        for row in cells:  # a workbook holds the id 5468 as the number 5468.0
            yield [str(cell).removesuffix(".0") if isinstance(cell, float) else str(cell) for cell in row]

    sheets = []
    for title in workbook.sheet_names:
        cells = workbook.get_sheet_by_name(title, load_merged_cells=False).to_python(skip_empty_area=False)
        _check(file, limits, rows=len(cells))
        sheets.append(Sheet(file.name, title, len(cells), partial(read, cells)))
    return sheets


def _parquet(file: InputFile, limits: Limits) -> list[Sheet]:
    with file.open() as stream:
        about = ParquetFile(stream).metadata
    size = sum(about.row_group(group).total_byte_size for group in range(about.num_row_groups))
    _check(file, limits, unpacked=size, rows=about.num_rows)

    def as_text(column: pa.Array) -> list[str]:
        if pa.types.is_list(column.type) or pa.types.is_large_list(column.type):
            column = pc.binary_join(column.cast(pa.list_(pa.string())), "|")
        elif pa.types.is_nested(column.type):
            return [""] * len(column)
        return column.cast(pa.string()).fill_null("").to_pylist()

    def read() -> Iterator[Row]:
        with file.open() as stream:
            table = ParquetFile(stream)
            yield table.schema_arrow.names
            for batch in table.iter_batches(8192):
                yield from map(list, zip(*map(as_text, batch.columns), strict=True))

    return [Sheet(file.name, "", about.num_rows + 1, read)]
