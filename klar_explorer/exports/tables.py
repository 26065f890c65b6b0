"""Tables as CSV and Excel."""

import io
import re
import sys
from datetime import date
from pathlib import Path

import pandas as pd

from kg_core.errors import UserError
from kg_core.locations import suffix_of

# A spreadsheet runs a cell that starts with one of these as a formula.
_FORMULA_START = r"^([=+\-@\t\r])"
_SHEET_ROWS = 1_048_575


def to_csv(table: pd.DataFrame) -> str:
    """Text that would start a formula gets a leading apostrophe; nothing else is changed."""
    text = {
        column: values.str.replace(_FORMULA_START, r"'\1", regex=True)
        for column, values in table.items()
        if pd.api.types.is_string_dtype(values)
    }
    return table.assign(**text).to_csv(index=False, lineterminator="\n")


def to_csv_file(table: pd.DataFrame) -> bytes:
    """With the byte-order mark that Excel needs to read a name such as 17β-estradiol, if there is one."""
    text = to_csv(table)
    return text.encode("ascii" if text.isascii() else "utf-8-sig")


def to_excel(table: pd.DataFrame) -> bytes:
    """Text is stored and formatted as text, so SEPT7 is no date and =A1 no formula, even once edited."""
    from xlsxwriter import Workbook

    if len(table) > _SHEET_ROWS:
        raise UserError(f"A sheet holds {_SHEET_ROWS:,} rows, and this table has {len(table):,}. Use CSV.")
    with Workbook(file := io.BytesIO(), {"in_memory": True}) as workbook:
        sheet = workbook.add_worksheet("KLaR Explorer")
        as_text, bold = workbook.add_format({"num_format": "@"}), workbook.add_format({"bold": True})
        for at, (name, values) in enumerate(table.items()):
            is_text = pd.api.types.is_string_dtype(values)
            sheet.set_column(at, at, 22 if is_text else len(str(name)) + 4, as_text if is_text else None)
            sheet.write_string(0, at, name, bold)
            write = sheet.write_string if is_text else sheet.write
            for row, value in enumerate(values.tolist(), start=1):
                if value is not pd.NA and value == value and value != "":  # NaN is not itself
                    write(row, at, value)
        sheet.freeze_panes(1, 0)
        sheet.autofilter(0, 0, len(table), len(table.columns) - 1)
    return file.getvalue()


def render_table(table: pd.DataFrame, suffix: str) -> bytes:
    return to_excel(table) if suffix == "xlsx" else to_csv_file(table)


def save_table(table: pd.DataFrame, path: str | Path | None) -> None:
    """As Excel if the name ends in .xlsx, and otherwise as CSV. With no path, to standard output."""
    if path is None:
        sys.stdout.buffer.write(to_csv(table).encode())
    else:
        Path(path).write_bytes(render_table(table, suffix_of(path)))


def file_stem(graph: str, checkpoint: str, *subject: str) -> str:
    parts = filter(None, [graph, *subject, checkpoint, date.today().isoformat()])
    return "_".join(re.sub(r"\W+", "-", part).strip("-")[:60] for part in parts)
