"""The charts that split a score, and the look that all charts share."""

import html
import textwrap

import pandas as pd
import plotly.graph_objects as go
import streamlit as st
from plotly.subplots import make_subplots

from klar_explorer.models.model import MODEL_NAMES

BLUE, ORANGE, GREY = "#2286C3", "#E69F00", "#8a8f98"


def show_chart(figure: go.Figure, key: str | None = None) -> None:
    st.plotly_chart(figure, config={"displayModeBar": False}, key=key)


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


def parts_chart(shares: pd.DataFrame) -> go.Figure:
    totals = shares.groupby("model")["share"].sum().sort_values(ascending=False)
    figure = go.Figure(_bars([MODEL_NAMES[name] for name in totals.index], totals.tolist()))
    return sized(figure.update_yaxes(autorange="reversed"), 50 + 30 * len(totals), top=0)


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


def routing_chart(experts: pd.DataFrame) -> go.Figure:
    labels = "Expert " + experts["expert"].astype(str)
    if experts["relation"].nunique() > 1:
        labels += " for " + experts["relation"] + experts["relation_weight"].map(" (×{:.2f})".format)
    titles = ("Routing weight", f"Share of KLaR's {experts['share'].sum():.2f}")
    figure = make_subplots(cols=2, shared_yaxes=True, subplot_titles=titles)
    for column, name in enumerate(("routing_weight", "share"), start=1):
        figure.add_trace(_bars(list(map(as_label, labels)), experts[name].tolist()), row=1, col=column)
    figure.update_xaxes(range=[0, 1], col=1).update_yaxes(autorange="reversed").update_annotations(
        font_size=13
    )
    return sized(figure, 80 + 30 * len(experts), top=30)


def _bars(labels: list[str], values: list[float]) -> go.Bar:
    return go.Bar(
        x=values,
        y=labels,
        orientation="h",
        texttemplate="%{x:.2f}",
        textangle=0,
        hovertemplate="%{y}: %{x:.4f}<extra></extra>",
        marker_color=[ORANGE if value < 0 else BLUE for value in values],
    )
