"""Operations whose plain PyTorch forms spend most of a training step on passes over large tensors."""

from typing import Any, cast

import torch
from torch import Tensor
from torch.nn import functional

_RULED_OUT = -1e4  # finite, so that a query with no true negative has no NaN gradient


def masked_scores(queries: Tensor, rivals: Tensor, ruled_out: tuple[Tensor, Tensor]) -> Tensor:
    """[query, rival] dot products, with a very low score in the cells that are ruled out."""
    scores = queries @ rivals.T
    with torch.no_grad():
        scores[ruled_out] = _RULED_OUT
    return scores


def log_mass(queries: Tensor, rivals: Tensor, ruled_out: tuple[Tensor, Tensor]) -> Tensor:
    """[query]: log Σ exp of its `masked_scores`."""
    return cast(Tensor, _LogMass.apply(queries, rivals, ruled_out))


def weighted_sums(table: Tensor, rows: Tensor, bounds: Tensor, weights: Tensor) -> Tensor:
    """[group, width]: Σ weight × table[row] over each group's run of rows, which `bounds` delimit."""
    return cast(Tensor, _WeightedSums.apply(table, rows, bounds, weights.to(table.dtype)))


def cubed_norms(vectors: Tensor) -> Tensor:
    """Σ |x|³ of each row, for N3 regularisation."""
    return cast(Tensor, _CubedNorms.apply(vectors.float()))


def dropout(values: Tensor, share: float) -> Tensor:
    """A CPU draws its random numbers one at a time, so each is made to serve four values."""
    if not values.is_cpu or not share:
        return functional.dropout(values, share)
    draws = torch.empty(values.numel() // 4 + 1, dtype=torch.int64).random_(-(2**63), None).view(torch.int16)
    kept = draws[: values.numel()].view_as(values) >= int(share * 2**16) - 2**15
    return values * kept.view(torch.uint8).to(values.dtype).div_(1 - share)


class _LogMass(torch.autograd.Function):
    """The gradient is the softmax itself, so the backward pass is two products and nothing else."""

    @staticmethod
    def forward(context: Any, queries: Tensor, rivals: Tensor, ruled_out: tuple[Tensor, Tensor]) -> Tensor:
        scores = masked_scores(queries, rivals, ruled_out)
        shares = scores.softmax(dim=1, dtype=torch.float32)
        context.save_for_backward(*(own.to(scores.dtype) for own in (queries, rivals, shares)))
        return scores.amax(dim=1) - shares.amax(dim=1).log()

    @staticmethod
    def backward(context: Any, gradient: Tensor) -> tuple[Tensor, Tensor, None]:
        queries, rivals, shares = context.saved_tensors
        scale = gradient[:, None].to(queries.dtype)
        return (shares @ rivals).mul_(scale), shares.T @ (queries * scale), None


class _WeightedSums(torch.autograd.Function):
    """The table's gradient is the same sum taken the other way, which is far faster than PyTorch's own."""

    @staticmethod
    def forward(context: Any, table: Tensor, rows: Tensor, bounds: Tensor, weights: Tensor) -> Tensor:
        context.save_for_backward(table, rows, bounds, weights)
        return sum_runs(table, rows, bounds, weights)

    @staticmethod
    def backward(context: Any, gradient: Tensor) -> tuple[Tensor, None, None, Tensor]:
        table, rows, bounds, weights = context.saved_tensors
        gradient, groups = (
            gradient.contiguous(),
            torch.repeat_interleave(bounds.diff(), output_size=len(rows)),
        )
        order = rows.int().argsort(stable=True)
        starts = functional.pad(torch.bincount(rows, minlength=len(table)).cumsum(0), (1, 0))
        of_table = sum_runs(gradient, groups.index_select(0, order), starts, weights.index_select(0, order))
        # Each row's dot product with its group's gradient, without a copy of either for every row.
        of_weights = torch.ops.aten._embedding_bag_per_sample_weights_backward(
            gradient, table, rows, bounds, groups, 0
        )
        return of_table, None, None, of_weights


def sum_runs(table: Tensor, rows: Tensor, bounds: Tensor, weights: Tensor) -> Tensor:
    """As `weighted_sums`, where no gradient is needed."""
    return functional.embedding_bag(
        rows,
        table.detach(),
        bounds,
        mode="sum",
        per_sample_weights=weights.detach(),
        include_last_offset=True,
    )


class _CubedNorms(torch.autograd.Function):
    @staticmethod
    def forward(context: Any, vectors: Tensor) -> Tensor:
        squares = vectors.abs().mul_(vectors)
        context.save_for_backward(squares)
        return (squares * vectors).sum(dim=1)

    @staticmethod
    def backward(context: Any, gradient: Tensor) -> Tensor:
        return cast(Tensor, context.saved_tensors[0] * (3 * gradient[:, None]))
