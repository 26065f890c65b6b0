"""How many times more often than a random candidate one with a given score was a held-out link."""

from collections.abc import Mapping
from typing import NamedTuple

import numpy as np
import scipy
import torch
from torch import Tensor

from kg_core.archive import Arrays, with_prefix
from kg_core.arrays import Floats, Ints
from kg_core.device import as_index
from kg_core.evaluation import within_budget
from kg_core.graph import Graph, Part
from kg_core.lineups import Lineups, line_up, validation_links
from kg_core.negatives import answer_kinds
from kg_core.ranker import Ranker

MIN_LINKS = 10
_LINKS_PER_BIN, _MAX_BINS = 15, 30
_QUERIES = 500
_PREFIX = "enrichment."


class Curve(NamedTuple):
    """Enrichment by *standing*: a score less the log of the mean exponential score of the query's candidates.

    Standing, unlike rank, tells a clear favourite from the first of many equals.
    """

    standings: Floats
    enrichments: Floats

    def at(self, standings: Floats) -> Floats:
        """Level beyond its ends: nothing is extrapolated."""
        return np.exp(np.interp(standings, self.standings, np.log(self.enrichments)))


def fit_curve(lineups: Lineups) -> Curve | None:
    """From out-of-fold scores, as the first feature. None if there are too few links to say."""
    if len(lineups) < MIN_LINKS:
        return None
    answers, rivals = lineups.answers[:, 0].double().numpy(), lineups.rivals[..., 0].double().numpy()
    queries, weights = lineups.queries.numpy(), lineups.weights.double().numpy()
    masses = (lineups.rivals[..., 0].double() + lineups.weights.log()).logsumexp(dim=1).numpy()
    np.logaddexp.at(masses, queries, answers)
    levels = masses - np.log(weights.sum(axis=1) + np.bincount(queries, minlength=len(weights)))
    answers, rivals = np.sort(answers - levels[queries]), rivals - levels[:, None]

    count = int(np.clip(len(answers) // _LINKS_PER_BIN, 2, _MAX_BINS))
    edges = np.unique(answers[np.arange(1, count) * len(answers) // count])
    edges = edges[edges > answers[0]]
    bins = np.digitize(answers, edges)
    hits = np.bincount(bins)
    totals = hits + np.bincount(np.digitize(rivals.ravel(), edges), weights.ravel(), minlength=len(hits))
    rates = scipy.optimize.isotonic_regression(hits / totals, weights=totals).x
    centres = np.array([np.median(answers[bins == number]) for number in range(len(hits))])
    return Curve(centres, rates / (hits.sum() / totals.sum()))


def measure_curve(ranker: Ranker, graph: Graph, relation: int) -> Curve | None:
    """For a ranker that was not fitted on validation links."""
    links = validation_links(graph, relation, queries=within_budget(graph, _QUERIES, fewest=64))
    if len(links) < MIN_LINKS:
        return None
    candidates = np.flatnonzero(answer_kinds(graph)[relation][graph.entities.kind_codes])

    def scores(entities: Ints) -> Tensor:
        every = ranker.score(graph.training, entities, np.full(len(entities), relation))
        return every.T[None, as_index(candidates, every.device)]

    return fit_curve(line_up(links, graph.up_to(Part.VALID), candidates, scores, torch.ones(1)))


def curves_to_arrays(curves: Mapping[int, Curve | None]) -> Arrays:
    return {
        f"{_PREFIX}{relation}": np.array(curve, np.float32) for relation, curve in curves.items() if curve
    }


def curves_from_arrays(arrays: Arrays) -> dict[int, Curve | None]:
    return {int(name): Curve(*array) for name, array in with_prefix(arrays, _PREFIX).items()}
