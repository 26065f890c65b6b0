"""The arguments and options that several commands share."""

from pathlib import Path
from typing import Annotated

import typer

GraphName = Annotated[str, typer.Argument(metavar="GRAPH", help="A graph that `klar graphs` lists.")]
ModelName = Annotated[
    str | None,
    typer.Option(help="consensus (the default), klar, mucos, paths, or a baseline: complex or degree."),
]
Device = Annotated[str | None, typer.Option(help="cuda, mps or cpu. By default, the first that there is.")]
RelationCode = Annotated[str | None, typer.Option(help="Ask about this one relation, by its code.")]
Reverse = Annotated[bool, typer.Option("--reverse", help="Where either end fits, make the entity the tail.")]
OutFile = Annotated[
    Path | None,
    typer.Option(dir_okay=False, help="Write to this file: Excel if it ends in .xlsx, or else CSV."),
]
AsJson = Annotated[bool, typer.Option("--json", help="Write JSON.")]
Kind = Annotated[str | None, typer.Option(help="What to rank: disease, drug, gene or another type.")]
Top = Annotated[int, typer.Option(min=1, help="Candidates for each query.")]
Hide = Annotated[str, typer.Option(help="known answers, anything linked, or none.")]
Order = Annotated[str, typer.Option(help="score, or specific to take popularity out.")]
ListFile = Annotated[
    Path, typer.Argument(metavar="FILE", dir_okay=False, help="Names or ids, as text, CSV, TSV or Excel.")
]
ListingFile = Annotated[
    Path | None,
    typer.Option(dir_okay=False, help="Write to this file: csv, xlsx, html (a report), graphml, svg or png."),
]
PictureFile = Annotated[
    Path | None, typer.Option(dir_okay=False, help="Draw it in this png, svg or graphml file.")
]
