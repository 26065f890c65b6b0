"""The tables made from the IUPHAR/BPS Guide to PHARMACOLOGY, kept in assets/."""

import pandas as pd

from kg_core.locations import ASSETS
from kg_core.tables import read_table

GUIDE_RELEASE = "IUPHAR/BPS Guide to PHARMACOLOGY, release 2020.5"
FOLDER = ASSETS / "guide_to_pharmacology"
COLUMNS = {
    "drugs": ["id", "name", "synonyms", "withdrawn"],
    "genes": ["symbol", "entrez", "synonyms"],
    "families": ["id", "name", "symbol"],
    "targets": ["drug", "symbol", "action", "affinity", "pubmed"],
}


def read_guide(table: str) -> pd.DataFrame:
    return read_table(FOLDER / f"{table}.tsv", COLUMNS[table])


def with_brand_names(nodes: pd.DataFrame) -> pd.DataFrame:
    """Give another graph's drugs the Guide's synonyms and withdrawn flag, matched by name."""
    guide = read_guide("drugs")
    guide = guide.set_index(guide["name"].str.lower())
    matched = guide.reindex(nodes["name"].str.lower().where(nodes["kind"] == "drug")).fillna("")
    own = nodes["synonyms"].tolist() if "synonyms" in nodes else [[]] * len(nodes)
    return nodes.assign(
        synonyms=[
            [*old, *new.split("|")] for old, new in zip(own, matched["synonyms"].tolist(), strict=True)
        ],
        note=matched["withdrawn"].tolist(),
    )
