"""Choosing a case study, and its picture and ranks."""

import pandas as pd
import streamlit as st

from klar_explorer.asking.lookup import Sighting
from klar_explorer.asking.name_lists import names_in_text
from klar_explorer.explorer import Explorer
from klar_explorer.exports.tables import file_stem
from klar_explorer.models.model import MODEL_NAMES
from klar_explorer.studies.cases import PAPER_MODULES, CaseStudy, Module
from klar_explorer.ui import state
from klar_explorer.ui.downloads import offer_picture, offer_table
from klar_explorer.ui.graph_picker import offer_graphs
from klar_explorer.ui.network import show_network
from klar_explorer.ui.tables import show_table
from klar_explorer.ui.text import plain, small

_OWN = "Build my own"
_RANKS = " ".join(f"{name}_rank" for name in MODEL_NAMES)
_BOXES = {
    "diseases": ("Diseases to ask about", "Marfan syndrome"),
    "members": ("Genes or drugs that they may be linked to", "TGFB2\nSMAD3"),
    "related": ("Other diseases, for context (optional)", "Loeys-Dietz syndrome 4"),
}


def pick_module(explorer: Explorer, search: str) -> Module:
    choice = st.radio(
        "Case study",
        [*PAPER_MODULES, _OWN],
        horizontal=True,
        label_visibility="collapsed",
        key="case",
        **state.IN_URL,
    )
    if choice in PAPER_MODULES:
        module = PAPER_MODULES[choice]
        st.markdown(plain(module.claim))
        if not explorer.graph.name.startswith(module.graph):
            st.caption(
                plain(f"This is what {explorer.graph.name} has. The {module.graph} graph covers this case.")
            )
            offer_graphs([Sighting(module.graph, search)])
        return module
    lists = []
    for column, (key, (label, example)) in zip(st.columns(3), _BOXES.items(), strict=True):
        text = column.text_area(label, placeholder=example, max_chars=2000, key=key, **state.IN_URL)
        lists.append(tuple(names_in_text(text, explorer.directory.index, explorer.directory.main_entities)))
    st.button("Show my case study")  # leaving a box is what sends its text
    if not (lists[0] and lists[1]):
        st.info("Name at least one disease and one gene or drug, one a line.")
        st.stop()
    return Module(lists[0], lists[1], lists[2])


def open_study(explorer: Explorer, module: Module, model: str | None) -> CaseStudy:
    if model is None:
        st.info(
            f"This graph has no trained model, so the ranks below are popularity alone. `klar train "
            f"{explorer.graph.name}` trains one; hiding and recovering, below, trains its own."
        )
    chosen = explorer.model(model or "degree")
    return _study(explorer, id(chosen), module, chosen.name)


@st.cache_resource(max_entries=4, show_spinner=False)
def _study(_explorer: Explorer, weights: int, module: Module, model: str) -> CaseStudy:
    return _explorer.case_study(module, model=model)


def show_study(study: CaseStudy) -> None:
    directory, graph = study.explorer.directory, study.explorer.graph
    for row in study.absent:
        nearest = "; ".join(map(directory.entities.describe, row.options))
        st.warning(
            plain(f"“{row.typed}” is {row.how} in {graph.name}.{nearest and f' The nearest: {nearest}.'}")
        )
    if not study.picture.nodes:
        return
    thin = [
        f"Little evidence for {graph.entities.names[own.entity]}: {own.evidence.statement}."
        for own in {own.entity: own for own in study.asked[::-1]}.values()
        if own.evidence.level != "some"
    ]
    if thin:
        st.warning(plain(f"{' '.join(thin)} Such ranks are little more than a guess."))
    show_network(study.picture, key="module", height=max(400, study.picture.height))
    st.markdown(small([study.summary, *{own.caveat for own in study.asked}, study.explorer.source.caveat]))
    show_pairs(study.table.query("role != 'absent'"))
    stem = file_stem(graph.name, study.model.checkpoint or study.model.name, study.module.queries[0], "case")
    with st.container(horizontal=True):
        offer_table("Export these ranks", lambda: study.table, stem)
        if study.asked:
            offer_table("Export the whole rankings", study.rankings, f"{stem}_rankings")
        offer_picture(study.picture, stem)


def show_pairs(table: pd.DataFrame) -> None:
    if len(table):
        columns = f"role query_name candidate_name rank candidates status {_RANKS} known_links removed"
        show_table(table, columns, {"rank": {"format": "localized", "width": 60}})
