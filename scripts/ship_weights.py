"""Copy models trained with `klar train` into checkpoints/, from where they ship.

Usage: python scripts/ship_weights.py GRAPH...
"""

import sys

from kg_core.catalogue import open_graph
from klar_explorer.checkpoints import load_checkpoint, save_checkpoint, shipped_path, trained_path


def main(names: list[str]) -> None:
    for name in names:
        arrays, record = load_checkpoint(trained_path(name), open_graph(name))
        save_checkpoint(shipped_path(name), arrays, record)
        print(f"{name}: {record.label}, {shipped_path(name).stat().st_size / 1e6:.1f} MB")


if __name__ == "__main__":
    main(sys.argv[1:])
