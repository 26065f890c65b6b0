"""Describe diseases that were left out of the graph altogether, and rank the genes that were not given.

Usage: python -m benchmarks.described GRAPH [--share S] [--diseases N] [--help]
"""

from dataclasses import replace
from typing import Annotated

import numpy as np
import typer
from scipy.stats import rankdata

from kg_core.arrays import Floats, Ints
from kg_core.catalogue import graph_source
from kg_core.descriptions import describing_relations
from kg_core.evaluation import summarise
from kg_core.graph import Graph
from kg_core.unseen import hold_out_entities
from klar_explorer.asking.matching import Matched, Matches
from klar_explorer.cli.printing import with_interval
from klar_explorer.models.store import HeldModels
from klar_explorer.studies.describing import Described
from klar_explorer.terminal import print_table
from klar_explorer.training.plan import Plan, plan_training
from klar_explorer.training.trainer import fit_model
from klar_explorer.workbench import Workbench

SIGNS = ("phenotype", "symptom")


def descriptions(graph: Graph, disease: int, rng: np.random.Generator) -> dict[str, tuple[Ints, Ints]]:
    """What is given, and the genes then sought."""
    relations = describing_relations(graph, "disease")

    def linked(kind: str) -> Ints:
        if kind not in relations:
            return np.array([], dtype=int)
        own = graph.adjacency.answers(np.array([disease]), np.array([relations[kind]]))[1]
        return rng.permutation(own[graph.entities.of_kind(kind)[own]])

    genes, signs = linked("gene"), np.concatenate([linked(kind) for kind in SIGNS])
    five, half = min(5, len(genes) // 2), len(genes) // 2
    given = {
        "five phenotypes": (signs[: 5 * (len(signs) >= 5)], genes),
        "all its phenotypes": (signs, genes),
        "up to five genes": (genes[:five], genes[five:]),
        "half its genes": (genes[:half], genes[half:]),
    }
    return {label: pair for label, pair in given.items() if all(map(len, pair))}


def ranks_of(scores: Floats, pool: Ints, sought: Ints) -> Floats:
    """Each among the pool without the others sought, with a tie taking the mean rank."""
    among_all = rankdata(-scores[pool])[np.searchsorted(pool, sought)]
    return among_all - rankdata(-scores[sought]) + 1


def measure(plan: Plan, *, share: float, diseases: int) -> dict[str, tuple[Floats, Floats, Ints]]:
    """By description: the model's ranks, popularity's, and the disease of each."""
    graph, rng = plan.graph, np.random.default_rng(plan.seed)
    split = hold_out_entities(graph, ["disease"], share=share, rng=rng)
    paths = fit_model("paths", replace(plan, graph=split.without), {})[1]
    explorer = Workbench(split.without, graph_source(graph.name), HeldModels({"paths": paths}), plan.device)
    relation = describing_relations(graph, "disease")["gene"]
    # Popularity gets every link that the paths get.
    popularity = split.without.adjacency.counts[:, graph.reverse[relation]].astype(float)
    held_out = rng.permutation(np.flatnonzero(split.unseen & (graph.adjacency.counts[:, relation] > 0)))
    found: dict[str, list[Floats]] = {}
    for disease in held_out[:diseases].tolist():
        for label, (given, sought) in descriptions(graph, disease, rng).items():
            matches = Matches(explorer.directory, [Matched("", "id", own) for own in given.tolist()])
            ranking = Described(explorer, matches, "disease", None).rank("gene")
            ranks = [ranks_of(scores, ranking.new, sought) for scores in (ranking.scores, popularity)]
            found.setdefault(label, []).append(np.array([*ranks, np.full(len(sought), disease)]))
    joined = {label: np.hstack(own) for label, own in found.items()}
    return {label: (own[0], own[1], own[2].astype(int)) for label, own in joined.items()}


def main(
    graph: str,
    share: Annotated[float, typer.Option(min=0.01, max=0.5, help="Of the diseases, to leave out.")] = 0.1,
    diseases: Annotated[int, typer.Option(min=1, help="How many of those to describe, at most.")] = 500,
    seed: int = 0,
) -> None:
    rows = []
    for label, (ranks, popular, askers) in measure(
        plan_training(graph, seed=seed), share=share, diseases=diseases
    ).items():
        own, degree = summarise(ranks, askers), summarise(popular, askers)
        figures = [
            with_interval(own, "mrr"),
            with_interval(degree, "mrr"),
            f"{own['mrr'] / degree['mrr']:.1f}",
        ]
        rows.append(
            [label, len(set(askers)), len(ranks), *figures, f"{own['hits@10']:.2f} / {degree['hits@10']:.2f}"]
        )
    header = ["described by", "diseases", "links", "paths", "degree", "ratio", "hits@10"]
    print_table(header, rows, title=f"MRR on {graph}, with its 95% interval")


if __name__ == "__main__":
    typer.run(main)
