"""Metapaths: the sequences of relations along which paths are counted, and how a path is weighed."""

from typing import NamedTuple

import numpy as np

from kg_core.arrays import Floats, Ints
from kg_core.graph import Graph

Damping = tuple[float, float]  # the exponents on the degrees of the entity left and the entity reached
DAMPING: Damping = (0.4, 0.4)
# A look-alike is judged on all that it shares with the query, so common features are played down less.
_LOOK_ALIKE_DAMPINGS = ((0.4, 0.15), (0.15, 0.4), DAMPING)
LIKENESS_POWER = 4


class Metapath(NamedTuple):
    """One to three directed relations.

    With `look_alike`, two steps lead to entities of the query's own kind, and their count there (the
    likeness) is raised to a power before the third, so that one close match outweighs many vague ones.
    """

    relations: tuple[int, ...]
    look_alike: bool = False

    @property
    def dampings(self) -> tuple[Damping, ...]:
        return _LOOK_ALIKE_DAMPINGS if self.look_alike else (DAMPING,) * len(self.relations)

    def code(self, graph: Graph) -> str:
        """For example "DaG > ~DaG > DaG", where ~ reads a relation backwards."""
        steps = ["~" * (step >= len(graph.relations)) + graph.code(step) for step in self.relations]
        return " > ".join(steps) + " (look-alikes)" * self.look_alike

    def describe(self, graph: Graph, source: int) -> str:
        """For example "is associated with a gene, which interacts with the candidate"."""
        kinds = np.arange(len(graph.entities.kind_names)) == graph.entities.kind_codes[source]
        clauses = []
        for number, step in enumerate(self.relations):
            kinds = graph.signature[step][kinds].any(axis=0)
            noun = graph.entities.kind_names[kinds.argmax()] if kinds.sum() == 1 else "node"
            noun = f"look-alike {noun}" if self.look_alike and number == 1 else noun
            end = f"{'an' if noun[0] in 'aeio' else 'a'} {noun}"
            end = "the candidate" if number == len(self.relations) - 1 else end
            clauses.append(f"{graph.phrase(step)} {end}")
        return ", which ".join(clauses)


def damp(leaving: Ints, arriving: Ints, damping: Damping = DAMPING) -> Floats:
    """The weight of a step between entities of these degrees, each counted in the step's relation.

    A path weighs the product of its steps, so one through a hub counts for little.
    """
    return leaving.astype(np.float32) ** -damping[0] * arriving.astype(np.float32) ** -damping[1]


def step_weights(
    graph: Graph, sources: Ints, relations: Ints, targets: Ints, damping: Damping = DAMPING
) -> Floats:
    counts = graph.adjacency.counts
    return damp(counts[sources, relations], counts[targets, graph.reverse[relations]], damping)
