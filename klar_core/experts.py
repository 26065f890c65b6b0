"""The sparse mixture of DistMult experts (the paper's section 3.5)."""

from typing import NamedTuple

import torch
from torch import Tensor, nn
from torch.nn import functional


class Routing(NamedTuple):
    logits: Tensor  # [query, expert], a(h, r)
    chosen: Tensor  # [query, K], the top experts
    weights: Tensor  # [query, K], π

    @property
    def weights_by_expert(self) -> Tensor:
        """[query, expert], with 0 for those not chosen."""
        return torch.zeros_like(self.logits).scatter_(1, self.chosen, self.weights)


class ExpertDecoder(nn.Module):
    """f(h, r, t) = Σ_k π_k(h, r) ⟨z_h, r^(k) ⊙ z_t⟩ over the top K of a(h, r) = MLP([z_h; r]).

    The router does not see the tail, so the mixture is one vector and all tails are one matrix product.
    """

    def __init__(self, *, width: int, relation_count: int, experts: int, top_k: int) -> None:
        super().__init__()
        self.top_k = min(top_k, experts)
        self.relation = nn.Parameter(torch.randn(relation_count, width) * 0.3)  # r
        self.router = nn.Sequential(
            nn.Linear(2 * width, width // 2), nn.ReLU(), nn.Linear(width // 2, experts)
        )
        # r^(k) is a part that all experts share plus each one's own, so a rarely chosen expert still learns.
        self.shared = nn.Parameter(torch.ones(relation_count, 1, width))
        self.own = nn.Parameter(torch.randn(relation_count, experts, width) * 0.1)

    def route(self, heads: Tensor, relations: Tensor) -> Routing:
        logits = self.router(torch.cat([heads, self.relation.index_select(0, relations)], dim=1)).float()
        top, chosen = logits.topk(self.top_k, dim=1)
        return Routing(logits, chosen, top.softmax(dim=1))

    def mixture(self, relations: Tensor, routing: Routing) -> Tensor:
        """Σ_k π_k r^(k): [query, width]."""
        rows = relations[:, None] * self.own.shape[1] + routing.chosen
        own = functional.embedding_bag(
            rows, self.own.flatten(0, 1), mode="sum", per_sample_weights=routing.weights
        )
        return own + self.shared[:, 0].index_select(0, relations)

    def expert_vectors(self, relations: Tensor, routing: Routing) -> Tensor:
        """r^(k) of the chosen experts: [query, K, width]."""
        return self.shared[relations] + self.own[relations[:, None], routing.chosen]
