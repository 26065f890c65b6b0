"""Your graph: import your own edges, and train any graph."""

import streamlit as st

from klar_explorer.ui import frame, import_view, state, training_view

visit = frame.visit()
importing, training = st.tabs([state.IMPORT_TAB, state.TRAIN_TAB], key=state.STEP, bind="query-params")
# Always drawn, since an upload is lost as soon as its box is not.
with importing:
    import_view.show_import()
if training.open:
    with training:
        training_view.show_training(visit.graph_name, visit.device)
