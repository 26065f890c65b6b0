"""The files that can be made of one query's listing."""

from pathlib import Path

from kg_core.locations import suffix_of
from klar_explorer.drawing.subgraph import listing_picture
from klar_explorer.exports.tables import render_table
from klar_explorer.file_formats import PICTURE_FORMATS
from klar_explorer.ranking.listing import Listing


class SavableListing(Listing):
    def save(self, path: str | Path) -> None:
        """The suffix picks the format: xlsx, html, graphml, svg, png, or else csv."""
        Path(path).write_bytes(render_listing(self, suffix_of(path)))


def render_listing(listing: Listing, suffix: str, selected: int | None = None) -> bytes:
    if suffix == "html":
        from klar_explorer.exports.report import to_html  # Jinja is slow to import

        return to_html(listing, listing_picture(listing, selected).render("svg")).encode()
    if suffix in PICTURE_FORMATS:
        return listing_picture(listing, selected).render(suffix)
    return render_table(listing.table, suffix)
