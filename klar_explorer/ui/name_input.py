"""A list of names, pasted or uploaded, and the review of how each was matched."""

import streamlit as st

from kg_core.arrays import Bools
from kg_core.errors import UserError
from kg_core.sheets import SUFFIXES, InputFile
from klar_explorer.asking.matching import Matches
from klar_explorer.asking.name_lists import LIST_LIMITS, names_in_file, names_in_text
from klar_explorer.explorer import Explorer
from klar_explorer.ui import address
from klar_explorer.ui.tables import height_for, show_table
from klar_explorer.ui.text import as_markdown, plain

_CHOICES_OFFERED = 12


def pick_names(
    explorer: Explorer, label: str, key: str, among: Bools, *, placeholder: str, height: int = 140
) -> Matches | None:
    """None while the list is empty. An upload fills the box, where it can be corrected."""
    upload, problem = f"{key}/file", f"{key}/problem"

    def read_upload() -> None:
        if file := st.session_state[upload]:
            try:
                names = names_in_file(
                    InputFile.holding(file.getvalue(), file.name), explorer.directory.index, among
                )
                st.session_state[key] = "\n".join(names)
            except UserError as error:
                st.session_state[problem] = str(error)

    address.recall(key)
    text = st.text_area(
        label,
        placeholder=placeholder,
        help="Paste names or ids, or upload a file. From a table, the "
        "column with the most names that the graph knows is taken.",
        key=key,
        height=height,
        persist_state="session",
    )
    row = st.container(horizontal=True)
    row.button("Use this list", key=f"{key}/use")  # leaving the box is what sends its text
    row.file_uploader(
        "Or upload a file",
        type=SUFFIXES,
        max_upload_size=LIST_LIMITS.megabytes,
        label_visibility="collapsed",
        key=upload,
        on_change=read_upload,
    )
    if message := st.session_state.pop(problem, ""):
        st.error(as_markdown(message))
    matches = _matched(explorer, id(explorer.directory), text, among)
    address.publish(key, text)
    return matches if matches.rows else None


@st.cache_resource(max_entries=16, show_spinner=False)
def _matched(_explorer: Explorer, directory: int, text: str, among: Bools) -> Matches:
    return _explorer.match_among(names_in_text(text, _explorer.directory.index, among), among)


def review(matches: Matches, key: str, *, rows: int = 7) -> None:
    """Unmatched names come first. Choosing what one means rewrites it in the box `key`."""
    table, directory = matches.table(), matches.directory
    matched = len(matches.rows) - len(matches.unmatched)
    st.markdown(f"**{matched:,} of {len(matches.rows):,} names matched**")
    table = table.sort_values("id", key=lambda ids: ids != "", kind="stable")
    show_table(table, "input match name kind id suggestions", height=height_for(table, rows))

    def choose(typed: str, box: str) -> None:
        meant = directory.handle(st.session_state.pop(box))
        st.session_state[key] = "\n".join(meant if row.typed == typed else row.typed for row in matches.rows)

    for row in list({own.typed: own for own in matches.unmatched if own.options}.values())[:_CHOICES_OFFERED]:
        box = f"{key}/meaning/{row.typed}"
        st.selectbox(
            plain(f"Did “{row.typed}” mean…"),
            row.options,
            index=None,
            format_func=directory.entities.describe,
            key=box,
            on_change=choose,
            args=(row.typed, box),
        )
