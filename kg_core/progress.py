"""How long jobs tell a terminal or a page where they are."""

from typing import Protocol

_TIME_UNITS = ((86400, "days"), (3600, "hours"), (60, "minutes"), (1, "seconds"))


class Progress(Protocol):
    def __call__(self, stage: str, done: int, total: int, note: str = "") -> None: ...


def silent(stage: str, done: int, total: int, note: str = "") -> None:
    """The Progress that reports nothing."""


def labelled(progress: Progress, label: str) -> Progress:
    def report(stage: str, done: int, total: int, note: str = "") -> None:
        progress(f"{label}: {stage}", done, total, note)

    return report


def in_words(seconds: float) -> str:
    """Such as "3 minutes"."""
    size, unit = next(pair for pair in _TIME_UNITS if seconds >= 2 * pair[0] or pair[0] == 1)
    return f"{seconds / size:.0f} {unit}"
