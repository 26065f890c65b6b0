"""A race's outcome, and the clock."""

import time
from collections.abc import Callable, Iterable
from dataclasses import dataclass
from statistics import median
from typing import Any

import torch


@dataclass(frozen=True)
class Result:
    work: str
    ours: float
    peer: float
    unit: str
    goal: float  # the least that peer / ours should be
    check: str = ""  # shows that both did the same work
    peer_finished: bool = True

    def cells(self) -> list[str]:
        ratio, over = self.peer / self.ours, "" if self.peer_finished else "over "
        verdict = "met" if ratio >= self.goal else "missed" if self.peer_finished else "not shown"
        return [
            self.work,
            f"{self.ours:,.4g} {self.unit}",
            f"{over}{self.peer:,.4g} {self.unit}",
            f"{over}{ratio:,.2f}",
            f"{self.goal:g}: {verdict}",
            self.check,
        ]


def now(device: torch.device) -> float:
    """Once the device has finished its work."""
    torch.get_device_module(device).synchronize()
    return time.perf_counter()


def median_seconds(work: Callable[[Any], object], inputs: Iterable[Any], device: torch.device) -> float:
    """The first input only warms caches up."""
    seconds = []
    for item in inputs:
        start = now(device)
        work(item)
        seconds.append(now(device) - start)
    return median(seconds[1:])
