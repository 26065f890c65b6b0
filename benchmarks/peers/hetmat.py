"""A graph as hetmatpy stores it, for racing its path counts and checking ours against them."""

from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd
from hetmatpy.degree_weight import dwpc
from hetmatpy.hetmat import HetMat, save_matrix
from hetnetpy.hetnet import MetaGraph
from scipy import sparse

from kg_core.graph import Graph
from kg_core.metapaths import DAMPING, Metapath

_DENSE_FROM = 0.7  # of the cells filled


class PeerCounter:
    """Each relation must join just one pair of kinds."""

    def __init__(self, graph: Graph, folder: Path) -> None:
        entities, count = graph.entities, len(graph.relations)
        kinds = entities.kind_names
        forms = []
        for relation, signature in zip(graph.relations, graph.signature[:count], strict=True):
            ((head, tail),) = np.argwhere(signature)
            one_way = head == tail and relation.backward is not None
            forms.append((kinds[head], kinds[tail], relation.code, "forward" if one_way else "both"))
        self.hetmat = HetMat(folder, initialize=True)
        self.hetmat.metagraph = metagraph = MetaGraph.from_edge_tuples(forms, _abbreviations(kinds, forms))
        members = {kind: np.flatnonzero(entities.of_kind(kind)) for kind in kinds}
        for kind, rows in members.items():
            table = pd.DataFrame({"identifier": rows, "name": rows}).rename_axis("position")
            table.to_csv(self.hetmat.get_nodes_path(kind), sep="\t")
        forward = [metagraph.get_edge(form) for form in forms]
        for number, (metaedge, form) in enumerate(zip(forward, forms, strict=True)):
            sources, targets = graph.adjacency.answers(members[form[0]], number)
            cells, shape = (
                (sources, np.searchsorted(members[form[1]], targets)),
                [len(members[own]) for own in form[:2]],
            )
            matrix = sparse.csc_matrix((np.ones(len(sources), dtype=bool), cells), shape=shape)
            save_matrix(matrix, self.hetmat.get_edges_path(metaedge, file_format=None))
        self._metaedges = [*forward, *(own.inverse for own in forward)]

    def count(self, metapath: Metapath) -> Any:
        """[entity of the first kind, entity of the last], sparse or dense."""
        steps = tuple(self._metaedges[relation] for relation in metapath.relations)
        theirs = self.hetmat.metagraph.get_metapath(steps)
        return dwpc(self.hetmat, theirs, DAMPING[0], dense_threshold=_DENSE_FROM, dtype=np.float32)[2]


def _abbreviations(kinds: list[str], forms: list[tuple[str, str, str, str]]) -> dict[str, str]:
    """Capitals for kinds and small letters for relations, as hetnetpy requires."""
    return {kind: chr(ord("A") + at) for at, kind in enumerate(kinds)} | {
        form[2]: chr(ord("a") + at) for at, form in enumerate(forms)
    }
