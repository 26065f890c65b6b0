"""The `consensus` model: for each directed relation, a weighted sum of KLaR, MuCoS, degree and paths."""

from collections.abc import Mapping
from dataclasses import dataclass

import torch
from torch import Tensor

from kg_core.archive import Arrays
from kg_core.arrays import Floats, Ints
from kg_core.graph import Graph
from kg_core.path_ranker import PathRanker
from kg_core.ranker import Ranker

MEMBERS = ("klar", "mucos")  # the models whose scores join the paths'
CONSENSUS_PARTS = (*MEMBERS, "paths")


@dataclass(frozen=True, eq=False)
class ConsensusRanker:
    members: Mapping[str, Ranker]
    member_weights: Mapping[str, Floats]  # each [directed relation]
    paths: PathRanker  # with the blend's own weights for degree and each metapath

    def score(self, evidence: Graph, entities: Ints, relations: Ints) -> Tensor:
        total = self.paths.score(evidence, entities, relations)
        for name, member in self.members.items():
            total += self.share(name, member.score(evidence, entities, relations), relations)
        return total

    def share(self, name: str, scores: Tensor, relations: Ints) -> Tensor:
        """A member's part of [query, entity]. What it rules out stays ruled out, whatever its weight."""
        weighted = scores * torch.from_numpy(self.member_weights[name][relations, None]).to(scores.device)
        return weighted.nan_to_num_(nan=-torch.inf, posinf=-torch.inf, neginf=-torch.inf)

    def to_arrays(self) -> Arrays:
        return {f"member.{name}": own for name, own in self.member_weights.items()} | dict(
            self.paths.to_arrays()
        )

    @classmethod
    def from_arrays(
        cls, arrays: Arrays, members: Mapping[str, Ranker], device: torch.device
    ) -> "ConsensusRanker":
        return cls(
            members,
            {name: arrays[f"member.{name}"] for name in members},
            PathRanker.from_arrays(arrays, device),
        )
