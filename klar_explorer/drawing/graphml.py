"""A picture's network as GraphML, with the columns that Cytoscape shows by default."""

import io

import networkx as nx

from klar_explorer.drawing.diagram import Diagram


def to_graphml(picture: Diagram) -> bytes:
    network = nx.MultiDiGraph(name=picture.description)
    for node in picture.nodes.values():
        network.add_node(
            node.id,
            name=node.name,
            identifier=node.id,
            kind=node.kind,
            note=node.note,
            colour=node.style.colour,
            x=1000 * node.x,
            y=700 * node.y,
        )
    for number, edge in enumerate(picture.edges):
        network.add_edge(
            picture.nodes[edge.head].id,
            picture.nodes[edge.tail].id,
            key=f"e{number}",  # networkx would number each pair's edges from 0, and GraphML ids are unique
            interaction=edge.relation or "predicted",
            predicted=edge.predicted,
            statement=edge.statement,
            **edge.facts,
        )
    nx.write_graphml(network, file := io.BytesIO(), named_key_ids=False)
    return file.getvalue()
