"""Model quality: what the loaded checkpoint records of itself."""

import streamlit as st

from klar_explorer.ui import frame, quality_view
from klar_explorer.ui.text import plain, small

visit = frame.visit()
explorer = visit.explorer
model = explorer.model(None if visit.model == "degree" else visit.model)
quality = explorer.quality(model=model.name)
st.caption(plain(f"Checkpoint {quality.checkpoint}. Choose another under Model."))
if explorer.source.caveat:
    st.warning(small([explorer.source.caveat]))
quality_view.show_results(quality, visit.graph_name, model.name)
quality_view.show_training(quality)
quality_view.show_alignment(quality, uses_klar="klar" in (model.name, *model.parts))
quality_view.show_provenance(quality)
