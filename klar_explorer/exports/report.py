"""One query's report: a single HTML file that loads nothing."""

import base64
from datetime import date
from importlib.metadata import version
from importlib.resources import files

from jinja2 import Template

from kg_core.builtin.guide import GUIDE_RELEASE
from klar_explorer.explaining.links import database_url, pubmed_search
from klar_explorer.exports.glossary import COLUMNS, filled_columns
from klar_explorer.models.model import MODEL_NAMES, MODEL_SUMMARIES
from klar_explorer.ranking.evidence import describe_track_record, popularity_warning
from klar_explorer.ranking.listing import Listing
from klar_explorer.ranking.targeting import TARGETING_CAVEAT

_CANDIDATES_EXPLAINED, _PATHS_EACH = 10, 4
_SHOWN = (
    "rank candidate_name caution score enrichment agreement degree_rank targeted_by best_path known_links"
)
_HIDDEN = {
    "known": "Known answers were left out of the ranking.",
    "linked": "Anything directly linked to the query was left out of the ranking.",
    "none": "Known answers were kept in the ranking.",
}


def to_html(listing: Listing, svg: bytes) -> str:
    ranking, table = listing.ranking, listing.table
    graph, name = ranking.graph, ranking.graph.entities.names[ranking.entity]
    columns = filled_columns(table, _SHOWN.split())
    cautions = [
        f"{ranking.evidence.statement}.",
        "So this ranking is little more than a guess." * (ranking.evidence.level != "some"),
        describe_track_record(ranking.model, ranking.entity, ranking.question),
        popularity_warning(ranking.model, ranking.entity, ranking.question),
        ranking.caveat,
        ranking.source.caveat,
        *listing.remarks,
        TARGETING_CAVEAT * ("targeted_by" in columns),
    ]
    explained = [
        {
            "rank": ranking.ranks[candidate],
            "name": graph.entities.names[candidate],
            "search": pubmed_search(name, graph.entities.names[candidate]),
            "counted": [
                (own.contribution, own.path.sentence(graph, details=True))
                for own in ranking.breakdown.counted_paths(candidate, _PATHS_EACH)
            ],
            "context": [
                path.sentence(graph, details=True) for path in ranking.context_paths(candidate, limit=2)
            ],
        }
        for candidate in listing.candidates[:_CANDIDATES_EXPLAINED].tolist()
    ]
    template = (files("klar_explorer.exports") / "report.html").read_text(encoding="utf-8")
    return Template(template, autoescape=True).render(
        name=name,
        identifier=graph.entities.ids[ranking.entity],
        question=ranking.question.text,
        cautions=dict.fromkeys(filter(None, cautions)),
        picture=base64.b64encode(svg).decode(),
        columns={column: COLUMNS[column] for column in columns},
        rows=table.round(2).astype(object).fillna("").to_dict("records"),
        database_url=database_url,
        explained=explained,
        methods=methods(listing),
        origins={relation.code: ranking.source.origin(relation.code) for relation in graph.relations}
        if ranking.source.origins
        else {},
        phrases={relation.code: relation.forward for relation in graph.relations},
        terms=ranking.source.terms,
    )


def methods(listing: Listing) -> str:
    """A paragraph for a lab book or a paper."""
    ranking = listing.ranking
    graph, model = ranking.graph, ranking.model
    parts = ", ".join(own.checkpoint for own in model.parts.values())
    sentences = [
        f"Candidates were ranked on {date.today().isoformat()} with KLaR Explorer "
        f"{version('klar-explorer')}, on the {graph.name} graph ({len(graph.entities):,} entities and "
        f"{len(graph.edges):,} links).",
        f"Its sources and their releases: {ranking.source.credit}",
        f"The model was {MODEL_NAMES[model.name]}: {MODEL_SUMMARIES[model.name]}.",
        model.record
        and f"Its checkpoint was {model.checkpoint}{parts and f' (with {parts})'}, trained with the "
        f"{model.record.preset} preset and seed {model.record.seed} on the graph's training split.",
        f"The relations scored were {ranking.relation_codes}, over {len(ranking.shown):,} candidates.",
        _HIDDEN[ranking.hide],
        "Candidates were ordered by their score less that usual for as many links."
        * (ranking.order == "specific"),
        listing.filters,
        f"Drug actions and withdrawals are from the {GUIDE_RELEASE}.",
    ]
    return " ".join(own for own in sentences if own)
