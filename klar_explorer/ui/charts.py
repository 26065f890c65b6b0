"""The bar charts that split a score."""

import pandas as pd
import plotly.graph_objects as go
from plotly.subplots import make_subplots

from klar_explorer.models import MODEL_NAMES

_BAR_COLOUR = "#0072B2"
_NEGATIVE_COLOUR = "#E69F00"


def parts_chart(shares: pd.DataFrame) -> go.Figure:
    totals = shares.groupby("model")["share"].sum().sort_values(ascending=False)
    figure = go.Figure(_bars([MODEL_NAMES[name] for name in totals.index], totals.tolist()))
    return _compact(figure, bars=len(totals), top=0)


def routing_chart(experts: pd.DataFrame) -> go.Figure:
    labels = "Expert " + experts["expert"].astype(str)
    if experts["relation"].nunique() > 1:
        labels += " for " + experts["relation"] + experts["relation_weight"].map(" (×{:.2f})".format)
    titles = ("Routing weight", f"Share of KLaR's part ({experts['share'].sum():.2f})")
    figure = make_subplots(cols=2, shared_yaxes=True, subplot_titles=titles)
    for column, name in enumerate(("routing_weight", "share"), start=1):
        figure.add_trace(_bars(labels.tolist(), experts[name].tolist()), row=1, col=column)
    figure.update_xaxes(range=[0, 1], col=1)
    figure.update_annotations(font_size=13)
    return _compact(figure, bars=len(experts), top=30)


def _bars(labels: list[str], values: list[float]) -> go.Bar:
    return go.Bar(
        x=values,
        y=labels,
        orientation="h",
        texttemplate="%{x:.2f}",
        textangle=0,
        hovertemplate="%{y}: %{x:.4f}<extra></extra>",
        marker_color=[_NEGATIVE_COLOUR if value < 0 else _BAR_COLOUR for value in values],
    )


def _compact(figure: go.Figure, *, bars: int, top: int) -> go.Figure:
    figure.update_yaxes(autorange="reversed")
    return figure.update_layout(
        showlegend=False, height=50 + top + 30 * bars, margin={"l": 0, "r": 10, "t": top, "b": 20}
    )
