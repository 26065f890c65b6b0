"""Starts, follows and shows a hide-and-recover run."""

import pandas as pd
import streamlit as st

from klar_explorer.exports.tables import file_stem
from klar_explorer.jobs import recovery_job
from klar_explorer.jobs.job import Job
from klar_explorer.studies.cases import CaseStudy
from klar_explorer.ui.case_view import show_pairs
from klar_explorer.ui.downloads import offer_table
from klar_explorer.ui.job_view import follow
from klar_explorer.ui.text import as_markdown

_MODELS = {
    "paths": "Paths (a few minutes at most)",
    "klar": "KLaR (5 to 25 minutes on two cores)",
    "consensus": "Consensus (15 to 45 minutes)",
}


def show_recovery(study: CaseStudy, device: str) -> None:
    if not study.asked:
        return
    graph = study.explorer.graph
    st.subheader("Hide and recover", anchor=False)
    linked = sum(bool(graph.links_between(*pair)) for pair in study.proposed)
    st.markdown(
        "A model that has seen a link proves nothing by ranking it. This removes every edge between the "
        f"proposed pairs, trains a new model and ranks them again. Here {linked or 'none'} of the "
        f"{len(study.proposed)} pairs had an edge. The run goes on if you close this tab, and changes none "
        "of your models."
    )
    model = st.radio(
        "Retrain",
        list(_MODELS),
        format_func=_MODELS.__getitem__,
        horizontal=True,
        label_visibility="collapsed",
    )
    request = {
        "graph": graph.name,
        "fingerprint": graph.fingerprint,
        "queries": [graph.entities.ids[own] for own in study.queries],
        "members": [graph.entities.ids[own] for own in study.members],
        "model": model,
        "device": device,
    }
    job = Job.of(request)
    state = job.state()
    if state.phase == "running":
        follow(job)
    elif state.phase == "done":
        table = pd.DataFrame(state.result).convert_dtypes()
        show_pairs(table.drop(columns="role"))
        stem = file_stem(graph.name, f"retrained-{model}", study.module.queries[0], "recovered")
        offer_table("Export the recovered ranks", lambda: table, stem)
    else:
        if state.phase == "failed":
            st.error(as_markdown(state.message))
        if st.button("Hide these links and retrain", type="primary"):
            job.start(recovery_job.__name__, request)
            st.rerun()
