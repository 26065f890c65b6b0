"""The graphs that a user has imported, each one file under KLAR_HOME."""

import re
from dataclasses import replace
from pathlib import Path

import numpy as np

from kg_core.archive import ArchiveError, read_record, remove_scratch
from kg_core.builtin.source import GraphSource
from kg_core.errors import UserError
from kg_core.graph import MAIN_KINDS, Graph
from kg_core.graph_store import FORMAT_VERSION, load_graph, save_graph
from kg_core.locations import home

_NAME = re.compile(r"[A-Za-z0-9][A-Za-z0-9_-]{0,59}")


def own_path(name: str) -> Path:
    if not _NAME.fullmatch(name):
        raise UserError(
            f"{name!r} cannot name a graph. Use up to 60 letters, digits, - and _, starting with a letter or "
            "digit."
        )
    return home() / "graphs" / f"{name}.safetensors"


def own_names() -> list[str]:
    return sorted(
        path.stem for path in (home() / "graphs").glob("*.safetensors") if _NAME.fullmatch(path.stem)
    )


def store_own(graph: Graph, origin: str, base: GraphSource | None) -> None:
    """`origin` says which files it came from. A base's credit and terms go with it."""
    kinds = graph.entities.of_kind("disease") * 2 + graph.entities.of_kind(*MAIN_KINDS)
    degrees = np.bincount(graph.training.edges[:, ::2].ravel(), minlength=len(graph.entities))
    about = {
        "summary": f"Your graph: {len(graph.entities):,} nodes and {len(graph.edges):,} links.",
        "credit": f"{origin} It extends {base.name}: {base.credit}" if base else origin,
        "terms": f"Those of your own data, and of {base.name}: {base.terms}"
        if base
        else "Those of your own data.",
        "example": graph.entities.ids[np.lexsort([degrees, kinds * (degrees > 0)])[-1]],
        "caveat": base.caveat if base else "",
        "origins": {code: f"{base.origin(code)}, or your own files" for code in base.origins} if base else {},
        "extends": (base.extends or base.name) if base else "",
    }
    remove_scratch(own_path(graph.name))
    save_graph(graph, own_path(graph.name), origin=origin, about=about)


def own_source(name: str) -> GraphSource:
    path = own_path(name)
    if (record := read_record(path)).get("format_version") != FORMAT_VERSION or not record.get("about"):
        raise ArchiveError(f"{path} is not a graph that this release reads. Upgrade KLaR Explorer.")
    # Renaming the file renames the graph.
    return GraphSource(
        name=name, build=lambda: replace(load_graph(path)[0], name=name), imported=True, **record["about"]
    )
