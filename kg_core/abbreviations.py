"""The model-labelled table of common diseases' abbreviations and spellings, in assets/."""

from dataclasses import dataclass
from functools import cache

from kg_core.locations import ASSETS
from kg_core.spelling import normalise
from kg_core.tables import read_table


@dataclass(frozen=True)
class CommonDisease:
    abbreviations: list[str]
    names: list[str]  # the usual name first
    covered_by: str  # a built-in graph with good evidence on it, which can be offered before it is downloaded


@cache
def common_diseases() -> dict[str, CommonDisease]:
    """By each normalised abbreviation and name."""
    table = read_table(ASSETS / "abbreviations.tsv", ["abbreviations", "names", "covered_by"])
    diseases: dict[str, CommonDisease] = {}
    for abbreviations, names, covered_by in table.to_numpy().tolist():
        disease = CommonDisease(abbreviations.split("|"), names.split("|"), covered_by)
        diseases |= dict.fromkeys(normalise(disease.abbreviations + disease.names).to_pylist(), disease)
    return diseases
