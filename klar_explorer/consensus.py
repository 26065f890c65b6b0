"""The `consensus` model: for each directed relation, a weighted sum of KLaR, degree and the metapaths."""

from collections.abc import Mapping
from dataclasses import dataclass

import torch
from torch import Tensor

from kg_core.archive import Arrays
from kg_core.arrays import Floats, Ints
from kg_core.graph import Graph
from kg_core.path_ranker import PathRanker
from kg_core.ranker import Ranker

MEMBERS = ("klar",)  # the models whose scores join the paths'


@dataclass(frozen=True, eq=False)
class ConsensusRanker:
    members: Mapping[str, Ranker]
    member_weights: Mapping[str, Floats]  # each [directed relation]
    paths: PathRanker  # with the blend's own weights for degree and each metapath

    def score(self, evidence: Graph, entities: Ints, relations: Ints) -> Tensor:
        shares = self.member_shares(evidence, entities, relations).values()
        return sum(shares, self.paths.score(evidence, entities, relations))

    def member_shares(self, evidence: Graph, entities: Ints, relations: Ints) -> dict[str, Tensor]:
        """[query, entity] for each member. What it rules out stays ruled out, whatever its weight."""
        shares = {}
        for name, member in self.members.items():
            weighted = member.score(evidence, entities, relations).cpu()
            weighted *= torch.from_numpy(self.member_weights[name][relations, None])
            shares[name] = weighted.nan_to_num_(nan=-torch.inf, posinf=-torch.inf, neginf=-torch.inf)
        return shares

    def to_arrays(self) -> Arrays:
        return {f"member.{name}": own for name, own in self.member_weights.items()} | dict(
            self.paths.to_arrays()
        )

    @classmethod
    def from_arrays(cls, arrays: Arrays, members: Mapping[str, Ranker]) -> "ConsensusRanker":
        return cls(
            members, {name: arrays[f"member.{name}"] for name in members}, PathRanker.from_arrays(arrays)
        )
