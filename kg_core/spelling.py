"""The form in which names are compared."""

import pyarrow as pa
import pyarrow.compute as pc

_GREEK = {"α": "alpha", "β": "beta", "γ": "gamma", "δ": "delta", "κ": "kappa"}


def normalise(texts: list[str]) -> pa.Array:
    """Lower-case words, with no accents, punctuation or possessives."""
    terms = pc.utf8_lower(pc.utf8_normalize(pa.array(texts, type=pa.string()), "NFKD"))
    for letter, word in _GREEK.items():
        terms = pc.replace_substring(terms, letter, word)
    terms = pc.replace_substring_regex(terms, r"\pM|['’]s\b", "")
    return pc.utf8_trim_whitespace(pc.replace_substring_regex(terms, r"[^\pL\pN]+", " "))


def normalise_one(text: str) -> str:
    return str(normalise([text])[0].as_py())
