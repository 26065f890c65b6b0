"""Names spelled out in word pieces: the paper's way into and out of BERT."""

from typing import Any

import numpy as np
import torch
from tokenizers import Tokenizer
from torch import Tensor, nn

from kg_core.arrays import expand
from kg_core.device import as_index
from kg_core.graph import Graph
from mucos_core.bert import Tokens
from mucos_core.sequences import Budget, Role, Sequences
from mucos_core.settings import MucosSettings

_MARKS = ("[CLS]", "[SEP]")


class WordPieces(nn.Module):
    """[CLS] h H [SEP] r R [SEP], read at [CLS] by a classifier with a row for each entity."""

    def __init__(self, graph: Graph, settings: MucosSettings, width: int, tokenizer: Tokenizer) -> None:
        super().__init__()
        self.tokenizer, self.pooled_width = tokenizer, width
        self.answers = nn.Parameter(torch.randn(len(graph.entities), width) * 0.02)
        self.pieces = nn.Embedding(tokenizer.get_vocab_size(), width)
        self.positions, self.halves = nn.Embedding(settings.max_tokens, width), nn.Embedding(2, width)
        names = [*graph.entities.names, *map(graph.phrase, range(graph.directed_count))]
        room = settings.max_tokens - 3
        # Both anchors must always fit, however long a name is.
        spelled = [own.ids[: room // 2] for own in tokenizer.encode_batch(names, add_special_tokens=False)]
        spelled += [tokenizer.encode(mark, add_special_tokens=False).ids for mark in _MARKS]
        self.budget = Budget(np.array([len(own) for own in spelled]), room)
        self._spelled = np.array([piece for own in spelled for piece in own])
        self._starts = np.cumsum(self.budget.costs) - self.budget.costs

    def start_from(self, embeddings: Any) -> None:
        """From the embeddings of a transformers BertModel."""
        sources = embeddings.word_embeddings, embeddings.position_embeddings, embeddings.token_type_embeddings
        for own, source in zip((self.pieces, self.positions, self.halves), sources, strict=True):
            own.weight.data.copy_(source.weight[: own.num_embeddings])

    def forward(self, sequences: Sequences) -> Tokens:
        count, costs = sequences.rows[-1] + 1, self.budget.costs
        opening, separator = len(costs) - 2, len(costs) - 1
        # Five slots to a sequence: [CLS], the first half, [SEP], the second half, [SEP].
        marks = (5 * np.arange(count)[:, None] + [0, 2, 4]).ravel()
        slots = np.concatenate([5 * sequences.rows + 1 + 2 * (sequences.roles >= Role.RELATION), marks])
        symbols = np.concatenate([sequences.symbols, np.tile([opening, separator, separator], count)])
        order = np.argsort(slots, kind="stable")
        owners, offsets = expand(costs[symbols[order]])
        rows, slots = np.divmod(slots[order][owners], 5)
        lengths, device = np.bincount(rows), self.answers.device
        vectors = (
            self.pieces(as_index(self._spelled[self._starts[symbols[order]][owners] + offsets], device))
            + self.positions(as_index(expand(lengths)[1], device))
            + self.halves(as_index(slots > 2, device))
        )
        return Tokens(vectors, lengths, np.flatnonzero(slots == 0)[:, None])

    def pool(self, outputs: Tensor) -> Tensor:
        return outputs[:, 0]
