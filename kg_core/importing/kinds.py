"""Node types as sources write them, in this project's words."""

import re
import unicodedata

UNTYPED = "entity"
KNOWN_KINDS = ("drug", "disease", "gene", "phenotype", "pathway")  # a two-way link runs from the earlier
_SYNONYMS = {
    "drug": "drugs, compound, chemical, chemical entity, chemical substance, small molecule",
    "disease": "diseases, disorder",
    "gene": "genes, protein, target, gene/protein, gene or gene product",
    "phenotype": "effect/phenotype, phenotypic feature",
}
_KINDS = {word: kind for kind, words in _SYNONYMS.items() for word in words.split(", ")}


def keyword(written: str) -> str:
    return unicodedata.normalize("NFKC", written).rstrip(". ")


def in_words(term: str) -> str:
    """Both "biolink:SmallMolecule" and "small_molecule" give "small molecule"."""
    spaced = re.sub(r"(?<=[a-z]{2})(?=[A-Z][a-z])", " ", keyword(term).removeprefix("biolink:"))
    return " ".join(spaced.replace("_", " ").lower().split())


def kind_of(written: str) -> str:
    """Of a KGX list of categories, the most useful."""
    kinds = [
        _KINDS.get(words, words)
        for own in written.split("|")
        if (words := in_words(own).replace("-", " ").strip())
    ]
    return min(kinds, key=lambda kind: (kind not in KNOWN_KINDS, kind == "named thing"), default=UNTYPED)
