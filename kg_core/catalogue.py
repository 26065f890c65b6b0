"""Finds a graph by name, and builds a built-in one once."""

import json
from pathlib import Path

from kg_core.archive import ArchiveError
from kg_core.builtin import dtinet, hetionet, kegg50k, pharmkg, starter
from kg_core.builtin.source import GraphSource
from kg_core.errors import UserError
from kg_core.graph import Graph
from kg_core.graph_store import load_graph, save_graph
from kg_core.locations import home
from kg_core.own_graphs import own_names, own_path, own_source

SOURCES = {
    source.name: source
    for source in (
        starter.SOURCE,
        hetionet.SOURCE,
        hetionet.CORE_SOURCE,
        pharmkg.SOURCE,
        dtinet.SOURCE,
        kegg50k.SOURCE,
    )
}
# Raise this when a change to a reader or to assets/ changes a graph, so that caches are rebuilt.
BUILD_VERSION = 1


def graph_names() -> list[str]:
    return list(dict.fromkeys([*SOURCES, *own_names()]))


def graph_source(name: str) -> GraphSource:
    if name in SOURCES:
        return SOURCES[name]
    if name not in own_names():
        raise UserError(f"There is no graph called {name!r}. The graphs are {', '.join(graph_names())}.")
    return own_source(name)


def summaries() -> dict[str, str]:
    """A damaged graph says so here, and does not keep the others from being listed."""
    found = {}
    for name in graph_names():
        try:
            found[name] = graph_source(name).summary
        except ArchiveError as error:
            found[name] = str(error)
    return found


def revision(name: str) -> int:
    """Changes when an imported graph is replaced."""
    return 0 if name in SOURCES else own_path(name).stat().st_mtime_ns


def is_installed(name: str) -> bool:
    """Whether the graph opens without a download."""
    return name in own_names() or not graph_source(name).missing_files() or _cache_path(name).is_file()


def open_graph(name: str) -> Graph:
    """The graph from its cache, which is rebuilt first if it is damaged or its files have changed."""
    source, cache = graph_source(name), _cache_path(name)
    if source.imported:
        return source.build()
    missing = source.missing_files()
    stats = [file.local.stat() for file in source.files if file.local.is_file()]
    origin = json.dumps([(stat.st_size, stat.st_mtime_ns) for stat in stats])
    try:
        graph, cached_origin = load_graph(cache)
        if missing or cached_origin == origin:
            return graph
    except (FileNotFoundError, ArchiveError):
        cache.unlink(missing_ok=True)  # or the graph would go on counting as installed
    if missing:
        raise UserError(f"{name} needs these files: {', '.join(str(file.local) for file in missing)}.")
    graph = source.build()
    save_graph(graph, cache, origin=origin)
    return graph


def _cache_path(name: str) -> Path:
    return home() / "cache" / "graphs" / f"{name}.{BUILD_VERSION}.safetensors"
