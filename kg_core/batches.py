"""How long a model trains, and the links that each step draws."""

import math
from dataclasses import dataclass

import numpy as np

from kg_core.arrays import Ints
from kg_core.graph import Graph

# A batch's links are hidden from message passing, so a batch must leave most of each relation in place.
MAX_BATCH_SHARE = 0.2


@dataclass(frozen=True, kw_only=True)
class Schedule:
    steps: int
    batch_size: int
    focus: float = 1.0  # how many times more often the links of the graph's questions are drawn
    by_quota: bool = True  # every relation is in every batch; a small batch cannot afford that
    steps_per_check: int = 100
    patience: int = 4  # checks without a better validation MRR before stopping
    validation_links: int = 2000


def steps_per_epoch(graph: Graph, schedule: Schedule) -> int:
    """The steps that draw as many links as the training split has."""
    return math.ceil(len(graph.training.edges) / Batches(graph, schedule).size)


class Batches:
    """Draws training links, relation by relation."""

    def __init__(self, graph: Graph, schedule: Schedule) -> None:
        links = graph.training.edges
        counts = np.bincount(links[:, 1], minlength=len(graph.relations))
        weights = np.where(graph.in_questions, schedule.focus, 1.0)
        shares = np.minimum(weights * schedule.batch_size / (weights @ counts), MAX_BATCH_SHARE)
        self._links = [links[links[:, 1] == relation] for relation in np.flatnonzero(counts)]
        quotas = (shares * counts)[counts > 0]
        self._by_quota = schedule.by_quota
        self._bounds = np.cumsum([0, *(np.ceil(quotas) if schedule.by_quota else quotas)])
        self.size = max(1, round(self._bounds[-1]))
        self._bounds *= self.size / self._bounds[-1]

    def draw(self, rng: np.random.Generator) -> Ints:
        # One random offset rounds the fractional quotas so that they keep their means and their sum.
        sizes = np.diff(np.floor(self._bounds + (0.5 if self._by_quota else rng.random()))).astype(int)
        return np.concatenate(
            [rng.choice(links, size, replace=False) for links, size in zip(self._links, sizes, strict=True)]
        )
