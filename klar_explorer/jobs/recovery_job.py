"""Hide and recover as a job: `python -m klar_explorer.jobs.recovery_job FOLDER`."""

import json
import sys
from pathlib import Path
from typing import Any

from kg_core.progress import Progress
from klar_explorer.jobs.job import Job


def work(request: Any, progress: Progress) -> Any:
    from klar_explorer.explorer import Explorer
    from klar_explorer.studies.cases import Module  # after the job has said that it runs: these take seconds

    explorer = Explorer.open(request["graph"], device=request["device"])
    module = Module(tuple(request["queries"]), tuple(request["members"]))
    table = explorer.hide_and_recover(module, model=request["model"], progress=progress)
    return json.loads(table.to_json(orient="records"))


if __name__ == "__main__":
    Job(Path(sys.argv[1])).run(work)
