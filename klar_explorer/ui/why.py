"""The explanation of the selected candidate."""

import pandas as pd
import plotly.graph_objects as go
import streamlit as st
from plotly.subplots import make_subplots

from klar_explorer.explanation import EntityView, Explanation
from klar_explorer.ui.text import plain

_BAR_COLOUR = "#0072B2"
_NEGATIVE_COLOUR = "#E69F00"


def show_explanation(explanation: Explanation) -> None:
    st.subheader(plain(f"Why {explanation.candidate.name}?"), anchor=False)
    st.caption(
        f"Rank {explanation.rank}, score {explanation.score:.2f}. Pick another row above to explain it."
    )
    context, model = st.columns(2, gap="large")
    with context:
        if explanation.known_links:
            st.markdown("**Already in the graph**")
            _show_sentences(explanation.known_links)
        st.markdown(
            "**How the graph connects them**",
            help="Paths of up to three steps, the most specific first. They are context for judging the "
            "candidate: KLaR's score is not computed from them.",
        )
        _show_sentences(explanation.paths or ["No path of three steps or fewer connects them."])
    with model:
        st.markdown(
            "**Which experts scored it**",
            help="KLaR's router sends each query to a few scoring functions, the experts. Their shares "
            "add up to the score exactly. An expert's number has no biological meaning of itself.",
        )
        st.plotly_chart(routing_chart(explanation.experts), config={"displayModeBar": False})
        st.markdown(
            "**What the model read**",
            help="Random walks from each entity, as sentences. A gate mixes this text with the entity's "
            "neighbours in the graph; the bar is the gate's mean setting, not a share of the score.",
        )
        for view in (explanation.query, explanation.candidate):
            _show_view(view)


def routing_chart(experts: pd.DataFrame) -> go.Figure:
    labels = "Expert " + experts["expert"].astype(str)
    if experts["relation"].nunique() > 1:
        labels += " for " + experts["relation"] + experts["relation_weight"].map(" (×{:.2f})".format)
    titles = ("Routing weight", f"Share of the score ({experts['share'].sum():.2f})")
    figure = make_subplots(cols=2, shared_yaxes=True, subplot_titles=titles)
    for column, name in enumerate(("routing_weight", "share"), start=1):
        values = experts[name].tolist()
        bars = go.Bar(
            x=values,
            y=labels.tolist(),
            orientation="h",
            texttemplate="%{x:.2f}",
            hovertemplate="%{y}: %{x:.4f}<extra></extra>",
            marker_color=[_NEGATIVE_COLOUR if value < 0 else _BAR_COLOUR for value in values],
        )
        figure.add_trace(bars, row=1, col=column)
    figure.update_xaxes(range=[0, 1], col=1)
    figure.update_yaxes(autorange="reversed")
    figure.update_annotations(font_size=13)
    return figure.update_layout(
        showlegend=False, height=80 + 30 * len(experts), margin={"l": 0, "r": 10, "t": 30, "b": 20}
    )


def _show_view(view: EntityView) -> None:
    st.progress(view.gate, text=plain(f"{view.name}: {view.gate:.0%} structure, {1 - view.gate:.0%} text"))
    _show_sentences(view.walks)


def _show_sentences(sentences: list[str]) -> None:
    st.markdown("\n".join(f"- {plain(sentence)}" for sentence in sentences))
