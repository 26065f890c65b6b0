"""Uploading edge tables, reading the report on them, and storing the graph."""

import gc
from typing import Any

import pandas as pd
import streamlit as st

from kg_core.catalogue import graph_names, is_installed, open_graph
from kg_core.errors import UserError
from kg_core.graph import Relation
from kg_core.importing.draft import Draft, Files, read_draft
from kg_core.importing.layout import LIMITS, Hints, UnclearColumnsError
from kg_core.importing.wording import QUESTIONS, Wording
from kg_core.own_graphs import own_names
from kg_core.sheets import SUFFIXES, InputFile
from klar_explorer.importing import Preview, check_name
from klar_explorer.ui import state
from klar_explorer.ui.tables import show_table, table_view
from klar_explorer.ui.text import as_markdown, plain

_DRAFT, _PREVIEW = "import/draft", "import/preview"
_ROLES = {
    "head": "From (head)",
    "relation": "Relation",
    "tail": "To (tail)",
    "head_type": "Head's type",
    "tail_type": "Tail's type",
}
_HEADER = {"Work it out": None, "Yes": True, "No": False}
_UPLOAD: dict[str, Any] = {"type": SUFFIXES, "max_upload_size": LIMITS.megabytes}


def show_import() -> None:
    st.markdown(
        "Upload a table with a row for each link, such as `head, relation, tail`. Hetionet, PrimeKG, KGX and "
        "DRKG files are read as they are. You will see a report before anything is stored, and it all stays "
        "on this computer."
    )
    uploads, files = _pick_files()
    base = st.selectbox(
        "Add them to a copy of",
        list(filter(is_installed, graph_names())),
        index=None,
        placeholder="Nothing: they are a graph of their own",
        width=420,
        help="Your nodes are matched to that graph's by id or name. It is not changed.",
    )
    if not files.edges:
        for key in (_DRAFT, _PREVIEW):
            st.session_state.pop(key, None)
        return
    problem, settings = (
        st.container(),
        st.expander("Columns and bad rows", key="import/settings", on_change="rerun"),
    )
    with settings:
        hints, skip_bad = _pick_hints()
    request = (uploads, base, hints, skip_bad)
    if st.session_state.get(_DRAFT, [None])[0] != request:
        gc.collect()  # or the graphs of earlier uploads would linger
        st.session_state[_DRAFT] = request, _read(files, hints, base, skip_bad)
    if isinstance(draft := st.session_state[_DRAFT][1], UserError):
        with problem:
            _show_problem(draft)
    else:
        _review(draft, files, repr(request))


def _pick_files() -> tuple[list[str], Files]:
    """With what identifies the uploads."""
    first, second = st.columns(2)
    edges = first.file_uploader("Edge tables", accept_multiple_files=True, **_UPLOAD)
    others = [second.file_uploader("Node table (optional): id, name, type, synonyms", **_UPLOAD)]
    with st.expander("Ready splits"):
        st.caption("Without them, a tenth of the links is held out for validation and a tenth for testing.")
        for column, label in zip(st.columns(2), ("Validation edges", "Test edges"), strict=True):
            others.append(column.file_uploader(label, **_UPLOAD))
    opened = [own and InputFile.holding(own.getvalue(), own.name) for own in others]
    files = Files(
        [InputFile.holding(own.getvalue(), own.name) for own in edges], *(own or None for own in opened)
    )
    return [own.file_id if own else "" for own in (*edges, *others)], files


def _pick_hints() -> tuple[Hints, bool]:
    st.caption("Give a column's heading or its number, where it is not found by itself.")
    columns, fixed = {}, {}
    for place, (role, label) in zip(st.columns(len(_ROLES)), _ROLES.items(), strict=True):
        columns[role] = place.text_input(f"{label} column").strip()
        if role not in ("head", "tail"):
            fixed[role] = place.text_input(f"Or one {label.lower()} for all rows").strip()
    first, second, third = st.columns(3, vertical_alignment="bottom")
    header = first.radio("Is there a row of headings?", list(_HEADER), horizontal=True)
    sheet = second.text_input("Sheet, in a workbook").strip()
    given = [{role: text for role, text in own.items() if text} for own in (columns, fixed)]
    return Hints(given[0], given[1], _HEADER[header], sheet or None), third.checkbox(
        "Skip bad rows, and list them"
    )


