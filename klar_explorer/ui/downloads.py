"""Download buttons. A file is made only when its button is pressed."""

from collections.abc import Callable, Mapping
from functools import partial

import pandas as pd
import streamlit as st

from klar_explorer.drawing.picture import Picture
from klar_explorer.exports.formats import render_listing
from klar_explorer.exports.tables import file_stem, render_table
from klar_explorer.file_formats import LISTING_FORMATS, PICTURE_FORMATS, TABLE_FORMATS
from klar_explorer.ranking.listing import Listing
from klar_explorer.ranking.ranking import Ranking


def offer_listing(listing: Listing, selected: int | None) -> None:
    render = partial(render_listing, listing, selected=selected)
    _offer("Export", LISTING_FORMATS, render, stem_of(listing.ranking, listing.ranking.question.answer_noun))


def offer_table(label: str, table: Callable[[], pd.DataFrame], stem: str) -> None:
    _offer(label, TABLE_FORMATS, lambda suffix: render_table(table(), suffix), stem)


def offer_picture(picture: Picture, stem: str) -> None:
    _offer("Export the picture", PICTURE_FORMATS, picture.render, stem)


def stem_of(ranking: Ranking, subject: str) -> str:
    graph, model = ranking.graph, ranking.model
    return file_stem(
        graph.name, model.checkpoint or model.name, graph.entities.names[ranking.entity], subject
    )


def _offer(label: str, formats: Mapping[str, str], render: Callable[[str], bytes], stem: str) -> None:
    with st.popover(label, icon=":material/download:"):
        for suffix, name in formats.items():
            st.download_button(
                name,
                partial(render, suffix),
                f"{stem}.{suffix}",
                help="Excel turns genes such as SEPT7 into dates when it opens a CSV."
                if suffix == "csv"
                else None,
                on_click="ignore",
                width="stretch",
                key=f"download/{label}/{stem}/{suffix}",
            )
