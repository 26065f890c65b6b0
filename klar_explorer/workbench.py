"""A graph and its models, asked by row number. The API, case studies and descriptions build on it."""

from collections.abc import Sequence
from functools import cached_property
from pathlib import Path

import torch

from kg_core.arrays import Bools
from kg_core.builtin.source import GraphSource
from kg_core.errors import UserError
from kg_core.graph import Graph
from kg_core.sheets import InputFile
from klar_explorer.asking.lookup import Directory
from klar_explorer.asking.matching import Matches, match_names
from klar_explorer.asking.name_lists import names_in_file
from klar_explorer.asking.questions import Question, Questions
from klar_explorer.explaining.explanation import Explanation
from klar_explorer.models.model import Model
from klar_explorer.models.store import Models
from klar_explorer.ranking.ranking import Ranking
from klar_explorer.ranking.related_diseases import RelatedDiseases

Names = Sequence[str] | Path | Matches  # a Path is a CSV, TSV, text or Excel file


class Workbench:
    def __init__(self, graph: Graph, source: GraphSource, models: Models, device: torch.device) -> None:
        self.graph, self.source, self.models, self.device = graph, source, models, device
        self.directory = Directory(graph.name, graph.entities)
        self.questions = Questions(graph, source)

    def match_among(self, names: Names, among: Bools | None) -> Matches:
        if isinstance(names, Matches):
            return names
        if isinstance(names, str):
            raise UserError("Give a list of names, or a pathlib.Path to a file of them.")
        if isinstance(names, Path):
            names = names_in_file(InputFile.at(names), self.directory.index, among)
        return match_names(self.directory, names, among)

    def ask(
        self,
        entity: int,
        question: Question,
        *,
        model: str | None = None,
        hide: str = "known",
        order: str = "score",
        compare: bool = False,
    ) -> Ranking:
        """The ranking for an entity's row and one of the `questions`."""
        chosen = self.model(model)
        compared = self.models.trained_parts() if compare or chosen.name == "consensus" else {}
        return Ranking(
            self.graph, self.source, chosen, self._related, entity, question, hide, order, compared
        )

    def explain_rows(
        self, entity: int, candidate: int, ranking: Ranking | None, through: int | None = None
    ) -> Explanation:
        """With no ranking, there is only context."""
        self._check_distinct(entity, candidate)
        if through in (entity, candidate):
            raise UserError("Every path starts and ends at the pair. Give another node to pass through.")
        kinds = self.graph.entities.kinds
        unscored = f"{self.graph.name} cannot rank {kinds[entity]} to {kinds[candidate]} links."
        question = ranking.question.text if ranking else unscored
        return Explanation(
            self.graph, self.source, (entity, candidate), ranking, question, through, self.models
        )

    def model(self, name: str | None = None) -> Model:
        """By default the consensus, or KLaR where only that is trained."""
        return self.models.get(name)

    def _check_distinct(self, first: int, second: int) -> None:
        if first == second:
            raise UserError(
                f"Both names mean {self.directory.entities.describe(first)}. Give two different entities."
            )

    @cached_property
    def _related(self) -> RelatedDiseases:
        return RelatedDiseases(self.graph.entities)
