"""The shipped hetionet model's path features for a disease against all genes, beside hetmatpy's DWPC."""

from collections.abc import Iterator
from pathlib import Path
from tempfile import TemporaryDirectory

import numpy as np
import torch
from scipy import sparse

from benchmarks.peers.results import Result, median_seconds, now
from kg_core.path_counts import PathCounter
from klar_explorer import Explorer


def race(device: torch.device) -> Iterator[Result]:
    from hetmatpy.hetmat.caching import PathCountPriorityCache

    from benchmarks.peers.hetmat import PeerCounter

    explorer = Explorer.open("hetionet")
    graph, ranker = explorer.graph, explorer.model("paths").path_ranker
    assert ranker is not None
    relation, diseases = graph.relation_index["DaG"], np.flatnonzero(graph.entities.of_kind("disease"))
    metapaths = [own for own in ranker.formulas[relation].metapaths if not own.look_alike]
    with TemporaryDirectory() as folder:
        peer = PeerCounter(graph, Path(folder))
        peer.hetmat.path_counts_cache = PathCountPriorityCache(peer.hetmat, allocate_GB=4)
        start = now(device)
        expected = [peer.count(metapath) for metapath in metapaths]
        theirs = now(device) - start

    # hetmatpy cannot count for fewer than all diseases, so one takes it as long as all.
    def afresh(asked: slice) -> list[torch.Tensor]:
        return list(PathCounter(graph).on(device).count(diseases[asked], relation, metapaths))

    counter = PathCounter(graph).on(device)
    error = max(
        np.abs(sparse.csr_array(own).toarray() - counts.cpu().numpy().T).max() / own.max()
        for own, counts in zip(expected, afresh(slice(None)), strict=True)
    )
    check = f"{len(metapaths)} metapaths; counts differ by at most {error:.0e} of the largest"
    first = median_seconds(afresh, [slice(at, at + 1) for at in range(4)], device)
    later = median_seconds(
        lambda own: list(counter.count(own, relation, metapaths)), diseases[:, None], device
    )
    yield Result("Path features, a process's first disease", first, theirs, "s", 10, check)
    yield Result(
        "Each later disease, beside the peer's mean", 1000 * later, 1000 * theirs / len(diseases), "ms", 10
    )
    yield Result(
        f"All {len(diseases)} diseases", median_seconds(afresh, [slice(None)] * 3, device), theirs, "s", 10
    )
