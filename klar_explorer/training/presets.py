"""The settings that `klar train` uses, chosen on validation links."""

from dataclasses import dataclass, field, replace

from kg_core.batches import Schedule
from kg_core.builtin.source import GraphSource
from kg_core.complex import ComplexSettings
from kg_core.errors import UserError
from kg_core.evaluation import within_budget
from kg_core.graph import Graph
from kg_core.path_fitting import PathSettings
from klar_core.settings import KlarSettings
from klar_explorer.training.blending import BlendSettings
from mucos_core.settings import MucosSettings

# Most of MuCoS's gain comes late, as its rate decays, so it is never stopped early.
_MUCOS_SCHEDULE = Schedule(steps=3000, batch_size=256, by_quota=False, steps_per_check=500, patience=10**6)
_DENSE = 15  # links for each entity
_DENSE_MUCOS = MucosSettings(penalty=0.015, sibling_share=0.15)


@dataclass(frozen=True, kw_only=True)
class Recipe:
    klar: KlarSettings = field(default_factory=KlarSettings)
    klar_schedule: Schedule = field(default=Schedule(steps=1000, batch_size=8192, focus=3))
    mucos: MucosSettings = field(default_factory=MucosSettings)
    mucos_schedule: Schedule = field(default=_MUCOS_SCHEDULE)
    mucos_epochs: int | None = None  # in place of the schedule's steps
    complex: ComplexSettings = field(default_factory=ComplexSettings)
    complex_schedule: Schedule = field(default=Schedule(steps=1500, batch_size=2000, steps_per_check=250))
    paths: PathSettings = field(default_factory=PathSettings)
    blend: BlendSettings = field(default_factory=BlendSettings)


# A sparse graph is soon learned by heart and needs more regularisation; a dense one needs more neighbours.
_BY_GRAPH = {
    "starter": Recipe(
        klar=KlarSettings(cubic_weight=0.008, self_dropout=0.5),
        klar_schedule=Schedule(steps=700, batch_size=8192, focus=3),
        mucos_schedule=replace(_MUCOS_SCHEDULE, steps=4000, focus=6),
    ),
    "hetionet": Recipe(
        klar=KlarSettings(fan_out=16, cubic_weight=0.008, self_dropout=0.5),
        klar_schedule=Schedule(steps=2000, batch_size=8192, focus=3, steps_per_check=400),
        mucos=_DENSE_MUCOS,
        mucos_schedule=replace(_MUCOS_SCHEDULE, steps=3000, focus=20, steps_per_check=1000),
    ),
    "hetionet-core": Recipe(
        klar=KlarSettings(fan_out=16, cubic_weight=0.002, self_dropout=0.3),
        klar_schedule=Schedule(steps=900, batch_size=8192, steps_per_check=300),
        mucos=_DENSE_MUCOS,
        mucos_schedule=replace(_MUCOS_SCHEDULE, steps=1500),
        complex=ComplexSettings(cubic_weight=0.02, learning_rate=0.1),
    ),
    "pharmkg": Recipe(
        klar=KlarSettings(width=256, fan_out=20, cubic_weight=0.003, self_dropout=0.2, embedding_rate=0.04),
        klar_schedule=Schedule(steps=620, batch_size=4096),
        mucos=_DENSE_MUCOS,
        mucos_schedule=replace(_MUCOS_SCHEDULE, steps=2000),
        complex=ComplexSettings(cubic_weight=0.015),
    ),
    "dtinet": Recipe(
        klar=KlarSettings(shared_negatives=512),
        klar_schedule=Schedule(steps=400, batch_size=4096, focus=20),
        mucos=_DENSE_MUCOS,
        mucos_schedule=replace(_MUCOS_SCHEDULE, steps=500, focus=100),
        complex_schedule=Schedule(steps=600, batch_size=2000, focus=20, steps_per_check=200),
    ),
    "kegg50k": Recipe(
        klar=KlarSettings(
            cubic_weight=0.025, self_dropout=0.5, dropout=0.2, embedding_rate=0.03, learning_rate=0.001
        ),
        klar_schedule=Schedule(steps=800, batch_size=8192),
        mucos=MucosSettings(penalty=0.1),
        mucos_schedule=replace(_MUCOS_SCHEDULE, steps=4500),
        complex=ComplexSettings(cubic_weight=0.1, shared_negatives=3000),
        complex_schedule=Schedule(steps=1000, batch_size=2000, steps_per_check=250),
    ),
}
_PAPER_MUCOS = MucosSettings(
    bert="google-bert/bert-base-uncased",
    word_pieces=True,
    filtered_loss=False,
    sibling_share=0,
    pair_share=1,
    self_dropout=0,
    dropout=0.1,
    penalty=0,
    embedding_rate=5e-5,
    learning_rate=5e-5,
    adam_beta2=0.999,
)


def _sized_for(graph: Graph) -> Recipe:
    """For a graph that nothing was tuned on: the settings of the built-in graphs that it is most like."""
    edges, entities = len(graph.training.edges), len(graph.entities)
    recipe = Recipe(klar=KlarSettings(cubic_weight=0.008, self_dropout=0.5))
    if edges > _DENSE * entities:
        recipe = replace(recipe, klar=replace(recipe.klar, fan_out=16), mucos=_DENSE_MUCOS)
    klar_steps, mucos_steps = min(max(edges // 300, 300), 2000), min(max(edges // 16, 200), 3000)

    # Past the size of hetionet, each query costs more, so fewer are used to fit and to check.
    def scaled(pair: tuple[int, int]) -> tuple[int, int]:
        return within_budget(graph, pair[0], fewest=32), within_budget(graph, pair[1], fewest=32)

    def timed(schedule: Schedule, steps: int) -> Schedule:
        links = within_budget(graph, schedule.validation_links, fewest=200)
        return replace(schedule, steps=steps, steps_per_check=steps // 6, validation_links=links)

    return replace(
        recipe,
        klar_schedule=timed(recipe.klar_schedule, klar_steps),
        mucos=replace(recipe.mucos, max_rivals=50_000),
        mucos_schedule=timed(replace(recipe.mucos_schedule, focus=3), mucos_steps),
        complex_schedule=timed(recipe.complex_schedule, klar_steps),
        paths=replace(recipe.paths, fitted_links=scaled(recipe.paths.fitted_links)),
        blend=replace(recipe.blend, queries=scaled(recipe.blend.queries)),
    )


def preset_for(preset: str, graph: Graph, source: GraphSource) -> Recipe:
    """A graph that extends a built-in one has that one's settings."""
    recipe = _BY_GRAPH.get(source.extends or source.name) or (
        _sized_for(graph) if source.imported else Recipe()
    )
    if preset == "cpu":
        return recipe
    if preset == "paper":
        paper = KlarSettings(
            text_encoder="Qwen/Qwen3-Embedding-0.6B", text_width=1024, loss="margin", cubic_weight=0
        )
        return replace(
            recipe,
            klar=paper,
            klar_schedule=replace(recipe.klar_schedule, focus=1),
            mucos=_PAPER_MUCOS,
            mucos_schedule=replace(
                _MUCOS_SCHEDULE, batch_size=16, steps_per_check=5000, validation_links=500
            ),
            mucos_epochs=50,
        )
    raise UserError(f"There is no preset called {preset!r}. The presets are cpu and paper.")
