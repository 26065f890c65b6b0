"""Joins a lab's nodes and relations to those of a graph that is already here."""

import numpy as np
import pandas as pd

from kg_core.arrays import Ints
from kg_core.errors import UserError
from kg_core.graph import Graph
from kg_core.importing.kinds import UNTYPED, in_words
from kg_core.importing.mentions import Mentions
from kg_core.importing.nodes import Nodes
from kg_core.importing.report import Report
from kg_core.importing.wording import default_wording
from kg_core.search import NameIndex

_COLUMNS = {
    "id": "ids",
    "name": "names",
    "kind": "kinds",
    "synonyms": "synonyms",
    "aliases": "aliases",
    "note": "notes",
}


def join_nodes(base: Graph, nodes: Nodes, mentions: Mentions, report: Report) -> Nodes:
    """The base's nodes, in their rows, and then the lab's new ones."""
    table, entities = nodes.table.copy(), base.entities
    options = _options(base, table)
    hints = _kinds_by_relation(base, nodes, mentions, options)
    rows = np.full(len(table), -1)
    for node, found in enumerate(options):
        if (
            len(found) > 1
            and len(fitting := [own for own in found if entities.kinds[own] in hints.get(node, ())]) == 1
        ):
            found = fitting
        if len(found) > 1:
            used = np.flatnonzero(nodes.of_mention == node)
            where = mentions.where(int(mentions.nodes["first"][used[0]])) if len(used) else "The node table"
            choices = ", ".join(f"{entities.ids[own]} ({entities.kinds[own]})" for own in found)
            raise UserError(
                f"{where}: {table['name'][node]!r} could be {choices} in {base.name}. Give its id."
            )
        if found:
            rows[node] = found[0]
        elif table["kind"][node] == UNTYPED and len(hints.get(node, ())) == 1:
            table.loc[node, "kind"] = min(hints[node])
    matched = [(table["name"][node], int(rows[node])) for node in np.flatnonzero(rows >= 0)]
    renamed = [
        f"{name} as {entities.names[row]}"
        for name, row in matched
        if name.casefold() != entities.names[row].casefold() and name not in entities.ids[row]
    ]
    new = table[rows < 0]
    # A lab's own id can be one that the base uses for something else.
    new = new.assign(id=new["id"].where(~new["id"].isin(entities.ids), new["kind"] + "::" + new["id"]))
    report.add(f"Nodes found in {base.name}", len(matched))
    report.add("Nodes matched by a synonym or under another name", len(renamed), renamed, check=True)
    report.add(
        f"Nodes that are new to {base.name}", len(new), new["name"] + " (" + new["kind"] + ")", check=True
    )
    rows[rows < 0] = len(entities) + np.arange(len(new))
    own = {name: getattr(entities, plural) for name, plural in _COLUMNS.items()}
    return Nodes(pd.concat([pd.DataFrame(own), new], ignore_index=True), rows[nodes.of_mention])


def _options(base: Graph, table: pd.DataFrame) -> list[list[int]]:
    """What each node may be: by id, or else by name, within its type if it has one."""
    index = NameIndex(base.entities)
    options: list[list[int]] = [[] for _ in range(len(table))]
    for kind, own in table.groupby("kind"):
        among = None if kind == UNTYPED else base.entities.of_kind(str(kind))
        by_id, by_name = (index.exact_all(own[column].tolist(), among) for column in ("written", "name"))
        for node, written, name, first, second in zip(
            own.index, own["written"], own["name"], by_id, by_name, strict=True
        ):
            # A lab's row number could pass for an Entrez id.
            found = second if written.isdigit() and name != written else first or second
            options[node] = [match.entity for match in found]
    return options


def _namesakes(base: Graph, code: str) -> list[int]:
    """The base's directed relations that a lab's relation may mean: by code, or else by phrase."""
    if code in base.relation_index:
        return list(dict.fromkeys([base.relation_index[code], int(base.reverse[base.relation_index[code]])]))
    phrases = {in_words(code), f"is {in_words(code)}", default_wording(code, set(), 0).relation.forward}
    return [
        own for own in range(base.directed_count) if base.phrase(own) in phrases and base.signature[own].any()
    ]


def _kinds_by_relation(
    base: Graph, nodes: Nodes, mentions: Mentions, options: list[list[int]]
) -> dict[int, set[str]]:
    """For a node that is new or ambiguous, the kinds that all its links allow."""
    entities = base.entities
    hints: dict[int, set[str]] = {}
    kinds = np.array([entities.kind_codes[own[0]] if len(own) == 1 else -1 for own in options])
    meant = [_namesakes(base, code) for code in mentions.codes]
    ends = nodes.of_mention[mentions.edges[:, ::2]]
    for side in (0, 1):
        cases = np.column_stack([ends[:, side], mentions.edges[:, 1], kinds[ends[:, 1 - side]]])
        for node, code, other in np.unique(cases[kinds[cases[:, 0]] < 0], axis=0).tolist():
            relations = (
                meant[code][:1] if other < 0 and mentions.codes[code] in base.relation_index else meant[code]
            )
            forms = np.asarray(base.signature[relations].any(axis=0))
            forms = forms.T if side else forms
            if allowed := {
                entities.kind_names[own]
                for own in np.flatnonzero(forms.any(axis=1) if other < 0 else forms[:, other])
            }:
                hints[node] = hints.get(node, allowed) & allowed
    return hints


def join_relations(
    base: Graph, mentions: Mentions, edges: Ints, kinds: list[str], report: Report
) -> tuple[list[str], Ints]:
    """The base's codes and then the lab's new ones, with the lab's edges in those terms."""
    codes, names = list(base.relation_index), base.entities.kind_names
    in_base = np.array([names.index(kind) if kind in names else -1 for kind in kinds])
    joined = np.column_stack([edges[:, 0], np.full(len(edges), -1), edges[:, 2]])
    heads, tails = in_base[edges[:, 0]], in_base[edges[:, 2]]
    for number, code in sorted(enumerate(mentions.codes), key=lambda pair: pair[1]):
        left = edges[:, 1] == number
        for directed in _namesakes(base, code):
            rows = np.flatnonzero(left & (heads >= 0) & (tails >= 0) & base.signature[directed][heads, tails])
            stated = np.column_stack([edges[rows, 0], np.full(len(rows), directed), edges[rows, 2]])
            joined[rows], left[rows] = (
                base.one_way(stated, np.full(len(rows), directed >= len(base.relations))),
                False,
            )
            report.add(f"Links of {code}, added to {base.name}'s {base.code(directed)}", len(rows))
        if left.any():
            if code in base.relation_index:
                row = int(left.argmax())
                pair = " and a ".join(kinds[own] for own in edges[row, ::2])
                raise UserError(f"{mentions.where(row)}: in {base.name}, {code} never joins a {pair}.")
            joined[left, 1] = len(codes)
            codes.append(code)
            report.add(f"Links of {code}, a relation that is new to {base.name}", left.sum(), check=True)
    return codes, joined.astype(np.int32)
