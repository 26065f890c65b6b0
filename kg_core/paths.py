"""Paths through the graph, and their wording."""

from collections.abc import Sequence
from dataclasses import dataclass

from kg_core.graph import Graph


@dataclass(frozen=True)
class Path:
    """`relations[i]` is the directed relation from `entities[i]` to `entities[i + 1]`."""

    entities: Sequence[int]
    relations: Sequence[int]

    @property
    def steps(self) -> list[tuple[int, int, int]]:
        return list(zip(self.entities, self.relations, self.entities[1:], strict=False))

    def sentence(self, graph: Graph, *, details: bool = False) -> str:
        """For example "Metformin treats type 2 diabetes, which is associated with PPARG."."""
        clauses = [describe_step(graph, *step, details=details) for step in self.steps]
        start = graph.entities.names[self.entities[0]]
        return f"{start} {', which '.join(clauses)}." if clauses else f"{start}."


def describe_step(graph: Graph, source: int, relation: int, target: int, *, details: bool) -> str:
    """For example "targets PPARG", or with details "targets PPARG (full agonist)"."""
    clause = f"{graph.phrase(relation)} {graph.entities.names[target]}"
    if not details:
        return clause
    remarks = [graph.details(source, relation, target).get("action", ""), graph.entities.notes[target]]
    remark = "; ".join(filter(None, remarks)).replace("|", " or ")
    return f"{clause} ({remark})" if remark else clause
