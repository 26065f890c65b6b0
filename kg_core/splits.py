"""The split of a graph that has no official one."""

import numpy as np

from kg_core.arrays import Ints, keyed_uniform
from kg_core.graph import Part

HELD_OUT_SHARE = 0.1


def split_edges(edges: Ints, *, seed: int = 0) -> Ints:
    """The Part of each edge: 80/10/10 within each relation.

    The edges must be distinct and in canonical order, with an undirected edge stored once, so that neither
    row order nor an edge's mirror image can matter.
    """
    parts = np.full(len(edges), Part.TRAIN, dtype=np.int8)
    for relation in np.flatnonzero(np.bincount(edges[:, 1])):
        rows = np.flatnonzero(edges[:, 1] == relation)
        shuffled = rows[np.argsort(keyed_uniform(np.arange(len(rows)), seed, int(relation)))]
        held_out = round(len(rows) * HELD_OUT_SHARE)
        parts[shuffled[:held_out]] = Part.TEST
        parts[shuffled[held_out : 2 * held_out]] = Part.VALID
    return parts
