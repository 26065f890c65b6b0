"""Choosing the entity, the question and what to hide."""

import streamlit as st

from kg_core.search import MAX_QUERY_LENGTH, Match
from kg_core.spelling import normalise_one
from klar_explorer.checkpoints import find_checkpoint
from klar_explorer.explorer import Explorer
from klar_explorer.lookup import find_elsewhere, recommended_graph
from klar_explorer.models import MODEL_NAMES
from klar_explorer.questions import Question
from klar_explorer.ranking import HIDE_CHOICES, ORDER_CHOICES
from klar_explorer.ui import state
from klar_explorer.ui.graph_picker import offer_graphs
from klar_explorer.ui.text import plain

_MATCHES_OFFERED = 6
_HIDE_LABELS = {"known": "Known answers", "linked": "Anything directly linked", "none": "Nothing"}
_ORDER_LABELS = {"score": "Most likely", "specific": "Specific to this query"}
_MODEL_LABELS = MODEL_NAMES | {name: f"{MODEL_NAMES[name]} (baseline)" for name in ("complex", "degree")}


def search_box() -> str:
    text = st.text_input(
        "Disease, drug or gene",
        placeholder="A name, abbreviation or id, such as PCOS, Actos or LRRK2",
        max_chars=MAX_QUERY_LENGTH,
        type="search",
        live="400ms",
        key=state.SEARCH,
        bind="query-params",
    )
    return text.strip()


def pick_options() -> tuple[str, int]:
    hide = st.radio(
        "Hide from the ranking",
        HIDE_CHOICES,
        format_func=_HIDE_LABELS.__getitem__,
        key=state.HIDE,
        help="A known answer is one that the graph already gives to this question.",
    )
    return hide, st.number_input(
        "Candidates to list", min_value=1, max_value=50_000, value=50, step=50, key=state.TOP
    )


def pick_model(explorer: Explorer) -> str:
    name, default = explorer.graph.name, explorer.model().name
    others = [model for model in _MODEL_LABELS if model == "degree" or find_checkpoint(name, model)]
    offered = list(dict.fromkeys([default, *others]))
    return st.selectbox("Model", offered, format_func=_MODEL_LABELS.__getitem__, key=f"{state.MODEL}/{name}")


def pick_order(model: str) -> str:
    if model == "degree":
        return "score"
    return st.radio(
        "Order",
        ORDER_CHOICES,
        format_func=_ORDER_LABELS.__getitem__,
        horizontal=True,
        label_visibility="collapsed",
        key=state.ORDER,
    )


def pick_entity(explorer: Explorer, text: str) -> int:
    """Stops the page until the text means one entity: a near match is offered, never assumed."""
    directory, entities, name = explorer.directory, explorer.graph.entities, explorer.graph.name
    if not text:
        st.caption("This is a worked example. Search above for your own disease, drug or gene.")
        return directory.resolve(explorer.source.example)
    matches = directory.index.suggest(text, limit=_MATCHES_OFFERED, among=directory.main_entities)
    exact = [match.entity for match in matches if match.exact]
    if len(matches) == len(exact) == 1:
        return exact[0]
    labels = {match.entity: _label(explorer, match, matches) for match in matches}
    # Entries that share an abbreviation are forms of one disease; anything else is the user's to settle.
    settled = len(exact) == 1 or {entities.kinds[entity] for entity in exact} == {"disease"}
    chosen = None
    if matches:
        chosen = st.pills(
            "Matches" if exact else "Nearest names",
            list(labels),
            format_func=labels.__getitem__,
            default=exact[0] if settled else None,
            required=settled,
            label_visibility="collapsed" if settled else "visible",
            key=f"match/{name}/{text}",
        )
    if chosen is not None:
        return chosen
    if exact:
        st.info(plain(f"“{text}” could mean several things. Choose one above."))
        st.stop()
    advice = "Choose a name above if one is what you mean." if matches else "Try another spelling, or an id."
    st.info(plain(f"No disease, drug or gene in {name} is called “{text}”. {advice}"))
    offer_graphs(find_elsewhere(text, besides=name) or recommended_graph(text, besides=name))
    st.stop()


def pick_question(explorer: Explorer, entity: int) -> Question:
    entities = explorer.graph.entities
    kind = entities.kinds[entity]
    offered = {question.text: question for question in explorer.questions.offered(kind)}
    if not offered:
        st.info(plain(f"{explorer.graph.name} has no question to ask about a {kind}."))
        st.stop()
    wording = st.radio(
        "Question",
        list(offered),
        horizontal=True,
        label_visibility="collapsed",
        key=f"question/{explorer.graph.name}/{kind}",
    )
    return offered[wording]


def _label(explorer: Explorer, match: Match, matches: list[Match]) -> str:
    entities = explorer.graph.entities
    name = entities.names[match.entity]
    remarks = [entities.kinds[match.entity]]
    if sum(entities.names[other.entity] == name for other in matches) > 1:
        remarks.append(entities.ids[match.entity])
    if not match.exact and normalise_one(match.term) != normalise_one(name):
        remarks.append(f"also “{match.term}”")
    return f"{plain(name)} :gray[({plain(', '.join(remarks))})]"
