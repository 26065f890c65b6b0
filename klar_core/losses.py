"""The terms of KLaR's objective (the paper's sections 3.4 to 3.6)."""

import torch
from torch import Tensor
from torch.nn import functional

from klar_core.experts import Routing


def margin_loss(positives: Tensor, negatives: Tensor, *, margin: float) -> Tensor:
    """Σ max(0, γ + f' − f) over each answer's negatives [answer, negative], averaged over the answers."""
    return (margin + negatives - positives[:, None]).relu().sum(dim=1).mean()


def alignment_loss(structure: Tensor, text: Tensor, *, temperature: float) -> Tensor:
    """InfoNCE: by cosine similarity, each entity's structure must pick out its own text from the batch's."""
    similarity = functional.normalize(structure) @ functional.normalize(text).T
    return functional.cross_entropy(similarity / temperature, torch.arange(len(text), device=text.device))


def load_loss(routing: Routing) -> Tensor:
    """N Σ_k (share of the batch's choices that went to k) × (mean router probability of k); 1 when even."""
    experts = routing.logits.shape[1]
    shares = torch.bincount(routing.chosen.flatten(), minlength=experts) / routing.chosen.numel()
    return experts * shares.dot(routing.logits.softmax(dim=1).mean(dim=0))


def importance_loss(routing: Routing) -> Tensor:
    """The squared coefficient of variation of the experts' total routing weight; 0 when even."""
    importance = routing.weights.new_zeros(routing.logits.shape[1])
    importance = importance.index_add(0, routing.chosen.flatten(), routing.weights.flatten())
    return importance.var(correction=0) / importance.mean() ** 2
