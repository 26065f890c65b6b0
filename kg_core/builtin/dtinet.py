"""DTINet's matrices of drugs, proteins, diseases and side effects."""

import numpy as np
import pandas as pd

from kg_core.assembly import assemble_graph
from kg_core.builtin.guide import with_brand_names
from kg_core.builtin.source import GraphSource, github_files
from kg_core.errors import UserError
from kg_core.graph import Graph, Relation, Topic
from kg_core.tables import read_headless

FILES = github_files(
    "dtinet",
    "luoyunan/DTINet/725c5d04db5cc342eb4d84bce2872db0cfd6da8c/data",
    {
        "disease.txt": "481ad75f94f8251a860418aeab1e2e63a5da8ed029cecb17339926cc6fd05471",
        "drug.txt": "8c7e6fbd4039cf06015c23f72aa0e93d35c4e6836ce9ef4b3b5f86e0465a766c",
        "drug_dict_map.txt": "710e40dbd796678cdc8a9b638640a11a90e0e7a9066e95a47a4262202dc5ff32",
        "mat_drug_disease.txt": "8fd7a1c27644da58fdecc3687666b0e862fc4829504d2dd8500057806a14f003",
        "mat_drug_drug.txt": "c66c25cf3a5f8a3946e9b44b35241eeadeef45a29de7ccb82575acf1b4351b3c",
        "mat_drug_protein.txt": "09a3534a148fc6a229372f1356cf41311c35708e88886179fc63c3ba2fc03244",
        "mat_drug_se.txt": "6292bdb30c0a9764462b38301f796eab844aacd8aa5322d668b9fe4438faa208",
        "mat_protein_disease.txt": "841eee6f7d4e25c0c4e30a701e8363e390f722a9a9f60361954dcd8830991316",
        "mat_protein_protein.txt": "53ddf2be802d18a54b2440ee145d6236ae6370fe66afca79fa78f61647d3ea06",
        "protein.txt": "0d705fe5375ab305aa34623cb8853fa63d12727a83edcb249eb421ec38535dc4",
        "protein_dict_map.txt": "53d1ba6f00ab0c11d3900becf678f944191ecf318caf699d7c73e731731287af",
        "se.txt": "a59d201213c3f2592e08a1ea236bb968da6bfd16431ae4638e9b49c032f19d40",
    },
)

KINDS = {"drug": "drug", "protein": "gene", "disease": "disease", "se": "side effect"}
# A code names the row list and the column list of its matrix.
RELATIONS = (
    Relation("drug-disease", "is associated with", "is associated with"),
    Relation("drug-drug", "interacts with"),
    Relation("drug-protein", "targets", "is targeted by"),
    Relation("drug-se", "causes", "is a side effect of"),
    Relation("protein-disease", "is associated with", "is associated with"),
    Relation("protein-protein", "interacts with"),
)
TOPICS = (
    Topic("association", ("disease", "drug"), ("drug-disease",)),
    Topic("target", ("drug", "gene"), ("drug-protein",)),
)


def _read_list(stem: str) -> pd.DataFrame:
    """The entity of each matrix row. A few proteins have two rows."""
    names = ids = read_headless(FILES[f"{stem}.txt"].local, ["id"])["id"]
    if lookup := FILES.get(f"{stem}_dict_map.txt"):
        lines = read_headless(lookup.local, ["line"])["line"].str.partition(":")
        names = ids.map(dict(zip(lines[0], lines[2], strict=True))).replace("", None).fillna(ids)
    if stem == "se":
        ids = "se:" + ids  # hundreds of side effects are spelled like a disease
    return pd.DataFrame({"id": ids, "name": names, "kind": KINDS[stem]})


def _read_matrix(code: str, lists: dict[str, pd.DataFrame]) -> pd.DataFrame:
    heads, tails = (lists[stem]["id"].array for stem in code.split("-"))
    path = FILES[f"mat_{code.replace('-', '_')}.txt"].local
    try:
        rows, columns = np.loadtxt(path, dtype=np.int8).reshape(len(heads), len(tails)).nonzero()
    except ValueError as error:
        raise UserError(f"{path} is not a {len(heads)} by {len(tails)} matrix: {error}") from error
    edges = pd.DataFrame({"head": heads[rows], "relation": code, "tail": tails[columns]})
    return edges[edges["head"] != edges["tail"]]


def build() -> Graph:
    lists = {stem: _read_list(stem) for stem in KINDS}
    return assemble_graph(
        "dtinet",
        nodes=with_brand_names(pd.concat(lists.values(), ignore_index=True)),
        edges=pd.concat([_read_matrix(relation.code, lists) for relation in RELATIONS], ignore_index=True),
        relations=RELATIONS,
        topics=TOPICS,
    )


SOURCE = GraphSource(
    name="dtinet",
    summary="708 drugs with their protein targets, associated diseases and side effects.",
    credit="DTINet, Luo et al. 2017.",
    terms="The repository is under GPL-3.0. Its source databases have their own terms.",
    build=build,
    example="DB01132",
    files=tuple(FILES.values()),
    caveat="DTINet's drug-disease links are associations of any sort, not indications.",
    not_offered={
        frozenset(
            {"disease", "gene"}
        ): "it links many diseases to most of its proteins, so a ranking says little"
    },
)
