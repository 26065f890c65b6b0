"""PyKEEN's ComplEx, set up for speed.

Inverse triples make a head query one matrix product; without them it is about a hundred times slower.
"""

from functools import partial
from typing import Any

import torch
from pykeen.models import ERModel
from pykeen.triples import TriplesFactory


def complex_model(
    triples: TriplesFactory,
    *,
    dimensions: int,
    spread: float = 1e-3,
    cubic_weight: float = 0,
    loss: str = "crossentropy",
) -> Any:
    """`dimensions` are complex ones."""
    vectors = {
        "shape": dimensions,
        "dtype": torch.cfloat,
        "initializer": partial(torch.nn.init.normal_, std=spread),
    }
    if cubic_weight:
        vectors |= {
            "regularizer": "powersum",
            "regularizer_kwargs": {"p": 3, "weight": cubic_weight, "dim": -1},
        }
    return ERModel(
        triples_factory=triples,
        interaction="ComplEx",
        entity_representations_kwargs=dict(vectors),
        relation_representations_kwargs=dict(vectors),
        loss=loss,
        random_seed=0,
    )


def read_splits(paths: list[Any]) -> list[TriplesFactory]:
    """Training, validation and test triples, with every entity of the three known to each."""
    whole = [TriplesFactory.from_path(path) for path in paths]
    entities = sorted({label for own in whole for label in own.entity_to_id})
    ids = {label: row for row, label in enumerate(entities)}
    return [
        TriplesFactory.from_path(
            path,
            entity_to_id=ids,
            relation_to_id=whole[0].relation_to_id,
            create_inverse_triples=not at,
            compact_id=False,
        )
        for at, path in enumerate(paths)
    ]
