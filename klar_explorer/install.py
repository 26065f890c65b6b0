"""Opens a graph from a shell or a notebook, downloading it first if need be."""

from kg_core.catalogue import graph_source, is_installed, open_graph
from kg_core.graph import Graph
from klar_explorer.terminal import notify, progress_bars


def fetch_graph(name: str) -> Graph:
    if not is_installed(name):
        from kg_core.downloads import download  # slow to import, and seldom needed

        source = graph_source(name)
        notify(f"Downloading {name}. Source: {source.credit}\nTerms of use: {source.terms}")
        with progress_bars() as progress:
            download(source.missing_files(), progress=progress)
    return open_graph(name)
