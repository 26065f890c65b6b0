"""Turns the ranks of held-out links into metrics: overall, by relation and question, and in hard slices."""

from functools import lru_cache
from typing import Any

import numpy as np

from kg_core.arrays import Bools, Floats, Ints, among_sorted
from kg_core.edge_keys import pair_keys
from kg_core.errors import UserError
from kg_core.graph import Graph, Part
from kg_core.progress import Progress, silent
from kg_core.ranker import Ranker
from kg_core.ranks import link_ranks

HITS_AT = (1, 3, 5, 10)
_RESAMPLES = 1000
_MAX_BLOCKS = 500
_LARGE_EDGES, _LARGE_ENTITIES = 2_500_000, 60_000

Metrics = dict[str, Any]


def evaluate(
    ranker: Ranker,
    graph: Graph,
    *,
    part: Part = Part.TEST,
    sample: int | None = None,
    filtered: bool = True,
    candidates: int | None = None,
    progress: Progress = silent,
) -> Metrics:
    """Metrics on every link of a part, or on a seeded `sample` of them."""
    if candidates is not None and candidates < 2:
        raise UserError(f"candidates must be at least 2, not {candidates}.")
    links, representative = draw_links(graph, part, sample)
    ranks = link_ranks(
        ranker, graph.up_to(part), links, filtered=filtered, candidates=candidates, progress=progress
    ).ravel()
    queries, fair = graph.both_ways(links), np.tile(representative, 2)
    relations, forwards = np.tile(links[:, 1], 2), np.arange(len(queries)) < len(links)

    def summary(chosen: Bools) -> Metrics:
        return summarise(ranks[chosen], queries[chosen, 0])

    total = len(graph.part(part))
    return summary(fair) | {
        "task": "tail",
        "test_links": total,
        "sampled": int(representative.sum()) < total,
        "filtered": filtered,
        "candidates": candidates,
        "tail": summary(fair & forwards),
        "head": summary(fair & ~forwards),
        "relations": {
            relation.code: {
                "tail": summary((relations == index) & forwards),
                "head": summary((relations == index) & ~forwards),
            }
            for index, relation in enumerate(graph.relations)
        },
        "questions": {name: summary(asked) for name, asked in by_question(graph, queries).items()},
        "unlinked": summary(fair & ~np.tile(linked_in_training(graph, links), 2)),
        "low_degree": summary(fair & _low_degree(graph)[queries[:, 2]]),
    }


def query_budget(graph: Graph) -> float:
    """The share of the usual number of queries to use: all, up to the largest built-in graph."""
    return min(1, _LARGE_EDGES / len(graph.edges), _LARGE_ENTITIES / len(graph.entities))


def within_budget(graph: Graph, usual: int, *, fewest: int) -> int:
    return max(round(usual * query_budget(graph)), fewest)


def draw_links(graph: Graph, part: Part, sample: int | None) -> tuple[Ints, Bools]:
    """`sample` links of any relation, marked true, plus up to that many of each of the graph's topics."""
    if sample is not None and sample < 1:
        raise UserError(f"sample must be at least 1, not {sample}.")
    links = np.random.default_rng(0).permutation(graph.part(part))
    representative = np.arange(len(links)) < (sample or len(links))
    chosen = representative.copy()
    for topic in graph.topics:
        chosen[np.flatnonzero(np.isin(links[:, 1], graph.relations_of(topic)))[:sample]] = True
    return links[chosen], representative[chosen]


def by_question(graph: Graph, queries: Ints) -> dict[str, Bools]:
    """Which queries belong to each question, such as "disease to gene"."""
    entities, relations, answers = queries.T
    found = {}
    for topic in graph.topics:
        asked = np.isin(relations % len(graph.relations), graph.relations_of(topic))
        for first, second in (topic.kinds, topic.kinds[::-1]):
            ends = graph.entities.of_kind(first)[entities] & graph.entities.of_kind(second)[answers]
            found[f"{first} to {second}"] = asked & ends
    return found


def summarise(ranks: Floats, askers: Ints) -> Metrics:
    """MRR and Hits@k with 95% bootstrap intervals; all None where there is nothing to measure.

    One entity's links rise and fall together, so it is the asking entities that are resampled.
    """
    names = ["mrr", *(f"hits@{k}" for k in HITS_AT)]
    if not len(ranks):
        return dict.fromkeys(names) | {"queries": 0, "intervals": dict.fromkeys(names)}
    measures = [1 / ranks, *(ranks <= k for k in HITS_AT)]
    blocks = np.unique(askers, return_inverse=True)[1] % _MAX_BLOCKS
    sizes = np.bincount(blocks)
    totals = np.array([np.bincount(blocks, weights=values) for values in measures])
    drawn = _times_drawn(len(sizes))
    bounds = np.percentile(
        np.einsum("mb,rb->mr", totals, drawn) / np.einsum("b,rb->r", sizes, drawn), [2.5, 97.5], axis=1
    )
    means = dict(zip(names, (totals.sum(axis=1) / len(ranks)).tolist(), strict=True))
    return means | {"queries": len(ranks), "intervals": dict(zip(names, bounds.T.tolist(), strict=True))}


@lru_cache(maxsize=32)
def _times_drawn(blocks: int) -> Floats:
    """[resample, block]."""
    drawn = np.random.default_rng(0).integers(blocks, size=(_RESAMPLES, blocks))
    cells = drawn + blocks * np.arange(_RESAMPLES)[:, None]
    return np.bincount(cells.ravel(), minlength=drawn.size).reshape(drawn.shape).astype(float)


def slices_of(metrics: Metrics) -> dict[str, Metrics]:
    """The slices that matter most, leaving out the empty ones."""
    labels = {
        "tail": "tails",
        "head": "heads",
        "unlinked": "unlinked pairs",
        "low_degree": "low-degree answers",
    }
    slices = {"all": metrics} | {label: metrics[key] for key, label in labels.items() if key in metrics}
    return {name: own for name, own in (slices | metrics.get("questions", {})).items() if own["queries"]}


def linked_in_training(graph: Graph, links: Ints) -> Bools:
    asked, trained = (
        pair_keys(own[:, 0], own[:, 2], len(graph.entities)) for own in (links, graph.training.edges)
    )
    return among_sorted(asked, np.sort(trained))


def _low_degree(graph: Graph) -> Bools:
    """The entities with no more training edges than the median of their kind."""
    degrees, kinds = graph.training.adjacency.degrees, graph.entities.kind_codes
    medians = np.array([np.median(degrees[kinds == kind]) for kind in range(len(graph.entities.kind_names))])
    return degrees <= medians[kinds]
