"""A running job's progress."""

from collections.abc import Callable

import streamlit as st

from kg_core.progress import in_words
from klar_explorer.jobs.job import Job
from klar_explorer.ui.text import plain


@st.fragment(run_every=1)
def follow(job: Job, show_more: Callable[[], None] | None = None) -> None:
    if (state := job.state()).phase != "running":
        st.rerun()
    left = "" if state.seconds_left is None else f" About {in_words(state.seconds_left)} left in this stage."
    st.progress(state.share, text=plain(f"{state.message}.{left}"))
    if job.cancelled:
        st.caption("Stopping at the next step…")
    else:
        st.button("Cancel", on_click=job.cancel)
    if show_more:
        show_more()