def _read(files: Files, hints: Hints, base: str | None, skip_bad: bool) -> Draft | UserError:
    """A mistake is kept too, so that a large file is not read again at every click."""
    bar = st.empty()

    def report(stage: str, done: int, total: int, note: str = "") -> None:
        bar.progress(done / total, text=plain(stage))

    try:
        return read_draft(
            files, hints, open_graph(base) if base else None, skip_bad=skip_bad, progress=report
        )
    except UserError as error:
        return error.with_traceback(None)
    finally:
        bar.empty()


def _show_problem(error: UserError) -> None:
    # The message names the command line's options.
    advice = " On this page, those are under “Columns and bad rows”." * (" --" in str(error))
    st.error(as_markdown(f"{error}{advice}"))
    if isinstance(error, UnclearColumnsError):
        rows = pd.DataFrame(error.rows).rename(columns=lambda at: f"Column {at + 1}")
        config = {name: st.column_config.Column(help="The file's first rows.") for name in rows}
        st.dataframe(rows, hide_index=True, column_config=config)


def _review(draft: Draft, files: Files, request: str) -> None:
    editor = f"import/phrases/{hash(request)}"
    wordings, edits = list(draft.wordings.values()), []
    for row, changed in st.session_state.get(editor, {}).get("edited_rows", {}).items():
        relation, question = wordings[row]
        own = {"forward": relation.forward, "backward": relation.backward, "question": question} | changed
        phrases = Relation(
            relation.code, (own["forward"] or "").strip(), (own["backward"] or "").strip() or None
        )
        edits.append(Wording(phrases, own["question"] or ""))
    try:
        unedited, preview = _preview(draft, files, request, []), None
        preview = _preview(draft, files, request, edits)
    except UserError as error:
        st.error(as_markdown(str(error)))
        if not edits:
            return
    shown = preview or unedited
    st.subheader("What was found", anchor=False)
    st.markdown(shown.summary)
    if doubts := int(shown.health["check"].sum()):
        st.warning(f"Findings to check before you store it: {doubts}. They come first below.")
    show_table(shown.health, "check finding count instances", height="content")
    show_table(shown.kinds, "kind nodes instances")
    st.markdown(
        "**How each relation is put in sentences.** Double-click a phrase or a question to change it."
    )
    _edit_phrases(
        unedited.relations.assign(links=shown.relations["links"], sample=shown.relations["sample"]), editor
    )
    if preview:
        _offer_to_store(preview)


def _preview(draft: Draft, files: Files, request: str, edits: list[Wording]) -> Preview:
    """Only the unedited one and the latest are kept."""
    key, kept = repr((request, edits)), st.session_state.get(_PREVIEW, {})
    if key not in kept:
        with st.spinner("Splitting and checking the links…"):
            kept = {own: kept[own] for own in kept if own == repr((request, []))}
            st.session_state[_PREVIEW] = kept = kept | {key: Preview.of(draft, files, "", edits)}
    preview: Preview = kept[key]
    return preview


def _edit_phrases(relations: pd.DataFrame, key: str) -> None:
    # Placeholders keep a column in the view while it is empty.
    _, config = table_view(relations.assign(backward="-", question="-"), " ".join(relations))
    labels = {name: config["question"][name] for name in ("label", "help")}
    config["question"] = st.column_config.SelectboxColumn(**labels, options=["", *QUESTIONS])
    st.data_editor(
        relations,
        column_config=config,
        disabled=["relation", "links", "sample"],
        hide_index=True,
        placeholder="",
        key=key,
    )


def _offer_to_store(preview: Preview) -> None:
    with st.container(horizontal=True, vertical_alignment="bottom"):
        name = st.text_input("Call it", "my-graph", max_chars=60, width=300).strip()
        replace = name in own_names() and st.checkbox(
            plain(f"Replace my graph {name}; it must then be trained again")
        )
        pressed = st.button("Store this graph", type="primary")
    if pressed:
        try:
            check_name(name, replace=replace)
            preview.named(name).save(replace=replace)
        except UserError as error:
            st.error(as_markdown(str(error)))
            return
        st.session_state[state.NEXT] = {state.GRAPH: name, state.SEARCH: "", state.STEP: state.TRAIN_TAB}
        st.rerun()
