"""What only the whole trained network can tell, measured once for the checkpoint. No score depends on it."""

from dataclasses import dataclass, fields
from typing import TYPE_CHECKING

import numpy as np

from kg_core.archive import Arrays
from kg_core.graph import Graph
from klar_core.alignment import ALIGNED_ENTITIES, Alignment, measure_alignment
from klar_core.attended import Attended

if TYPE_CHECKING:
    from klar_core.model import Klar


@dataclass(frozen=True)
class Insight:
    attended: Attended
    alignment: Alignment

    @classmethod
    def measure(cls, model: "Klar", rng: np.random.Generator) -> "Insight":
        entities = rng.permutation(len(model.graph.entities))[:ALIGNED_ENTITIES]
        attended = Attended.strongest(model.graph.adjacency, model.eval().attention())
        return cls(attended, measure_alignment(model, entities))

    def to_arrays(self) -> Arrays:
        return {**self.attended.to_arrays(), **vars(self.alignment)}

    @classmethod
    def from_arrays(cls, arrays: Arrays, graph: Graph) -> "Insight":
        return cls(
            Attended(graph.training.adjacency, arrays["places"], arrays["weights"]),
            Alignment(*(arrays[field.name] for field in fields(Alignment))),
        )
