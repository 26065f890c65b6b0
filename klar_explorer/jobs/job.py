"""Long work in a process of its own, which outlives the page that started it.

A job is a folder under KLAR_HOME, named after its request. Its process holds the lock for as long as it runs.
"""

import hashlib
import json
import os
import subprocess
import sys
import time
from collections.abc import Callable, Mapping
from dataclasses import asdict, dataclass
from pathlib import Path
from typing import Any, Literal

from filelock import FileLock, Timeout

from kg_core.archive import replacing
from kg_core.errors import UserError
from kg_core.locations import home
from kg_core.progress import Progress

_SECONDS_BETWEEN_REPORTS = 0.5
_SECONDS_TO_START = 20


@dataclass(frozen=True)
class JobState:
    phase: Literal["new", "running", "done", "failed", "cancelled"]
    message: str = ""  # the stage, or what went wrong
    share: float = 0.0  # of the stage
    seconds_left: float | None = None  # likewise
    result: Any = None


class _CancelledError(Exception):
    pass


@dataclass(frozen=True)
class Job:
    folder: Path

    @classmethod
    def of(cls, request: Mapping[str, Any]) -> "Job":
        return cls(home() / "jobs" / hashlib.sha256(json.dumps(request).encode()).hexdigest()[:16])

    def start(self, module: str, request: Mapping[str, Any]) -> None:
        """Runs `python -m module FOLDER`, which should call `run`. Nothing happens if it is running."""
        if self.state().phase == "running":
            return
        self._write("request.json", request)
        for stale in ("state.json", "cancel"):
            (self.folder / stale).unlink(missing_ok=True)
        with (self.folder / "log.txt").open("w") as log:
            process = subprocess.Popen(
                [sys.executable, "-m", module, self.folder],
                stdin=subprocess.DEVNULL,
                stdout=log,
                stderr=log,
                start_new_session=True,
            )
        deadline = time.monotonic() + _SECONDS_TO_START
        while self.state().phase == "new":
            if process.poll() or time.monotonic() > deadline:
                raise UserError(f"The run did not start. See {self.folder / 'log.txt'}.")
            time.sleep(0.05)

    def cancel(self) -> None:
        """It stops at its next step."""
        (self.folder / "cancel").touch()

    @property
    def cancelled(self) -> bool:
        return (self.folder / "cancel").exists()

    def state(self) -> JobState:
        if not (self.folder / "state.json").is_file():
            return JobState("new")
        try:
            with FileLock(self.folder / "lock", timeout=0.1):
                if (state := self._read_state()).phase == "running":
                    return JobState("failed", f"The run stopped unexpectedly. See {self.folder / 'log.txt'}.")
                return state
        except Timeout:
            return self._read_state()

    def run(self, work: Callable[[Any, Progress], Any]) -> None:
        """In the job's process. `work` takes the request, and returns what JSON can hold."""
        reported = 0.0
        beginnings: dict[str, tuple[float, int]] = {}

        def report(stage: str, done: int, total: int, note: str = "") -> None:
            nonlocal reported
            if self.cancelled:
                raise _CancelledError
            now = time.monotonic()
            began, done_then = beginnings.setdefault(stage, (now, done))
            if now - reported > _SECONDS_BETWEEN_REPORTS:
                left = (now - began) / (done - done_then) * (total - done) if done > done_then else None
                message = ", ".join(filter(None, [stage, note]))
                self._write("state.json", asdict(JobState("running", message, done / total, left)))
                reported = now

        if hasattr(os, "nice"):
            os.nice(10)  # the app comes first
        with FileLock(self.folder / "lock", timeout=2):
            try:
                report("Starting", 0, 1)
                request = json.loads((self.folder / "request.json").read_text())
                end = JobState("done", result=work(request, report))
            except _CancelledError:
                end = JobState("cancelled")
            except (UserError, OSError) as error:
                end = JobState("failed", str(error))
            self._write("state.json", asdict(end))

    def _read_state(self) -> JobState:
        return JobState(**json.loads((self.folder / "state.json").read_text()))

    def _write(self, name: str, content: Mapping[str, Any]) -> None:
        with replacing(self.folder / name) as scratch:
            scratch.write_text(json.dumps(content))
