"""Listwise softmax regression."""

import numpy as np
import scipy
import torch
from torch import Tensor
from torch.nn import functional

from kg_core.arrays import Floats
from kg_core.lineups import Lineups

# The loss is −p^(1/4), not −log p: like MRR, it does not chase the answers that are hopelessly far down.
_ROOT = 4
_ITERATIONS = 50


def link_losses(lineups: Lineups) -> Tensor:
    """[link], from the softmax probability p of each answer among its rivals by the first feature."""
    # Clamped so that a query with no rival has no NaN gradient.
    masses = (lineups.rivals[..., 0] + lineups.weights.log().clamp(min=-1e4)).logsumexp(dim=1)
    surprise = functional.softplus(masses[lineups.queries] - lineups.answers[:, 0])
    return -np.e * _ROOT * (-surprise / _ROOT).exp()


def fit_weights(lineups: Lineups, *, prior: Tensor, stiffness: float) -> Tensor:
    """The features' weights, held near `prior` by a ridge that counts for less the more links there are."""
    if not len(lineups):
        return prior

    def objective(point: Floats) -> tuple[float, Floats]:
        weights = torch.tensor(point, dtype=torch.float32, requires_grad=True)
        with torch.enable_grad():
            ridge = stiffness / 2 * (weights - prior).square().sum()
            loss = (link_losses(lineups.project(weights[:, None])).sum() + ridge) / len(lineups)
            loss.backward()
        return loss.item(), np.asarray(weights.grad, dtype=float)

    options = {"maxiter": _ITERATIONS, "ftol": 1e-6}
    return torch.tensor(
        scipy.optimize.minimize(objective, prior.numpy(), jac=True, method="L-BFGS-B", options=options).x
    ).float()
