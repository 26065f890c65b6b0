"""The form in which names are compared."""

from functools import lru_cache

import pyarrow as pa
import pyarrow.compute as pc

# What a spreadsheet makes of SEPT7, MARCH1 and the like.
SPREADSHEET_DATE = (
    r"\d{1,2}[-/. ]+(?:mar|sep|dec|oct|nov|apr|feb)[a-z]*(?:[-/. ]\d+)?|(?:mar|sep|dec|oct|nov|apr|feb)-\d\d"
    r"|\d{4}-\d\d-\d\d(?: [\d:]+)?|\d\d?[/.]\d\d?[/.](?:19|20)\d\d"
)
_GREEK = {"α": "alpha", "β": "beta", "γ": "gamma", "δ": "delta", "κ": "kappa"}


def normalise(texts: list[str]) -> pa.Array:
    """Lower-case words, with no accents, punctuation or possessives."""
    terms = pc.utf8_lower(pc.utf8_normalize(pa.array(texts, type=pa.string()), "NFKD"))
    for letter, word in _GREEK.items():
        terms = pc.replace_substring(terms, letter, word)
    terms = pc.replace_substring_regex(terms, r"\pM|['’]s\b", "")
    return pc.utf8_trim_whitespace(pc.replace_substring_regex(terms, r"[^\pL\pN]+", " "))


@lru_cache(maxsize=256)  # each call compiles the patterns again, which takes milliseconds
def normalise_one(text: str) -> str:
    return str(normalise([text])[0].as_py())
