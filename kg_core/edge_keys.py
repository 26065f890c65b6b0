"""An edge, or its pair of ends, as one integer that sorts in canonical order."""

from collections.abc import Sequence

import numpy as np

from kg_core.arrays import Ints
from kg_core.graph import Relation


def edge_keys(heads: Ints, codes: Ints, tails: Ints, relations: Sequence[Relation], size: int) -> Ints:
    """By relation, head and tail, among `size` entities. An undirected edge has its smaller end first."""
    swap = np.array([relation.backward is None for relation in relations])[codes] & (heads > tails)
    return (codes.astype(np.int64, copy=False) * size + np.where(swap, tails, heads)) * size + np.where(
        swap, heads, tails
    )


def edges_from(keys: Ints, size: int) -> Ints:
    edges = np.empty((len(keys), 3), dtype=np.int32)
    rest, edges[:, 2] = np.divmod(keys, size)
    edges[:, 1], edges[:, 0] = np.divmod(rest, size)
    return edges


def pair_keys(firsts: Ints, seconds: Ints, size: int) -> Ints:
    """The same whichever end comes first."""
    return np.minimum(firsts, seconds).astype(np.int64) * size + np.maximum(firsts, seconds)
