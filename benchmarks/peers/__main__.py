"""Race this project against its peers on one device, and print the ratios.

Usage: python -m benchmarks.peers [RACE...] [--device D] [--help]
It needs `pip install ".[dev]"`. It trains into a temporary folder, so no model in use is replaced.
"""

import os
import tempfile
from collections.abc import Callable, Iterator
from functools import partial
from typing import Annotated

import torch
import typer

from benchmarks.peers import attention, learning, path_counts, ranking, steps
from benchmarks.peers.results import Result
from kg_core.device import choose_device, describe_device
from kg_core.locations import home
from klar_explorer.install import fetch_graph
from klar_explorer.terminal import notify, print_table


def main(
    races: Annotated[
        list[str] | None, typer.Argument(help="ranking, attention, paths, steps, learning. By default all.")
    ] = None,
    device: str | None = None,
    patience: Annotated[int, typer.Option(help="Seconds that PyKEEN may train for a target.")] = 600,
) -> None:
    chosen = choose_device(device)
    known: dict[str, Callable[[torch.device], Iterator[Result]]] = {
        "ranking": ranking.race,
        "attention": attention.race,
        "paths": path_counts.race,
        "steps": steps.race,
        "learning": partial(learning.race, patience=patience),
    }
    if unknown := set(races or ()) - set(known):
        raise typer.BadParameter(f"There is no race called {min(unknown)}.")
    for name in ("kegg50k", "pharmkg", "hetionet"):
        fetch_graph(name)
    os.environ.setdefault("KLAR_DATA", str(home() / "downloads"))
    rows = []
    with tempfile.TemporaryDirectory() as folder:
        os.environ["KLAR_HOME"] = os.environ["PYSTOW_HOME"] = folder
        for name in races or known:
            for result in known[name](chosen):
                rows.append(result.cells())
                notify(" | ".join(rows[-1]))
    title = f"On the {describe_device(chosen)}, with {torch.get_num_threads()} threads"
    print_table(["work", "ours", "peer", "ratio", "goal", "check"], rows, title=title)


if __name__ == "__main__":
    typer.run(main)
