"""Tables whose every column has a heading and a tooltip."""

from collections.abc import Mapping
from typing import Any

import pandas as pd
import streamlit as st

from klar_explorer.explaining.links import database_url, pubmed_papers
from klar_explorer.exports.glossary import COLUMNS, filled_columns

_LINKS = {"candidate_id": database_url, "pubmed": pubmed_papers}


def table_view(
    table: pd.DataFrame, columns: str, changes: Mapping[str, Mapping[str, Any]] | None = None
) -> tuple[pd.DataFrame, dict[str, Any]]:
    """Those of the named columns that hold anything, and their settings. `changes` override the glossary."""
    view, config = table[filled_columns(table, columns.split())], {}
    for name, values in view.items():
        column = COLUMNS[name]._replace(**(changes or {}).get(name, {}))
        shared: dict[str, Any] = {"label": column.heading, "help": column.meaning, "width": column.width}
        if name in _LINKS and all(urls := [_LINKS[name](own) for own in values if own]):
            # A link column can show only a part of its URL, so the text rides along as the fragment.
            linked = iter(urls)
            view[name] = [f"{next(linked)}#{own.replace('|', ',')}" if own else None for own in values]
            config[name] = st.column_config.LinkColumn(**shared, display_text=r"#([^#]*)$")
        elif column.format:
            config[name] = st.column_config.NumberColumn(**shared, format=column.format)
        else:
            config[name] = st.column_config.Column(**shared)
    return view, config


def show_table(
    table: pd.DataFrame, columns: str, changes: Mapping[str, Mapping[str, Any]] | None = None, **options: Any
) -> Any:
    view, config = table_view(table, columns, changes)
    options.setdefault("placeholder", "")
    return st.dataframe(view, column_config=config, hide_index=True, **options)


def height_for(table: pd.DataFrame, most_rows: int) -> int:
    return 35 * (min(len(table), most_rows) + 1) + 3
