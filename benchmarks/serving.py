"""Time every API call and command on a graph that is cached and trained.

Usage: python -m benchmarks.serving GRAPH [--queries N]
"""

import subprocess
import sys
import time
from collections.abc import Callable, Sequence
from pathlib import Path
from statistics import median
from tempfile import TemporaryDirectory
from typing import Any, NamedTuple

import numpy as np
import typer

from kg_core.descriptions import describing_relations
from klar_explorer import Explorer, Module
from klar_explorer.terminal import print_table

_LISTED = 20


class Query(NamedTuple):
    disease: str
    genes: list[str]  # three that it is known to have
    candidate: str
    other: str  # another disease


def draw_queries(explorer: Explorer, count: int) -> list[Query]:
    """Seeded diseases with three genes or more, and last the largest hub among them."""
    graph, handle = explorer.graph, explorer.directory.handle
    relation, adjacency = describing_relations(graph, "disease")["gene"], graph.adjacency
    diseases = np.flatnonzero(graph.entities.of_kind("disease") & (adjacency.counts[:, relation] >= 3))
    hub = diseases[adjacency.degrees[diseases].argmax()]
    rows = [*np.random.default_rng(0).choice(diseases[diseases != hub], count, replace=False), hub]
    return [
        Query(
            handle(row),
            [graph.entities.ids[own] for own in adjacency.answers(np.array([row]), relation)[1][:3]],
            graph.entities.ids[explorer.rank(graph.entities.ids[row], kind="gene").shown[0]],
            handle(rows[at - 1]),
        )
        for at, row in enumerate(rows)
    ]


def milliseconds(work: Callable[..., object], *arguments: object) -> float:
    start = time.perf_counter()
    work(*arguments)
    return 1000 * (time.perf_counter() - start)


def time_calls(explorer: Explorer, queries: Sequence[Query], folder: Path) -> list[list[str]]:
    def saving(suffix: str) -> Callable[[Query], None]:
        return lambda own: explorer.listing(own.disease, kind="gene").save(folder / f"top.{suffix}")

    calls: dict[str, Callable[[Query], Any]] = {
        "predict, top 50": lambda own: explorer.predict(own.disease, kind="gene"),
        "predict by klar": lambda own: explorer.predict(own.disease, kind="gene", model="klar"),
        "predict by mucos": lambda own: explorer.predict(own.disease, kind="gene", model="mucos"),
        "predict every gene": lambda own: explorer.predict(own.disease, kind="gene", top=None),
        "search with a typo": lambda own: explorer.search(own.disease[:2] + own.disease[3:]),
        "explain in full": lambda own: explorer.explain(own.disease, own.candidate).to_dict(),
        "relate": lambda own: explorer.relate(own.disease, own.candidate),
        "routing": lambda own: explorer.routing(own.disease, kind="gene"),
        "compare": lambda own: explorer.compare(own.disease, own.other),
        "describe and predict": lambda own: explorer.describe(own.genes).predict(),
        "case_study": lambda own: explorer.case_study(Module((own.disease,), tuple(own.genes))).table,
        "save as xlsx": saving("xlsx"),
        "save as html": saving("html"),
        "quality": lambda _: explorer.quality(),
    }
    rows = []
    for label, call in calls.items():
        first, *usual, hub = (milliseconds(call, query) for query in queries)
        rows.append([label, *(f"{own:,.0f}" for own in (first, median(usual), hub))])
    return rows


def time_commands(name: str, queries: Sequence[Query], folder: Path) -> list[list[str]]:
    hub, names = queries[-1], folder / "names.txt"
    names.write_text("\n".join(own.disease for own in queries[:_LISTED]))
    commands = [
        ["--help"],
        ["graphs"],
        ["shortlist", name],
        ["predict", name, hub.disease, "--kind", "gene"],
        ["explain", name, hub.disease, hub.candidate],
        ["relate", name, hub.disease, hub.candidate],
        ["routing", name, hub.disease, "--kind", "gene"],
        ["compare", name, hub.disease, hub.other],
        ["describe", name, *hub.genes],
        ["case", name, "--query", hub.disease, "--member", hub.candidate],
        ["match", name, str(names)],
        ["batch", name, str(names), "--kind", "gene"],
        ["experts", name],
        ["quality", name],
        ["export", name, str(folder / "exported")],
        ["evaluate", name, "--sample", "200"],
    ]

    def run(arguments: list[str]) -> None:
        subprocess.run([sys.executable, "-m", "klar_explorer", *arguments], check=True, capture_output=True)

    return [[f"klar {own[0]}", f"{milliseconds(run, own) / 1000:.2f}"] for own in commands]


def main(graph: str, queries: int = 20, commands: bool = True) -> None:
    explorer = Explorer.open(graph)
    drawn, title = draw_queries(explorer, queries), f"{graph} on {explorer.device}"
    with TemporaryDirectory() as folder:
        print_table(["ms", "first", "median", "hub"], time_calls(explorer, drawn, Path(folder)), title=title)
        if commands:
            print_table(["in a new process", "s"], time_commands(graph, drawn, Path(folder)))


if __name__ == "__main__":
    typer.run(main)
