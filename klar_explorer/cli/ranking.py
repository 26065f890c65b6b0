"""The commands that rank candidates, and keep the best."""

from pathlib import Path
from typing import Annotated

import typer

from kg_core.errors import UserError
from klar_explorer.cli.options import (
    Device,
    GraphName,
    Hide,
    Kind,
    ListFile,
    ListingFile,
    ModelName,
    Order,
    OutFile,
    RelationCode,
    Reverse,
    Top,
)


def predict(
    graph: GraphName,
    entities: Annotated[list[str], typer.Argument(metavar="ENTITY...", help="Names or ids.")],
    kind: Kind = None,
    relation: RelationCode = None,
    reverse: Reverse = False,
    model: ModelName = None,
    order: Order = "score",
    hide: Hide = "known",
    top: Top = 50,
    among: Annotated[
        Path | None, typer.Option(dir_okay=False, help="List only the candidates named in this file.")
    ] = None,
    targeted: Annotated[
        bool, typer.Option("--targeted", help="List only genes that a drug targets.")
    ] = False,
    max_degree: Annotated[int | None, typer.Option(min=0, help="Leave out hubs with more links.")] = None,
    compare: Annotated[
        bool, typer.Option("--compare", help="List each model's own rank, as the consensus always does.")
    ] = False,
    out: ListingFile = None,
    device: Device = None,
) -> None:
    """Rank the candidates for each entity: a table in a terminal, CSV in a pipe."""
    from klar_explorer import Explorer
    from klar_explorer.cli.listings import deliver_listings

    explorer = Explorer.open(graph, device=device)
    listings = (
        explorer.listing(
            entity,
            kind=kind,
            relation=relation,
            reverse=reverse,
            model=model,
            hide=hide,
            order=order,
            compare=compare,
            top=top,
            among=among,
            targeted=targeted,
            max_degree=max_degree,
        )
        for entity in entities
    )
    deliver_listings(listings, out, several=len(entities) > 1)


def match(
    graph: GraphName,
    file: ListFile,
    kind: Annotated[str | None, typer.Option(help="Match only entities of this kind.")] = None,
    out: OutFile = None,
) -> None:
    """Show how each name in a file is matched."""
    from klar_explorer import Explorer
    from klar_explorer.cli.output import deliver

    deliver(Explorer.open(graph).match(file, kind=kind).table(), out)


def batch(
    graph: GraphName,
    file: ListFile,
    kind: Kind = None,
    relation: RelationCode = None,
    reverse: Reverse = False,
    model: ModelName = None,
    order: Order = "score",
    hide: Hide = "known",
    top: Top = 50,
    out: OutFile = None,
    device: Device = None,
) -> None:
    """Rank the candidates for every name in a file. A name that matches nothing gets a row that says so."""
    from klar_explorer import Explorer
    from klar_explorer.cli.output import deliver
    from klar_explorer.terminal import notify, progress_bars

    explorer = Explorer.open(graph, device=device)
    with progress_bars() as progress:
        table = explorer.predict_list(
            file,
            kind=kind,
            relation=relation,
            reverse=reverse,
            model=model,
            hide=hide,
            order=order,
            top=top,
            progress=progress,
        )
    for row in table[table["rank"].isna()].itertuples():
        notify(f"Not ranked: {row.input} ({row.match})")
    deliver(table, out, "input match rank candidate_name score enrichment caution")


def compare(
    graph: GraphName,
    first: str,
    second: str,
    kind: Annotated[str, typer.Option(help="What they may share.")] = "gene",
    top: Annotated[int, typer.Option(min=1, help="How many of each one's candidates count.")] = 100,
    model: ModelName = None,
    out: OutFile = None,
    device: Device = None,
) -> None:
    """List the known and predicted candidates that two queries share."""
    from klar_explorer import Explorer
    from klar_explorer.cli.output import deliver

    table = Explorer.open(graph, device=device).compare(first, second, kind=kind, top=top, model=model)
    deliver(table, out, "candidate_name shared first_rank second_rank degree_rank")


def describe(
    graph: GraphName,
    features: Annotated[
        list[str] | None, typer.Argument(metavar="[FEATURE...]", help="Its genes, phenotypes or other links.")
    ] = None,
    file: Annotated[Path | None, typer.Option(dir_okay=False, help="Or a file of them.")] = None,
    new: Annotated[str, typer.Option(help="What is described: disease or drug.")] = "disease",
    name: Annotated[str | None, typer.Option(help="What to call it.")] = None,
    kind: Annotated[str, typer.Option(help="What to rank.")] = "gene",
    relation: RelationCode = None,
    top: Top = 50,
    explain: Annotated[str | None, typer.Option(help="Explain this candidate instead.")] = None,
    out: ListingFile = None,
) -> None:
    """Rank candidates for a disease or drug that is not in the graph, with no retraining."""
    from klar_explorer import Explorer
    from klar_explorer.cli.listings import deliver_listings
    from klar_explorer.cli.printing import print_explanation
    from klar_explorer.terminal import notify

    if bool(features) == bool(file):
        raise UserError("Give its genes or phenotypes either as arguments or with --file.")
    described = Explorer.open(graph).describe(file or features or [], kind=new, name=name)
    if described.matches.unmatched:
        notify(described.matches.shortfall)
    if explain is None:
        deliver_listings([described.listing(kind=kind, relation=relation, top=top)], out)
    else:
        print_explanation(described.explain(explain, relation=relation))


def shortlist(graph: GraphName, out: OutFile = None) -> None:
    """List the candidates that you have starred, with your notes."""
    from kg_core.catalogue import graph_source
    from klar_explorer.cli.output import deliver
    from klar_explorer.ranking.shortlist import Shortlist

    deliver(
        Shortlist(graph_source(graph).name).table(), out, "query_name candidate_name rank note starred_on"
    )


def star(
    graph: GraphName,
    entity: str,
    candidate: str,
    note: Annotated[str | None, typer.Option(help="A note to keep with it.")] = None,
    remove: Annotated[bool, typer.Option("--remove", help="Take it off, with its note.")] = False,
    relation: RelationCode = None,
    model: ModelName = None,
) -> None:
    """Put a candidate on the shortlist."""
    from klar_explorer import Explorer

    explorer = Explorer.open(graph)
    row = explorer.explain(entity, candidate, relation=relation, model=model).row
    if remove:
        explorer.shortlist.unstar(row)
    else:
        explorer.shortlist.star(row, note)
