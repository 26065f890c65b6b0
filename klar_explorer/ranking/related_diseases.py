"""Spots diseases of closely related names, whose known answers would otherwise pass for discoveries."""

import re

import numpy as np
import pandas as pd
from scipy.sparse import csr_array

from kg_core.arrays import Ints
from kg_core.graph import Entities
from kg_core.spelling import normalise

# Words that tell one form of a disease from another, or that say nothing of which disease it is.
_QUALIFIER = re.compile(
    r"\d+[a-z]{0,2}|[ivx]+[a-d]?|[a-z]|type|form|complementation|group|autosomal|dominant|recessive|linked"
    r"|familial|hereditary|isolated|early|late|young|juvenile|adult|onset|susceptibility|syndromes?|diseases?"
    r"|disorders?|cancer|neoplasms?|and|or|of|to|with|without|due|the"
)


class RelatedDiseases:
    """Two diseases are related when, qualifiers aside, one's name has every word of the other's."""

    def __init__(self, entities: Entities) -> None:
        diseases = np.flatnonzero(entities.of_kind("disease"))
        names = normalise([entities.names[disease] for disease in diseases]).to_pylist()
        stems = [{word for word in name.split() if not _QUALIFIER.fullmatch(word)} for name in names]
        rows = np.repeat(diseases, [len(stem) for stem in stems])
        columns, words = pd.factorize(pd.Series([word for stem in stems for word in stem], dtype=str))
        self._words = csr_array(
            (np.ones(len(rows), dtype=np.int32), (rows, columns)), shape=(len(entities), len(words))
        )
        self._holders = self._words.T.tocsr()
        self._sizes = self._words.sum(axis=1)

    def pairs(self, entities: Ints) -> tuple[Ints, Ints]:
        """(entity, disease related to it) for each of the entities that is a disease, closest first."""
        shared = (self._words[entities] @ self._holders).tocoo()
        own, others = entities[shared.row], shared.col
        related = (shared.data == np.minimum(self._sizes[own], self._sizes[others])) & (own != others)
        own, others = own[related], others[related]
        order = np.lexsort([others, np.abs(self._sizes[own] - self._sizes[others])])
        return own[order], others[order]
