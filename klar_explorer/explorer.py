"""The API that notebooks, the CLI and the page all use."""

from collections.abc import Sequence
from functools import cached_property

import pandas as pd

from kg_core.builtin.source import GraphSource
from kg_core.catalogue import graph_source
from kg_core.device import choose_device
from kg_core.errors import UserError
from kg_core.evaluation import Metrics, evaluate
from kg_core.graph import Graph
from kg_core.path_finder import PathFinder
from kg_core.progress import Progress, silent
from kg_core.relation_evaluation import evaluate_relations
from klar_explorer.explanation import Explanation, explain
from klar_explorer.install import fetch_graph
from klar_explorer.lookup import Directory
from klar_explorer.models import Model, ModelStore
from klar_explorer.questions import Question, Questions
from klar_explorer.ranking import Ranking
from klar_explorer.related_diseases import RelatedDiseases
from klar_explorer.relating import relation_table


class Explorer:
    """One graph and its models. Every mistake in a request raises `UserError`."""

    def __init__(self, graph: Graph, source: GraphSource, *, device: str | None = None) -> None:
        self.graph, self.source = graph, source
        self.device = choose_device(device)
        self.directory = Directory(graph.name, graph.entities)
        self.questions = Questions(graph, source)
        self._models = ModelStore(graph, self.device)

    @classmethod
    def open(cls, name: str = "starter", *, device: str | None = None) -> "Explorer":
        """Open a graph, downloading it if need be. `device` is cuda, mps or cpu; by default the best."""
        return cls(fetch_graph(name), graph_source(name), device=device)

    def search(self, text: str, *, limit: int = 10) -> pd.DataFrame:
        """The entities that the text may mean, best first."""
        entities = self.graph.entities
        rows = [
            (
                entities.ids[match.entity],
                entities.names[match.entity],
                entities.kinds[match.entity],
                match.term,
                match.exact,
            )
            for match in self.directory.index.suggest(text, limit=limit)
        ]
        return pd.DataFrame(rows, columns=["id", "name", "kind", "matched", "exact"])

    def predict(
        self,
        entity: str | Sequence[str],
        *,
        kind: str | None = None,
        relation: str | None = None,
        reverse: bool = False,
        model: str | None = None,
        hide: str = "known",
        order: str = "score",
        top: int | None = 50,
        compare: bool = False,
    ) -> pd.DataFrame:
        """The `top` candidates for an entity, or for each of several; `top=None` ranks them all.

        The consensus lists KLaR's, MuCoS's and the paths' own ranks. With `compare`, any model does.
        """
        tables = [
            self.rank(
                text,
                kind=kind,
                relation=relation,
                reverse=reverse,
                model=model,
                hide=hide,
                order=order,
                compare=compare,
            ).table(top)
            for text in ([entity] if isinstance(entity, str) else entity)
        ]
        if not tables:
            raise UserError("Give at least one name or id.")
        return tables[0] if len(tables) == 1 else pd.concat(tables, ignore_index=True)

    def rank(
        self,
        entity: str,
        *,
        kind: str | None = None,
        relation: str | None = None,
        reverse: bool = False,
        model: str | None = None,
        hide: str = "known",
        order: str = "score",
        compare: bool = False,
    ) -> Ranking:
        """What lies behind `predict`: it also has `known_answers()` and `evidence`."""

        def question_for(row: int) -> Question:
            return self.questions.choose(
                self.graph.entities.kinds[row], kind=kind, relation=relation, reverse=reverse
            )

        def can_be_asked(row: int) -> bool:
            try:
                question_for(row)
            except UserError:
                return False
            return True

        row = self.directory.resolve(entity, fits=can_be_asked)
        try:
            question = question_for(row)
        except UserError as error:
            raise UserError(f"{entity!r} is {self.directory.describe(row)}. {error}") from None
        chosen = self.model(model)
        compared = self._models.trained_parts() if compare or chosen.name == "consensus" else {}
        return Ranking(self.graph, chosen, self._related, row, question, hide, order, compared)

    def explain(
        self,
        entity: str,
        candidate: str,
        *,
        relation: str | None = None,
        reverse: bool = False,
        model: str | None = None,
    ) -> Explanation:
        """One pair's score, split among models, metapaths and experts, with the pair's paths and walks."""
        row = self.directory.resolve(candidate)
        ranking = self.rank(
            entity,
            kind=self.graph.entities.kinds[row],
            relation=relation,
            reverse=reverse,
            model=model,
            compare=True,
        )
        self._check_distinct(ranking.entity, row)
        return explain(ranking, row, PathFinder(self.graph, ranking.entity))

    def relate(self, entity: str, other: str) -> pd.DataFrame:
        """Which relation would link the two, if one did: MuCoS's probabilities beside the usual shares."""
        first, second = self.directory.resolve(entity), self.directory.resolve(other)
        self._check_distinct(first, second)
        return relation_table(self.model("mucos"), first, second)

    def evaluate(
        self,
        *,
        model: str | None = None,
        task: str = "tail",
        sample: int | None = None,
        filtered: bool = True,
        candidates: int | None = None,
        progress: Progress = silent,
    ) -> Metrics:
        """Test metrics, measured now. `task` is tail, for (h, r, ?), or relation, for (h, ?, t)."""
        if task not in ("tail", "relation"):
            raise UserError(f"task must be tail or relation, not {task!r}.")
        if task == "relation" and candidates is not None:
            raise UserError("A relation is ranked among all relations, so candidates does not apply.")
        chosen = self.model(model or ("mucos" if task == "relation" else None))
        sample = chosen.test_sample if sample is None else sample
        if task == "relation":
            metrics = evaluate_relations(
                chosen.relation_ranker, self.graph, sample=sample, filtered=filtered, progress=progress
            )
        else:
            metrics = evaluate(
                chosen.ranker,
                self.graph,
                sample=sample,
                filtered=filtered,
                candidates=candidates,
                progress=progress,
            )
        return metrics | {"model": chosen.name}

    def model(self, name: str | None = None) -> Model:
        """By default the consensus, or KLaR where only that is trained."""
        return self._models.get(name)

    def _check_distinct(self, first: int, second: int) -> None:
        if first == second:
            raise UserError(f"Both names mean {self.directory.describe(first)}. Give two different entities.")

    @cached_property
    def _related(self) -> RelatedDiseases:
        return RelatedDiseases(self.graph.entities)
