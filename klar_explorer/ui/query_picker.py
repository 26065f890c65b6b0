"""Choosing the entity, the question and the model."""

import re

import streamlit as st

from kg_core.search import MAX_QUERY_LENGTH, Match
from kg_core.spelling import normalise_one
from klar_explorer.asking.lookup import find_elsewhere, recommended_graph
from klar_explorer.asking.questions import Question
from klar_explorer.explorer import Explorer
from klar_explorer.models.model import MODEL_NAMES, MODEL_SUMMARIES
from klar_explorer.ui import address, state
from klar_explorer.ui.graph_picker import offer_graphs
from klar_explorer.ui.text import plain

_QUESTIONS_IN_A_ROW = 3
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
        on_change=lambda: st.session_state.update({state.SEARCHED: True, state.PICK: "", state.NODE: ""}),
    )
    return text.strip()


def pick_model(explorer: Explorer) -> str | None:
    if not (trained := explorer.models.names()):
        return None
    return st.selectbox(
        "Model",
        [*trained, "degree"],
        format_func=_MODEL_LABELS.__getitem__,
        key=state.MODEL,
        bind="query-params",
        help="\n".join(f"- **{MODEL_NAMES[name]}**: {summary}" for name, summary in MODEL_SUMMARIES.items()),
    )


def pick_query(explorer: Explorer, text: str) -> int:
    """Stops the page until the text means one entity."""
    if not text:
        st.caption("This is a worked example. Search above for your own disease, drug or gene.")
        return explorer.directory.resolve(explorer.source.example)
    if (entity := settle(explorer, text, state.SEARCH)) is not None:
        return entity
    if not explorer.directory.index.exact(text):
        name = explorer.graph.name
        offer_graphs(find_elsewhere(text, besides=name) or recommended_graph(text, besides=name))
        st.caption("Not in any graph? Describe it by its genes or phenotypes, on the Lists page.")
    st.stop()


def entity_box(label: str, key: str, placeholder: str, *, keep: bool = False) -> str:
    # Not bound, since Streamlit leaves out of the address a value that is set before a box is first drawn.
    address.recall(key)
    text = st.text_input(
        label,
        placeholder=placeholder,
        max_chars=MAX_QUERY_LENGTH,
        type="search",
        key=key,
        persist_state="session" if keep else None,
    )
    address.publish(key, text)
    return text.strip()


def settle(explorer: Explorer, text: str, key: str, *, any_kind: bool = False) -> int | None:
    """The entity that the text in the box `key` means. A near match is offered, never assumed."""
    directory, entities = explorer.directory, explorer.graph.entities
    found = directory.index.exact(text)
    mainly = not any_kind and (not found or directory.main_entities[found].any())
    matches = directory.offers(text, bool(mainly))
    exact = [match.entity for match in matches if match.exact]
    if len(exact) == 1 and (len(matches) == 1 or key != state.SEARCH):
        return exact[0]
    labels = {match.entity: _label(explorer, match, matches) for match in matches}
    # Entries that share an abbreviation are forms of one disease; anything else is the user's to settle.
    settled = len(exact) == 1 or {entities.kinds[entity] for entity in exact} == {"disease"}
    pills = f"match/{key}/{explorer.graph.name}/{text}"

    def choose() -> None:
        st.session_state[key] = directory.handle(st.session_state.pop(pills))

    if matches:
        st.pills(
            "Matches" if exact else "Nearest names",
            list(labels),
            format_func=labels.__getitem__,
            default=exact[0] if settled else None,
            required=settled,
            label_visibility="collapsed" if settled else "visible",
            key=pills,
            on_change=choose,
        )
    if settled:
        return exact[0]
    advice = "Choose a name above if one is what you mean." if matches else "Try another spelling, or an id."
    missing = f"{'Nothing' if any_kind else 'No disease, drug or gene'} in {explorer.graph.name} is called"
    st.info(
        plain(
            f"“{text}” could mean several things. Choose one above."
            if exact
            else f"{missing} “{text}”. {advice}"
        )
    )
    return None


def pick_question(explorer: Explorer, entity: int, *, key: str = state.QUESTION) -> Question:
    kind = explorer.graph.entities.kinds[entity]
    if not (offered := explorer.questions.menu(kind)):
        st.info(plain(f"{explorer.graph.name} has no question to ask about a {kind}."))
        st.stop()
    return pick_from(offered, key)


def pick_from(offered: dict[str, Question], key: str) -> Question:
    # A radio button reads its label as Markdown, so it is only for the wording that is ours.
    if len(offered) <= _QUESTIONS_IN_A_ROW and all(re.fullmatch(r"[A-Za-z ?]+", own) for own in offered):
        wording = st.radio(
            "Question", list(offered), horizontal=True, label_visibility="collapsed", key=key, **state.IN_URL
        )
    else:
        wording = st.selectbox(
            "Question", list(offered), label_visibility="collapsed", width=460, key=key, **state.IN_URL
        )
    return offered[wording]


def pick_relation(explorer: Explorer, entity: int, other: int) -> Question | None:
    """None if the graph has no link between these two kinds."""
    kinds = explorer.graph.entities.kinds
    offered = {
        f"{own.text} ({', '.join(map(explorer.graph.code, own.relations))})": own
        for own in explorer.questions.every(kinds[entity], kinds[other])
    }
    if not offered:
        return None
    return offered[st.selectbox("The kind of link", list(offered), key="link", bind="query-params")]


def _label(explorer: Explorer, match: Match, matches: list[Match]) -> str:
    entities = explorer.graph.entities
    name = entities.names[match.entity]
    remarks = [entities.kinds[match.entity]]
    if sum(entities.names[other.entity] == name for other in matches) > 1:
        remarks.append(entities.ids[match.entity])
    if not match.exact and normalise_one(match.term) != normalise_one(name):
        remarks.append(f"also “{match.term}”")
    return f"{plain(name)} :gray[({plain(', '.join(remarks))})]"
