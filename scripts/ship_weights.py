"""Copy models trained with `klar train` into checkpoints/, from where they ship.

Usage: python scripts/ship_weights.py GRAPH...
"""

import sys

from kg_core.catalogue import open_graph
from klar_explorer.models.checkpoints import load_checkpoint, save_checkpoint, shipped_path, trained_path
from klar_explorer.models.consensus import CONSENSUS_PARTS


def main(names: list[str]) -> None:
    for name in names:
        for model in (*CONSENSUS_PARTS, "consensus"):
            arrays, record = load_checkpoint(trained_path(name, model), open_graph(name), model)
            save_checkpoint(shipped_path(name, model), arrays, record)
            print(f"{name}: {record.label}, {shipped_path(name, model).stat().st_size / 1e6:.1f} MB")


if __name__ == "__main__":
    main(sys.argv[1:])
