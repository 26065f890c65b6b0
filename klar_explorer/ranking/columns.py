"""The columns of a table of candidates."""

import numpy as np
import pandas as pd

from kg_core.arrays import Floats, Ints
from kg_core.paths import describe_step
from klar_explorer.ranking import meaning
from klar_explorer.ranking.standings import Standings
from klar_explorer.ranking.targeting import targeting_drugs

SCORE_DECIMALS = 4


def candidate_table(ranking: Standings, candidates: Ints, *, explained: bool = True) -> pd.DataFrame:
    """Unless `explained`, it has only the columns that every table has."""
    graph, entities, rows = ranking.graph, ranking.graph.entities, candidates.tolist()
    columns = {
        "rank": ranking.ranks[candidates],
        "query_id": entities.ids[ranking.entity],
        "query_name": entities.names[ranking.entity],
        "relation": ranking.relation_codes,
        "candidate_id": [entities.ids[row] for row in rows],
        "candidate_name": [entities.names[row] for row in rows],
        "candidate_kind": [entities.kinds[row] for row in rows],
        "score": ranking.scores[candidates].round(SCORE_DECIMALS),
        "known_links": _known_links(ranking, candidates),
        "graph": graph.name,
        "model": ranking.model.name,
        "checkpoint": ranking.model.checkpoint,
    }
    return pd.DataFrame(columns | _explanations(ranking, candidates) if explained else columns)


def _explanations(ranking: Standings, candidates: Ints) -> dict[str, object]:
    graph, rows = ranking.graph, candidates.tolist()
    cautions, paths = _cautions(ranking, candidates), ranking.breakdown.best_paths(candidates)
    return {
        "caution": ["; ".join(filter(None, [graph.entities.notes[row], cautions.get(row)])) for row in rows],
        "query_evidence": str(ranking.evidence),
        **_meanings(ranking, candidates),
        "best_path": [paths[row].sentence(graph, details=True) if row in paths else "" for row in rows],
        **ranking.opinions(candidates),
        "degree": graph.adjacency.degrees[candidates],
        "targeted_by": targeting_drugs(graph, candidates),
    }


def _known_links(ranking: Standings, candidates: Ints) -> list[str]:
    graph, (relations, targets) = ranking.graph, ranking.links
    wanted = np.isin(targets, candidates)
    links: dict[int, list[str]] = {}
    for relation, target in zip(relations[wanted].tolist(), targets[wanted].tolist(), strict=True):
        clause = describe_step(graph, ranking.entity, relation, target, details=True)
        links.setdefault(target, []).append(f"{clause} [{graph.code(relation)}]")
    return ["; ".join(links.get(row, ())) for row in candidates.tolist()]


def _meanings(ranking: Standings, candidates: Ints) -> dict[str, Floats | Ints]:
    scores, weights = ranking.scores, ranking.relation_weights
    curves = [ranking.model.curve(relation) for relation in ranking.question.relations]
    return {
        "percentile": meaning.percentiles(scores[candidates], scores[ranking.shown]).round(3),
        "enrichment": meaning.enrichments(scores[candidates], scores[ranking.new], curves, weights),
        "degree_rank": ranking.degree_ranks(candidates),
        "specificity": ranking.specificity[candidates].round(SCORE_DECIMALS),
    }


def _cautions(ranking: Standings, candidates: Ints) -> dict[int, str]:
    """Marks the new candidates whose link is already known under a closely related disease name."""
    entities = ranking.graph.entities
    if entities.kinds[ranking.entity] == "disease":
        relatives, flagged = ranking.answers_of(ranking.related.pairs(np.array([ranking.entity]))[1])
    else:
        relatives, flagged = ranking.related.pairs(np.flatnonzero(ranking.known))
    wanted = np.isin(flagged, candidates) & ~ranking.known[flagged]
    # Backwards, so that the closest name is the one kept.
    pairs = zip(flagged[wanted][::-1].tolist(), relatives[wanted][::-1].tolist(), strict=True)
    return {candidate: f"already known for {entities.names[relative]}" for candidate, relative in pairs}
