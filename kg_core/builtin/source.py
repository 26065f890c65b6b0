"""What the catalogue knows of a built-in graph before it is loaded."""

from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass, field
from pathlib import Path

from kg_core.graph import Graph
from kg_core.locations import data_path


@dataclass(frozen=True)
class RemoteFile:
    path: str  # <graph>/<file>, under KLAR_DATA or the downloads folder
    url: str
    sha256: str | None
    unless: str | None = None  # a file whose presence makes this one unnecessary

    @property
    def local(self) -> Path:
        return data_path(self.path)

    @property
    def missing(self) -> bool:
        return not self.local.is_file() and not (self.unless and data_path(self.unless).is_file())


@dataclass(frozen=True)
class GraphSource:
    name: str
    summary: str
    credit: str
    terms: str
    build: Callable[[], Graph]
    example: str  # the id that the page opens on
    files: Sequence[RemoteFile] = ()
    caveat: str = ""  # shown beside every ranking
    # Pairs of kinds that have edges but make no useful question, with the reason.
    not_offered: Mapping[frozenset[str], str] = field(default_factory=dict)
    origins: Mapping[str, str] = field(default_factory=dict)  # by relation, where the graph has several
    imported: bool = False
    extends: str = ""  # the graph that an imported one was added to

    def origin(self, code: str) -> str:
        """Where a relation's edges come from. An edge's own details may say more."""
        return self.origins.get(code, self.credit)

    def missing_files(self) -> list[RemoteFile]:
        return [file for file in self.files if file.missing]


def github_files(folder: str, base: str, checksums: Mapping[str, str | None]) -> dict[str, RemoteFile]:
    """Files that lie side by side in `<owner>/<repository>/<commit>/<path>`, by name."""
    return {
        name: RemoteFile(f"{folder}/{name}", f"https://raw.githubusercontent.com/{base}/{name}", sha256)
        for name, sha256 in checksums.items()
    }
