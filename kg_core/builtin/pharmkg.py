"""PharmKG-8k, with its official split."""

import pandas as pd

from kg_core.assembly import assemble_graph
from kg_core.builtin.guide import with_brand_names
from kg_core.builtin.official_split import read_official_split
from kg_core.builtin.source import GraphSource, github_files
from kg_core.graph import Graph, Part, Relation, Topic

FILES = github_files(
    "pharmkg",
    "biomed-AI/PharmKG/a7daec6b4d6c785c157b8cf693a4651756cb8647/data/PharmKG-8k",
    {
        "train.tsv": None,  # no checksum is on record
        "valid.tsv": "200b1203e0ad1134f8096d6dc6fbe6d73450c21524429bfdf174a7c9f4d7eeb6",
        "test.tsv": "18a9f44871d19074208ccd741fb33aaf8cc71c90b5b4f7f26d70a8cf940f8d72",
    },
)

# Each relation with the kind of its head and tail, where it has only one. Upstream gives neither kinds nor
# meanings: a phrase follows the GNBR theme of the same code, or is a model-labelled guess where marked.
SCHEMA = (
    (Relation("A", "activates or blocks", "is activated or blocked by"), "drug", "gene"),  # guess
    (Relation("An", "is a broader term for", "is a kind of"), "disease", "disease"),  # guess
    (Relation("As", "is associated with", "is associated with"), "disease", "disease"),  # guess
    (Relation("B", "binds", "is bound by"), None, "gene"),
    (Relation("C", "inhibits cell growth in", "has cell growth inhibited by"), "drug", "disease"),
    (Relation("CC", "interacts with", "interacts with"), "drug", "drug"),  # guess
    (Relation("D", "is a drug target in", "has the drug target"), "gene", "disease"),
    (Relation("E", "affects the expression of", "has its expression affected by"), None, "gene"),
    (Relation("GG", "interacts with", "interacts with"), "gene", "gene"),  # guess
    (Relation("I", "is linked to", "is linked to"), None, None),  # guess
    (Relation("Iw", "is reported with", "is reported with"), None, None),  # guess
    (Relation("J", "has a role in causing", "may be caused in part by"), "drug", "disease"),
    (Relation("K", "metabolises", "is metabolised by"), "gene", "drug"),
    (Relation("ML", "has the marker", "is a marker of"), "disease", "gene"),  # guess
    (Relation("Mp", "has its progression marked by", "marks the progression of"), "disease", "drug"),
    (Relation("N", "inhibits", "is inhibited by"), "drug", "gene"),
    (Relation("O", "transports", "is transported by"), "gene", "drug"),
    (Relation("P", "promotes", "is promoted by"), "gene", "disease"),  # guess
    (Relation("Pr", "prevents", "is prevented by"), "drug", "disease"),
    (Relation("Q", "is produced by cells with", "marks cells that produce"), "gene", "gene"),
    (Relation("Ra", "activates", "is activated by"), "gene", "gene"),  # guess
    (Relation("Rg", "regulates", "is regulated by"), "gene", "gene"),
    (Relation("Sa", "has the side effect", "is a side effect of"), "drug", "disease"),
    (Relation("T", "treats", "is treated by"), "drug", "disease"),
    (Relation("Te", "may have a therapeutic effect in", "may respond to"), "gene", "disease"),
    (Relation("U", "is mutated in", "has causal mutations in"), "gene", "disease"),
    (Relation("X", "over-expresses", "is over-expressed in"), "disease", "gene"),
    (Relation("Z", "acts as an enzyme on", "is acted on by the enzyme"), "gene", "drug"),
)
TOPICS = (
    Topic("association", ("disease", "gene"), ("P", "U", "Te", "D", "ML", "X")),
    Topic("treatment", ("disease", "drug"), ("T", "Pr", "C")),
    Topic("target", ("drug", "gene"), ("B", "N", "A")),
)


def _kinds(training: pd.DataFrame) -> pd.Series:
    """Kinds from the relations' signatures. The model uses kinds, so only training edges may decide them."""
    head_kinds = {relation.code: head for relation, head, _ in SCHEMA}
    tail_kinds = {relation.code: tail for relation, _, tail in SCHEMA}
    votes = pd.concat(
        pd.DataFrame({"id": training[end], "kind": training["relation"].map(kinds)})
        for end, kinds in (("head", head_kinds), ("tail", tail_kinds))
    )
    return votes.dropna().drop_duplicates().sort_values("kind").drop_duplicates("id").set_index("id")["kind"]


def build() -> Graph:
    edges = read_official_split(list(FILES.values()))
    ids = pd.concat([edges["head"], edges["tail"]], ignore_index=True).drop_duplicates()
    kinds = ids.map(_kinds(edges[edges["part"] == Part.TRAIN])).fillna("unknown")
    nodes = with_brand_names(pd.DataFrame({"id": ids, "name": ids, "kind": kinds}))
    relations = [relation for relation, _, _ in SCHEMA]
    return assemble_graph("pharmkg", nodes=nodes, edges=edges, relations=relations, topics=TOPICS)


SOURCE = GraphSource(
    name="pharmkg",
    summary="Genes, drugs and diseases, with links mined from the literature.",
    credit="PharmKG-8k, Zheng et al. 2021.",
    terms="Its authors state no licence.",
    build=build,
    example="non alcoholic fatty liver disease",
    files=tuple(FILES.values()),
    caveat="PharmKG's links are text-mined, so a known link may be only a mention, and the wording of ten of "
    "its relations is a model-labelled guess. Its official split leaks, which flatters held-out figures.",
)
