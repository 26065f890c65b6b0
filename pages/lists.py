"""Lists: many queries at once, two compared, or one that the graph does not have."""

import streamlit as st

from klar_explorer.ui import describe_view, frame, lists_view

visit = frame.visit()
batch, comparison, describing = st.tabs(
    ["Rank a list", "Compare two diseases", "Describe a new disease or drug"], key="task", bind="query-params"
)
if comparison.open:
    with comparison:
        lists_view.show_comparison(visit.explorer, visit.search, visit.model)
elif describing.open:
    with describing:
        describe_view.show_describing(visit.explorer)
else:
    with batch:
        lists_view.show_batch(visit.explorer, visit.model)
