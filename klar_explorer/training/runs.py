"""An unfinished training run's folder. Its models come into use all at once, when the last is done."""

import hashlib
import json
import shutil
from dataclasses import asdict
from pathlib import Path
from typing import Any

from kg_core.archive import ArchiveError, read_record, remove_scratch, replacing
from kg_core.errors import UserError
from klar_explorer.models.checkpoints import FINISHED, models_folder
from klar_explorer.training.plan import Plan


class Run:
    def __init__(self, graph_name: str) -> None:
        self._models = models_folder(graph_name)
        self.folder = self._models / "unfinished"

    def checkpoint(self, model: str) -> Path:
        return self.folder / f"{model}.safetensors"

    def snapshot(self, model: str) -> Path:
        return self.folder / f"{model}.snapshot"

    @property
    def models(self) -> list[str]:
        """Those that it set out to train; empty if there is no unfinished run."""
        return self._plan().get("models", [])

    def histories(self) -> dict[str, list[dict[str, float]]]:
        """The validation checks so far, by model."""
        found = {}
        for model in self.models:
            for path in (self.snapshot(model), self.checkpoint(model)):
                try:
                    found[model] = read_record(path)["history"]
                except (OSError, ArchiveError):
                    continue  # not there yet, or just moved on
        return {model: history for model, history in found.items() if history}

    def begin(self, plan: Plan, *, resume: bool) -> None:
        """Only under the graph's lock."""
        self._move_finished()
        described = [plan.graph.fingerprint, plan.models, asdict(plan.recipe), plan.seed, plan.device.type]
        digest = hashlib.sha256(json.dumps(described).encode()).hexdigest()
        if resume and self.models:
            if self._plan()["digest"] != digest:
                raise UserError(
                    f"The unfinished run on {plan.graph.name} had other options, or the graph has changed. "
                    "Give the same options as then, or leave out --resume to start again."
                )
            for model in plan.models:
                remove_scratch(self.snapshot(model))
            return
        # The plan goes first, so that a half-emptied folder is never resumed.
        (self.folder / "plan.json").unlink(missing_ok=True)
        shutil.rmtree(self.folder, ignore_errors=True)
        with replacing(self.folder / "plan.json") as scratch:
            scratch.write_text(json.dumps({"digest": digest, "models": plan.models}))

    def finish(self) -> None:
        """One rename decides it, since checkpoints are looked for in the renamed folder first."""
        self.folder.replace(self._models / FINISHED)
        self._move_finished()

    def _move_finished(self) -> None:
        for path in (self._models / FINISHED).glob("*.safetensors"):
            path.replace(self._models / path.name)
        shutil.rmtree(self._models / FINISHED, ignore_errors=True)

    def _plan(self) -> dict[str, Any]:
        try:
            return dict(json.loads((self.folder / "plan.json").read_text()))
        except FileNotFoundError:
            return {}
