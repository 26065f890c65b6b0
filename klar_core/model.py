"""KLaR put together for training."""

from collections.abc import Callable
from typing import TypeVar, cast

import numpy as np
import torch
from torch import Tensor, nn

from kg_core.answer_scorer import AnswerScorer
from kg_core.arrays import Floats, Ints
from kg_core.device import as_index
from kg_core.graph import Graph
from kg_core.kernels import cubed_norms, dropout, masked_scores
from kg_core.memory import BatchLimit
from kg_core.negatives import Batch, NegativeSampler
from kg_core.objectives import answer_scores, contests_of, softmax_losses
from kg_core.training import rate_groups
from kg_core.vectors import principal_components
from klar_core import losses
from klar_core.attention import RelationalAttention
from klar_core.experts import ExpertDecoder
from klar_core.fusion import Fused, GatedFusion
from klar_core.neighbourhood import Sampling, neighbourhood
from klar_core.ranker import KlarRanker
from klar_core.settings import KlarSettings

_ENTITIES_PER_PASS = 16384
_TEXT_SPREAD = 0.5
_Result = TypeVar("_Result")


class Klar(nn.Module):
    """Holds only the training split, so no held-out edge can reach a weight."""

    text: Tensor

    def __init__(self, graph: Graph, text: Floats, settings: KlarSettings) -> None:
        super().__init__()
        self.graph, self.settings = graph.training, settings
        width, relation_count = settings.width, graph.directed_count
        # A fixed linear map that makes every step's work on the text narrower, whatever the encoder.
        narrowed = principal_components(text, settings.text_width) * _TEXT_SPREAD
        self.register_buffer("text", narrowed, persistent=False)
        self.embeddings = nn.Parameter(torch.randn(len(graph.entities), width) * 0.1)
        self.layers = nn.ModuleList(
            RelationalAttention(
                width=width, relation_count=relation_count, self_dropout=settings.self_dropout
            )
            for _ in range(settings.layers)
        )
        self.fusion = GatedFusion(width=width, text_width=self.text.shape[1])
        self.decoder = ExpertDecoder(
            width=width, relation_count=relation_count, experts=settings.experts, top_k=settings.top_k
        )
        self._sampler = NegativeSampler(graph, count=settings.shared_negatives)

    def encode(self, entities: Ints, sampling: Sampling | None = None) -> Fused:
        device = self.embeddings.device
        hops = neighbourhood(
            self.graph.adjacency, entities, hops=len(self.layers), device=device, sampling=sampling
        )
        states: Tensor = self.embeddings
        for layer, hop in zip(self.layers, hops, strict=True):
            states = layer(states, hop)
        text = self.text.index_select(0, as_index(entities, device))
        return self.fusion(states, dropout(text, self.settings.text_dropout * self.training))

    def loss(self, links: Ints, rng: np.random.Generator) -> Tensor:
        settings, adjacency, device = self.settings, self.graph.adjacency, self.embeddings.device
        batch = self._sampler.batch(links, rng)
        # A link must not be evidence for itself.
        hidden = np.zeros(len(adjacency), dtype=bool)
        hidden[adjacency.positions(self.graph.both_ways(links))] = True
        wanted = batch.wanted
        entities, rows = np.unique(np.concatenate(wanted), return_inverse=True)
        fused = self.encode(entities, Sampling(settings.fan_out, hidden, rng))
        vectors = dropout(fused.vectors, settings.dropout * self.training)
        heads, answers, *negatives = vectors.index_select(0, as_index(rows, device)).split(
            [len(w) for w in wanted]
        )

        relations = as_index(batch.relations, device)
        routing = self.decoder.route(heads, relations)
        mixture = self.decoder.mixture(relations, routing)
        aligned = as_index(rng.permutation(len(entities))[: settings.alignment_batch], device)
        # N3 counts each vector once for every link that it is in.
        uses = as_index(np.bincount(rows[len(heads) :][: len(answers)], minlength=len(entities)), device)
        asked = as_index(np.bincount(batch.answer_queries), device)
        cubic = 2 * (uses * cubed_norms(fused.vectors)).sum() + (asked * cubed_norms(mixture)).sum()
        return (
            self._ranking_loss(batch, heads * mixture, answers, negatives, rng)
            + settings.alignment_weight
            * losses.alignment_loss(
                fused.structure[aligned], fused.text[aligned], temperature=settings.temperature
            )
            + settings.load_weight * losses.load_loss(routing)
            + settings.importance_weight * losses.importance_loss(routing)
            + settings.cubic_weight * cubic / len(answers)
        )

    def _ranking_loss(
        self,
        batch: Batch,
        queries: Tensor,
        answers: Tensor,
        negatives: list[Tensor],
        rng: np.random.Generator,
    ) -> Tensor:
        settings, device = self.settings, queries.device
        if settings.loss == "cross-entropy":
            return softmax_losses(batch, queries, answers, negatives).mean()
        drawn = []
        for contest in contests_of(batch, queries, negatives):
            scores = masked_scores(*contest)
            columns = rng.integers(scores.shape[1], size=(len(scores), settings.margin_negatives // 2))
            drawn.append(scores.gather(1, as_index(columns, device)))
        faced = torch.cat(drawn).index_select(0, as_index(batch.answer_queries, device))
        return losses.margin_loss(answer_scores(batch, queries, answers), faced, margin=settings.margin)

    def optimiser(self) -> torch.optim.Optimizer:
        tables = [self.embeddings, self.decoder.own, self.decoder.shared]
        groups = rate_groups(self, tables, self.settings.embedding_rate)
        return torch.optim.Adam(groups, lr=self.settings.learning_rate, betas=(0.9, 0.99), fused=True)

    @torch.no_grad()
    def ranker(self) -> KlarRanker:
        """Encode every entity from all its training neighbours."""

        def encode(entities: Ints) -> tuple[Tensor, Tensor]:
            fused = self.encode(entities)
            return fused.vectors, fused.gate.mean(dim=1)

        vectors, gates = map(torch.cat, zip(*self._in_passes(encode), strict=True))
        return KlarRanker(AnswerScorer(self.graph, vectors), gates.cpu().numpy(), self.decoder)

    @torch.no_grad()
    def attention(self) -> Floats:
        """The last layer's α at each position of the training adjacency."""

        def weigh(entities: Ints) -> Tensor:
            *earlier, last = neighbourhood(
                self.graph.adjacency, entities, hops=len(self.layers), device=self.embeddings.device
            )
            states: Tensor = self.embeddings
            for layer, hop in zip(self.layers, earlier, strict=False):
                states = layer(states, hop)
            # A hop's edges go by relation and then receiver; the adjacency's by receiver and then relation.
            order = last.edge_receivers.argsort(stable=True)
            return cast(RelationalAttention, self.layers[-1]).edge_weights(states, last)[order]

        return torch.cat(self._in_passes(weigh)).cpu().numpy()

    def _in_passes(self, work: Callable[[Ints], _Result]) -> list[_Result]:
        everyone = np.arange(len(self.graph.entities))
        return list(BatchLimit(_ENTITIES_PER_PASS).over(len(everyone), lambda rows: work(everyone[rows])))
