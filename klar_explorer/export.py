"""Tables as files."""

import re
import sys
from pathlib import Path

import pandas as pd

# A spreadsheet runs a cell that starts with one of these as a formula.
_FORMULA_START = r"^([=+\-@\t\r])"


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


def write_csv(table: pd.DataFrame, path: Path | None) -> None:
    """To the file, or else to standard output."""
    if path:
        path.write_bytes(to_csv_file(table))
    else:
        sys.stdout.buffer.write(to_csv(table).encode())


def file_name(*parts: str) -> str:
    return "_".join(re.sub(r"\W+", "-", part).strip("-")[:60] for part in parts) + ".csv"
