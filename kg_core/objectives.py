"""The ranking loss that the embedding models share."""

import math
from collections.abc import Iterator, Sequence

import torch
from torch import Tensor
from torch.nn import functional

from kg_core.device import as_index
from kg_core.kernels import log_mass
from kg_core.negatives import Batch


def answer_scores(batch: Batch, queries: Tensor, answers: Tensor) -> Tensor:
    """Each answer's dot product with its query: [answer]."""
    return (queries.index_select(0, as_index(batch.answer_queries, queries.device)) * answers).sum(dim=1)


def contests_of(
    batch: Batch, queries: Tensor, negatives: Sequence[Tensor]
) -> Iterator[tuple[Tensor, Tensor, tuple[Tensor, Tensor]]]:
    """Each contest's queries and negatives, and the cells among them that are training links."""
    runs = queries.split([contest.queries.stop - contest.queries.start for contest in batch.contests])
    for contest, run, rivals in zip(batch.contests, runs, negatives, strict=True):
        rows, columns = contest.known
        yield run, rivals, (as_index(rows, run.device), as_index(columns, run.device))


def softmax_losses(batch: Batch, queries: Tensor, answers: Tensor, negatives: Sequence[Tensor]) -> Tensor:
    """[answer]: −log(e^f / (e^f + Σ e^f')) over rivals of the right kind, estimated from the negatives."""
    masses = [
        log_mass(*own) + math.log(contest.pool_size / len(contest.negatives))
        for contest, own in zip(batch.contests, contests_of(batch, queries, negatives), strict=True)
    ]
    faced = torch.cat(masses).index_select(0, as_index(batch.answer_queries, queries.device))
    return functional.softplus(faced - answer_scores(batch, queries, answers))
