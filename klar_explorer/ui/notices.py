"""What a reader should know before trusting a ranking."""

import streamlit as st

from kg_core.device import describe_device
from klar_explorer.asking.lookup import better_covered
from klar_explorer.explaining.links import database_url
from klar_explorer.explorer import Explorer
from klar_explorer.ranking.evidence import describe_track_record, popularity_warning
from klar_explorer.ranking.listing import Listing
from klar_explorer.ranking.ranking import Ranking
from klar_explorer.ui.filters import clear_filters
from klar_explorer.ui.graph_picker import offer_graphs
from klar_explorer.ui.text import plain, small


def show_heading(explorer: Explorer, entity: int) -> None:
    entities = explorer.graph.entities
    identifier, url = plain(entities.ids[entity]), database_url(entities.ids[entity])
    remarks = [
        plain(entities.kinds[entity]),
        f"[{identifier}]({url})" if url else "",
        plain(entities.notes[entity]),
    ]
    st.subheader(
        f"{plain(entities.names[entity])} :gray[:small[{' · '.join(filter(None, remarks))}]]",
        anchor=False,
        width="content",
    )


def warn_of_little_evidence(ranking: Ranking) -> None:
    evidence = ranking.evidence
    if evidence.level == "some":
        return
    name = ranking.graph.entities.names[ranking.entity]
    lead = f"{'No' if evidence.level == 'none' else 'Little'} evidence for {name} in this graph."
    st.warning(
        f"**{plain(lead)}** {plain(evidence.statement)}, so the ranking below is little more than a guess."
    )
    kinds = {ranking.graph.entities.kinds[ranking.entity], *ranking.question.answer_kinds}
    offer_graphs(better_covered(name, kinds, besides=ranking.graph.name))


def show_track_record(ranking: Ranking) -> None:
    """How the model did on held-out links of this very question, beside popularity."""
    if warning := popularity_warning(ranking.model, ranking.entity, ranking.question):
        st.warning(warning)
    specific = (
        "Those figures are for the most likely order. This one takes out what a candidate's number of links "
        "explains, which can bring up less studied, riskier candidates."
    )
    sentences = [
        f"{ranking.evidence.statement}." * (ranking.evidence.level == "some"),
        describe_track_record(ranking.model, ranking.entity, ranking.question),
        specific * (ranking.order == "specific"),
        ranking.opinion_caveat,
        ranking.caveat,
        ranking.source.caveat,
    ]
    st.markdown(small(sentences))


def show_filters(listing: Listing) -> None:
    if listing.filters:
        remarks, clearing = st.columns([7, 1], vertical_alignment="center")
        remarks.info(small(listing.remarks), icon=":material/filter_list:")
        clearing.button("Clear the filters", on_click=clear_filters, width="stretch")


def show_provenance(explorer: Explorer, ranking: Ranking) -> None:
    checkpoint = ranking.model.checkpoint or ranking.model.name
    provenance = f"Checkpoint {checkpoint}, running on the {describe_device(explorer.device)}."
    st.caption(plain(f"Scroll the table sideways for more, such as each best path. {provenance}"))
