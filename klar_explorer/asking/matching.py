"""Matches a list of names to entities, and says how each was matched. None is dropped or guessed."""

import re
from collections.abc import Sequence
from dataclasses import dataclass

import pandas as pd

from kg_core.arrays import Bools
from kg_core.errors import UserError
from kg_core.search import Match
from kg_core.spelling import SPREADSHEET_DATE
from klar_explorer.asking.lookup import Directory

MAX_NAMES = 100_000
_NAMES_GIVEN_SUGGESTIONS = 12  # a suggestion takes as long as a thousand exact matches
_SUGGESTIONS = 4
_NAMES_QUOTED = 20


@dataclass(frozen=True)
class Matched:
    typed: str
    how: str
    entity: int | None = None
    options: tuple[int, ...] = ()  # what an unmatched name may mean


@dataclass(frozen=True, eq=False)
class Matches:
    directory: Directory
    rows: list[Matched]

    @property
    def entities(self) -> list[int]:
        """Each once, in the order given."""
        return list(dict.fromkeys(row.entity for row in self.rows if row.entity is not None))

    @property
    def unmatched(self) -> list[Matched]:
        return [row for row in self.rows if row.entity is None]

    @property
    def shortfall(self) -> str:
        """Empty if every name was matched."""
        if not (unmatched := self.unmatched):
            return ""
        named = "; ".join(f"{row.typed} ({row.how})" for row in unmatched[:_NAMES_QUOTED])
        more = "; …" * (len(unmatched) > _NAMES_QUOTED)
        return f"{len(unmatched):,} of {len(self.rows):,} names matched nothing: {named}{more}"

    def table(self) -> pd.DataFrame:
        entities = self.directory.entities
        rows = [
            [
                row.typed,
                row.how,
                *(
                    "" if row.entity is None else column[row.entity]
                    for column in (entities.ids, entities.names, entities.kinds)
                ),
                "; ".join(map(self.directory.entities.describe, row.options)),
            ]
            for row in self.rows
        ]
        return pd.DataFrame(rows, columns=["input", "match", "id", "name", "kind", "suggestions"], dtype=str)


def match_names(directory: Directory, names: Sequence[str], among: Bools | None = None) -> Matches:
    """To the entities marked in `among`; by default to any."""
    names = [name.strip() for name in names]
    if len(names) > MAX_NAMES:
        raise UserError(f"A list can hold {MAX_NAMES:,} names, and this one has {len(names):,}.")
    index, rows, suggested = directory.index, [], 0
    found = index.exact_all(names, among)
    missed = [name for name, own in zip(names, found, strict=True) if not own]
    other_kinds = dict(zip(missed, index.exact_all(missed), strict=True))
    for name, matches in zip(names, found, strict=True):
        if len(matches) == 1:
            rows.append(Matched(name, _how(directory, matches[0]), matches[0].entity))
        elif matches:
            rows.append(Matched(name, "ambiguous", options=tuple(match.entity for match in matches)))
        elif re.fullmatch(SPREADSHEET_DATE, name, re.IGNORECASE):
            rows.append(Matched(name, "a date: a spreadsheet may have changed a symbol such as SEPT7"))
        else:
            suggested += 1
            near = (
                index.suggest(name, limit=_SUGGESTIONS, among=among)
                if suggested <= _NAMES_GIVEN_SUGGESTIONS
                else []
            )
            kind = other_kinds[name] and directory.entities.kinds[other_kinds[name][0].entity]
            how = f"of another kind: {kind}" if kind else "not found"
            rows.append(Matched(name, how, options=tuple(match.entity for match in near)))
    return Matches(directory, rows)


def _how(directory: Directory, match: Match) -> str:
    entities, entity = directory.entities, match.entity
    if match.term == entities.names[entity]:
        return "name"
    return "id" if match.term in (entities.ids[entity], *entities.aliases[entity]) else "synonym"
