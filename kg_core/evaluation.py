"""Turns the ranks of held-out links into metrics: overall, by relation and question, and in hard slices."""

from dataclasses import dataclass
from typing import Any

import numpy as np

from kg_core.arrays import Bools, Floats, Ints
from kg_core.errors import UserError
from kg_core.graph import Graph, Part
from kg_core.progress import Progress, silent
from kg_core.ranker import Ranker
from kg_core.ranks import filtered_ranks

HITS_AT = (1, 3, 5, 10)
_RESAMPLES = 1000
_MAX_BLOCKS = 500

Metrics = dict[str, Any]


@dataclass(frozen=True)
class Outcome:
    """Each link asked forwards, and then each asked backwards."""

    queries: Ints  # [query, (entity, directed relation, answer)]
    ranks: Floats
    representative: Bools  # false for the links added to a sample so that each question has enough

    def summary(self, chosen: Bools) -> Metrics:
        return summarise(self.ranks[chosen], self.queries[chosen, 0])


def evaluate(
    ranker: Ranker,
    graph: Graph,
    *,
    part: Part = Part.TEST,
    sample: int | None = None,
    candidates: int | None = None,
    progress: Progress = silent,
) -> Metrics:
    """Metrics on every link of a part, or on a seeded `sample` of them."""
    outcome = rank_part(ranker, graph, part=part, sample=sample, candidates=candidates, progress=progress)
    links, fair = np.split(outcome.queries, 2)[0], outcome.representative
    relations, forwards = np.tile(links[:, 1], 2), np.arange(len(fair)) < len(links)
    return outcome.summary(fair) | {
        "test_links": len(graph.part(part)),
        "sampled": int(fair.sum()) < 2 * len(graph.part(part)),
        "candidates": candidates,
        "relations": {
            relation.code: {
                "tail": outcome.summary((relations == index) & forwards),
                "head": outcome.summary((relations == index) & ~forwards),
            }
            for index, relation in enumerate(graph.relations)
        },
        "questions": {
            name: outcome.summary(asked) for name, asked in by_question(graph, outcome.queries).items()
        },
        "unlinked": outcome.summary(fair & ~np.tile(_linked_in_training(graph, links), 2)),
        "low_degree": outcome.summary(fair & _low_degree(graph)[outcome.queries[:, 2]]),
    }


def rank_part(
    ranker: Ranker,
    graph: Graph,
    *,
    part: Part = Part.TEST,
    sample: int | None = None,
    candidates: int | None = None,
    progress: Progress = silent,
) -> Outcome:
    """A sample is that many links of any relation, plus up to that many of each of the graph's topics."""
    if candidates is not None and candidates < 2:
        raise UserError(f"candidates must be at least 2, not {candidates}.")
    if sample is not None and sample < 1:
        raise UserError(f"sample must be at least 1, not {sample}.")
    links = np.random.default_rng(0).permutation(graph.part(part))
    representative = np.arange(len(links)) < (sample or len(links))
    chosen = representative.copy()
    for topic in graph.topics:
        asked = np.isin(links[:, 1], [graph.relation_index[code] for code in topic.relations])
        chosen[np.flatnonzero(asked)[:sample]] = True
    ranks = filtered_ranks(ranker, graph.up_to(part), links[chosen], candidates=candidates, progress=progress)
    return Outcome(graph.both_ways(links[chosen]), ranks.ravel(), np.tile(representative[chosen], 2))


def by_question(graph: Graph, queries: Ints) -> dict[str, Bools]:
    """Which queries belong to each question, such as "disease to gene"."""
    entities, relations, answers = queries.T
    found = {}
    for topic in graph.topics:
        asked = np.isin(relations % len(graph.relations), [graph.relation_index[c] for c in topic.relations])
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
    drawn = np.random.default_rng(0).integers(len(sizes), size=(_RESAMPLES, len(sizes)))
    bounds = np.percentile(totals[:, drawn].sum(axis=2) / sizes[drawn].sum(axis=1), [2.5, 97.5], axis=1)
    means = dict(zip(names, (totals.sum(axis=1) / len(ranks)).tolist(), strict=True))
    return means | {"queries": len(ranks), "intervals": dict(zip(names, bounds.T.tolist(), strict=True))}


def _linked_in_training(graph: Graph, links: Ints) -> Bools:
    def pairs(edges: Ints) -> Ints:
        heads, _, tails = edges.astype(np.int64).T
        return np.minimum(heads, tails) * len(graph.entities) + np.maximum(heads, tails)

    trained, asked = np.sort(pairs(graph.training.edges)), pairs(links)
    return np.searchsorted(trained, asked, side="right") > np.searchsorted(trained, asked)


def _low_degree(graph: Graph) -> Bools:
    """The entities with no more training edges than the median of their kind."""
    degrees, kinds = graph.training.adjacency.degrees, graph.entities.kind_codes
    medians = np.array([np.median(degrees[kinds == kind]) for kind in range(len(graph.entities.kind_names))])
    return degrees <= medians[kinds]
