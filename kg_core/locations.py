"""Where files are read from and written to."""

import os
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

import platformdirs
from filelock import FileLock, Timeout

from kg_core.errors import UserError

_ROOT = Path(__file__).resolve().parent.parent
# A wheel keeps app.py, assets/ and checkpoints/ in a folder of their own; a checkout has them at its root.
BUNDLE = _ROOT / "klar_explorer_data" if (_ROOT / "klar_explorer_data").is_dir() else _ROOT
ASSETS = BUNDLE / "assets"


def home() -> Path:
    """The folder for downloads, caches and trained models."""
    return Path(os.environ.get("KLAR_HOME") or platformdirs.user_data_dir("klar-explorer")).expanduser()


@contextmanager
def exclusively(graph_name: str) -> Iterator[None]:
    """One import or training run on a graph at a time. The system frees the lock of one that is killed."""
    (home() / "locks").mkdir(parents=True, exist_ok=True)
    try:
        held = FileLock(home() / "locks" / graph_name.lower()).acquire(timeout=0)
    except Timeout:
        raise UserError(
            f"{graph_name} is being trained or imported already. Wait for that, or stop it."
        ) from None
    with held:
        yield


def download_path(file: str) -> Path:
    return home() / "downloads" / file


def data_path(file: str) -> Path:
    """The copy of `<graph>/<file>` in KLAR_DATA if there is one, or else where a download would put it."""
    if folder := os.environ.get("KLAR_DATA"):
        provided = Path(folder).expanduser() / file
        if provided.is_file():
            return provided
    return download_path(file)


def suffix_of(path: str | os.PathLike[str]) -> str:
    return Path(path).suffix.lower().removeprefix(".")
