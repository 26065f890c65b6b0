"""Where a command's table goes: to a file, to a terminal to read, or to a pipe as CSV."""

import sys
from collections.abc import Iterable
from pathlib import Path

import pandas as pd

from kg_core.errors import UserError
from kg_core.locations import suffix_of
from klar_explorer.asking.lookup import recommended_graph
from klar_explorer.cli.printing import print_predictions
from klar_explorer.exports.formats import LISTING_FORMATS, SavableListing
from klar_explorer.exports.glossary import ENRICHMENT_MEANING
from klar_explorer.exports.tables import TABLE_FORMATS, save_table
from klar_explorer.ranking.evidence import popularity_warning
from klar_explorer.terminal import notify, print_frame


def deliver(table: pd.DataFrame, out: Path | None, read: str = "") -> None:
    """A terminal gets only the columns named in `read`, if any are."""
    if out and _is_for_one_query(out):
        raise UserError(f"{out} cannot hold this table. Give a name that ends in .csv or .xlsx.")
    if out is None and sys.stdout.isatty():
        print_frame(table[[name for name in read.split() or table if name in table]])
    else:
        save_table(table, out)


def deliver_listings(listings: Iterable[SavableListing], out: Path | None, *, several: bool = False) -> None:
    if several and out and _is_for_one_query(out):
        raise UserError(f"{out} can show only one query. For several, write .csv or .xlsx.")
    tables, titles, remarks = [], [], []
    for listing in listings:
        ranking, graph = listing.ranking, listing.ranking.graph
        described = graph.entities.describe(ranking.entity)
        tables.append(listing.table)
        titles.append(f"{described}: {ranking.question.text} ({ranking.hidden_count} hidden)")
        if ranking.evidence.level != "some":
            covering = recommended_graph(graph.entities.names[ranking.entity], besides=graph.name)
            advice = "".join(f" The {sighting.graph} graph covers it." for sighting in covering)
            notify(f"Little to go on for {described}. {ranking.evidence.statement}.{advice}")
        remarks += [
            ranking.source.caveat,
            ENRICHMENT_MEANING,
            ranking.caveat,
            ranking.opinion_caveat,
            popularity_warning(ranking.model, ranking.entity, ranking.question),
            *listing.remarks,
        ]
    for remark in filter(None, dict.fromkeys(remarks)):
        notify(remark)
    if out and not several:
        listing.save(out)
    elif out is None and sys.stdout.isatty():
        for table, title in zip(tables, titles, strict=True):
            print_predictions(table, title=title)
    else:
        save_table(pd.concat(tables), out)


def _is_for_one_query(path: Path) -> bool:
    return suffix_of(path) in LISTING_FORMATS.keys() - TABLE_FORMATS
