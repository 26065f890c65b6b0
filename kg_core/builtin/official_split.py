"""Reads graphs that come as three files of triples."""

from collections.abc import Sequence

import pandas as pd

from kg_core.assembly import EDGE_COLUMNS
from kg_core.builtin.source import RemoteFile
from kg_core.graph import Part
from kg_core.tables import read_headless


def read_official_split(files: Sequence[RemoteFile]) -> pd.DataFrame:
    """The edges of the training, validation and test files, in that order, with their part."""
    tables = [
        read_headless(file.local, EDGE_COLUMNS).assign(part=int(part))
        for part, file in zip(Part, files, strict=True)
    ]
    return pd.concat(tables, ignore_index=True)
