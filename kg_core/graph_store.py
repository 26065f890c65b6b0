"""A Graph as one file."""

import json
from collections.abc import Mapping
from dataclasses import asdict, fields
from pathlib import Path
from typing import Any

import numpy as np

from kg_core.archive import ArchiveError, digest_of, read_archive, write_archive
from kg_core.graph import Entities, Graph, Relation, Topic

FORMAT_VERSION = 1


def save_graph(graph: Graph, path: Path, *, origin: str, about: Mapping[str, Any] | None = None) -> None:
    """`origin` identifies what the graph was built from, and `about` describes an imported one."""
    text = {
        "entities": {column.name: getattr(graph.entities, column.name) for column in fields(Entities)},
        "edge_details": list(graph.edge_details.items()),
    }
    # Names go in an array because safetensors caps the size of the record.
    arrays = {
        "edges": graph.edges,
        "parts": graph.parts,
        "text": np.frombuffer(json.dumps(text).encode(), dtype=np.uint8),
    }
    record = {
        "format_version": FORMAT_VERSION,
        "name": graph.name,
        "origin": origin,
        "about": about,
        "wording": graph.wording,
        "digest": digest_of(arrays),
        "relations": [asdict(relation) for relation in graph.relations],
        "topics": [asdict(topic) for topic in graph.topics],
    }
    write_archive(path, arrays, record)


def load_graph(path: Path) -> tuple[Graph, str]:
    """The graph and its origin."""
    arrays, record = read_archive(path)
    if record.get("format_version") != FORMAT_VERSION:
        raise ArchiveError(f"{path} is not in a format that this release reads. Upgrade KLaR Explorer.")
    # A built-in graph's cache may be from before there were digests.
    if record.get("digest") not in (None, digest_of(arrays)):
        raise ArchiveError(f"{path} is damaged. Import it again, with --replace.")
    text = json.loads(arrays["text"].tobytes())
    graph = Graph(
        name=record["name"],
        entities=Entities(**text["entities"]),
        relations=tuple(Relation(**relation) for relation in record["relations"]),
        edges=arrays["edges"],
        parts=arrays["parts"],
        topics=tuple(Topic(**topic) for topic in record["topics"]),
        edge_details={tuple(edge): details for edge, details in text["edge_details"]},
        wording=record.get("wording", ""),
    )
    return graph, record["origin"]
