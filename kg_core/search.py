"""Finds entities by name, id, synonym or abbreviation, and suggests them despite typos."""

import unicodedata
from collections.abc import Iterator
from dataclasses import dataclass
from functools import cached_property

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc
from rapidfuzz import fuzz, process
from rapidfuzz.distance import OSA

from kg_core.abbreviations import common_diseases
from kg_core.arrays import Bools, Ints
from kg_core.graph import MAIN_KINDS, Entities
from kg_core.spelling import normalise, normalise_one

MAX_QUERY_LENGTH = 500
_NEAR_RATIO = 75  # out of 100: about one slip in four letters
_NAME, _SYNONYM, _ID = range(3)


@dataclass(frozen=True)
class Match:
    entity: int
    term: str  # the name, synonym or id that matched
    exact: bool


class NameIndex:
    def __init__(self, entities: Entities) -> None:
        self._entities = entities
        rows = [(entity, name, _NAME) for entity, name in enumerate(entities.names)]
        rows += [(entity, name, _SYNONYM) for entity, names in enumerate(entities.synonyms) for name in names]
        self._wording_count = len(rows)  # ids come after, since a near miss of an id means nothing
        rows += [(entity, own, _ID) for entity, own in enumerate(entities.ids)]
        rows += [(entity, alias, _ID) for entity, aliases in enumerate(entities.aliases) for alias in aliases]
        self._owners = np.array([row[0] for row in rows])
        self._spellings = [row[1] for row in rows]
        self._sources = np.array([row[2] for row in rows])
        self._terms = normalise(self._spellings)
        self._diseases = entities.of_kind("disease")

    def exact(self, text: str) -> list[int]:
        """The entities that the text can fairly be taken to mean."""
        term = normalise_one(text)
        return [match.entity for match in self._settle(text, term, self._equal_rows(term).tolist(), None)]

    def exact_all(self, texts: list[str], among: Bools | None = None) -> list[list[Match]]:
        """As `exact`, for many texts in one pass, as if the graph had only the entities marked in `among`."""
        terms = normalise(texts)
        rows = _true_rows(pc.is_in(self._terms, terms))
        by_term: dict[str, list[int]] = {}
        for row, term in zip(rows.tolist(), self._terms.take(rows).to_pylist(), strict=True):
            by_term.setdefault(term, []).append(row)
        return [
            self._settle(text, term, by_term.get(term, []), among)
            for text, term in zip(texts, terms.to_pylist(), strict=True)
        ]

    def _settle(self, text: str, term: str, rows: list[int], among: Bools | None) -> list[Match]:
        entities, text = self._entities, unicodedata.normalize("NFC", text.strip())
        if (own := entities.find(text)) is not None and (among is None or among[own]):
            return [Match(own, text, exact=True)]
        if not term:
            return []
        rows = [row for row in rows if among is None or among[self._owners[row]]]
        found = {int(self._owners[row]): self._spellings[row] for row in rows[::-1]}
        # A gene's symbol outranks another gene's former symbol, and "(+)-X" as typed outranks "(-)-X".
        named = {int(self._owners[row]) for row in rows if self._sources[row] == _NAME}
        literal = {entity for entity in named if entities.names[entity].casefold() == text.casefold()}
        for better in (named, literal):
            kinds = {entities.kinds[entity] for entity in better}
            found = {own: found[own] for own in found if own in better or entities.kinds[own] not in kinds}
        if not any(self._diseases[entity] for entity in found):
            found |= {own: text for own in self._common_disease(term) if among is None or among[own]}
        if any(self._diseases[entity] for entity in found):  # then not also its namesake symptom or pathway
            found = {own: found[own] for own in found if entities.kinds[own] in MAIN_KINDS}
        return [Match(entity, found[entity], exact=True) for entity in sorted(found)]

    def suggest(self, text: str, *, limit: int = 10, among: Bools | None = None) -> list[Match]:
        """Exact matches, then names that hold the words, broader names, and near spellings."""
        text = text[:MAX_QUERY_LENGTH]
        matches = {
            entity: Match(entity, text.strip(), exact=True)
            for entity in self.exact(text)
            if among is None or among[entity]
        }
        for rows in self._near_rows(normalise_one(text)):
            for row in rows if among is None else rows[among[self._owners[rows]]]:
                if len(matches) >= limit:
                    return list(matches.values())
                entity = int(self._owners[row])
                matches.setdefault(entity, Match(entity, self._spellings[row], exact=False))
        return list(matches.values())

    def _equal_rows(self, *terms: str) -> Ints:
        return np.concatenate([_true_rows(pc.equal(self._terms, term)) for term in terms])

    def _common_disease(self, term: str) -> list[int]:
        if (disease := common_diseases().get(term)) is None:
            return []
        owners = self._owners[self._equal_rows(*normalise(disease.names).to_pylist())]
        return owners[self._diseases[owners]].tolist()

    def _near_rows(self, term: str) -> Iterator[Ints]:
        if not term:
            return
        yield self._equal_rows(term)
        common = common_diseases().get(term)
        words = (normalise_one(common.names[0]) if common else term).split()
        yield self._rows_holding(words)
        mended = [self._mend(word) for word in words]
        if mended != words:
            yield self._rows_holding(mended)
        for size in range(min(len(words) - 1, 6), 1, -1):
            yield self._equal_rows(*(" ".join(mended[at : at + size]) for at in range(len(words) - size + 1)))
        near = process.extract(
            " ".join(words), self._wordings, scorer=fuzz.ratio, score_cutoff=_NEAR_RATIO, limit=100
        )
        yield np.array([row for _, _, row in near], dtype=int)

    def _rows_holding(self, words: list[str]) -> Ints:
        """The wordings with a word that starts with each of these: names first, then the shortest."""
        rows, terms = np.arange(self._wording_count), self._terms[: self._wording_count]
        for word in sorted(words, key=len, reverse=True):
            holds = pc.match_substring_regex(terms, f"(^| ){word}")
            rows, terms = rows[_true_rows(holds)], terms.filter(holds)
        return rows[np.lexsort([pc.utf8_length(terms).to_numpy(), self._sources[rows]])]

    def _mend(self, word: str) -> str:
        """The nearest word of any name, the commonest among equals."""
        slips = min(len(word) // 4, 2)
        nearest = process.extractOne(word, self._vocabulary, scorer=OSA.distance, score_cutoff=slips)
        return nearest[0] if nearest else word

    @cached_property
    def _wordings(self) -> list[str]:
        return self._terms[: self._wording_count].to_pylist()

    @cached_property
    def _vocabulary(self) -> list[str]:
        counts = pc.utf8_split_whitespace(self._terms[: self._wording_count]).flatten().value_counts()
        return counts.sort("descending", by="counts").field("values").to_pylist()


def _true_rows(mask: pa.Array) -> Ints:
    return pc.indices_nonzero(mask).to_numpy().astype(int)
