"""How long jobs tell a terminal or a page where they are."""

from typing import Protocol


class Progress(Protocol):
    def __call__(self, stage: str, done: int, total: int, note: str = "") -> None: ...


def silent(stage: str, done: int, total: int, note: str = "") -> None:
    """The Progress that reports nothing."""


def labelled(progress: Progress, label: str) -> Progress:
    def report(stage: str, done: int, total: int, note: str = "") -> None:
        progress(f"{label}: {stage}", done, total, note)

    return report
