"""KLaR Explorer: `streamlit run app.py`. This is the frame around the pages in pages/."""

import streamlit as st

from kg_core.errors import UserError
from klar_explorer.models.checkpoints import NotTrainedError
from klar_explorer.ui import frame, graph_picker
from klar_explorer.ui.text import as_markdown

st.set_page_config(page_title="KLaR Explorer", layout="wide")
# A table's own download button is hidden, since its CSV would let a name run as a formula.
st.html(
    """<style>
    .stMainBlockContainer { padding: 3.5rem 2.5rem 3rem; }
    [data-testid=stElementToolbarButton]:has([aria-label^="Download as CSV"]) { display: none; }
    :has(> .st-key-preload) { display: none; }
    </style>"""
)
page = frame.navigation()
try:
    visit = frame.show_header(page)
    page.run()
    st.divider()
    graph_picker.show_terms(visit.graph_name)
except NotTrainedError as error:
    frame.show_untrained(error)
except (UserError, OSError) as error:
    st.error(as_markdown(str(error)))
