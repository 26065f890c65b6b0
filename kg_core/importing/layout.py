"""Finds a table's header, and which of its columns plays which role."""

import re
from collections import Counter
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field, replace
from typing import NamedTuple

from kg_core.errors import UserError
from kg_core.importing.kinds import KNOWN_KINDS, kind_of
from kg_core.sheets import InputFile, Limits, Row, Sheet, sheets_of

LIMITS = Limits(megabytes=2000, unpacked_megabytes=10_000, rows=50_000_000)
_NUMBER = re.compile(r"[-+\d.,e]+")
_ROWS_EXAMINED, _TITLE_ROWS = 1000, 30


class Schema(NamedTuple):
    """Each role with the headings that it goes by, the surest first."""

    required: tuple[str, ...]
    headings: Mapping[str, Sequence[str]]


def _ends(role: str, words: str) -> dict[str, list[str]]:
    stems = words.split()
    return {
        role: [stem + suffix for suffix in ("id", "") for stem in stems] + [f"{stem}name" for stem in stems],
        f"{role}_type": [stem + suffix for suffix in ("type", "kind", "category") for stem in stems],
        f"{role}_name": [stem + suffix for suffix in ("name", "label") for stem in stems],
    }


EDGES = Schema(
    ("head", "tail"),
    {
        **_ends("head", "head x subject source from src node1"),
        **_ends("tail", "tail y object target to dst node2"),
        "relation": [
            "predicate",
            "relation",
            "metaedge",
            "relationship",
            "relationtype",
            "edgetype",
            "interaction",
            "rel",
            "type",
        ],
        "split": ["split"],
        "pubmed": ["pubmed", "pubmedid", "pubmedids", "pmid", "pmids", "publications"],
        "action": ["action"],
        "affinity": ["affinity"],
        "origin": ["origin", "primaryknowledgesource", "knowledgesource", "providedby", "database"],
    },
)
NODES = Schema(
    ("id",),
    {
        "id": ["id", "nodeid", "identifier", "entityid", "curie", "name"],
        "name": ["name", "nodename", "label", "symbol"],
        "type": ["type", "kind", "category", "nodetype"],
        "synonyms": ["synonyms", "synonym"],
        "aliases": ["aliases", "xref", "xrefs"],
        "note": ["caution"],
    },
)
RELATIONS = Schema(
    ("relation", "forward"), {name: [name] for name in ("relation", "forward", "backward", "question")}
)
FIXED_ROLES = ("relation", "head_type", "tail_type")


@dataclass(frozen=True)
class Hints:
    """What the user has said of the tables."""

    columns: Mapping[str, str] = field(default_factory=dict)  # by role: a heading, or a number from 1
    fixed: Mapping[str, str] = field(default_factory=dict)  # by role: its value in every row
    header: bool | None = None
    sheet: str | None = None

    def __post_init__(self) -> None:
        roles = [*EDGES.headings, *NODES.headings]
        for given, allowed in ((self.columns, roles), (self.fixed, FIXED_ROLES)):
            if unknown := set(given) - set(allowed):
                raise UserError(f"{min(unknown)!r} is not one of the roles {', '.join(allowed)}.")


@dataclass(frozen=True)
class Layout:
    sheet: Sheet
    start: int  # the rows before the data
    header: Row | None
    width: int
    columns: dict[str, int]
    fixed: dict[str, str]
    above: list[int]  # the numbers of the rows above the table that are not blank
    other_sheets: Sequence[str] = ()  # those of its workbook that have cells, but no such table


class UnclearColumnsError(UserError):
    """Only the user can say. `rows` are the table's first."""

    def __init__(self, message: str, rows: list[Row]) -> None:
        super().__init__(message)
        self.rows = rows


def _plain(heading: str) -> str:
    return re.sub(r"[\W_]+", "", heading).casefold()


def find_layouts(file: InputFile, schema: Schema, hints: Hints) -> list[Layout]:
    """One for a text, and one for each sheet of a workbook that has such a table."""
    sheets = sheets_of(file, LIMITS)
    if hints.sheet and schema is EDGES and sheets[0].title:
        if not (chosen := [sheet for sheet in sheets if sheet.title == hints.sheet]):
            raise UserError(
                f"{file.name} has no sheet {hints.sheet!r}: only {', '.join(own.title for own in sheets)}."
            )
        sheets = chosen
    heads = [(sheet, rows) for sheet in sheets if any(map(any, rows := sheet.head(_ROWS_EXAMINED)))]
    if not heads:
        raise UserError(f"{file.name} is empty.")
    # Under the right delimiter, rows have several cells and as many as each other.
    heads.sort(key=lambda pair: -_regularity(pair[1]) * (not pair[0].title))
    if hints.header is not False:
        headed = [own for sheet, rows in heads if (own := _by_headings(sheet, rows, schema, hints))]
        if headed and not sheets[0].title:
            return headed[:1]
        if headed:
            others = [sheet.title for sheet, _ in heads if all(sheet is not own.sheet for own in headed)]
            return [replace(headed[0], other_sheets=others), *headed[1:]]
    if sheets[0].title and len(heads) > 1:
        raise UserError(
            f"{file.name} has several sheets. Name one with --sheet: "
            f"{', '.join(own.title for own, _ in heads)}."
        )
    return [_by_content(*heads[0], schema, hints)]


def _filled(row: Row) -> int:
    return sum(map(bool, row))


