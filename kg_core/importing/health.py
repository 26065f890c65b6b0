"""Signs of trouble in a graph's names and links. Only the user can say what is meant."""

import numpy as np
import pandas as pd

from kg_core.graph import Graph
from kg_core.importing.report import Report
from kg_core.spelling import SPREADSHEET_DATE


def check_names(nodes: pd.DataFrame, report: Report) -> None:
    folded = nodes[["kind", "name"]].assign(key=nodes["name"].str.lower().str.replace(r"\s", "", regex=True))
    near = folded.drop_duplicates().loc[lambda own: own.duplicated(["kind", "key"], keep=False)]
    groups = near.sort_values("name").groupby(["kind", "key"])["name"]
    finding = "Names that differ only by case or spaces, kept apart"
    report.add(finding, groups.ngroups, (" / ".join(own) for _, own in groups), check=True)
    dates = nodes["name"][nodes["name"].str.fullmatch(SPREADSHEET_DATE, case=False)]
    finding = "Names that look like gene symbols that a spreadsheet turned into dates, as SEPT7 becomes 7-Sep"
    report.add(finding, len(dates), sorted(dates), check=True)


def check_links(graph: Graph, report: Report) -> None:
    names, (heads, _, tails) = graph.entities.names, graph.edges.T
    loops = heads[heads == tails]
    report.add("Self-loops, which are kept but never predicted", len(loops), (names[own] for own in loops))
    linked = np.zeros(len(names), dtype=bool)
    linked[heads] = linked[tails] = True
    report.add("Nodes with no link", (~linked).sum(), (names[own] for own in np.flatnonzero(~linked)))
