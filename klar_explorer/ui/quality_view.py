"""How good the loaded checkpoint is, and what it was made from."""

import pandas as pd
import plotly.express as px
import plotly.graph_objects as go
import streamlit as st

from klar_explorer.explaining.quality import Quality, verdict_on
from klar_explorer.exports.glossary import ENRICHMENT_MEANING, MRR_MEANING
from klar_explorer.exports.tables import file_stem
from klar_explorer.models.model import MODEL_NAMES
from klar_explorer.ui import state
from klar_explorer.ui.charts import BLUE, GREY, ORANGE, as_label, show_chart, sized
from klar_explorer.ui.downloads import offer_table
from klar_explorer.ui.tables import height_for, show_table
from klar_explorer.ui.text import plain

_COLOURS = [BLUE, ORANGE, "#009E73", "#CC79A7", "#56B4E9", GREY]
_SLICES = {
    "all": "Links of every kind",
    "unlinked pairs": "Pairs with no link of any kind in training",
    "low-degree answers": "Answers with few links",
}
_CURVES = {"validation_mrr": "Validation MRR (the best point is kept)", "loss": "Training loss"}


def show_results(quality: Quality, graph_name: str, model: str) -> None:
    st.subheader("How well it finds hidden links", anchor=False)
    st.markdown(
        "Some known links were hidden from training, and each was then ranked among all entities. "
        "That is recovery of known links: expect less at the bench, where the easy links have been found."
    )
    results = quality.results
    questions = sorted(results["question"].unique(), key=lambda own: own in _SLICES)
    question = st.selectbox(
        "Question",
        questions,
        format_func=lambda own: _SLICES.get(own, own.capitalize()),
        key="slice",
        width=380,
        **state.IN_URL,
    )
    own = results[results["question"] == question]
    if verdict := verdict_on(own, model):
        st.markdown(f"**{plain(verdict)}**")
    named = own.assign(model=own["model"].map(MODEL_NAMES))
    table, curve = st.columns(2, gap="large")
    with table:
        st.markdown("**Beside the other models**", help=MRR_MEANING)
        show_chart(_results_chart(named, MODEL_NAMES[model]))
        show_table(named, "model mrr mrr_low mrr_high hits@1 hits@10 queries")
        offer_table(
            "Export all results", lambda: results, file_stem(graph_name, quality.checkpoint, "results")
        )
    with curve:
        st.markdown("**Enrichment**", help=f"{ENRICHMENT_MEANING} It is measured on validation links.")
        if len(points := quality.enrichment[quality.enrichment["question"] == question]):
            figure = _lines(
                points.assign(relation=points["relation"].map(as_label)), "standing", "enrichment", "relation"
            )
            figure.update_xaxes(title="Score above the query's average")
            show_chart(
                sized(
                    figure.update_yaxes(type="log", dtick=1, ticksuffix="×", title="Times chance"),
                    420,
                    legend=True,
                )
            )
        else:
            st.write("A curve needs one question, with at least ten validation links.")


def show_training(quality: Quality) -> None:
    st.subheader("Training", anchor=False)
    if quality.training.empty:
        st.write("This model is fitted in one go, so it has no training curve.")
        return
    for column, name in zip(st.columns(2, gap="large"), _CURVES, strict=True):
        with column:
            show_chart(training_chart(quality.training, name))


def training_chart(checks: pd.DataFrame, name: str) -> go.Figure:
    figure = _lines(checks.assign(model=checks["model"].map(MODEL_NAMES)), "step", name, "model")
    return sized(figure.update_layout(xaxis_title="Step", yaxis_title=_CURVES[name]), 320, legend=True)


def show_alignment(quality: Quality, uses_klar: bool) -> None:
    if not uses_klar:
        return
    st.subheader("Do KLaR's two views of an entity agree?", anchor=False)
    if quality.similarities.empty:
        st.write("This checkpoint does not record it. Training KLaR again adds it.")
        return
    plot, table = st.columns(2, gap="large")
    with plot:
        labels = {"matched": "With its own text", "mismatched": "With another entity's"}
        figure = px.histogram(
            quality.similarities.rename(columns=labels),
            barmode="overlay",
            color_discrete_sequence=[BLUE, GREY],
        )
        figure.update_layout(
            xaxis_title="Similarity of an entity's neighbourhood to a text", yaxis_title="Entities"
        )
        show_chart(sized(figure, 300, legend=True))
    with table:
        st.markdown(
            "KLaR reads each entity twice: as its neighbours, and as sentences. Among "
            f"{len(quality.similarities):,} random entities, this is how often one view finds the other. "
            "Some of that is learned by heart, and it says nothing of how good the predictions are."
        )
        show_table(quality.retrieval, "top text_found structure_found chance")


def show_provenance(quality: Quality) -> None:
    sources, settings = st.columns([3, 2], gap="large")
    with sources:
        st.subheader("The data", anchor=False)
        show_table(quality.sources, "relation phrase links source", height=height_for(quality.sources, 10))
        st.markdown(plain(f"{quality.credit} Terms of use: {quality.terms}"))
    with settings:
        st.subheader("Settings", anchor=False)
        show_table(
            quality.settings.assign(model=quality.settings["model"].map(MODEL_NAMES)), "model setting value"
        )


def _results_chart(results: pd.DataFrame, loaded: str) -> go.Figure:
    interval = {
        "array": results["mrr_high"] - results["mrr"],
        "arrayminus": results["mrr"] - results["mrr_low"],
    }
    bars = go.Bar(
        x=results["mrr"],
        y=results["model"],
        orientation="h",
        error_x=interval | {"color": ORANGE},
        marker_color=[BLUE if name == loaded else GREY for name in results["model"]],
        hovertemplate="%{y}: %{x:.3f}<extra></extra>",
    )
    figure = (
        go.Figure(bars).update_yaxes(autorange="reversed").update_xaxes(title="MRR, with its 95% interval")
    )
    return sized(figure, 70 + 30 * len(results))


def _lines(table: pd.DataFrame, x: str, y: str, series: str) -> go.Figure:
    return px.line(
        table, x, y, color=series, markers=True, color_discrete_sequence=_COLOURS, render_mode="svg"
    )
