"""Ranking a whole list of queries, and comparing two."""

import streamlit as st

from kg_core.graph import MAIN_KINDS
from klar_explorer.explorer import Explorer
from klar_explorer.exports.tables import file_stem
from klar_explorer.ranking.batch import MAX_QUERIES, MAX_ROWS, SHARING, list_table, shared_table
from klar_explorer.ranking.evidence import counted, popularity_warning
from klar_explorer.ui import name_input, query_picker, state
from klar_explorer.ui.downloads import offer_table, stem_of
from klar_explorer.ui.tables import show_table
from klar_explorer.ui.text import plain, small

_NAMES, _RESULT = "names", "list_result"
_ROWS_SHOWN = 20_000


def show_batch(explorer: Explorer, model: str | None) -> None:
    entities, chosen = explorer.graph.entities, explorer.model(model)
    kinds = [kind for kind in MAIN_KINDS if kind in entities.kind_names] or entities.kind_names
    offered = {
        (
            f"{question.answer_noun.capitalize()}s for each {kind}"
            if question in explorer.questions.offered(kind)
            else f"For each {kind}: {label}"
        ): (kind, question)
        for kind in kinds
        for label, question in explorer.questions.menu(kind).items()
    }
    entry, checking = st.columns([2, 3], gap="large")
    with entry:
        asking, depth = st.columns([3, 2])
        kind, question = offered[asking.selectbox("Rank", list(offered), key="each", **state.IN_URL)]
        top = depth.number_input("Candidates each", 1, MAX_ROWS, 100, step=10, key="depth", **state.IN_URL)
        among = entities.of_kind(kind)
        matches = name_input.pick_names(
            explorer, plain(f"Your {kind}s"), _NAMES, among, placeholder="One name or id a line"
        )
        st.button(
            plain(f"Take all {among.sum():,} {kind}s of this graph"),
            type="tertiary",
            disabled=bool(among.sum() > MAX_QUERIES),
            on_click=lambda: st.session_state.update(
                {_NAMES: "\n".join(explorer.directory.handles(among.nonzero()[0].tolist()))}
            ),
        )
    with checking:
        if matches is None:
            st.info(
                f"Paste or upload {plain(kind)}s. You will see how each name was matched before anything is "
                "ranked."
            )
            return
        name_input.review(matches, _NAMES)
    request = (explorer.graph.name, chosen.checkpoint, question, top, matches.rows)
    if st.button(
        plain(f"Rank for {counted(len(matches.entities), kind)}"),
        type="primary",
        disabled=not matches.entities,
    ):
        bar = st.progress(0.0)

        def report(stage: str, done: int, total: int, note: str = "") -> None:
            bar.progress(done / total, text=plain(f"{done:,} of {total:,}: {note}"))

        found = list_table(matches, lambda row: explorer.ask(row, question, model=chosen.name), top, report)
        st.session_state[_RESULT] = request, found
        bar.empty()
    asked, table = st.session_state.get(_RESULT, (None, None))
    if asked != request:
        return
    unranked = table["rank"].isna()
    thin = table.loc[~unranked & ~table["query_evidence"].str.startswith("some"), "query_name"].unique()
    remarks = [
        f"{(~unranked).sum():,} rows. Scores compare the candidates of one query only.",
        f"{counted(int(unranked.sum()), 'name')} not ranked: the export lists each, with the reason."
        * bool(unranked.any()),
        f"Little evidence for {counted(len(thin), kind)}: {'; '.join(thin[:5])}{'; …' * (len(thin) > 5)}."
        * bool(len(thin)),
        f"The first {_ROWS_SHOWN:,} are shown." * (len(table) > _ROWS_SHOWN),
        state.shared_ranking(explorer, matches.entities[0], question, chosen.name).caveat,
        popularity_warning(chosen, matches.entities[0], question),
        explorer.source.caveat,
    ]
    with st.container(horizontal=True, vertical_alignment="center"):
        stem = file_stem(
            explorer.graph.name, chosen.checkpoint or chosen.name, f"{kind}-list", question.answer_noun
        )
        offer_table("Export", lambda: table, stem)
        st.container().markdown(small(remarks))
    columns = (
        "query_name rank candidate_name caution score enrichment agreement degree_rank targeted_by best_path"
    )
    show_table(table[~unranked][:_ROWS_SHOWN], columns)


def show_comparison(explorer: Explorer, search: str, model: str | None) -> None:
    entities, boxes = explorer.graph.entities, st.columns([3, 3, 1.4])
    search = search or explorer.directory.handle(explorer.directory.resolve(explorer.source.example))
    pair = []
    for column, label, key, fallback in zip(
        boxes, ("One disease", "Another"), ("first", "second"), (search, ""), strict=False
    ):
        with column:
            text = query_picker.entity_box(label, key, fallback or "A name or id", keep=True) or fallback
            pair.append(query_picker.settle(explorer, text, key) if text else None)
    top = boxes[2].number_input("Predictions each", 1, 50_000, 100, step=50, key="within", **state.IN_URL)
    first, second = pair
    if first is None or second is None or first == second:
        st.info("Name two different diseases to see the known and predicted genes that they share.")
        return
    menus = [explorer.questions.menu(entities.kinds[row]) for row in (first, second)]
    # A disease and a drug are asked about their genes in different words.
    partners = {
        label: fitting[0]
        for label, question in menus[0].items()
        if (
            fitting := [
                own
                for own in (menus[1].get(label), *menus[1].values())
                if own and own.answer_kinds == question.answer_kinds
            ]
        )
    }
    if not partners:
        st.info(plain(f"{explorer.graph.name} has no question that can be asked of both."))
        return
    question = query_picker.pick_from({label: menus[0][label] for label in partners}, "by")
    partner, noun = (
        next(partners[label] for label in partners if menus[0][label] == question),
        question.answer_noun,
    )
    one, other = (
        state.shared_ranking(explorer, *asked, model) for asked in ((first, question), (second, partner))
    )
    table = shared_table(one, other, top)
    for column, sharing in zip(st.columns(3), SHARING, strict=True):
        column.metric(sharing.capitalize(), int((table["shared"] == sharing).sum()))
    if table.empty:
        st.info(f"They share no known {plain(noun)}, and none among their top {top:,}. Try more predictions.")
        return
    thin = [
        f"Little evidence for {entities.names[own.entity]}."
        for own in (one, other)
        if own.evidence.level != "some"
    ]
    popular = (
        f"A {noun} with a small popularity rank is predicted for many queries, so sharing it says little."
    )
    st.markdown(small([*thin, popular, one.caveat, explorer.source.caveat]))
    headings = {
        f"{label}_rank": {"heading": f"Rank for {entities.names[row]}"}
        for label, row in (("first", first), ("second", second))
    }
    show_table(
        table,
        "candidate_name shared first_rank second_rank degree_rank candidate_id",
        headings,
        placeholder="known",
    )
    offer_table("Export", lambda: table, stem_of(one, f"and {entities.names[second]}"))
