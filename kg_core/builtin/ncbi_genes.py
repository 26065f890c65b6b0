"""Gene symbols, full names and former symbols from NCBI Gene."""

import pandas as pd

from kg_core.builtin.source import RemoteFile
from kg_core.tables import read_table

GENE_INFO = RemoteFile(
    "hetionet/Homo_sapiens.gene_info.gz",
    "https://raw.githubusercontent.com/dhimmel/entrez-gene/a7362748a34211e5df6f2d185bb3246279760546"
    "/download/Homo_sapiens.gene_info.gz",
    "b63c9f3c7c0f78df1829b3a69baddd6d2b287ac8ae336b5023732ddd206d7105",
)


def read_gene_names() -> dict[str, list[str]]:
    """By Entrez id: the symbol, the full name, then other symbols."""
    columns = {1: "entrez", 2: "symbol", 8: "description", 4: "others"}
    table: pd.DataFrame = read_table(
        GENE_INFO.local, list(columns.values()), skiprows=1, names=[columns.get(i, str(i)) for i in range(15)]
    )
    return {
        entrez: [name for name in (symbol, description, *others.split("|")) if name != "-"]
        for entrez, symbol, description, others in table.to_numpy().tolist()
    }
