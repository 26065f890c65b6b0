"""The edges that each layer of message passing reads."""

from dataclasses import dataclass

import numpy as np
import torch
from torch import Tensor

from kg_core.adjacency import Adjacency
from kg_core.arrays import Bools, Ints, expand
from kg_core.device import as_index


@dataclass(frozen=True)
class Hop:
    """One layer's edges, sorted into groups of one relation and one receiver."""

    receivers: Tensor  # [receiver], its row in the layer's input
    group_receivers: Tensor  # [group], its index among the receivers
    groups_per_relation: list[int]
    group_bounds: Tensor  # [group + 1], where each group's edges start
    edge_receivers: Tensor  # [edge], rows in the layer's input
    edge_senders: Tensor  # [edge], rows in the layer's input
    edge_relations: Tensor  # [edge]


@dataclass(frozen=True)
class Sampling:
    """Keeps at most `fan_out` neighbours in a group, and none of the `hidden` positions."""

    fan_out: int
    hidden: Bools
    rng: np.random.Generator


def neighbourhood(
    adjacency: Adjacency, entities: Ints, *, hops: int, device: torch.device, sampling: Sampling | None = None
) -> list[Hop]:
    """The layers' edges, first layer first, that give these entities their `hops`-hop encoding.

    The first layer reads a row for every entity; each later one reads the output of the one before.
    """
    layers = []
    for hop in range(hops):
        relations, group_receivers = np.nonzero(adjacency.counts[entities].T)
        groups, positions = _draw(adjacency, entities[group_receivers], relations, sampling)
        sizes = np.bincount(groups, minlength=len(relations))
        receivers = entities
        senders: Ints = adjacency.targets[positions]
        if hop < hops - 1:
            entities, rows = np.unique(np.concatenate([receivers, senders]), return_inverse=True)
            receivers, senders = np.split(rows, [len(receivers)])
        kept = sizes > 0
        layers.append(
            Hop(
                receivers=as_index(receivers, device),
                group_receivers=as_index(group_receivers[kept], device),
                groups_per_relation=np.bincount(relations[kept], minlength=adjacency.relation_count).tolist(),
                group_bounds=as_index(np.concatenate([[0], np.cumsum(sizes[kept])]), device),
                edge_receivers=as_index(receivers[group_receivers][groups], device),
                edge_senders=as_index(senders, device),
                edge_relations=as_index(relations[groups], device),
            )
        )
    return layers[::-1]


def _draw(
    adjacency: Adjacency, entities: Ints, relations: Ints, sampling: Sampling | None
) -> tuple[Ints, Ints]:
    """The group and the position of each edge that is read."""
    if sampling is None:
        groups, offsets = expand(adjacency.counts[entities, relations])
        return groups, adjacency.starts[entities, relations][groups] + offsets
    groups, positions = adjacency.sample(entities, relations, sampling.fan_out, sampling.rng)
    visible = ~sampling.hidden[positions]
    return groups[visible], positions[visible]
