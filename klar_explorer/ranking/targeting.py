"""The drugs that already target a gene, and how. Targeting a disease's gene is not treating the disease."""

from functools import cache

import numpy as np

from kg_core.arrays import Bools, Ints
from kg_core.builtin.guide import read_guide
from kg_core.graph import Graph

TARGETING_CAVEAT = (
    "A drug that targets a candidate gene is a lead to follow, not a treatment: the gene is only a "
    "prediction, and the drug may push it the wrong way."
)


def targeted(graph: Graph) -> Bools:
    """[entity]: whether it is a gene that a drug targets."""
    drugs = np.flatnonzero(graph.entities.of_kind("drug"))
    targets = graph.adjacency.answers_under(drugs, _relations(graph))[2]
    return (np.bincount(targets, minlength=len(graph.entities)) > 0) & graph.entities.of_kind("gene")


def targeting_drugs(graph: Graph, candidates: Ints) -> list[str]:
    """For each, "X (agonist); Y (antagonist, withdrawn); Z", with those of known action first."""
    entities, links = graph.entities, graph.adjacency.answers_under(candidates, _relations(graph))
    found: list[dict[str, str]] = [{} for _ in candidates]
    for place, relation, drug in zip(*(own.tolist() for own in links), strict=True):
        gene, name = int(candidates[place]), entities.names[drug]
        if (entities.kinds[gene], entities.kinds[drug]) == ("gene", "drug"):
            action = graph.details(gene, relation, drug).get("action") or _guide_actions().get(
                (name.lower(), entities.names[gene].lower()), ""
            )
            found[place][name] = ", ".join(filter(None, [action.replace("|", " or "), entities.notes[drug]]))
    return [
        "; ".join(
            f"{name} ({own[name]})" if own[name] else name
            for name in sorted(own, key=lambda name: (not own[name], name.lower()))
        )
        for own in found
    ]


def _relations(graph: Graph) -> list[int]:
    """The relations between drugs and their targets, both ways."""
    return [own for topic in graph.topics if topic.theme == "target" for own in graph.directions_of(topic)]


@cache
def _guide_actions() -> dict[tuple[str, str], str]:
    """By drug name and gene symbol, for the graphs that do not say how a drug acts."""
    targets = read_guide("targets").merge(read_guide("drugs"), left_on="drug", right_on="id")
    pairs = zip(targets["name"].str.lower().tolist(), targets["symbol"].str.lower().tolist(), strict=True)
    return dict(zip(pairs, targets["action"].tolist(), strict=True))
