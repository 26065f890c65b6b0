"""The structural view: one layer of relational attention (the paper's section 3.3)."""

import torch
from torch import Tensor, nn
from torch.nn import functional
from torch_geometric.utils import softmax

from kg_core.kernels import weighted_sums
from klar_core.neighbourhood import Hop

ATTENTION_SLOPE = 0.2


class RelationalAttention(nn.Module):
    """h'_u = tanh(W_0 h_u + Σ_r Σ_w α_urw W_r h_w), α_urw = softmax_w LeakyReLU(a_r · [W_r h_u ‖ W_r h_w]).

    No edge needs a matrix product: the logit is the sum of two scalars per (node, relation), and W_r is
    applied once to each group's weighted sum. Input [node, width], output [receiver, width].
    """

    def __init__(self, *, width: int, relation_count: int, self_dropout: float) -> None:
        super().__init__()
        # Whole rows are dropped, so that an entity is learned from its neighbours and not by heart.
        self.self_dropout = nn.Dropout(self_dropout)
        self.own = nn.Parameter(torch.eye(width))  # W_0
        # W_r starts near plain averaging, which is useful from the first step.
        noise = torch.randn(relation_count, width, width) * 0.1 / width**0.5
        self.relation = nn.Parameter(0.5 * torch.eye(width) + noise)
        self.attention = nn.Parameter(torch.randn(relation_count, 2, width) / width**0.5)  # a_r, in halves

    def forward(self, states: Tensor, hop: Hop) -> Tensor:
        sums = weighted_sums(states, hop.edge_senders, hop.group_bounds, self.edge_weights(states, hop))
        own = functional.linear(states.index_select(0, hop.receivers), self.own).float()
        total = own * self.self_dropout(own.new_ones(len(own), 1))
        by_relation = (rows.split(hop.groups_per_relation) for rows in (sums, hop.group_receivers))
        for groups, receivers, matrix in zip(*by_relation, self.relation.unbind(), strict=True):
            total.index_add_(0, receivers, functional.linear(groups, matrix).float())
        return total.tanh()

    def edge_weights(self, states: Tensor, hop: Hop) -> Tensor:
        """α for each edge."""
        directions = (self.attention @ self.relation).flatten(0, 1)  # [relation × 2, width]
        halves = functional.linear(states, directions).flatten()
        columns = 2 * hop.edge_relations
        receiving = halves.index_select(0, hop.edge_receivers * len(directions) + columns)
        sending = halves.index_select(0, hop.edge_senders * len(directions) + columns + 1)
        logits = functional.leaky_relu(receiving.float() + sending, ATTENTION_SLOPE)
        groups = torch.repeat_interleave(hop.group_bounds.diff(), output_size=len(logits))
        return softmax(logits, groups, num_nodes=len(hop.group_receivers))
