"""The settings that `klar train` uses, chosen on validation links."""

from dataclasses import replace

from kg_core.errors import UserError
from kg_core.training import Schedule
from klar_core.settings import KlarSettings

_DEFAULT = KlarSettings(), Schedule(steps=1000, batch_size=8192, focus=3)
# A sparse graph is soon learned by heart and needs more regularisation; a dense one needs more neighbours.
_BY_GRAPH = {
    "starter": (
        KlarSettings(cubic_weight=0.008, self_dropout=0.5),
        Schedule(steps=700, batch_size=8192, focus=3),
    ),
    "hetionet": (
        KlarSettings(fan_out=16, cubic_weight=0.008, self_dropout=0.5),
        Schedule(steps=1600, batch_size=8192, focus=3, steps_per_check=200),
    ),
    "pharmkg": (
        KlarSettings(width=256, fan_out=20, cubic_weight=0.003, self_dropout=0.2, embedding_rate=0.04),
        Schedule(steps=620, batch_size=4096),
    ),
    "kegg50k": (
        KlarSettings(
            cubic_weight=0.025, self_dropout=0.5, dropout=0.2, embedding_rate=0.03, learning_rate=0.001
        ),
        Schedule(steps=800, batch_size=8192),
    ),
}


def preset_for(preset: str, graph_name: str) -> tuple[KlarSettings, Schedule]:
    settings, schedule = _BY_GRAPH.get(graph_name, _DEFAULT)
    if preset == "cpu":
        return settings, schedule
    if preset == "paper":
        paper = KlarSettings(
            text_encoder="Qwen/Qwen3-Embedding-0.6B", text_width=1024, loss="margin", cubic_weight=0
        )
        return paper, replace(schedule, focus=1)
    raise UserError(f"There is no preset called {preset!r}. The presets are cpu and paper.")
