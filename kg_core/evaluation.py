"""The filtered evaluator: every held-out link is asked both ways and ranked among all entities."""

from typing import Any

import numpy as np
import torch

from kg_core.arrays import Bools, Floats, Ints
from kg_core.device import as_index
from kg_core.graph import Graph, Part
from kg_core.progress import Progress, silent
from kg_core.ranker import Ranker

HITS_AT = (1, 3, 5, 10)
_SCORES_PER_BATCH = 2**22

Metrics = dict[str, Any]


@torch.no_grad()
def filtered_ranks(ranker: Ranker, graph: Graph, links: Ints, *, progress: Progress = silent) -> Floats:
    """Ranks as [(tail, head), link]. The ranker sees training edges only.

    Any other answer that `graph` knows, in whichever part, is not counted against a link. A tie takes
    the mean rank.
    """
    queries = graph.both_ways(links)
    keys = queries[:, 1].astype(np.int64) * len(graph.entities) + queries[:, 0]
    order = np.argsort(keys, kind="stable")  # so that a repeated query is scored once
    ranks = np.empty(len(queries))
    batch_size = max(1, _SCORES_PER_BATCH // len(graph.entities))
    for start in range(0, len(order), batch_size):
        batch = order[start : start + batch_size]
        distinct, rows = np.unique(keys[batch], return_inverse=True)
        relations, entities = np.divmod(distinct, len(graph.entities))
        scores = ranker.score(graph.training, entities, relations)
        query_rows, answers = as_index(rows, scores.device), as_index(queries[batch, 2], scores.device)
        own = scores[query_rows, answers]
        known_rows, known = graph.adjacency.answers(entities, relations)
        scores[as_index(known_rows, scores.device), as_index(known, scores.device)] = torch.nan
        # Rivals above minus rivals below; filtered answers, being NaN, count as neither.
        balance = scores.index_select(0, query_rows).sub_(own[:, None]).sign_().nansum(dim=1)
        rivals = len(graph.entities) - graph.adjacency.counts[entities, relations][rows]
        ranks[batch] = 1 + (rivals + balance.cpu().numpy()) / 2
        progress("Evaluating", start + len(batch), len(order))
    return ranks.reshape(2, -1)


def summarise(ranks: Floats) -> Metrics:
    """MRR and Hits@k, which are None where there is nothing to measure."""
    measures = {"mrr": 1 / ranks} | {f"hits@{k}": ranks <= k for k in HITS_AT}
    means = {name: float(values.mean()) if ranks.size else None for name, values in measures.items()}
    return means | {"queries": ranks.size}


def evaluate(ranker: Ranker, graph: Graph, *, part: Part = Part.TEST, progress: Progress = silent) -> Metrics:
    """Metrics overall, by relation and direction, and on links whose pair has no training edge at all."""
    links = graph.part(part)
    ranks = filtered_ranks(ranker, graph.up_to(part), links, progress=progress)
    by_relation = {}
    for index, relation in enumerate(graph.relations):
        tails, heads = ranks[:, links[:, 1] == index]
        by_relation[relation.code] = {"tail": summarise(tails), "head": summarise(heads)}
    unlinked = ranks[:, ~_linked_in_training(graph, links)]
    return summarise(ranks) | {"relations": by_relation, "unlinked": summarise(unlinked)}


def _linked_in_training(graph: Graph, links: Ints) -> Bools:
    def pairs(edges: Ints) -> Ints:
        heads, _, tails = edges.astype(np.int64).T
        return np.minimum(heads, tails) * len(graph.entities) + np.maximum(heads, tails)

    trained, asked = np.sort(pairs(graph.training.edges)), pairs(links)
    return np.searchsorted(trained, asked, side="right") > np.searchsorted(trained, asked)
