"""The waterfall that splits a score, and the look that all charts share."""

import html
import textwrap

import pandas as pd
import plotly.graph_objects as go
import streamlit as st

from klar_explorer.models.model import MODEL_NAMES

BLUE, ORANGE, GREY = "#2286C3", "#E69F00", "#8a8f98"


def show_chart(figure: go.Figure, key: str | None = None) -> None:
    st.plotly_chart(figure, config={"displayModeBar": False}, key=key)


def preload() -> None:
    """A hidden chart, so that Plotly loads while the page is being read, and not at a later click."""
    with st.container(key="preload"):
        show_chart(go.Figure(go.Waterfall()))


def as_label(text: str, width: int = 200) -> str:
    """Plotly reads tags in a label."""
    return "<br>".join(html.escape(line, quote=False) for line in textwrap.wrap(text, width))


def sized(figure: go.Figure, height: int, *, top: int = 10, legend: bool = False) -> go.Figure:
    return figure.update_layout(
        showlegend=legend,
        legend={"orientation": "h", "yanchor": "bottom", "y": 1.02, "title": None},
        height=height,
        margin={"l": 0, "r": 10, "t": top, "b": 20},
    )


def waterfall_chart(shares: pd.DataFrame) -> go.Figure:
    models = shares[shares["model"] != "paths"].groupby("model", sort=False)["share"].sum()
    paths = shares[shares["model"] == "paths"]
    several = paths.loc[paths["relation"] != "", "relation"].nunique() > 1
    labels = [MODEL_NAMES[name] for name in models.index] + [
        as_label(f"It {row.meaning}{f' (for {row.relation})' * several}" if row.meaning else row.metapath, 75)
        for row in paths.itertuples()
    ]
    values = [*models, *paths["share"]]
    waterfall = go.Waterfall(
        x=[*values, 0],
        y=list(range(len(labels) + 1)),
        measure=["relative"] * len(values) + ["total"],
        text=[*(f"{value:+.2f}" for value in values), f"{sum(values):.2f}"],
        textposition="outside",
        cliponaxis=False,
        orientation="h",
        hoverinfo="none",
        increasing_marker_color=BLUE,
        decreasing_marker_color=ORANGE,
        totals_marker_color=GREY,
        connector_line={"color": GREY, "width": 1},
    )
    figure = go.Figure(waterfall).update_yaxes(
        autorange="reversed",
        tickvals=waterfall.y,
        ticktext=[*labels, "<b>Score</b>"],
        showgrid=False,
        zeroline=False,
    )
    return sized(figure, 50 + 35 * len(waterfall.y)).update_layout(margin_r=50)
