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
    drugs, relations = np.flatnonzero(graph.entities.of_kind("drug")), _relations(graph)
    targets = graph.adjacency.answers(drugs.repeat(len(relations)), np.tile(relations, len(drugs)))[1]
    return (np.bincount(targets, minlength=len(graph.entities)) > 0) & graph.entities.of_kind("gene")


def targeting_drugs(graph: Graph, candidates: Ints) -> list[str]:
    """For each, "X (agonist); Y (antagonist, withdrawn); Z", with those of known action first."""
    entities, relations = graph.entities, _relations(graph)
    rows, drugs = graph.adjacency.answers(
        candidates.repeat(len(relations)), np.tile(relations, len(candidates))
    )
    found: list[dict[str, str]] = [{} for _ in candidates]
    for row, drug in zip(rows.tolist(), drugs.tolist(), strict=True):
        place, relation = row // len(relations), int(relations[row % len(relations)])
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


def _relations(graph: Graph) -> Ints:
    """The relations between drugs and their targets, both ways."""
    forward = [own for topic in graph.topics if topic.theme == "target" for own in graph.relations_of(topic)]
    return np.union1d(forward, graph.reverse[forward]).astype(int)


@cache
def _guide_actions() -> dict[tuple[str, str], str]:
    """By drug name and gene symbol, for the graphs that do not say how a drug acts."""
    targets = read_guide("targets").merge(read_guide("drugs"), left_on="drug", right_on="id")
    pairs = zip(targets["name"].str.lower().tolist(), targets["symbol"].str.lower().tolist(), strict=True)
    return dict(zip(pairs, targets["action"].tolist(), strict=True))
