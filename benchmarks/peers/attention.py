"""One attention layer beside PyG's RGATConv, on as much of hetionet as that can hold."""

from collections.abc import Callable, Iterator
from itertools import accumulate

import numpy as np
import psutil
import torch
from torch.profiler import profile

from benchmarks.peers.results import Result, median_seconds
from kg_core.adjacency import Adjacency
from kg_core.catalogue import open_graph
from kg_core.device import CPU, as_index
from kg_core.graph import Graph
from klar_core.neighbourhood import neighbourhood

_WIDTH, _PROBE_LINKS, _MEMORY_SHARE = 128, 2000, 0.85
Pass = Callable[[object], None]


def race(device: torch.device) -> Iterator[Result]:
    graph = open_graph("hetionet")
    free = (
        psutil.virtual_memory().available if device == CPU else torch.accelerator.get_memory_info(device)[0]
    )
    links = int(_PROBE_LINKS * _MEMORY_SHARE * free / _peak_bytes(_passes(graph, _PROBE_LINKS, device)[1]))
    passes, size = _passes(graph, links, device), f"{2 * links:,} edges"
    ours, peer = (median_seconds(own, range(runs), device) for own, runs in zip(passes, (12, 3), strict=True))
    yield Result("Attention layer, forward and backward", ours, peer, "s", 50, size)
    ours, peer = (_peak_bytes(own) / 1e9 for own in passes)
    yield Result("Its peak memory", ours, peer, "GB", 20, size)


def _passes(graph: Graph, links: int, device: torch.device) -> tuple[Pass, Pass]:
    """Ours and PyG's, over the same random links and the entities that they touch."""
    from torch_geometric.nn import RGATConv

    from klar_core.attention import RelationalAttention

    edges = graph.both_ways(np.random.default_rng(0).choice(graph.edges, links, replace=False))
    entities, edges[:, ::2] = np.unique(edges[:, ::2], return_inverse=True)
    count = graph.directed_count
    adjacency = Adjacency(edges, entity_count=len(entities), relation_count=count)
    (hop,) = neighbourhood(adjacency, np.arange(len(entities)), hops=1, device=device)
    index, relations = as_index(edges[:, [2, 0]].T, device), as_index(edges[:, 1], device)
    states = torch.randn(len(entities), _WIDTH, device=device, requires_grad=True)
    ours = RelationalAttention(width=_WIDTH, relation_count=count, self_dropout=0).to(device)
    peer = RGATConv(_WIDTH, _WIDTH, count).to(device)
    return (
        lambda _: ours(states, hop).sum().backward(),
        lambda _: peer(states, index, relations).sum().backward(),
    )


def _peak_bytes(work: Pass) -> int:
    with profile(profile_memory=True) as profiled:
        work(None)
    changes = [own for own in profiled.profiler.kineto_results.events() if own.name() == "[memory]"]
    return int(max(accumulate(own.nbytes() for own in sorted(changes, key=lambda own: own.start_ns()))))
