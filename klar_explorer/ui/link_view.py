"""The full explanation of one pair: what drove the score, what the models read, and what is only context."""

import streamlit as st

from klar_explorer.explaining.explanation import Explanation
from klar_explorer.explorer import Explorer
from klar_explorer.exports.tables import file_stem
from klar_explorer.models.model import MODEL_NAMES, MODEL_SUMMARIES
from klar_explorer.ui import address, query_picker, state, why
from klar_explorer.ui.charts import show_chart, waterfall_chart
from klar_explorer.ui.downloads import offer_picture
from klar_explorer.ui.network import show_network
from klar_explorer.ui.tables import height_for, show_table
from klar_explorer.ui.text import bullets, plain

_METAPATHS_IN_WATERFALL = 7
_STATUS = {
    "known, trained on": "The graph already has this link and the models were trained on it, so these ranks "
    "are no prediction.",
    "known, held out": "The graph already has this link. It was held out of training, so it tests the "
    "models.",
}


def pick_other(explorer: Explorer, entity: int, model: str | None) -> tuple[str, int | None]:
    """The text in the box, and the worked example that stands in while it is empty."""
    graph, last = explorer.graph, st.session_state.pop(state.LAST_SELECTED, None)
    if last and last[:2] == (graph.name, entity):
        st.session_state[state.OTHER] = explorer.directory.handle(last[2])
    example, questions = None, explorer.questions.menu(graph.entities.kinds[entity])
    if not address.recall(state.OTHER):
        for question in list(questions.values())[:1]:
            example = next(iter(state.shared_ranking(explorer, entity, question, model).shown.tolist()), None)
    placeholder = (
        "Any name or id" if example is None else f"{graph.entities.names[example]}, or any name or id"
    )
    return query_picker.entity_box(
        plain(f"{graph.entities.names[entity]} and…"), state.OTHER, placeholder
    ), example


def show_ranks(explanation: Explanation) -> None:
    if (ranking := explanation.ranking) is None:
        st.info(plain(f"{explanation.question} What follows is context: no score, and no prediction."))
        return
    for column, (name, rank) in zip(st.columns(6), explanation.ranks.items(), strict=False):
        meaning = f"Its rank by {MODEL_NAMES[name]}: {MODEL_SUMMARIES[name]}."
        column.metric(MODEL_NAMES[name], f"{rank:,}", help=meaning, border=True)
    st.caption(f"Its rank by each model, among {len(ranking.shown):,} new candidates. 1 is the best.")
    if explanation.status in _STATUS:
        st.warning(_STATUS[explanation.status])


def show_score(explanation: Explanation) -> None:
    if explanation.ranking is None:
        return
    st.subheader("What drove the score", anchor=False, help=why.PARTS_HELP, divider="blue")
    show_chart(waterfall_chart(explanation.leading_shares(_METAPATHS_IN_WATERFALL)))
    why.note_idle_mucos(explanation)
    if len(metapaths := explanation.shares[explanation.shares["model"] == "paths"]):
        with st.expander(f"Every form of path (metapath) that joins them: {len(metapaths)}"):
            example = {"heading": "Its strongest path", "meaning": "The path of this form that weighs most."}
            show_table(metapaths, "share meaning best_path", {"best_path": example})


def show_counted_paths(explanation: Explanation) -> list[int]:
    """Returns the ticked rows."""
    if not (explanation.shares["model"] == "paths").any():
        if explanation.ranking:
            st.write("No path had a part in this score.")
        return []
    st.markdown("**The single paths that added most.** Tick those to draw.")
    return _tick(
        explanation, "counted_paths", "contribution hub_degree path", explanation.drawn_by_default[0]
    )


def show_context(explanation: Explanation) -> list[int]:
    """Returns the ticked rows."""
    st.subheader("Context only", anchor=False, divider="gray", help="Nothing here had a share of the score.")
    if explanation.known_links:
        st.markdown("**Already in the graph**")
        st.markdown(bullets(explanation.known_links))
    if explanation.context_paths.empty and explanation.counted:
        st.write("Every short path between them is of a form that the score counts.")
        return []
    st.markdown("**Other paths**, the most specific first. Tick those to draw.")
    return _tick(explanation, "context_paths", "hub_degree path", explanation.drawn_by_default[1])


def show_picture(explanation: Explanation, counted: list[int], context: list[int]) -> None:
    picture, graph = explanation.picture(counted, context), explanation.graph
    show_network(picture, key="pair")
    checkpoint = explanation.ranking.model.checkpoint if explanation.ranking else ""
    offer_picture(
        picture, file_stem(graph.name, checkpoint, *(graph.entities.names[own] for own in explanation.pair))
    )


def show_sources(explanation: Explanation) -> None:
    if len(sources := explanation.sources):
        st.markdown("**Where each link above comes from**")
        columns = "statement pubmed action affinity source"
        show_table(sources, columns, {"statement": {"width": 480}}, height=height_for(sources, 7))


def show_klar_reading(explanation: Explanation) -> None:
    views = explanation.query, explanation.candidate
    if views[0].gate is None:
        return
    st.subheader(
        "What KLaR read",
        anchor=False,
        divider="violet",
        help="These shaped KLaR's part of the score, but no exact share can be given to any one of them.",
    )
    attended = explanation.attended
    for column, view in zip(st.columns(2, gap="large"), views, strict=True):
        with column:
            assert view.gate is not None
            st.progress(
                view.gate, text=plain(f"{view.name}: {view.gate:.0%} neighbours, {1 - view.gate:.0%} text")
            )
            if len(own := attended[attended["entity_id"] == view.id]):
                own = own.assign(statement=own["statement"].str.removeprefix(view.name))
                heading = {
                    "heading": "Most attended neighbours",
                    "meaning": "Furthest above an even share first.",
                }
                show_table(
                    own, "attention neighbours statement", {"statement": heading}, height=height_for(own, 6)
                )
            st.markdown("**Its text**", help="Random walks from it, as sentences.")
            st.markdown(bullets(view.walks))
    if explanation.models.get("klar").insight is None:
        st.caption("This checkpoint does not record attention. Training KLaR again adds it.")
    why.show_experts(explanation)


def _tick(explanation: Explanation, name: str, columns: str, default: list[int]) -> list[int]:
    if (table := getattr(explanation, name)).empty:
        where = "" if explanation.through is None else " through that node"
        st.write(f"No such path of three steps or fewer connects them{where}.")
        return []
    event = show_table(
        table,
        columns,
        height=height_for(table, 8),
        on_select="rerun",
        selection_mode=["multi-row"],
        selection_default={"selection": {"rows": default}},
        key=f"{name}/{hash(tuple(table['path']))}",
    )
    return list(event["selection"]["rows"])
