"""Training from the page, in a process of its own."""

import pandas as pd
import streamlit as st

from kg_core.errors import UserError
from klar_explorer.explaining.quality import verdicts
from klar_explorer.explorer import Explorer
from klar_explorer.jobs import training_job
from klar_explorer.jobs.job import Job
from klar_explorer.training.runs import Run
from klar_explorer.ui import frame, graph_picker
from klar_explorer.ui.charts import show_chart
from klar_explorer.ui.job_view import follow
from klar_explorer.ui.quality_view import training_chart
from klar_explorer.ui.text import as_markdown, bullets, plain

_CHOICES = {"Everything, for the best ranking": None, "Paths only: quick, with no download": "paths"}


def show_training(graph_name: str, device: str) -> None:
    explorer = graph_picker.open_explorer(graph_name, device)
    graph, job, run = explorer.graph, Job.of({"training": graph_name}), Run(graph_name)
    size = f"{len(graph.entities):,} nodes and {len(graph.edges):,} links"
    st.subheader(f"{plain(graph_name)} :gray[:small[{size}]]", anchor=False)
    if (state := job.state()).phase == "running":
        st.caption("You can close this tab, or go on using the app. The models in use stay until it is done.")
        follow(job, lambda: _show_curve(run))
        return
    if state.phase == "failed":
        st.error(as_markdown(state.message))
    _show_outcome(explorer)

    def start(model: str | None, *, resume: bool) -> None:
        job.start(
            training_job.__name__, {"graph": graph_name, "model": model, "device": device, "resume": resume}
        )
        st.rerun()

    if unfinished := run.models:
        st.info("A run was stopped before its end. It can go on from its last check, to the same result.")
        if st.button("Resume it", type="primary"):
            start(None if len(unfinished) > 2 else unfinished[0], resume=True)
    choice = st.radio("What to train", list(_CHOICES), horizontal=True)
    st.caption(
        "On two cores, everything takes a minute or two for a few thousand links and 45 for Hetionet. The "
        "first time, it downloads two small language models from huggingface.co. None of your data is sent."
    )
    if st.button("Start again" if unfinished else "Train", type="secondary" if unfinished else "primary"):
        start(_CHOICES[choice], resume=False)


def _show_curve(run: Run) -> None:
    checks = [{"model": model, **check} for model, history in run.histories().items() for check in history]
    if checks:
        show_chart(training_chart(pd.DataFrame(checks), "validation_mrr"), key="live")


def _show_outcome(explorer: Explorer) -> None:
    try:
        model = explorer.model()
    except UserError:
        st.write("It has no trained model yet.")
        return
    st.markdown(plain(f"In use: {model.checkpoint}. On known links that were hidden from it:"))
    st.markdown(bullets(verdicts(model)))
    with st.container(horizontal=True):
        st.page_link(frame.page_named("explore"), label="Explore this graph")
        st.page_link(frame.page_named("quality"), label="See all its figures")
