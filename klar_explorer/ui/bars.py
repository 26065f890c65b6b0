"""The small bars that split a score. Plotly would take a fifth of each click to redraw them."""

import html
from collections.abc import Mapping, Sequence

import pandas as pd
import streamlit as st

from klar_explorer.models.model import MODEL_NAMES
from klar_explorer.ui.charts import BLUE, ORANGE


def show_parts(shares: pd.DataFrame) -> None:
    totals = shares.groupby("model")["share"].sum().sort_values(ascending=False)
    _show([MODEL_NAMES[name] for name in totals.index], {"": _bars(totals.tolist())})


def show_routing(experts: pd.DataFrame) -> None:
    labels = "Expert " + experts["expert"].astype(str)
    if experts["relation"].nunique() > 1:
        labels += " for " + experts["relation"] + experts["relation_weight"].map(" (×{:.2f})".format)
    columns = {
        "Routing weight": _bars(experts["routing_weight"].tolist(), reach=1),
        f"Share of KLaR's {experts['share'].sum():.2f}": _bars(experts["share"].tolist()),
    }
    _show(labels.tolist(), columns)


def _bars(values: Sequence[float], *, reach: float = 0) -> list[str]:
    """Each value and its bar, on one scale that takes in zero and `reach`."""
    low = min(0, *values)
    span = max(reach, *values) - low or 1
    return [
        f'<span style="text-align: right">{value:.2f}</span>'
        f'<span style="height: 18px; margin-left: {(min(value, 0) - low) / span:.1%}; '
        f'width: {abs(value) / span:.1%}; background: {ORANGE if value < 0 else BLUE}"></span>'
        for value in values
    ]


def _show(labels: Sequence[str], columns: Mapping[str, list[str]]) -> None:
    headings = "".join(f'<span style="grid-column: span 2">{html.escape(own)}</span>' for own in columns)
    rows = "".join(
        f"<span>{html.escape(label)}</span>{''.join(bars)}"
        for label, *bars in zip(labels, *columns.values(), strict=True)
    )
    st.html(
        '<div style="display: grid; gap: 8px; align-items: center; font-size: 13px; grid-template-columns: '
        f'fit-content(40%) repeat({len(columns)}, max-content 1fr)">'
        f"{f'<span></span>{headings}' * any(columns)}{rows}</div>"
    )
