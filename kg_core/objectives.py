"""The ranking loss that the embedding models share."""

import math
from collections.abc import Iterator, Sequence

import torch
from torch import Tensor
from torch.nn import functional

from kg_core.device import as_index
from kg_core.negatives import Batch

_RULED_OUT = -1e4  # finite, so that a query with no true negative has no NaN gradient


def answer_scores(batch: Batch, queries: Tensor, answers: Tensor) -> Tensor:
    """Each answer's dot product with its query: [answer]."""
    return (queries.index_select(0, as_index(batch.answer_queries, queries.device)) * answers).sum(dim=1)


def rival_scores(batch: Batch, queries: Tensor, negatives: Sequence[Tensor]) -> Iterator[Tensor]:
    """[query, negative] for each contest, with the training links among them ruled out."""
    runs = queries.split([contest.queries.stop - contest.queries.start for contest in batch.contests])
    for contest, run, rivals in zip(batch.contests, runs, negatives, strict=True):
        scores = run @ rivals.T
        with torch.no_grad():
            scores[tuple(as_index(index, scores.device) for index in contest.known)] = _RULED_OUT
        yield scores


def softmax_losses(batch: Batch, queries: Tensor, answers: Tensor, negatives: Sequence[Tensor]) -> Tensor:
    """[answer]: −log(e^f / (e^f + Σ e^f')) over rivals of the right kind, estimated from the negatives."""
    masses = [
        scores.logsumexp(dim=1) + math.log(contest.pool_size / scores.shape[1])
        for contest, scores in zip(batch.contests, rival_scores(batch, queries, negatives), strict=True)
    ]
    faced = torch.cat(masses).index_select(0, as_index(batch.answer_queries, queries.device))
    return functional.softplus(faced - answer_scores(batch, queries, answers))
