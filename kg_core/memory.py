"""Copes with a GPU that runs out of memory."""

from collections.abc import Callable, Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from typing import TypeVar

from kg_core.errors import UserError

_Result = TypeVar("_Result")


@dataclass
class BatchLimit:
    """A batch size that halves whenever the device runs out of memory, and then stays that small."""

    size: int

    def attempt(self, work: Callable[[int], _Result]) -> _Result:
        """`work` is given the size, and must be safe to start again."""
        while True:
            try:
                return work(self.size)
            except RuntimeError as error:
                if self.size == 1 or not _out_of_memory(error):
                    raise
            self.size = (self.size + 1) // 2

    def over(self, count: int, work: Callable[[slice], _Result]) -> Iterator[_Result]:
        """`work` on each batch of `count` rows in turn."""
        start = 0

        def batch(size: int) -> _Result:
            return work(slice(start, min(start + size, count)))

        while start < count:
            yield self.attempt(batch)
            start += self.size


@contextmanager
def naming_lack_of_memory() -> Iterator[None]:
    """For what no smaller batch can mend, such as weights that do not fit."""
    try:
        yield
    except RuntimeError as error:
        if not _out_of_memory(error):
            raise
        raise UserError(
            "The GPU has too little free memory for this model. Close what else uses it, or run on the cpu "
            "device."
        ) from error


def _out_of_memory(error: RuntimeError) -> bool:
    return "out of memory" in str(error)  # MPS does not raise torch.OutOfMemoryError
