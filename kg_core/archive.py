"""One file of named arrays and a JSON record: safetensors, never pickle, written atomically."""

import hashlib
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
from safetensors.numpy import save_file

from kg_core.errors import UserError

Arrays = Mapping[str, NDArray[Any]]


class ArchiveError(UserError):
    """The file is cut off, damaged or of another kind."""


@contextmanager
def replacing(path: Path) -> Iterator[Path]:
    """A scratch path that takes the place of `path` only once it is wholly written."""
    path.parent.mkdir(parents=True, exist_ok=True)
    scratch = path.with_name(f".{path.name}.{uuid.uuid4().hex}.tmp")
    try:
        yield scratch
        with scratch.open("rb+") as written:
            os.fsync(written.fileno())
        scratch.replace(path)
    finally:
        scratch.unlink(missing_ok=True)


def remove_scratch(path: Path) -> None:
    """What a killed writer of `path` left behind. Only for whoever holds its lock."""
    for scratch in path.parent.glob(f".{path.name}.*.tmp"):
        scratch.unlink()


def write_archive(path: Path, arrays: Arrays, record: Mapping[str, Any]) -> None:
    contiguous = {name: np.ascontiguousarray(array) for name, array in arrays.items()}
    with replacing(path) as scratch:
        try:
            save_file(contiguous, scratch, metadata={"record": json.dumps(record)})
        except SafetensorError as error:
            raise OSError(f"{path} could not be written: {error}") from error


def read_archive(path: Path) -> tuple[Arrays, dict[str, Any]]:
    with _opened(path) as (file, record):
        names = file.keys()
        return {name: file.get_tensor(name) for name in names}, record


def read_record(path: Path) -> dict[str, Any]:
    with _opened(path) as (_, record):
        return record


def digest_of(arrays: Arrays) -> str:
    digest = hashlib.sha256()
    for name in sorted(arrays):
        digest.update(name.encode())
        digest.update(np.ascontiguousarray(arrays[name]).data)
    return digest.hexdigest()


@contextmanager
def _opened(path: Path) -> Iterator[tuple[Any, dict[str, Any]]]:
    try:
        with safe_open(path, framework="numpy") as file:
            yield file, dict(json.loads(file.metadata()["record"]))
    except (SafetensorError, ValueError, KeyError, TypeError) as error:
        raise ArchiveError(f"{path} is cut off or damaged ({error}).") from error


def with_prefix(arrays: Arrays, prefix: str) -> Arrays:
    """The arrays whose names start with `prefix`, under the rest of their names."""
    return {name.removeprefix(prefix): array for name, array in arrays.items() if name.startswith(prefix)}
