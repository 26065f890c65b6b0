"""Every column's heading and meaning, for the pages' tooltips and the report."""

from collections.abc import Iterable
from typing import NamedTuple

import pandas as pd

from klar_explorer.explaining.relating import RELATING_MEANING
from klar_explorer.explaining.routing import PICKS
from klar_explorer.models.model import MODEL_NAMES
from klar_explorer.ranking.opinions import AGREEMENT_MEANING

ENRICHMENT_MEANING = (
    "Enrichment is how many times more often than a random candidate one that scored this high was a hidden "
    "known link. It is recovery of known links, not a hit rate at the bench."
)
MRR_MEANING = (
    "Mean reciprocal rank of hidden known links: 1 if every one was ranked first, 0.1 if every one was tenth."
)


class Column(NamedTuple):
    heading: str
    meaning: str
    format: str | None = None  # as Streamlit takes it
    width: int | None = None


_RANKING = {
    "starred": Column("★", "On your shortlist.", width=34),
    "rank": Column(
        "Rank",
        "Its place among all the candidates that are not hidden, whatever the filters. A known answer has "
        "the place that it would take.",
        width=52,
    ),
    "query_name": Column("Query", "The entity asked about."),
    "candidate_name": Column("Candidate", "The entity that may be linked to the query."),
    "candidate_id": Column("Id", "Its id. Where that is a link, it opens its database page.", width=130),
    "status": Column(
        "Status",
        "Whether the graph already has this link. One that the model was trained on should rank high; one "
        "that was held out is a fair test.",
    ),
    "caution": Column("Caution", "A withdrawn drug, or a link known for a closely related disease."),
    "score": Column(
        "Score",
        "Higher is better. It is not a probability, and compares candidates of one query only.",
        "%.2f",
        56,
    ),
    "specificity": Column(
        "Specificity", "How far the score is above that of candidates with as many links.", "%.2f", 80
    ),
    "enrichment": Column("Enrichment", ENRICHMENT_MEANING, "%g×", 84),
    "agreement": Column("Agree", AGREEMENT_MEANING, width=56),
    **{
        f"{model}_rank": Column(name, f"Its rank by {name} alone.", "localized", 8 * len(name) + 22)
        for model, name in MODEL_NAMES.items()
    },
    "degree_rank": Column(
        "Popularity rank",
        "Its rank by popularity alone: the number of such links that it has. A large number means that "
        "popularity did not put it here.",
        "localized",
        width=108,
    ),
    "degree": Column("Links", "Its links of every kind in the graph. A hub has very many.", "localized", 58),
    "percentile": Column("Percentile", "The percentage of candidates that scored lower.", "%.2f", 76),
    "targeted_by": Column(
        "Targeted by",
        "Drugs known to act on this gene, with their action where it is recorded and any withdrawal. They "
        "are not treatments for the query.",
        width=280,
    ),
    "best_path": Column(
        "Best path",
        "The strongest path of the form that raised the score most. Where no path raised it, a short path "
        "for context.",
    ),
    "known_links": Column("Known links", "Direct links between the two that the graph already has."),
    "candidates": Column("Out of", "How many new candidates were ranked.", "localized", 64),
    "note": Column("Note", "Your own note. Double-click to edit it.", width=300),
    "starred_on": Column("Starred", "The day on which it was starred. Its figures are from then."),
    "checkpoint": Column("Checkpoint", "The very weights that made the ranking."),
    "model": Column("Model", "The model that this row is about."),
    "relation": Column("Relation", "The kind of link, by its code or phrase."),
}
_EXPLANATION = {
    "share": Column("Share", "Its exact part of the score.", "%+.3f", 70),
    "meaning": Column("Every path where the query…", "A form of path: a metapath."),
    "contribution": Column(
        "Adds",
        "Its part of the score: its metapath's share, split among that metapath's paths by weight. A path "
        "through a hub weighs little.",
        "%+.3f",
        64,
    ),
    "path": Column("Path", "A chain of known links from the query to the candidate.", width=860),
    "hub_degree": Column(
        "Busiest node",
        "The links of the best connected node on the way. Few links make a path specific.",
        "localized",
        96,
    ),
    "statement": Column("Link", "The link, as a sentence.", width=340),
    "source": Column("Source", "The database or method that links of this kind come from."),
    "action": Column("Action", "How the drug acts on its target."),
    "affinity": Column("Affinity", "As −log10 of the molar concentration: higher binds more tightly."),
    "pubmed": Column("PubMed", "The papers that the source cites for this link.", width=160),
    "attention": Column(
        "Attention", "Its share of the attention among the neighbours in that relation.", "%.3f", 76
    ),
    "neighbours": Column(
        "Among", "The neighbours in that relation that KLaR was trained on.", "localized", 62
    ),
    "part": Column("Part", "Its part of the sequence. The neighbours are listed first.", width=125),
    "density": Column("Density", "Its number of links in the graph. The densest are sampled.", "localized"),
    "linked_by": Column("The query…", "How the query is linked to this neighbour."),
    "probability": Column("MuCoS", RELATING_MEANING, "%.2f", 60),
    "types_probability": Column(
        "Usual", "Its share of all the links between these two kinds of entity.", "%.2f", 55
    ),
    "known": Column("Known", "The graph has this link. MuCoS may have been trained on it.", width=58),
}
_EXPERTS = {
    "expert": Column(
        "Expert", "One of KLaR's scoring functions. Its number has no biological meaning.", width=56
    ),
    "logit": Column("Logit", "The router's preference for this expert. The highest are chosen.", "%.2f", 52),
    "routing_weight": Column(
        "Weight", "Its weight in the mixture. An expert that is not chosen has none.", "%.2f", 58
    ),
    "overlap": Column("Same", f"How many of its own top {PICKS} are in the mixture's top {PICKS}.", width=50),
    "picks": Column(
        "Its own picks", f"The {PICKS} new candidates that this expert would put first alone.", width=520
    ),
    "load": Column("Load", "Its share of the weight over all the graph's queries.", "percent", 70),
    "serves": Column("Serves most", "The relation that gives it the most weight."),
    "serves_share": Column(
        "Of its load", "The share of its load that comes from that relation.", "percent", 84
    ),
    "examples": Column("Such as", "The entities of that relation that lean on it most."),
    "routing": Column("Experts chosen", "How each query's experts were chosen in this trial."),
    "loss": Column("MRR lost", "How much lower than with the experts as trained.", "%.4f"),
    "loss_low": Column("At least", "The low end of that loss's 95% interval.", "%.4f"),
    "loss_high": Column("At most", "The high end of that loss's 95% interval.", "%.4f"),
}
_LISTS = {
    "input": Column("You gave", "The name as it stood in your list."),
    "match": Column("Match", "What it was matched by, or why it was not. A near miss is never assumed."),
    "id": Column("Id", "The id of the entity that it matched."),
    "name": Column("Name", "Its name in the graph.", width=220),
    "kind": Column("Kind", "The type of entity."),
    "suggestions": Column("Could it be", "The nearest names in the graph."),
    "shared": Column("Shared as", "Whether the link is in the graph or predicted, for each of the two."),
    "first_rank": Column("First", "Its rank for the first. Empty where the link is known."),
    "second_rank": Column("Second", "Its rank for the second. Empty where the link is known."),
    "role": Column(
        "Role", "A link that the case study proposes, one that is only context, or an absent name."
    ),
    "removed": Column("Links removed", "What the graph said of this pair before it was hidden."),
}
_QUALITY = {
    "queries": Column("Tests", "How many times a hidden known link was ranked.", "localized"),
    "mrr": Column("MRR", MRR_MEANING, "%.3f"),
    "mrr_low": Column("At least", "The low end of the MRR's 95% interval.", "%.3f"),
    "mrr_high": Column("At most", "The high end of the MRR's 95% interval.", "%.3f"),
    "hits@1": Column("First", "The share of hidden links that were ranked first.", "percent"),
    "hits@10": Column("In top 10", "The share of hidden links that were ranked in the top 10.", "percent"),
    "top": Column("Within top", "How near the top counts as found."),
    "text_found": Column("Text found", "How often an entity's neighbourhood found its own text.", "percent"),
    "structure_found": Column(
        "Structure found", "How often an entity's text found its own neighbourhood.", "percent"
    ),
    "chance": Column("By chance", "What guessing would give.", "percent"),
    "setting": Column("Setting", "A setting or fact of the training run."),
    "value": Column("Value", "What the checkpoint records."),
    "phrase": Column("Reads", "How the relation is put in sentences."),
    "links": Column("Links", "How many links of this relation the graph has.", "localized"),
}
_IMPORT = {
    "check": Column("Check", "This may be a mistake in the files.", width=56),
    "finding": Column("Finding", "What was found, and what was done about it.", width=520),
    "count": Column("Count", "How many there are.", "localized", 80),
    "instances": Column("Such as", "The first few."),
    "nodes": Column("Nodes", "How many nodes are of this type.", "localized", 80),
    "forward": Column("Head … tail", "The phrase from the first node to the second."),
    "backward": Column(
        "Tail … head", "The phrase the other way. Leave it empty if the link has no direction."
    ),
    "question": Column(
        "Answers", "The question that it helps to answer. Any relation can also be asked alone."
    ),
    "sample": Column("For example", "One of its links, as the pages will put it."),
}
COLUMNS = _RANKING | _EXPLANATION | _EXPERTS | _LISTS | _QUALITY | _IMPORT


def filled_columns(table: pd.DataFrame, wanted: Iterable[str]) -> list[str]:
    """Those of the wanted columns that hold anything."""
    return [name for name in wanted if name in table and (table[name].dropna() != "").any()]
