"""The Explore page: `streamlit run app.py`."""

import streamlit as st

from kg_core.errors import UserError
from kg_core.path_finder import PathFinder
from klar_explorer.checkpoints import NotTrainedError
from klar_explorer.explanation import explain
from klar_explorer.subgraph import local_subgraph
from klar_explorer.ui import graph_picker, network, notices, query_picker, second_opinion, tables, why
from klar_explorer.ui.text import as_markdown

PANEL_HEIGHT = 504
ORDER_HEIGHT = 42


def explore() -> None:
    title, graph_column, search_column, options_column = st.columns(
        [3, 2, 5.5, 1.5], vertical_alignment="bottom"
    )
    title.header("KLaR Explorer", anchor=False)
    with graph_column:
        graph_name = graph_picker.pick_graph()
    with search_column:
        text = query_picker.search_box()
    options = options_column.popover("Options", width="stretch")
    with options:
        hide, top = query_picker.pick_options()
        device = graph_picker.pick_device()

    explorer = graph_picker.open_explorer(graph_name, device)
    with options:
        model = query_picker.pick_model(explorer)
    entity = query_picker.pick_entity(explorer, text)
    lead = st.container()
    with st.container(horizontal=True, vertical_alignment="center", gap="medium"):
        notices.show_heading(explorer, entity)
        question = query_picker.pick_question(explorer, entity)
    notes = st.container()
    table_column, network_column = st.columns(2)
    with table_column:
        order = query_picker.pick_order(model)
    entity_id = explorer.graph.entities.ids[entity]
    ranking = explorer.rank(
        entity_id, kind=question.answer_noun, model=model, hide=hide, order=order, compare=True
    )
    with lead:
        notices.warn_of_little_evidence(ranking)
    with notes:
        notices.show_track_record(explorer, ranking)

    with table_column:
        selected = tables.show_ranking(ranking, top, height=PANEL_HEIGHT - ORDER_HEIGHT)
        notices.show_provenance(explorer, ranking)
    tables.show_known_answers(ranking)
    if selected is not None:
        finder = PathFinder(explorer.graph, entity)
        with network_column:
            drawn = local_subgraph(ranking, finder, top=top, selected=selected)
            network.show_network(explorer.graph, drawn, selected=selected, height=PANEL_HEIGHT)
        explanation = explain(ranking, selected, finder)
        why.show_explanation(explanation)
        second_opinion.show_second_opinion(explorer, explanation)
    st.divider()
    graph_picker.show_terms(graph_name)


st.set_page_config(page_title="KLaR Explorer", layout="wide")
st.html("<style>.stMainBlockContainer { padding: 3.5rem 2.5rem 3rem; }</style>")
try:
    explore()
except NotTrainedError as error:
    st.info(
        as_markdown(
            f"{error} From a checkout, `python3 run.py` stands for `klar`. Training takes several minutes; "
            "reload this page when it is done."
        )
    )
except (UserError, OSError) as error:
    st.error(as_markdown(str(error)))
