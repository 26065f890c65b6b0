"""How well an entity's structural view finds its own text (the paper's figure 2)."""

from dataclasses import dataclass
from typing import TYPE_CHECKING

import numpy as np
import torch
from torch.nn import functional

from kg_core.arrays import Floats, Ints

if TYPE_CHECKING:
    from klar_core.model import Klar

ALIGNED_ENTITIES = 2000
RECALL_AT = (1, 5, 10)


@dataclass(frozen=True)
class Alignment:
    """All [entity]."""

    text_ranks: Ints  # of its own text, among all the texts, by cosine similarity to its structure
    structure_ranks: Ints  # the other way round
    matched: Floats  # the cosine similarity of its own two views
    mismatched: Floats  # that of its structure and the next entity's text


@torch.no_grad()
def measure_alignment(model: "Klar", entities: Ints) -> Alignment:
    """Among `entities`, given in random order. A tie counts against the model."""
    fused = model.eval().encode(entities)
    similarity = (functional.normalize(fused.structure) @ functional.normalize(fused.text).T).cpu().numpy()
    matched = similarity.diagonal().copy()
    return Alignment(
        text_ranks=(similarity >= matched[:, None]).sum(axis=1),
        structure_ranks=(similarity >= matched).sum(axis=0),
        matched=matched,
        mismatched=np.roll(similarity, -1, axis=1).diagonal().copy(),
    )
