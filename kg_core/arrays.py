"""Array helpers shared by the graph code."""

from typing import Any

import numpy as np
from numpy.typing import NDArray

Ints = NDArray[np.integer[Any]]
Floats = NDArray[np.floating[Any]]
Bools = NDArray[np.bool_]


def expand(counts: Ints) -> tuple[Ints, Ints]:
    """Row and offset of each item in rows of these lengths: [2, 0, 1] gives [0, 0, 2] and [0, 1, 0]."""
    rows = np.repeat(np.arange(len(counts)), counts)
    return rows, np.arange(len(rows)) - np.repeat(np.cumsum(counts) - counts, counts)


def sorted_distinct(values: Ints) -> Ints:
    """As `np.unique`, whose hash table is many times slower than a sort on millions of integers."""
    ordered = np.sort(values)
    fresh = np.ones(len(ordered), dtype=bool)
    np.not_equal(ordered[1:], ordered[:-1], out=fresh[1:])
    return ordered if fresh.all() else ordered[fresh]


def among_sorted(values: Ints, ordered: Ints) -> Bools:
    """As `np.isin`, by binary search in an array that is already sorted."""
    return np.searchsorted(ordered, values, side="right") > np.searchsorted(ordered, values)


def descending_order(values: Floats) -> Ints:
    """Largest first, with ties in their given order. Two vectorised sorts are faster than one stable sort."""
    order = np.argsort(-values)
    places = np.cumsum(values[order] != np.roll(values[order], 1))
    return np.sort(places * len(values) + order) % max(len(values), 1)


def keyed_uniform(keys: Ints, *salts: int) -> Floats:
    """A number in [0, 1) that depends only on its key and the salts (the SplitMix64 mixer).

    Splits and walks use this, not a generator, so that they are the same in every NumPy release and
    one entity's walks can be redrawn without drawing everyone's.
    """
    state = keys.astype(np.uint64)
    for salt in salts:
        state = state + np.uint64((salt + 1) * 0x9E3779B97F4A7C15 % 2**64)
        state = (state ^ (state >> np.uint64(30))) * np.uint64(0xBF58476D1CE4E5B9)
        state = (state ^ (state >> np.uint64(27))) * np.uint64(0x94D049BB133111EB)
        state ^= state >> np.uint64(31)
    return (state >> np.uint64(11)) / 2.0**53
