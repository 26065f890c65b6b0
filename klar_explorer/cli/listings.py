"""Delivers rankings, with the cautions that go with them."""

import sys
from collections.abc import Iterable
from pathlib import Path

import pandas as pd

from kg_core.errors import UserError
from klar_explorer.asking.lookup import recommended_graph
from klar_explorer.cli.output import is_for_one_query
from klar_explorer.cli.printing import print_predictions
from klar_explorer.exports.formats import SavableListing
from klar_explorer.exports.glossary import ENRICHMENT_MEANING
from klar_explorer.exports.tables import save_table
from klar_explorer.ranking.evidence import popularity_warning
from klar_explorer.terminal import notify


def deliver_listings(listings: Iterable[SavableListing], out: Path | None, *, several: bool = False) -> None:
    if several and out and is_for_one_query(out):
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
