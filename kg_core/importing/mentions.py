"""The edge tables as numbers, with each distinct way in which they mention a node."""

import re
import unicodedata
from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np
import pandas as pd
import pyarrow as pa
import pyarrow.compute as pc

from kg_core.arrays import Ints
from kg_core.errors import UserError
from kg_core.graph import Part
from kg_core.importing.cells import Cells
from kg_core.importing.kinds import keyword
from kg_core.importing.layout import LIMITS
from kg_core.importing.report import Report
from kg_core.splits import UNSPLIT

MAX_NODES, MAX_RELATIONS = 2_000_000, 300
MAX_DETAILED = 1_000_000
DEFAULT_RELATION = "linked"
DETAILS = ("action", "affinity", "pubmed", "origin")
_PARTS = {"train": 0, "training": 0, "valid": 1, "validation": 1, "val": 1, "dev": 1, "test": 2, "": UNSPLIT}
_ODD_SPACES = re.compile(r"[\xa0\x01-\x1f]")  # XML cannot hold control characters
_JOINT = "\0"


@dataclass(frozen=True)
class Mentions:
    nodes: pd.DataFrame  # type, id and name, as written, and `first`: an edge that mentions it
    codes: list[str]
    edges: Ints  # [row, (mention, code, mention)]
    parts: Ints
    details: pd.DataFrame  # by row, where it has any
    tables: Sequence[Cells]  # only to name a row

    def where(self, edge: int) -> str:
        for table in self.tables:
            if edge < len(table):
                return table.where(edge)
            edge -= len(table)
        raise IndexError(edge)


def composed(text: str) -> str:
    """A Mac writes é as two characters, and text from a web page has spaces that only look like ours."""
    return _ODD_SPACES.sub(" ", unicodedata.normalize("NFC", text))


def collect(tables: Sequence[tuple[Cells, Part | None]], report: Report) -> Mentions:
    """Empties the tables as it goes, to spare memory."""
    if (count := sum(len(cells) for cells, _ in tables)) > LIMITS.rows:
        raise UserError(f"The files have more than {LIMITS.rows:,} rows together.")
    codes, relations = _encode([cells.column("relation", DEFAULT_RELATION) for cells, _ in tables])
    codes, relations = _merge_spellings(codes, relations, report)
    if len(codes) > MAX_RELATIONS:
        raise UserError(
            f"There are {len(codes):,} relations, such as {', '.join(codes[:3])}, and a graph can have "
            f"{MAX_RELATIONS}. Is the right column taken as the relation?"
        )
    parts = np.concatenate([_parts(cells, part) for cells, part in tables])
    details = _details([cells for cells, _ in tables], report)
    ends = [_mentions(cells, end) for end in ("head", "tail") for cells, _ in tables]
    written, mentions = _encode(ends)
    if len(written) > MAX_NODES:
        raise UserError(f"There are {len(written):,} nodes, and a graph can have {MAX_NODES:,}.")
    first = np.empty(len(written), dtype=np.int32)
    for half in (mentions[count:], mentions[:count]):
        first[half[::-1]] = np.arange(count, dtype=np.int32)[::-1]
    nodes = pd.DataFrame([own.split(_JOINT, 2) for own in written], columns=["type", "id", "name"], dtype=str)
    for cells, _ in tables:
        cells.columns.clear()
    edges = np.column_stack([mentions[:count], relations, mentions[count:]])
    return Mentions(nodes.assign(first=first), codes, edges, parts, details, [cells for cells, _ in tables])


def _merge_spellings(codes: list[str], relations: Ints, report: Report) -> tuple[list[str], Ints]:
    """Takes "Treats." for "treats". In a short code, such as CdG, case can matter."""
    if len(codes) > 10 * MAX_RELATIONS:
        return codes, relations
    counts = np.bincount(relations)
    commonest: dict[str, str] = {}
    keys = [
        keyword(code).casefold().replace("_", " ") if re.search(r"\w{5}", code) else code for code in codes
    ]
    for at in sorted(range(len(codes)), key=lambda own: (-counts[own], codes[own])):
        commonest.setdefault(keys[at], codes[at])
    respelled = [
        f"{code} as {commonest[key]}" for code, key in zip(codes, keys, strict=True) if code != commonest[key]
    ]
    report.add("Relations spelled in several ways, and merged", len(respelled), sorted(respelled), check=True)
    places, _ = pd.factorize(np.array(keys, object))
    return [commonest[key] for key in dict.fromkeys(keys)], places.astype(np.int32)[relations]


def _mentions(cells: Cells, end: str) -> pa.ChunkedArray:
    pieces = [cells.columns.pop(role, "") for role in (f"{end}_type", end, f"{end}_name")]
    return pc.binary_join_element_wise(*pieces, _JOINT)


def _encode(columns: list[pa.ChunkedArray]) -> tuple[list[str], Ints]:
    """The distinct values, and each cell's place among them."""
    encoded = pa.chunked_array([chunk for own in columns for chunk in own.chunks]).dictionary_encode()
    places = np.concatenate([chunk.indices.to_numpy() for chunk in encoded.chunks])
    merged, values = pd.factorize(
        np.array(list(map(composed, encoded.chunks[-1].dictionary.to_pylist())), object)
    )
    return values.tolist(), merged.astype(np.int32)[places]


def _parts(cells: Cells, part: Part | None) -> Ints:
    if part is not None or "split" not in cells.columns:
        return np.full(len(cells), UNSPLIT if part is None else part, dtype=np.int8)
    words, places = _encode([pc.utf8_lower(cells.columns["split"])])
    for place, word in enumerate(words):
        if word not in _PARTS:
            row = int(np.argmax(places == place))
            raise UserError(f"{cells.where(row)}: its split is {word!r}, not train, valid or test.")
    return np.array([_PARTS[word] for word in words], dtype=np.int8)[places]


def _details(tables: list[Cells], report: Report) -> pd.DataFrame:
    frames, start = [], 0
    for cells in tables:
        frame = pd.DataFrame(
            {role: cells.columns[role].to_pandas() for role in DETAILS if role in cells.columns}
        )
        frames.append(frame.set_axis(frame.index + start)[(frame != "").any(axis=1).to_numpy()])
        start += len(cells)
    details = pd.concat(frames).fillna("")
    if len(details) > MAX_DETAILED:
        report.add(
            f"Links whose {', '.join(details)} are not kept: over {MAX_DETAILED:,} have them",
            len(details),
            check=True,
        )
        return pd.DataFrame()
    if "pubmed" in details:
        # A DOI has digits too.
        pattern = r"(?:^|[|;, ]|PMID:)(\d+)(?=$|[|;, ])"
        details["pubmed"] = ["|".join(re.findall(pattern, own, re.IGNORECASE)) for own in details["pubmed"]]
    return details
