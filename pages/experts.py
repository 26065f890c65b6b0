"""Expert routing: which of KLaR's experts a query is sent to, and whether that matters."""

import streamlit as st

from klar_explorer.ui import experts_view, frame, query_picker, state

visit = frame.visit()
explorer = visit.explorer
st.markdown(
    "KLaR has many small scoring functions, its *experts*. A router gives each one a score for the query "
    "(its *logit*), and mixes the best few. This page is about KLaR alone, which is one part of the "
    "consensus."
)
one_query, whole_model = st.tabs(["This query", "The whole model"], key=state.TAB, bind="query-params")
if whole_model.open:
    with whole_model:
        experts_view.show_survey(explorer)
else:
    with one_query:
        entity = query_picker.pick_query(explorer, visit.search)
        text = query_picker.entity_box("Put another query beside it", state.SECOND_QUERY, "A name or id")
        second = query_picker.settle(explorer, text, state.SECOND_QUERY) if text else None
        if second is None:
            experts_view.show_query(explorer, entity, state.QUESTION)
        else:
            verdict, (left, right) = st.container(), st.columns(2, gap="large")
            with left:
                first_table = experts_view.show_query(explorer, entity, state.QUESTION)
            with right:
                second_table = experts_view.show_query(explorer, second, f"{state.QUESTION}_beside")
            with verdict:
                experts_view.show_agreement(first_table, second_table)
    experts_view.start_survey(explorer)
