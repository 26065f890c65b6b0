"""Works out the nodes from the edge tables' mentions and the node table."""

import re
from dataclasses import dataclass

import numpy as np
import pandas as pd

from kg_core.arrays import Ints
from kg_core.errors import UserError
from kg_core.importing.cells import Cells
from kg_core.importing.kinds import UNTYPED, kind_of
from kg_core.importing.mentions import Mentions, composed
from kg_core.importing.report import Report
from kg_core.tables import lists_by

MAX_KINDS = 100
_PREFIXED = r"^([^:]+)::(.+)$"  # Type::id, as in Hetionet and DRKG


@dataclass(frozen=True)
class Nodes:
    table: pd.DataFrame  # id, name, kind, synonyms, aliases, note; and `written`, the id as the files have it
    of_mention: Ints


def resolve_nodes(mentions: Mentions, listed: Cells | None, report: Report) -> Nodes:
    used = _with_kinds(mentions.nodes).assign(synonyms="", aliases="", note="")
    defined = used[:0]
    if listed is not None:
        roles = ("type", "id", "name", "synonyms", "aliases", "note")
        defined = _with_kinds(
            pd.DataFrame({role: map(composed, listed.column(role).to_pylist()) for role in roles}, dtype=str)
        )
        used = _refer_to(defined, used)
        _refuse_conflicts(defined, listed, typed=bool((used["kind"] != "").all()))
    both = pd.concat([defined.assign(listed=True), used.assign(listed=False)], ignore_index=True)
    both["kind"] = _completed_kinds(both, len(defined), mentions)
    if both["kind"].nunique() > MAX_KINDS:
        raise UserError(f"There are {both['kind'].nunique():,} node types, and a graph can have {MAX_KINDS}.")
    # The node table's name wins, and then the first in the alphabet, so that row order decides nothing.
    ranked = both.assign(nameless=both["name"] == "").sort_values(
        ["nameless", "listed", "name"], ascending=[True, False, True]
    )
    both["node"] = both.groupby(["id", "kind"], sort=False).ngroup()
    table = both.loc[ranked.index].drop_duplicates("node").sort_values("node", ignore_index=True)
    table["written"] = table["id"]
    table["name"] = table["name"].where(
        table["name"] != "", table["id"].str.replace(_PREFIXED, r"\2", regex=True)
    )
    other_names = both[(both["name"] != "") & (both["name"] != table["name"].to_numpy()[both["node"]])]
    extra = lists_by(other_names["node"], other_names["name"])
    of_listed = both[: len(defined)]
    for column in ("synonyms", "aliases"):
        cells = lists_by(*(of_listed.loc[of_listed[column] != "", own] for own in ("node", column)))
        table[column] = [
            [item for cell in cells.get(node, []) for item in _items(cell)] for node in range(len(table))
        ]
    for node, names in extra.items():
        table["synonyms"][node].extend(names)
    if (shared := table["id"].duplicated(keep=False)).any():
        report.add(
            "Ids that several types use, so every id now starts with its type",
            table["id"][shared].nunique(),
            sorted(set(table["id"][shared])),
        )
        table["aliases"] = [
            [*aliases, own] for aliases, own in zip(table["aliases"], table["id"], strict=True)
        ]
        table["id"] = table["kind"] + "::" + table["id"]
    of_mention = both["node"].to_numpy()[len(defined) :]
    if listed is not None:
        missing = np.setdiff1d(of_mention, of_listed["node"])
        report.add("Nodes that the node table lacks", len(missing), table["id"][missing], check=True)
    return Nodes(table[["id", "name", "kind", "synonyms", "aliases", "note", "written"]], of_mention)


def _with_kinds(nodes: pd.DataFrame) -> pd.DataFrame:
    """Empty where no type is given."""
    prefixes = (
        nodes["id"].str.replace(_PREFIXED, r"\1", regex=True).where(nodes["id"].str.match(_PREFIXED), "")
    )
    types = nodes["type"].where(nodes["type"] != "", prefixes)
    return nodes.assign(kind=types.map({own: own and kind_of(own) for own in types.unique()}).astype(str))


def _refer_to(defined: pd.DataFrame, used: pd.DataFrame) -> pd.DataFrame:
    """An edge may give a node's name in place of its id. The node table's type wins, unless it has two."""
    by_name = defined[defined["name"] != ""].drop_duplicates("name", keep=False).set_index("name")["id"]
    ids = (
        used["id"]
        .where(used["id"].isin(defined["id"]), used["id"].map(by_name).astype("str"))
        .fillna(used["id"])
    )
    kinds = defined[defined["kind"] != ""].drop_duplicates(["id", "kind"]).drop_duplicates("id", keep=False)
    from_prefix = ids.map(kinds.set_index("id")["kind"]).astype("str").where(used["type"] == "")
    return used.assign(id=ids.astype(str), kind=from_prefix.fillna(used["kind"]).astype(str))


def _refuse_conflicts(defined: pd.DataFrame, listed: Cells, *, typed: bool) -> None:
    distinct = defined.drop_duplicates(["id", "kind", "name"])
    if (clashing := distinct.duplicated(["id", "kind"] if typed else "id")).any():
        row = clashing.idxmax()
        raise UserError(
            f"{listed.where(row)}: the id {defined['id'][row]!r} stands above with another name or type."
        )


def _completed_kinds(both: pd.DataFrame, listed: int, mentions: Mentions) -> pd.Series:
    """A mention with no type takes the one that its id has elsewhere."""
    typed, blank = both[both["kind"] != ""].drop_duplicates(["id", "kind"]), both["kind"] == ""
    unclear = blank & both["id"].isin(typed["id"][typed["id"].duplicated()])
    if unclear.any():
        row = unclear.idxmax()
        where = mentions.where(int(both["first"][row])) if row >= listed else "The node table"
        raise UserError(f"{where}: {both['id'][row]!r} has no type, and elsewhere it has several.")
    kinds = both["id"].map(typed.drop_duplicates("id").set_index("id")["kind"]).astype("str")
    return both["kind"].where(~blank, kinds).fillna(UNTYPED).astype(str)


def _items(cell: str) -> list[str]:
    return [item.strip() for item in re.split(r"\|" if "|" in cell else ";", cell) if item.strip()]
