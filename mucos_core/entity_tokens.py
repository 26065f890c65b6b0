"""One token for each entity and relation: the `cpu` preset's way into and out of BERT."""

import numpy as np
import torch
from torch import Tensor, nn

from kg_core.arrays import Floats
from kg_core.device import as_index
from kg_core.graph import Graph
from kg_core.vectors import principal_components
from mucos_core.bert import Tokens
from mucos_core.sequences import Budget, Role, Sequences
from mucos_core.settings import MucosSettings

_SPREAD = 0.2


class EntityTokens(nn.Module):
    """token = symbol ⊙ (1 + Σ scale_r) + Σ shift_r + role, summed over the relations r that link it.

    A context is a set, so roles take the place of positions. An entity that had no training edge is read
    as its kind, and is known only by its context.
    """

    def __init__(self, graph: Graph, settings: MucosSettings, width: int) -> None:
        super().__init__()
        size, relation_count = len(graph.entities), graph.directed_count
        self.answers = nn.Parameter(torch.zeros(size, width))  # also the entities' tokens
        # The directed relations, and then the kinds.
        self.others = nn.Parameter(
            torch.randn(relation_count + len(graph.entities.kind_names), width) * _SPREAD
        )
        self.roles = nn.Parameter(torch.randn(len(Role), width) * _SPREAD / 2)
        self.links = nn.Parameter(torch.zeros(relation_count, 2 * width))
        self.pooled_width = 3 * width
        self.budget = Budget(np.ones(size + relation_count, dtype=int), settings.max_tokens)
        self._self_dropout = settings.self_dropout
        self._as_unseen = size + relation_count + graph.entities.kind_codes
        seen = graph.training.adjacency.degrees > 0
        self._read_as = np.r_[np.where(seen, np.arange(size), self._as_unseen), size : size + relation_count]

    def start_from(self, text: Floats) -> None:
        """From an embedding of each entity's name."""
        components = principal_components(text, self.answers.shape[1])
        self.answers.data[:, : components.shape[1]] = components * _SPREAD

    def forward(self, sequences: Sequences) -> Tokens:
        device, symbols = self.answers.device, self._read_as[sequences.symbols]
        if self.training:
            own = np.flatnonzero((sequences.roles == Role.HEAD) | (sequences.roles == Role.TAIL))
            own = own[torch.rand(len(own)).numpy() < self._self_dropout]
            symbols[own] = self._as_unseen[sequences.symbols[own]]
        distinct, places = np.unique(symbols, return_inverse=True)
        entities, others = np.split(distinct, [np.searchsorted(distinct, len(self.answers))])
        table = torch.cat(
            [
                self.answers.index_select(0, as_index(entities, device)),
                self.others.index_select(0, as_index(others - len(self.answers), device)),
            ]
        )
        scales, shifts = (torch.from_numpy(sequences.links).to(self.links) @ self.links).chunk(2, dim=1)
        vectors = table.index_select(0, as_index(places, device))
        vectors = (
            vectors * (1 + scales) + shifts + self.roles.index_select(0, as_index(sequences.roles, device))
        )
        return Tokens(vectors, np.bincount(sequences.rows), np.flatnonzero(sequences.anchors).reshape(-1, 2))

    def pool(self, outputs: Tensor) -> Tensor:
        """The two anchors' outputs and their product, which attention would be slow to learn."""
        first, second = outputs.unbind(dim=1)
        return torch.cat([first, second, first * second], dim=1)
