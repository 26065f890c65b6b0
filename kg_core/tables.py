"""Reads delimited text without reinterpreting it."""

import zlib
from collections.abc import Sequence
from pathlib import Path
from typing import Any

import pandas as pd

from kg_core.errors import UserError


def read_table(path: Path, columns: Sequence[str], **options: Any) -> pd.DataFrame:
    """The named columns as text, so that the gene NAN and the id 007 survive. Tab-separated by default."""
    options = {"sep": "\t", "dtype": str, "na_filter": False} | options
    try:
        return pd.read_csv(path, **options)[list(columns)]
    except (ValueError, KeyError, OSError, EOFError, zlib.error) as error:
        raise UserError(f"{path} cannot be read: {str(error).strip()}") from error


def read_headless(path: Path, columns: Sequence[str], **options: Any) -> pd.DataFrame:
    """A table with no header and exactly these columns, all filled."""
    table = read_table(path, columns, header=None, names=columns, **options)
    # pandas makes an index of surplus columns and pads short rows.
    if table.empty or not isinstance(table.index, pd.RangeIndex) or (table == "").any(axis=None):
        raise UserError(f"{path} cannot be read: every row must have just {', '.join(columns)}.")
    return table


def lists_by(keys: pd.Series, values: pd.Series) -> dict[Any, list[str]]:
    """The values of each key; many times faster than `groupby().agg(list)`."""
    grouped: dict[Any, list[str]] = {}
    for key, value in zip(keys.tolist(), values.tolist(), strict=True):
        grouped.setdefault(key, []).append(value)
    return grouped
