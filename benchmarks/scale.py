"""Import, train and query a generated graph, each in a process of its own, and report time and peak memory.

Training is cut short, since its memory does not grow with its steps: `--steps` for each neural model, and a
text encoder with MiniLM's tokenizer and width but none of its layers.

Usage: python -m benchmarks.scale [--edges N] [--nodes N] [--steps N] [--keep FOLDER]
With KLAR_HOME set to the kept folder, the other benchmarks can be run on the graph `generated`.
"""

import os
import resource
import tempfile
import time
from collections.abc import Callable
from concurrent.futures import ProcessPoolExecutor
from dataclasses import replace
from multiprocessing import get_context
from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd
import typer

SHARES = {"Gene": 0.4, "Compound": 0.3, "Disease": 0.1, "Pathway": 0.1, "Phenotype": 0.1}
RELATIONS = {
    "interacts_with": ("Gene", "Gene", 0.3),
    "regulates": ("Gene", "Gene", 0.15),
    "part_of": ("Gene", "Pathway", 0.15),
    "binds": ("Compound", "Gene", 0.12),
    "resembles": ("Compound", "Compound", 0.08),
    "causes": ("Compound", "Phenotype", 0.06),
    "has_phenotype": ("Disease", "Phenotype", 0.06),
    "associated_with": ("Disease", "Gene", 0.06),
    "treats": ("Compound", "Disease", 0.02),
}
COMMUNITY = 1000  # nodes; most links stay within one, so there is something to learn


def generate(folder: Path, edges: int, nodes: int) -> str:
    """Degrees are heavy-tailed, and the rows are shuffled."""
    rng, communities, tables = np.random.default_rng(0), max(nodes // COMMUNITY, 1), []
    ids = pd.Index([f"{kind}::{n}" for kind, share in SHARES.items() for n in range(round(share * nodes))])
    starts = dict(
        zip(SHARES, np.cumsum([0, *(round(share * nodes) for share in SHARES.values())]), strict=False)
    )
    for code, (head, tail, share) in RELATIONS.items():
        count = round(1.12 * share * edges)  # some are repeats
        homes = rng.integers(communities, size=count)
        away = np.where(rng.random(count) < 0.6, homes, (communities * rng.random(count) ** 2).astype(int))
        ends = [
            starts[kind]
            + (round(SHARES[kind] * nodes) // communities * rng.random(count) ** 1.5).astype(int)
            * communities
            + own
            for kind, own in ((head, homes), (tail, away))
        ]
        tables.append(pd.DataFrame({"head": ends[0], "relation": code, "tail": ends[1]}).drop_duplicates())
    table = pd.concat(tables).sample(frac=1, random_state=0)[:edges]
    table.assign(head=ids[table["head"]], tail=ids[table["tail"]]).to_csv(folder / "edges.csv", index=False)
    return f"{(folder / 'edges.csv').stat().st_size / 1e6:,.0f} MB of CSV"


def import_graph(folder: Path) -> str:
    from klar_explorer import preview_import

    preview = preview_import(folder / "edges.csv", name="generated")
    preview.save()
    return preview.summary


def train_graph(folder: Path, steps: int) -> str:
    from transformers import AutoConfig, AutoModel, AutoTokenizer

    from kg_core.vectors import DEFAULT_TEXT_ENCODER
    from klar_explorer.training.plan import plan_training
    from klar_explorer.training.trainer import train

    AutoModel.from_config(
        AutoConfig.from_pretrained(DEFAULT_TEXT_ENCODER, num_hidden_layers=0)
    ).save_pretrained(folder / "encoder")
    AutoTokenizer.from_pretrained(DEFAULT_TEXT_ENCODER).save_pretrained(folder / "encoder")
    plan = plan_training("generated", text_encoder=str(folder / "encoder"))
    short: dict[str, Any] = {
        name: replace(getattr(plan.recipe, name), steps=steps, steps_per_check=steps // 2)
        for name in ("klar_schedule", "mucos_schedule")
    }
    records = train(replace(plan, recipe=replace(plan.recipe, **short)))
    metrics = records["consensus"].metrics
    times = ", ".join(f"{name} {sum(record.seconds.values()):.0f} s" for name, record in records.items())
    return f"{times}; MRR " + ", ".join(f"{name} {metrics[name]['mrr']:.4f}" for name in metrics)


def query_graph() -> str:
    from klar_explorer import Explorer

    explorer, seconds = Explorer.open("generated"), []
    entities = explorer.graph.entities
    diseases = np.flatnonzero(entities.of_kind("disease"))
    hub = diseases[explorer.graph.adjacency.degrees[diseases].argmax()]
    for disease in [*np.random.default_rng(0).choice(diseases, 21), hub]:
        start = time.perf_counter()
        explorer.predict(entities.ids[disease], kind="gene")
        seconds.append(time.perf_counter() - start)
    first, *usual, largest = seconds
    return f"first {first:.2f} s, then median {np.median(usual):.2f} s, largest hub {largest:.2f} s"


def measured(work: Callable[..., str], *arguments: object) -> str:
    start = time.perf_counter()
    outcome = work(*arguments)
    peak = resource.getrusage(resource.RUSAGE_SELF).ru_maxrss / 1e6
    return f"{work.__name__}: {time.perf_counter() - start:.0f} s, peak {peak:.1f} GB. {outcome}"


def main(edges: int = 20_000_000, nodes: int = 500_000, steps: int = 10, keep: Path | None = None) -> None:
    with tempfile.TemporaryDirectory() as name:
        os.environ["KLAR_HOME"], folder = str(keep or name), Path(name)
        stages: list[tuple[Any, ...]] = [
            (generate, folder, edges, nodes),
            (import_graph, folder),
            (train_graph, folder, steps),
            (query_graph,),
        ]
        for stage in stages:
            with ProcessPoolExecutor(1, get_context("spawn")) as process:
                print(process.submit(measured, *stage).result(), flush=True)


if __name__ == "__main__":
    typer.run(main)
