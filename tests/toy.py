"""Small graphs for tests."""

from dataclasses import replace

import numpy as np
import pandas as pd

from kg_core.assembly import assemble_graph
from kg_core.builtin.source import GraphSource
from kg_core.graph import Part, Relation, Topic

RELATIONS = (
    Relation("associates", "is associated with", "is associated with"),
    Relation("binds", "binds", "is bound by"),
    Relation("eases", "eases", "is eased by"),
    Relation("interacts", "interacts with"),
    Relation("treats", "treats", "is treated by"),
)
TOPICS = (
    Topic("association", ("disease", "gene"), ("associates",)),
    Topic("treatment", ("disease", "drug"), ("treats", "eases")),
    Topic("target", ("drug", "gene"), ("binds",)),
)
KINDS = {"D": "disease", "C": "drug", "G": "gene"}
ENDS = {"associates": "DG", "binds": "CG", "eases": "CD", "interacts": "GG", "treats": "CD"}


def make_graph(rows, *, ids=(), names=None, synonyms=None):
    """Rows are (head, relation, tail), or those and a part. An id's first letter gives its kind."""
    edges = pd.DataFrame(rows, columns=["head", "relation", "tail", "part"][: len(rows[0])])
    nodes = pd.DataFrame({"id": sorted({*edges["head"], *edges["tail"], *ids})})
    nodes["name"] = [(names or {}).get(own, own) for own in nodes["id"]]
    nodes["synonyms"] = [(synonyms or {}).get(own, []) for own in nodes["id"]]
    nodes["kind"] = nodes["id"].str[0].map(KINDS)
    return assemble_graph("toy", nodes=nodes, edges=edges, relations=RELATIONS, topics=TOPICS)


def all_training(*rows):
    return [(*row.split(), Part.TRAIN) for row in rows]


def rows_of(graph):
    ids = graph.entities.ids
    return [
        (ids[head], graph.code(relation), ids[tail], part)
        for (head, relation, tail), part in zip(graph.edges.tolist(), graph.parts.tolist(), strict=True)
    ]


def clustered_graph():
    """Eight clusters with links only inside each, so a model can learn what popularity cannot."""
    rng = np.random.default_rng(0)
    sizes = {"D": 4, "C": 4, "G": 8}
    rows = [
        (f"{head}{cluster}{i}", relation, f"{tail}{cluster}{j}")
        for relation, (head, tail) in ENDS.items()
        for cluster in range(8)
        for i in range(sizes[head])
        for j in range(sizes[tail])
        if rng.random() < 0.35 and (head, i) != (tail, j)
    ]
    names = {"G00": "=SUM(A1)", "G01": "<img src=x> **bold**", "G02": "17β, [red]x", "D99": "lonely disease"}
    return make_graph(rows, ids=["D99"], names=names)


def edge_table():
    return pd.DataFrame([row[:3] for row in rows_of(clustered_graph())], columns=["head", "relation", "tail"])


def with_steps(plan, steps, *, check=1000, **changes):
    schedules = {
        name: replace(getattr(plan.recipe, name), steps=steps, steps_per_check=check)
        for name in ("klar_schedule", "mucos_schedule", "complex_schedule")
    }
    return replace(plan, recipe=replace(plan.recipe, **schedules), **changes)


SOURCE = GraphSource(
    name="toy", summary="A toy.", credit="Generated.", terms="No terms.", build=clustered_graph, example="D00"
)
