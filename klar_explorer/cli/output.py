"""Where a command's table goes: to a file, to a terminal to read, or to a pipe as CSV."""

import sys
from pathlib import Path

import pandas as pd

from kg_core.errors import UserError
from kg_core.locations import suffix_of
from klar_explorer.exports.tables import save_table
from klar_explorer.file_formats import LISTING_FORMATS, TABLE_FORMATS
from klar_explorer.terminal import print_frame


def deliver(table: pd.DataFrame, out: Path | None, read: str = "") -> None:
    """A terminal gets only the columns named in `read`, if any are."""
    if out and is_for_one_query(out):
        raise UserError(f"{out} cannot hold this table. Give a name that ends in .csv or .xlsx.")
    if out is None and sys.stdout.isatty():
        print_frame(table[[name for name in read.split() or table if name in table]])
    else:
        save_table(table, out)


def is_for_one_query(path: Path) -> bool:
    return suffix_of(path) in LISTING_FORMATS.keys() - TABLE_FORMATS
