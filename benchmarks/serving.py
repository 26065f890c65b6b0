"""Time what a user waits for once a graph is cached and trained.

Usage: python benchmarks/serving.py [GRAPH]
"""

import subprocess
import sys
import time
from collections.abc import Callable, Sequence
from typing import Any

import numpy as np

from kg_core.catalogue import open_graph
from klar_explorer import Explorer
from klar_explorer.terminal import print_table

QUERIES = 100


def timed(label: str, work: Callable[[Any], object], inputs: Sequence[Any]) -> list[str]:
    work(inputs[0])  # builds the indexes that every later call shares
    milliseconds = []
    for item in inputs:
        start = time.perf_counter()
        work(item)
        milliseconds.append(1000 * (time.perf_counter() - start))
    return [label, *(f"{value:,.1f}" for value in np.percentile(milliseconds, [50, 95]))]


def run_klar(arguments: list[str]) -> None:
    subprocess.run([sys.executable, "-m", "klar_explorer", *arguments], check=True, capture_output=True)


def main(name: str) -> None:
    explorer = Explorer.open(name)
    entities = explorer.graph.entities
    rng = np.random.default_rng(0)
    drawn = rng.choice(np.flatnonzero(entities.of_kind("disease")), QUERIES)
    names = [
        entities.names[row] for row in drawn if explorer.directory.index.exact(entities.names[row]) == [row]
    ]
    drugs = [entities.ids[row] for row in rng.choice(np.flatnonzero(entities.of_kind("drug")), QUERIES)]
    pairs = [(text, explorer.predict(text, kind="gene")["candidate_id"][0]) for text in names]
    rows = [
        timed("Load the graph from its cache", open_graph, [name] * 5),
        timed("Top 50 genes for a disease, by name", lambda text: explorer.predict(text, kind="gene"), names),
        timed(
            "The same by KLaR alone", lambda text: explorer.predict(text, kind="gene", model="klar"), names
        ),
        timed(
            "The same by MuCoS alone", lambda text: explorer.predict(text, kind="gene", model="mucos"), names
        ),
        timed("Top 50 genes for a drug", lambda drug: explorer.predict(drug, kind="gene"), drugs),
        timed("Rank every gene", lambda text: explorer.predict(text, kind="gene", top=None), names),
        timed("Explain the first candidate in full", lambda pair: explorer.explain(*pair).to_dict(), pairs),
        timed("Rank that pair's relations", lambda pair: explorer.relate(*pair), pairs),
        timed("Search with a typo", explorer.search, [text[:2] + text[3:] for text in names]),
        timed("klar --help", run_klar, [["--help"]] * 5),
        timed(
            "klar predict, in a new process", run_klar, [["predict", name, names[0], "--kind", "gene"]] * 3
        ),
    ]
    print_table(["", "median ms", "95th percentile"], rows, title=f"{name} on {explorer.device}")


if __name__ == "__main__":
    main(sys.argv[1] if len(sys.argv) > 1 else "starter")
