"""The files that can be made of one query's listing."""

from os import PathLike
from pathlib import Path

from kg_core.errors import UserError
from klar_explorer.exports.graphml import to_graphml
from klar_explorer.exports.tables import save_table, to_csv_file, to_excel
from klar_explorer.listing import Listing
from klar_explorer.picture import Picture
from klar_explorer.subgraph import listing_picture

PICTURE_FORMATS = {"png": "Picture, PNG", "svg": "Picture, SVG", "graphml": "Network for Cytoscape"}
TABLE_FORMATS = {"xlsx": "Excel", "csv": "CSV"}
LISTING_FORMATS = TABLE_FORMATS | {"html": "Report, HTML"} | PICTURE_FORMATS
TABLE_WRITERS = {"xlsx": to_excel, "csv": to_csv_file}


def render_picture(picture: Picture, suffix: str) -> bytes:
    if suffix == "graphml":
        return to_graphml(picture)
    from klar_explorer.exports.figure import draw  # matplotlib is slow to import

    return draw(picture, suffix)


def render_listing(listing: Listing, suffix: str, selected: int | None = None) -> bytes:
    if suffix in TABLE_WRITERS:
        return TABLE_WRITERS[suffix](listing.table)
    picture = listing_picture(listing, selected)
    if suffix == "html":
        from klar_explorer.exports.report import to_html

        return to_html(listing, render_picture(picture, "svg")).encode()
    return render_picture(picture, suffix)


def suffix_of(path: Path) -> str:
    return path.suffix.lower().removeprefix(".")


def save_listing(listing: Listing, path: Path) -> None:
    if suffix_of(path) in LISTING_FORMATS:
        path.write_bytes(render_listing(listing, suffix_of(path)))
    else:
        save_table(listing.table, path)


def save_picture(picture: Picture, path: str | PathLike[str]) -> None:
    if (suffix := suffix_of(Path(path))) not in PICTURE_FORMATS:
        raise UserError(f"A picture's file name must end in one of {', '.join(PICTURE_FORMATS)}: {path}.")
    Path(path).write_bytes(render_picture(picture, suffix))