def _regularity(rows: list[Row]) -> float:
    widths = Counter(len(row) for row in rows if _filled(row) > 1)
    return max(widths.values(), default=0) + 1 / (2 + len(widths))


def _by_headings(sheet: Sheet, rows: list[Row], schema: Schema, hints: Hints) -> Layout | None:
    for at, row in enumerate(rows[:_TITLE_ROWS]):
        if (columns := _roles(row, schema, hints)) is not None and any(
            not hints.columns.get(role, "").isdigit() for role in schema.required
        ):
            # In "drug, relation, target, source", the source is no node.
            rivals = [
                cell for place, cell in enumerate(row) if place not in columns.values() and _kind_named(cell)
            ]
            if (
                schema is EDGES
                and "head" not in hints.columns
                and _plain(row[columns["head"]]) == "source"
                and rivals
            ):
                return None
            return _layout(sheet, rows, at, columns, hints.fixed, headed=True)
    return None


def _roles(header: Row, schema: Schema, hints: Hints) -> dict[str, int] | None:
    """None unless every required role, and every one that the user named, is there."""
    headings, columns = list(map(_plain, header)), {}
    for role, wanted in hints.columns.items():
        if role in schema.headings:
            if _plain(wanted) in headings and not wanted.isdigit():
                columns[role] = headings.index(_plain(wanted))
            elif wanted.isdigit() and 0 < int(wanted) <= len(header):
                columns[role] = int(wanted) - 1
            else:
                return None
    for role, known in schema.headings.items():
        found = [headings.index(own) for own in known if own in headings]
        if (
            role not in columns
            and role not in hints.fixed
            and (free := [at for at in found if at not in columns.values()])
        ):
            columns[role] = free[0]
    return columns if set(schema.required) <= set(columns) else None


def _by_content(sheet: Sheet, rows: list[Row], schema: Schema, hints: Hints) -> Layout:
    """For a table with no header, or with headings that are not known."""
    width = Counter(map(_filled, filter(any, rows))).most_common(1)[0][0]
    at = next(at for at, row in enumerate(rows) if _filled(row) >= min(width, 2))
    first, body = rows[at], [row for row in rows[at + 1 :] if _filled(row) >= width]
    filled = [column for column, cell in enumerate(first) if cell]

    def unclear(problem: str) -> UnclearColumnsError:
        where = f"{sheet.name}, row {at + 1} ({', '.join(first)[:200]})"
        return UnclearColumnsError(f"{where}: {problem}", [first, *body[:5]])

    if schema is not EDGES:
        if schema is NODES and hints.header is False:
            return _layout(
                sheet, rows, at, dict(zip(schema.headings, filled, strict=False)), {}, headed=False
            )
        raise UserError(
            f"{sheet.name}, row {at + 1}: it needs a header, with {', '.join(list(schema.headings)[:4])}."
        )
    if (headed := _is_header(first, body) if hints.header is None else hints.header) is None:
        raise unclear("is this a header or a link? Say --header or --no-header.")
    if any(role in hints.columns for role in schema.required):
        if (columns := _roles(first if headed else [""] * len(first), schema, hints)) is None:
            wanted = ", ".join(f"{role}={column}" for role, column in hints.columns.items())
            raise unclear(f"it needs a head and a tail, and a column for each of {wanted}.")
    elif len(filled) == 2:
        columns = dict(zip(("head", "tail"), filled, strict=True))
    elif len(filled) == 3 and _reads_as_triples(body, *filled[1:]):
        columns = dict(zip(("head", "relation", "tail"), filled, strict=True))
    else:
        raise unclear(
            "which column is which? Say so, as in --column head=1 --column relation=3 --column tail=2."
        )
    kinds = {f"{end}_type": _kind_named(first[columns[end]]) for end in ("head", "tail") if headed}
    fixed = {role: kind for role, kind in kinds.items() if kind} | dict(hints.fixed)
    return _layout(sheet, rows, at, columns, fixed, headed=headed)


def _is_header(first: Row, body: list[Row]) -> bool | None:
    """A link's nodes or relation come up again; a heading does not."""
    cells = set(filter(None, first))
    if any(cells & set(row) for row in body if row != first):
        return False
    return True if sum(bool(_kind_named(cell)) for cell in cells) >= 2 else None


def _kind_named(heading: str) -> str:
    """Such as gene, for "Gene symbol" or "protein_2"; empty if it names none."""
    kind = kind_of(re.sub(r"([\W_]+[ab]|[\W_]*(id|name|symbol|\d))$", "", heading, flags=re.IGNORECASE))
    return kind if kind in KNOWN_KINDS else ""


def _reads_as_triples(rows: list[Row], middle: int, last: int) -> bool:
    """Not head, tail and relation, nor head, tail and weight."""
    middles, lasts = ({row[at] for row in rows if at < len(row)} for at in (middle, last))
    weights = all(_NUMBER.fullmatch(own) for own in lasts) and not all(map(_NUMBER.fullmatch, middles))
    return len(middles) <= len(lasts) and not weights


def _layout(
    sheet: Sheet, rows: list[Row], at: int, columns: dict[str, int], fixed: Mapping[str, str], *, headed: bool
) -> Layout:
    above = [number for number, row in enumerate(rows[:at], start=1) if any(row)]
    fixed = {role: value for role, value in fixed.items() if role not in columns}
    return Layout(sheet, at + headed, rows[at] if headed else None, len(rows[at]), columns, fixed, above)
