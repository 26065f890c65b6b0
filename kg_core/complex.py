"""The embedding baseline: ComplEx with N3 regularisation and reciprocal relations (Lacroix et al. 2018).

f(h, r, t) = Re ⟨h ⊙ r, conj(t)⟩. A vector holds its real parts and then its imaginary parts, so that all
tails are one real matrix product.
"""

from dataclasses import dataclass

import numpy as np
import torch
from torch import Tensor, nn

from kg_core.answer_scorer import AnswerScorer
from kg_core.archive import Arrays
from kg_core.arrays import Ints
from kg_core.device import as_index
from kg_core.graph import Graph
from kg_core.negatives import NegativeSampler
from kg_core.objectives import softmax_losses
from kg_core.vectors import dequantise, quantise


@dataclass(frozen=True, kw_only=True)
class ComplexSettings:
    width: int = 512  # real dimensions
    shared_negatives: int = 1024
    cubic_weight: float = 0.03
    learning_rate: float = 0.3


@dataclass(frozen=True, eq=False)
class ComplexRanker:
    answers: AnswerScorer
    relations: Tensor  # [directed relation, width]

    @torch.no_grad()
    def score(self, evidence: Graph, entities: Ints, relations: Ints) -> Tensor:
        heads, directed = (as_index(rows, self.relations.device) for rows in (entities, relations))
        return self.answers.scores(_product(self.answers.vectors[heads], self.relations[directed]), relations)

    def to_arrays(self) -> Arrays:
        return {**quantise(self.answers.vectors), "relations": self.relations.cpu().numpy()}

    @classmethod
    def from_arrays(cls, arrays: Arrays, graph: Graph, *, device: torch.device) -> "ComplexRanker":
        return cls(
            AnswerScorer(graph, dequantise(arrays, device)), torch.tensor(arrays["relations"], device=device)
        )


class Complex(nn.Module):
    """Holds only the training split, so no held-out edge can reach a weight."""

    def __init__(self, graph: Graph, settings: ComplexSettings) -> None:
        super().__init__()
        self.graph, self.settings = graph.training, settings
        self.vectors = nn.Parameter(torch.randn(len(graph.entities), settings.width) * 1e-3)
        self.relations = nn.Parameter(torch.randn(graph.directed_count, settings.width) * 1e-3)
        self._sampler = NegativeSampler(graph, count=settings.shared_negatives)

    def loss(self, links: Ints, rng: np.random.Generator) -> Tensor:
        batch, device = self._sampler.batch(links, rng), self.vectors.device
        wanted = batch.wanted
        rows = self.vectors.index_select(0, as_index(np.concatenate(wanted), device))
        heads, answers, *negatives = rows.split([len(entities) for entities in wanted])
        queries = _product(heads, self.relations.index_select(0, as_index(batch.relations, device)))
        uses = np.bincount(batch.relations[batch.answer_queries], minlength=len(self.relations))
        # Each link is asked from both ends, so the heads are the answers over again.
        cubic = 2 * _cubed_moduli(answers).sum() + torch.from_numpy(uses).to(rows).dot(
            _cubed_moduli(self.relations)
        )
        penalty = self.settings.cubic_weight * cubic / len(answers)
        return softmax_losses(batch, queries, answers, negatives).mean() + penalty

    def optimiser(self) -> torch.optim.Optimizer:
        on_cpu = self.vectors.device.type == "cpu"
        return torch.optim.Adagrad(self.parameters(), lr=self.settings.learning_rate, fused=on_cpu)

    def ranker(self) -> ComplexRanker:
        return ComplexRanker(AnswerScorer(self.graph, self.vectors.detach()), self.relations.detach())


def _product(left: Tensor, right: Tensor) -> Tensor:
    (a, b), (c, d) = left.chunk(2, dim=1), right.chunk(2, dim=1)
    return torch.cat([a * c - b * d, a * d + b * c], dim=1)


def _cubed_moduli(vectors: Tensor) -> Tensor:
    real, imaginary = vectors.chunk(2, dim=1)
    squared = real * real + imaginary * imaginary + 1e-20  # the root has no gradient at zero
    return (squared * squared.sqrt()).sum(dim=1)
