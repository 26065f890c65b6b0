"""Held-out answers beside a weighted sample of their rivals: what blends and enrichment are fitted on."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass, replace
from functools import partial

import numpy as np
import torch
from torch import Tensor

from kg_core.arrays import Bools, Ints
from kg_core.device import as_index
from kg_core.graph import Graph, Part
from kg_core.memory import BatchLimit
from kg_core.ranker import QUERIES_PER_PASS

_STRONGEST, _DRAWN = 160, 96
_VALUES_PER_FEATURE = 2**22  # every feature of a pass is in memory at once


@dataclass(frozen=True)
class Lineups:
    rivals: Tensor  # [query, rival, feature]
    weights: Tensor  # [query, rival], how many candidates each rival stands for
    answers: Tensor  # [link, feature]
    queries: Tensor  # [link], its query

    def __len__(self) -> int:
        return len(self.answers)

    def project(self, matrix: Tensor) -> "Lineups":
        """With new features that are weighted sums of these: `matrix` is [feature, new feature]."""
        return replace(self, rivals=self.rivals @ matrix, answers=self.answers @ matrix)

    def select(self, queries: Bools) -> "Lineups":
        chosen = torch.from_numpy(queries)
        links = chosen[self.queries]
        renumbered = (chosen.cumsum(0) - 1)[self.queries[links]]
        return Lineups(self.rivals[chosen], self.weights[chosen], self.answers[links], renumbered)

    def ranks(self) -> Tensor:
        """[link], estimated from the first feature. A tie takes the mean rank."""
        signs = (self.rivals[self.queries, :, 0] - self.answers[:, :1]).sign()
        return 1 + (self.weights[self.queries] * (signs + 1) / 2).sum(dim=1)


def join(pieces: Sequence[Lineups]) -> Lineups:
    offsets = np.cumsum([0, *(len(piece.rivals) for piece in pieces)]).tolist()
    return Lineups(
        torch.cat([piece.rivals for piece in pieces]),
        torch.cat([piece.weights for piece in pieces]),
        torch.cat([piece.answers for piece in pieces]),
        torch.cat([piece.queries + offset for piece, offset in zip(pieces, offsets, strict=False)]),
    )


def validation_links(graph: Graph, relation: int, *, queries: int) -> Ints:
    """Every missing answer of a seeded sample of the validation queries, as directed edges."""
    links = graph.both_ways(graph.part(Part.VALID))
    links = links[links[:, 1] == relation]
    # An official split may repeat a training link, or hold one of a form that training never saw.
    learnable = graph.training.signature[relation].any(axis=0)[graph.entities.kind_codes[links[:, 2]]]
    links = links[learnable & ~graph.training.adjacency.contains(links)]
    return links[np.isin(links[:, 0], np.random.default_rng(0).permutation(np.unique(links[:, 0]))[:queries])]


def line_up(
    links: Ints, known: Graph, candidates: Ints, features: Callable[[Ints], Tensor], pilot: Tensor
) -> Lineups:
    """For directed `links` of one relation, whose rivals are the candidates that are not `known` answers.

    `features` maps entities to [feature, candidate, entity]. The rivals that `pilot` weights score highest
    are all kept, since they decide the top of a ranking; the rest are sampled.
    """
    rng, askers = np.random.default_rng(0), np.unique(links[:, 0])
    place = np.full(len(known.entities), -1)
    place[candidates] = np.arange(len(candidates))
    strongest = min(_STRONGEST, len(candidates))
    drawn = min(_DRAWN, len(candidates))

    def line_up_some(some: slice) -> Lineups:
        entities = askers[some]
        values = features(entities)
        on_device = partial(as_index, device=values.device)
        scores = torch.tensordot(pilot.to(values.device), values, dims=1).T.contiguous()
        rows, answers = known.adjacency.answers(entities, int(links[0, 1]))
        listed = place[answers] >= 0
        scores[on_device(rows[listed]), on_device(place[answers][listed])] = -torch.inf
        top, top_places = scores.topk(strongest, dim=1)
        scores.scatter_(1, top_places, -torch.inf)
        others = on_device(np.stack([rng.choice(len(candidates), drawn, replace=False) for _ in entities]))
        stands_for = scores.gather(1, others).isfinite() * len(candidates) / drawn
        own = links[np.isin(links[:, 0], entities)]
        queries = np.searchsorted(entities, own[:, 0])
        rivals = values[
            :, torch.cat([top_places, others], dim=1), on_device(np.arange(len(entities))[:, None])
        ]
        # The fitting that follows is small, and is done on the CPU.
        return Lineups(
            rivals=rivals.permute(1, 2, 0).cpu(),
            weights=torch.cat([top.isfinite().float(), stands_for], dim=1).cpu(),
            answers=values[:, on_device(place[own[:, 2]]), on_device(queries)].T.cpu(),
            queries=torch.from_numpy(queries),
        )

    per_pass = int(np.clip(_VALUES_PER_FEATURE // len(candidates), 1, QUERIES_PER_PASS))
    return join(list(BatchLimit(per_pass).over(len(askers), line_up_some)))
