"""The candidates that a user has starred on one graph, with notes, kept in a file under KLAR_HOME."""

import json
from collections.abc import Iterator
from contextlib import contextmanager
from datetime import date
from typing import Any

import pandas as pd
from filelock import FileLock

from kg_core.archive import replacing
from kg_core.errors import UserError
from kg_core.locations import home

FORMAT_VERSION = 1
MAX_NOTE_LENGTH = 5000
IDENTITY = ["query_id", "relation", "candidate_id"]
Key = tuple[str, ...]  # the values of IDENTITY


class Shortlist:
    """A row stays as it was when starred, with the checkpoint that ranked it."""

    def __init__(self, graph_name: str) -> None:
        self.path = home() / "shortlists" / f"{graph_name}.json"

    def table(self) -> pd.DataFrame:
        rows = list(self._read().values())
        if not rows:
            return pd.DataFrame(columns=[*IDENTITY, "note", "starred_on"], dtype=str)
        return pd.DataFrame(rows).convert_dtypes()

    def notes(self) -> dict[Key, str]:
        return {key: row["note"] for key, row in self._read().items()}

    def star(self, table: pd.DataFrame, note: str | None = None) -> None:
        """Adds rows of a ranking. One that is already there keeps its note, unless another is given."""
        with self._editing() as rows:
            for row in json.loads(table.to_json(orient="records")):
                kept = rows.setdefault(
                    key_of(row), row | {"note": "", "starred_on": date.today().isoformat()}
                )
                kept["note"] = kept["note"] if note is None else _checked(note)

    def annotate(self, key: Key, note: str) -> None:
        with self._editing() as rows:
            if key not in rows:
                raise UserError("That candidate is no longer on the shortlist. Star it again to add a note.")
            rows[key]["note"] = _checked(note)

    def unstar(self, table: pd.DataFrame) -> None:
        with self._editing() as rows:
            for row in table.to_dict("records"):
                rows.pop(key_of(row), None)

    def _read(self) -> dict[Key, dict[str, Any]]:
        if not self.path.is_file():
            return {}
        try:
            stored = json.loads(self.path.read_text(encoding="utf-8"))
            if stored["format_version"] == FORMAT_VERSION:
                return {key_of(row): row for row in stored["rows"]}
        except (ValueError, KeyError, TypeError) as error:
            raise UserError(f"{self.path} is damaged. Mend it, or move it away to start anew.") from error
        raise UserError(f"{self.path} is from a later release. Upgrade KLaR Explorer.")

    @contextmanager
    def _editing(self) -> Iterator[dict[Key, dict[str, Any]]]:
        self.path.parent.mkdir(parents=True, exist_ok=True)
        with FileLock(self.path.with_suffix(".lock")):
            rows = self._read()
            yield rows
            with replacing(self.path) as scratch:
                stored = {"format_version": FORMAT_VERSION, "rows": list(rows.values())}
                scratch.write_text(json.dumps(stored, indent=1), encoding="utf-8")


def key_of(row: Any) -> Key:
    return tuple(row[name] for name in IDENTITY)


def _checked(note: str) -> str:
    if len(note) > MAX_NOTE_LENGTH:
        raise UserError(f"A note can have {MAX_NOTE_LENGTH:,} characters, and this one has {len(note):,}.")
    return note
