"""Write assets/guide_to_pharmacology/ from the Guide to PHARMACOLOGY's own CSV files.

Usage: python scripts/make_guide_tables.py FOLDER
FOLDER holds ligands.csv, interactions.csv and targets_and_families.csv of release 2020.5.
"""

import html
import re
import sys
from pathlib import Path

import pandas as pd

from kg_core.builtin.guide import COLUMNS, FOLDER


def plain(markup: str) -> str:
    text = html.unescape(re.sub(r"<sup>TM</sup>|</?[a-zA-Z][^>]*>", "", markup))
    return " ".join(re.sub("[®™]", "", text).split())


def joined(cells: pd.Series) -> str:
    """The distinct items of cells that are themselves lists joined by |."""
    return "|".join(sorted({item.strip() for cell in cells for item in cell.split("|")} - {""}))


def drug_targets(interactions: pd.DataFrame, approved: pd.Series) -> pd.DataFrame:
    rows = interactions[
        interactions["ligand_id"].isin(approved) & (interactions["target_species"] == "Human")
    ]
    # Antibodies and decoy receptors bind a ligand, which has columns of its own.
    symbols = rows["target_gene_symbol"].where(lambda s: s != "", rows["target_ligand_gene_symbol"])
    # "Full agonist" says more than its type, and "Positive" means little without "Allosteric modulator".
    action = rows["type"].replace("None", "").where(~rows["action"].str.endswith("agonist"), rows["action"])
    action = action.where(~rows["action"].isin(["Positive", "Negative"]), rows["action"] + " " + action)
    median, low, high = (
        pd.to_numeric(rows[f"affinity_{which}"], errors="coerce") for which in ("median", "low", "high")
    )
    value = median.fillna((low + high) / 2).round(1)
    targets = pd.DataFrame(
        {
            "drug": rows["ligand_id"],
            "symbol": symbols.str.split("|"),  # a complex names each subunit
            "action": action.str.lower(),
            "affinity": (rows["affinity_units"] + " " + value.astype(str)).where(value.notna(), ""),
            "pubmed": rows["pubmed_id"],
        }
    ).explode("symbol")
    return targets[targets["symbol"] != ""].groupby(["drug", "symbol"], as_index=False).agg(joined)


def target_genes(targets: pd.DataFrame) -> pd.DataFrame:
    """One row per family and human gene."""
    rows = []
    for target in targets[targets["HGNC symbol"] != ""].to_dict("records"):
        symbols, entrez = target["HGNC symbol"].split("|"), target["Human Entrez Gene"].split("|")
        single = len(symbols) == 1
        names = [target[column] for column in ("HGNC name", "Target name", "synonyms")] if single else []
        for index, symbol in enumerate(symbols):
            rows.append(
                {
                    "id": target["Family id"],
                    "name": target["Family name"],
                    "symbol": symbol,
                    "entrez": entrez[index] if len(entrez) == len(symbols) else "",
                    "synonyms": "|".join(names),
                }
            )
    return pd.DataFrame(rows)


def main(folder: Path) -> None:
    ligands, interactions, families = (
        pd.read_csv(folder / f"{name}.csv", dtype=str, na_filter=False).map(plain)
        for name in ("ligands", "interactions", "targets_and_families")
    )
    approved = ligands[ligands["Approved"] == "yes"]
    targets = drug_targets(interactions, approved["Ligand id"])
    drugs = pd.DataFrame(
        {
            "id": approved["Ligand id"],
            "name": approved["Name"],
            "synonyms": approved[["INN", "Synonyms"]].apply(joined, axis=1),
            "withdrawn": approved["Withdrawn"].replace("yes", "withdrawn"),
        }
    )
    members = target_genes(families)
    tables = {
        "drugs": drugs,
        "targets": targets,
        "families": members,
        "genes": members.groupby("symbol", as_index=False)[["entrez", "synonyms"]].agg(joined),
    }
    for name, table in tables.items():
        rows = table[COLUMNS[name]].drop_duplicates().sort_values(COLUMNS[name])
        rows.to_csv(FOLDER / f"{name}.tsv", sep="\t", index=False, lineterminator="\n")


if __name__ == "__main__":
    main(Path(sys.argv[1]))
