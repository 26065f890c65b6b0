"""The split of a graph that has no official one."""

from collections.abc import Sequence

import numpy as np

from kg_core.arrays import Ints, keyed_uniform
from kg_core.edge_keys import pair_keys
from kg_core.graph import Part

HELD_OUT_SHARE = 0.1
UNSPLIT = len(Part)  # in place of a Part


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


def split_by_pair(edges: Ints, parts: Ints, held_out: Sequence[Part]) -> Ints:
    """Gives each UNSPLIT edge a Part, a tenth to each of `held_out`. The edges must be in canonical order.

    All the edges between two nodes fall on one side, so no mirror image or inverse can give a link away.
    A pair is drawn within its rarest relation. One that has an edge in some part joins the earliest.
    """
    if not (parts == UNSPLIT).any():
        return parts
    heads, relations, tails = edges.T
    keys = pair_keys(heads, tails, int(edges.max()) + 1)
    order = np.argsort(keys)
    fresh = np.diff(keys[order], prepend=-1) != 0
    starts = np.flatnonzero(fresh)
    del keys
    by_size = np.argsort(np.bincount(relations), kind="stable")
    owners = by_size[np.minimum.reduceat(np.argsort(by_size).astype(np.int16)[relations[order]], starts)]
    sides = np.minimum.reduceat(parts[order], starts)
    open_pairs = np.flatnonzero((sides == UNSPLIT) & (heads != tails)[order[starts]])
    sides[sides == UNSPLIT] = Part.TRAIN
    counts, lacking = np.bincount(owners[open_pairs]), not np.isin(held_out, sides).all()
    for relation in np.flatnonzero(counts):
        pairs = open_pairs[owners[open_pairs] == relation]
        shuffled = pairs[np.argsort(keyed_uniform(np.arange(len(pairs)), 0, int(relation)))]
        # Even a graph of tiny relations holds something out.
        least = lacking and relation == counts.argmax() and len(pairs) > 2
        size = max(round(len(pairs) * HELD_OUT_SHARE), int(least))
        for turn, part in enumerate(held_out):
            sides[shuffled[turn * size : (turn + 1) * size]] = part
    drawn = np.empty_like(parts)
    drawn[order] = sides[np.cumsum(fresh) - 1]
    return np.where(parts == UNSPLIT, drawn, parts)
