"""Trained models on disk: the user's own, or else those shipped with the package."""

from dataclasses import asdict, dataclass, fields
from pathlib import Path
from typing import Any

from kg_core.archive import ArchiveError, Arrays, digest_of, read_archive, read_record, write_archive
from kg_core.errors import UserError
from kg_core.graph import Graph
from kg_core.locations import BUNDLE, home

FORMAT_VERSION = 3
TRAINED_MODELS = ("consensus", "klar", "mucos", "paths", "complex")
FINISHED = "finished"  # the folder of a run whose checkpoints are being moved into place
SHIPPED = BUNDLE / "checkpoints"
# What each earlier format's record lacks.
_ADDED_SINCE: dict[int, dict[str, Any]] = {
    1: {"model": "klar", "parts": {}, "insight_digest": ""},
    2: {"insight_digest": ""},
    FORMAT_VERSION: {},
}
INSIGHT = "insight."  # starts the names of arrays that explain the model and have no part in its scores


class NotTrainedError(UserError):
    """The graph has no such model yet."""


@dataclass(frozen=True, kw_only=True)
class Record:
    """What a checkpoint says of itself. It holds no edges and no names."""

    model: str
    graph: str
    fingerprint: str
    digest: str  # of the arrays that score
    insight_digest: str  # of the rest; empty if there are none
    parts: dict[str, str]  # the digests of the other checkpoints that it is served with, by model
    preset: str
    seed: int
    settings: dict[str, Any]
    schedule: dict[str, Any]
    history: list[dict[str, float]]
    metrics: dict[str, dict[str, Any]]  # on the test split, by model: these very weights, and the baseline
    device: str
    seconds: dict[str, float]

    @property
    def label(self) -> str:
        # The prefix keeps a spreadsheet from reading a digest such as 12e45678 as a number.
        return f"{self.model}-{self.digest[:8]}"


def digest_arrays(arrays: Arrays, *, insight: bool = False) -> str:
    chosen = {name: array for name, array in arrays.items() if name.startswith(INSIGHT) == insight}
    return digest_of(chosen) if chosen else ""


def models_folder(graph_name: str) -> Path:
    return home() / "models" / graph_name


def trained_path(graph_name: str, model: str) -> Path:
    return models_folder(graph_name) / f"{model}.safetensors"


def shipped_path(graph_name: str, model: str) -> Path:
    return SHIPPED / graph_name / f"{model}.safetensors"


def find_checkpoint(graph_name: str, model: str) -> Path | None:
    own = trained_path(graph_name, model)
    places = (own.parent / FINISHED / own.name, own, shipped_path(graph_name, model))
    return next((path for path in places if path.is_file()), None)


def fits(graph: Graph, model: str) -> bool:
    """Whether there is a checkpoint for these very edges."""
    path = find_checkpoint(graph.name, model)
    try:
        return path is not None and read_record(path).get("fingerprint") == graph.fingerprint
    except ArchiveError:
        return False


def save_checkpoint(path: Path, arrays: Arrays, record: Record) -> None:
    write_archive(path, arrays, {"format_version": FORMAT_VERSION, **asdict(record)})


def load_checkpoint(path: Path, graph: Graph, model: str) -> tuple[Arrays, Record]:
    """Refuses a checkpoint that is damaged, from a later release, of another model, or of other edges."""
    arrays, stored = read_archive(path)
    retrain = f"Run `klar train {graph.name} --model {model}` to replace it."
    if (version := stored.pop("format_version", 0)) not in _ADDED_SINCE:
        raise UserError(f"{path} is not in a format that this release reads. Upgrade KLaR Explorer.")
    stored = _ADDED_SINCE[version] | stored
    if (
        set(stored) != {field.name for field in fields(Record)}
        or stored["digest"] != digest_arrays(arrays)
        or stored["insight_digest"] != digest_arrays(arrays, insight=True)
    ):
        raise UserError(f"{path} is damaged. {retrain}")
    if stored["model"] != model:
        raise UserError(f"{path} holds a {stored['model']} model. {retrain}")
    if stored["fingerprint"] != graph.fingerprint:
        raise NotTrainedError(
            f"{path} was trained on other edges than this copy of {graph.name} has. {retrain}"
        )
    return arrays, Record(**stored)
