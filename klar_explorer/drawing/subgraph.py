"""Chooses the small part of the graph that is drawn for a ranking, or for one pair."""

from collections.abc import Sequence

from kg_core.graph import Graph
from kg_core.paths import Path
from klar_explorer.drawing.picture import Picture
from klar_explorer.drawing.sketch import END, NEAR, Sketch
from klar_explorer.ranking import evidence
from klar_explorer.ranking.columns import SCORE_DECIMALS
from klar_explorer.ranking.listing import Listing
from klar_explorer.ranking.ranking import Ranking

CANDIDATES_DRAWN = 8
_PATHS_FOR_SELECTED = 5
_PATHS_FOR_OTHERS = 2
_MIN_NEIGHBOURS = 5


def listing_picture(listing: Listing, selected: int | None = None) -> Picture:
    """The query, its best candidates and their connecting paths, with the selected candidate's first."""
    ranking, best = listing.ranking, listing.candidates[:CANDIDATES_DRAWN].tolist()
    chosen = best[:1] if selected is None else [selected]
    query, candidates = ranking.entity, list(dict.fromkeys(best + chosen))
    sketch = Sketch(ranking.graph)
    sketch.place([query], 0, large=[query])
    sketch.place(candidates, END, large=chosen)
    for candidate in candidates:
        add_prediction(sketch, ranking, candidate, strong=candidate in chosen)
        sketch.link(query, candidate, strong=candidate in chosen)
    for candidate in chosen:
        for path in ranking.telling_paths(candidate, _PATHS_FOR_SELECTED):
            sketch.add(path, strong=True)
    others = [ranking.telling_paths(own, _PATHS_FOR_OTHERS) for own in candidates if own not in chosen]
    for turn in range(_PATHS_FOR_OTHERS):
        for paths in others:
            for path in paths[turn : turn + 1]:
                sketch.add(path, strong=False)
    # Where few paths exist, still show what is known of the query.
    for relation, neighbour in zip(*(own.tolist() for own in ranking.links), strict=True):
        if len(sketch.column(NEAR)) >= _MIN_NEIGHBOURS:
            break
        if neighbour not in sketch:
            sketch.add(Path((query, neighbour), (relation,)), strong=False)
    names = "".join(f", with {ranking.graph.entities.names[own]} selected" for own in chosen)
    return sketch.finish(f"The query's candidates and their paths{names}")


def pair_picture(
    graph: Graph,
    pair: tuple[int, int],
    ranking: Ranking | None,
    counted: Sequence[Path],
    context: Sequence[Path],
) -> Picture:
    """The pair and these paths. Those that are only context are fainter."""
    query, candidate = pair
    sketch = Sketch(graph, rows=2 * (len(counted) + len(context)))
    for column, node in ((0, query), (END, candidate)):
        sketch.place([node], column, large=[node])
    if ranking:
        add_prediction(sketch, ranking, candidate, strong=True)
    sketch.link(query, candidate, strong=False)
    # The longest first, since they decide which column a shared node belongs in.
    for path in sorted([*counted, *context], key=lambda own: -len(own.relations)):
        sketch.add(path, strong=path in counted)
    return sketch.finish(f"{evidence.counted(len(counted) + len(context), 'path')} between the pair")


def add_prediction(
    sketch: Sketch, ranking: Ranking, candidate: int, *, strong: bool, labelled: bool = False
) -> None:
    """A link that is already known is never drawn as a prediction."""
    if not ranking.known[candidate]:
        rank, score = int(ranking.ranks[candidate]), float(ranking.scores[candidate].round(SCORE_DECIMALS))
        label = f"rank {rank:,} of {len(ranking.shown):,}" * labelled
        sketch.predict(ranking.entity, candidate, strong=strong, label=label, rank=rank, score=score)
