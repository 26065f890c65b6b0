"""MuCoS put together for training."""

import math

import numpy as np
import torch
from torch import Tensor, nn
from torch.nn import functional

from kg_core.arrays import Floats, Ints
from kg_core.device import as_index
from kg_core.graph import Graph
from kg_core.kernels import cubed_norms
from kg_core.negatives import NegativeSampler
from kg_core.objectives import softmax_losses
from kg_core.training import rate_groups
from mucos_core.contexts import Contexts, Hidden
from mucos_core.network import Network
from mucos_core.ranker import MucosRanker
from mucos_core.sequences import tail_sequences
from mucos_core.settings import MucosSettings

_QUERY_PENALTY = 0.3  # beside that of the answers


class Mucos(nn.Module):
    """Holds only the training split, so no held-out edge can reach a context or a weight."""

    def __init__(self, graph: Graph, network: Network, settings: MucosSettings) -> None:
        super().__init__()
        self.graph, self.network, self.settings = graph.training, network, settings
        self._contexts = Contexts(self.graph, settings)
        # Every entity of the right kind is a rival, unless the graph is very large.
        self._rivals = NegativeSampler(
            graph, count=settings.max_rivals or len(graph.entities), filtered=settings.filtered_loss
        )
        self._pair_odds = np.cumsum(self._pair_weights())

    def loss(self, links: Ints, rng: np.random.Generator) -> Tensor:
        loss = self._tail_loss(self._from_either_end(links, rng), rng)
        if self._pair_odds[-1]:
            drawn = rng.random(math.ceil(self.settings.pair_share * len(links))) * self._pair_odds[-1]
            pairs = self._from_either_end(
                self.graph.edges[np.searchsorted(self._pair_odds, drawn, "right")], rng
            )
            logits = self.network.relation_logits(self._contexts, pairs[:, 0], pairs[:, 2])
            loss = loss + self.settings.pair_share * functional.cross_entropy(
                logits, as_index(pairs[:, 1], loss.device)
            )
        return loss

    def _tail_loss(self, asked: Ints, rng: np.random.Generator) -> Tensor:
        tokens = self.network.tokens
        edges, weights = self._with_siblings(asked, rng)
        batch = self._rivals.directed_batch(edges, rng)
        # A link must not be evidence for itself.
        hidden = Hidden(batch.answer_queries, edges[:, 1], edges[:, 2])
        queries = self.network.tail_queries(
            tail_sequences(self._contexts, batch.entities, batch.relations, tokens.budget, hidden)
        )
        _, *wanted = batch.wanted
        rows = tokens.answers.index_select(0, as_index(np.concatenate(wanted), queries.device))
        answers, *rivals = rows.split([len(entities) for entities in wanted])
        shares = torch.from_numpy(weights.astype(np.float32)).to(queries.device)
        sizes = shares.dot(cubed_norms(answers)) + _QUERY_PENALTY * queries.square().sum(dim=1).mean()
        return shares.dot(softmax_losses(batch, queries, answers, rivals)) + self.settings.penalty * sizes

    def _from_either_end(self, links: Ints, rng: np.random.Generator) -> Ints:
        return self.graph.one_way(links, rng.integers(2, size=len(links)))

    def _with_siblings(self, asked: Ints, rng: np.random.Generator) -> tuple[Ints, Floats]:
        """One sequence can teach many links, so some of a query's other answers join the drawn one.

        They share its weight, so that a hub counts for no more than it would have.
        """
        rows, answers = self.graph.adjacency.answers(asked[:, 0], asked[:, 1])
        chosen = (answers == asked[rows, 2]) | (rng.random(len(rows)) < self.settings.sibling_share)
        rows, answers = rows[chosen], answers[chosen]
        return np.column_stack([asked[rows, :2], answers]), 1 / (len(asked) * np.bincount(rows)[rows])

    def _pair_weights(self) -> Floats:
        """[training link]: how often it is asked as (h, ?, t). Never, where the two kinds give it away.

        Rare pairs of kinds are favoured, but no relation is within its pair, so probabilities stay true.
        """
        graph, count = self.graph, len(self.graph.entities.kind_names)
        first, second = np.sort(graph.entities.kind_codes[graph.edges[:, ::2]], axis=1).T
        groups = first * count + second
        return (graph.signature.sum(axis=0) > 1)[first, second] / np.sqrt(np.bincount(groups)[groups])

    def optimiser(self) -> torch.optim.Optimizer:
        settings = self.settings
        groups = rate_groups(self, list(self.network.tokens.parameters()), settings.embedding_rate)
        return torch.optim.AdamW(
            groups, lr=settings.learning_rate, betas=(0.9, settings.adam_beta2), fused=True
        )

    def ranker(self) -> MucosRanker:
        return MucosRanker(self.network, self.graph, self.settings)
