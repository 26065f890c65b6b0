"""Measures relation prediction: given a held-out link's head and tail, where does its relation rank?"""

import numpy as np
import torch

from kg_core.arrays import Floats, Ints
from kg_core.evaluation import Metrics, by_question, draw_links, linked_in_training, summarise
from kg_core.graph import Graph, Part
from kg_core.progress import Progress, silent
from kg_core.ranker import RelationRanker
from kg_core.types_baseline import TypesRanker

_LINKS_PER_PASS = 1024


def evaluate_relations(
    ranker: RelationRanker,
    graph: Graph,
    *,
    part: Part = Part.TEST,
    sample: int | None = None,
    filtered: bool = True,
    progress: Progress = silent,
) -> Metrics:
    """The ranker's metrics, with those of the types baseline on the same links under `types`."""
    links, fair = draw_links(graph, part, sample)
    known, directed, asked = graph.up_to(part), by_question(graph, links), {}
    for first, second in (topic.kinds for topic in graph.topics):
        asked[f"{first} and {second}"] = directed[f"{first} to {second}"] | directed[f"{second} to {first}"]
    unlinked, total = fair & ~linked_in_training(graph, links), len(graph.part(part))

    def measure(own: RelationRanker) -> Metrics:
        ranks = relation_ranks(own, known, links, filtered=filtered, progress=progress)
        return summarise(ranks[fair], links[fair, 0]) | {
            "questions": {name: summarise(ranks[rows], links[rows, 0]) for name, rows in asked.items()},
            "unlinked": summarise(ranks[unlinked], links[unlinked, 0]),
        }

    protocol = {"task": "relation", "test_links": total, "sampled": int(fair.sum()) < total}
    return measure(ranker) | protocol | {"filtered": filtered, "types": measure(TypesRanker(graph))}


@torch.no_grad()
def relation_ranks(
    ranker: RelationRanker, graph: Graph, links: Ints, *, filtered: bool = True, progress: Progress = silent
) -> Floats:
    """[link], among all relations read from head to tail. A tie takes the mean rank.

    If `filtered`, the other relations that `graph` knows for the pair are not counted against it.
    """
    ranks, count = np.empty(len(links)), len(graph.relations)
    for start in range(0, len(links), _LINKS_PER_PASS):
        heads, relations, tails = links[start : start + _LINKS_PER_PASS].T
        scores = ranker.score_relations(graph.training, heads, tails)[:, :count].cpu().numpy()
        own = np.take_along_axis(scores, relations[:, None], axis=1)
        rivals = relations[:, None] != np.arange(count)
        if filtered:
            rivals &= ~graph.relations_between(heads, tails)[:, :count]
        ranks[start : start + len(heads)] = 1 + (rivals * ((scores > own) + (scores == own) / 2)).sum(axis=1)
        progress("Evaluating relations", start + len(heads), len(links))
    return ranks
