"""One file of named arrays and a JSON record: safetensors, never pickle, written atomically."""

import json
import os
import uuid
from collections.abc import Iterator, Mapping
from contextlib import contextmanager
from pathlib import Path
from typing import Any

import numpy as np
from numpy.typing import NDArray
from safetensors import SafetensorError, safe_open
from safetensors.numpy import save

from kg_core.errors import UserError

Arrays = Mapping[str, NDArray[Any]]


class ArchiveError(UserError):
    """The file is cut off, damaged or of another kind."""


@contextmanager
def replacing(path: Path) -> Iterator[Path]:
    """A scratch path that takes the place of `path` only once it is wholly written."""
    path.parent.mkdir(parents=True, exist_ok=True)
    scratch = path.with_name(f".{uuid.uuid4().hex}.tmp")
    try:
        yield scratch
        with scratch.open("rb+") as written:
            os.fsync(written.fileno())
        scratch.replace(path)
    finally:
        scratch.unlink(missing_ok=True)


def write_archive(path: Path, arrays: Arrays, record: Mapping[str, Any]) -> None:
    contiguous = {name: np.ascontiguousarray(array) for name, array in arrays.items()}
    with replacing(path) as scratch:
        scratch.write_bytes(save(contiguous, metadata={"record": json.dumps(record)}))


def read_archive(path: Path) -> tuple[Arrays, dict[str, Any]]:
    try:
        with safe_open(path, framework="numpy") as file:
            names = file.keys()
            return {name: file.get_tensor(name) for name in names}, json.loads(file.metadata()["record"])
    except (SafetensorError, ValueError, KeyError, TypeError) as error:
        raise ArchiveError(f"{path} is cut off or damaged ({error}).") from error
