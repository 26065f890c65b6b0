"""A Graph as one file."""

import json
from dataclasses import asdict, fields
from pathlib import Path

import numpy as np

from kg_core.archive import ArchiveError, read_archive, write_archive
from kg_core.graph import Entities, Graph, Relation, Topic

FORMAT_VERSION = 1


def save_graph(graph: Graph, path: Path, *, origin: str) -> None:
    """`origin` identifies what the graph was built from."""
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
        "relations": [asdict(relation) for relation in graph.relations],
        "topics": [asdict(topic) for topic in graph.topics],
    }
    write_archive(path, arrays, record)


def load_graph(path: Path) -> tuple[Graph, str]:
    """The graph and its origin."""
    arrays, record = read_archive(path)
    if record.get("format_version") != FORMAT_VERSION:
        raise ArchiveError(f"{path} was written by another release of KLaR Explorer.")
    text = json.loads(arrays["text"].tobytes())
    graph = Graph(
        name=record["name"],
        entities=Entities(**text["entities"]),
        relations=tuple(Relation(**relation) for relation in record["relations"]),
        edges=arrays["edges"],
        parts=arrays["parts"],
        topics=tuple(Topic(**topic) for topic in record["topics"]),
        edge_details={tuple(edge): details for edge, details in text["edge_details"]},
    )
    return graph, record["origin"]
