"""What evaluation, the CLI and the pages need of a model."""

from typing import Protocol

from torch import Tensor

from kg_core.arrays import Ints
from kg_core.graph import Graph

QUERIES_PER_PASS = 64  # where each query needs several rows of every entity, this many stay in the cache


class Ranker(Protocol):
    def score(self, evidence: Graph, entities: Ints, relations: Ints) -> Tensor:
        """A fresh [query, entity] tensor: how well each entity answers each (entity, directed relation).

        Higher is better, and minus infinity rules an answer out.
        """


class RelationRanker(Protocol):
    def score_relations(self, evidence: Graph, heads: Ints, tails: Ints) -> Tensor:
        """[pair, directed relation]: logits of the relation from head to tail, given that there is one."""
