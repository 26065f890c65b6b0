"""The commands that list, import and export graphs."""

from pathlib import Path
from typing import Annotated

import typer

from kg_core.errors import UserError
from klar_explorer.cli.options import GraphName


def graphs() -> None:
    """List the graphs, and whether each is downloaded and trained."""
    from kg_core.catalogue import is_installed, summaries
    from klar_explorer.models.checkpoints import TRAINED_MODELS, find_checkpoint
    from klar_explorer.terminal import print_table

    rows = [
        [
            name,
            "yes" if is_installed(name) else "no",
            ", ".join(model for model in TRAINED_MODELS if find_checkpoint(name, model)) or "no",
            summary,
        ]
        for name, summary in summaries().items()
    ]
    print_table(["graph", "downloaded", "trained", "contents"], rows)


def import_graph(
    files: Annotated[
        list[Path],
        typer.Argument(metavar="FILE...", dir_okay=False, help="Edges: CSV, TSV, gzip, Excel or Parquet."),
    ],
    name: Annotated[str, typer.Option(help="What to call the graph.")],
    nodes: Annotated[
        Path | None, typer.Option(dir_okay=False, help="A table of id, name, type, synonyms.")
    ] = None,
    valid: Annotated[Path | None, typer.Option(dir_okay=False, help="Your own validation edges.")] = None,
    test: Annotated[Path | None, typer.Option(dir_okay=False, help="Your own test edges.")] = None,
    extend: Annotated[
        str | None, typer.Option(metavar="GRAPH", help="Add the edges to a copy of this.")
    ] = None,
    column: Annotated[
        list[str] | None, typer.Option(metavar="ROLE=COLUMN", help="Such as head=Drug or tail=3. Repeat it.")
    ] = None,
    fixed: Annotated[
        list[str] | None,
        typer.Option(metavar="ROLE=VALUE", help="One relation, head_type or tail_type for all rows."),
    ] = None,
    header: Annotated[bool | None, typer.Option(help="Whether the tables start with headings.")] = None,
    sheet: Annotated[str | None, typer.Option(help="The sheet of a workbook that has the edges.")] = None,
    phrase: Annotated[
        list[str] | None,
        typer.Option(
            metavar="CODE=FORWARD/BACKWARD", help="Word a relation. With one phrase it is undirected."
        ),
    ] = None,
    relations: Annotated[
        Path | None, typer.Option(dir_okay=False, help="A table of relation, forward, backward, question.")
    ] = None,
    skip_bad_rows: Annotated[bool, typer.Option("--skip-bad-rows", help="Report them and go on.")] = False,
    replace: Annotated[bool, typer.Option("--replace", help="Replace your graph of this name.")] = False,
    dry_run: Annotated[bool, typer.Option("--dry-run", help="Only show the report.")] = False,
) -> None:
    """Check your own edge tables, report on them, and store them as a graph."""
    from klar_explorer.importing import check_name, preview_import
    from klar_explorer.terminal import print_frame, progress_bars

    check_name(name, replace=replace or dry_run)
    phrases = {code: own.partition("/") for code, own in _pairs(phrase, "--phrase").items()}
    with progress_bars() as progress:
        preview = preview_import(
            files,
            name=name,
            nodes=nodes,
            valid=valid,
            test=test,
            relations=relations,
            extend=extend,
            columns=_pairs(column, "--column"),
            fixed=_pairs(fixed, "--fixed"),
            header=header,
            sheet=sheet,
            phrases={code: (forward, backward or None) for code, (forward, _, backward) in phrases.items()},
            skip_bad_rows=skip_bad_rows,
            progress=progress,
        )
    print_frame(preview.kinds, "Node types")
    print_frame(preview.relations, "Relations")
    print_frame(preview.health.assign(check=preview.health["check"].map({True: "yes", False: ""})), "Health")
    print(preview.summary)
    if not dry_run:
        preview.save(replace=replace)
        print(f"Stored. Next: klar train {name}")


def export(graph: GraphName, folder: Annotated[Path, typer.Argument(file_okay=False)]) -> None:
    """Write a graph's edges, nodes and relations as Parquet tables that `klar import` reads back."""
    from kg_core.importing.exporting import export_graph
    from klar_explorer.install import fetch_graph

    print(*export_graph(fetch_graph(graph), folder), sep="\n")


def _pairs(options: list[str] | None, option: str) -> dict[str, str]:
    for text in options or []:
        if not all(text.partition("=")):
            raise UserError(f"{option} takes NAME=VALUE, not {text!r}.")
    return {key.strip(): value.strip() for key, _, value in (text.partition("=") for text in options or [])}
