"""A relation's default phrases, and the question that it answers by default."""

import re
from typing import NamedTuple

from kg_core.builtin import hetionet
from kg_core.graph import Relation
from kg_core.importing.kinds import in_words

# By the name that a user gives it: the theme and the two kinds.
QUESTIONS: dict[str, tuple[str, tuple[str, ...]]] = {
    "disease genes": ("association", ("disease", "gene")),
    "treatments": ("treatment", ("disease", "drug")),
    "drug and disease associations": ("association", ("disease", "drug")),
    "drug targets": ("target", ("drug", "gene")),
}
_QUOTING = "is linked by “"
_ASSOCIATED = ("is associated with", "is associated with")
_PHRASES: dict[str, tuple[str, str | None]] = {
    "linked": ("is linked to", None),
    "binds": ("binds", "is bound by"),
    "interacts": ("interacts with", None),
    "interacts with": ("interacts with", None),
    "ppi": ("interacts with", None),
    "resembles": ("resembles", None),
    "similar to": ("is similar to", None),
    "associates": _ASSOCIATED,
    "associated with": _ASSOCIATED,
    "gene associated with condition": _ASSOCIATED,
    "has phenotype": ("presents with", "is seen in"),
    "part of": ("is part of", "has the part"),
    "subclass of": ("is a kind of", "has the subtype"),
    # PrimeKG's
    "indication": ("is indicated for", "is an indication of"),
    "contraindication": ("is contraindicated in", "is a contraindication of"),
    "off-label use": ("is used off-label for", "is an off-label use of"),
    "drug protein": ("acts on", "is acted on by"),
    "drug effect": ("has the side effect", "is a side effect of"),
    "disease protein": _ASSOCIATED,
    "protein protein": ("interacts with", None),
    "disease phenotype positive": ("presents with", "is seen in"),
    "disease phenotype negative": ("does not present with", "is not seen in"),
}
_HETIONET = {relation.code: relation for relation in hetionet.RELATIONS}
_NEGATED = re.compile(r"\b(not|no|non|negative|absent)\b|contra|side effect|adverse")
_ANSWERING = {
    "disease genes": r"associat|\bcause|mutat|risk",
    "treatments": r"\btreat|indicat|palliat|therap|off-label",
    "drug targets": r"\bbind|target|inhibit|agonis|acts on",
}


class Wording(NamedTuple):
    relation: Relation
    question: str  # a key of QUESTIONS, or empty


def default_wording(code: str, ends: set[frozenset[str]], rivals: int) -> Wording:
    """`ends` are the pairs of kinds that it joins, and `rivals` how many other relations join them too."""
    short = code.split("::")[1] if code.count("::") == 2 else code  # DRKG writes Source::name::Type:Type
    words = in_words(short) or code
    if known := _HETIONET.get(short):
        forward, backward = known.forward, known.backward
    else:
        forward, backward = _PHRASES.get(words.removeprefix("is ")) or _generic(words)
    if forward == backward and all(len(own) == 1 for own in ends):
        backward = None
    question = ""
    for name, pattern in _ANSWERING.items():
        # Any lone link between a disease and a gene will do, but a drug and a disease may be linked by harm.
        fitting = re.search(pattern, forward) or (not rivals and name != "treatments")
        if frozenset(QUESTIONS[name][1]) in ends and fitting and not _NEGATED.search(f"{words} {forward}"):
            question = name
    return Wording(Relation(code, forward, backward), question)


def lacks_backward_phrase(relation: Relation) -> bool:
    """Whether it has none, or only the one that quotes its code."""
    return relation.backward is None or relation.backward.startswith(_QUOTING)


def _generic(words: str) -> tuple[str, str]:
    if verb := re.fullmatch(r"([a-z]{2,}[a-hj-rtv-z])s", words):
        return words, f"is {verb[1].removesuffix('e')}ed by"
    reads = re.match(r"is |has |\w+s (with|to|in|on|for)$", words)
    return words if reads else f"{_QUOTING}{words}” to", f"{_QUOTING}{words}” from"
