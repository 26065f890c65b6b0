"""BERT's encoder, arranged for many short sequences of which only a token or two is read.

It takes its weights from transformers' BertModel and gives the same outputs. It spends no matrix product
on padding, computes the last layer only where it is read, and spares serving the import of transformers.
"""

from dataclasses import dataclass
from typing import Any, NamedTuple

import numpy as np
import torch
from torch import Tensor, nn
from torch.nn import functional

from kg_core.arrays import Ints, expand
from kg_core.device import as_index

_NORM_EPSILON = 1e-12


@dataclass(frozen=True)
class BertShape:
    layers: int
    width: int
    heads: int
    inner_width: int


class Tokens(NamedTuple):
    vectors: Tensor  # [token, width], sequences laid end to end
    lengths: Ints  # [sequence]
    read: Ints  # [sequence, output], the tokens whose outputs are wanted


class _Layout(NamedTuple):
    """Between tokens laid end to end and the padded grid that attention needs."""

    cells: Tensor  # [token], its place in the flattened grid
    real: Tensor  # [sequence, longest]


class BertLayer(nn.Module):
    def __init__(self, shape: BertShape, dropout: float) -> None:
        super().__init__()
        self.heads, self.dropout, width = shape.heads, dropout, shape.width
        self.query, self.key, self.value, self.attended = (nn.Linear(width, width) for _ in range(4))
        self.widen, self.narrow = nn.Linear(width, shape.inner_width), nn.Linear(shape.inner_width, width)
        self.attended_norm, self.output_norm = (nn.LayerNorm(width, eps=_NORM_EPSILON) for _ in range(2))

    def forward(self, states: Tensor, layout: _Layout, read: Tensor | None = None) -> Tensor:
        """[token, width], or with `read` [sequence, output, width]."""
        count, width, dropout = len(layout.real), states.shape[1], self.dropout * self.training

        def padded(tokens: Tensor) -> Tensor:
            return tokens.new_zeros(layout.real.numel(), width).index_copy_(0, layout.cells, tokens)

        def by_head(grid: Tensor) -> Tensor:
            return grid.view(count, -1, self.heads, width // self.heads).transpose(1, 2)

        asking = states if read is None else functional.embedding(read, states)
        queries = self.query(asking)
        mixed = functional.scaled_dot_product_attention(
            by_head(padded(queries) if read is None else queries),
            by_head(padded(self.key(states))),
            by_head(padded(self.value(states))),
            attn_mask=layout.real[:, None, None],
            dropout_p=dropout,
        )
        mixed = mixed.transpose(1, 2).flatten(2)
        if read is None:
            mixed = mixed.flatten(0, 1).index_select(0, layout.cells)
        asking = self.attended_norm(asking + functional.dropout(self.attended(mixed), dropout))
        inner = functional.gelu(self.widen(asking))
        return self.output_norm(asking + functional.dropout(self.narrow(inner), dropout))


class Bert(nn.Module):
    def __init__(self, shape: BertShape, *, dropout: float) -> None:
        super().__init__()
        self.shape = shape
        self.norm, self.dropout = nn.LayerNorm(shape.width, eps=_NORM_EPSILON), nn.Dropout(dropout)
        self.layers = nn.ModuleList(BertLayer(shape, dropout) for _ in range(shape.layers))

    def forward(self, tokens: Tokens) -> Tensor:
        """[sequence, output, width]."""
        device, longest = tokens.vectors.device, tokens.lengths.max()
        rows, offsets = expand(tokens.lengths)
        real = torch.from_numpy(np.arange(longest) < tokens.lengths[:, None]).to(device)
        layout = _Layout(as_index(rows * longest + offsets, device), real)
        states = self.dropout(self.norm(tokens.vectors))
        *earlier, last = self.layers
        for layer in earlier:
            states = layer(states, layout)
        return last(states, layout, as_index(tokens.read, device))

    def take_weights(self, pretrained: Any) -> None:
        """From a transformers BertModel of this shape."""
        self.norm.load_state_dict(pretrained.embeddings.LayerNorm.state_dict())
        for layer, theirs in zip(self.layers, pretrained.encoder.layer, strict=True):
            for name, source in _SOURCES.items():
                layer.get_submodule(name).load_state_dict(theirs.get_submodule(source).state_dict())


_SOURCES = {
    "query": "attention.self.query",
    "key": "attention.self.key",
    "value": "attention.self.value",
    "attended": "attention.output.dense",
    "attended_norm": "attention.output.LayerNorm",
    "widen": "intermediate.dense",
    "narrow": "output.dense",
    "output_norm": "output.LayerNorm",
}
