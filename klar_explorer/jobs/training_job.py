"""Training as a job: `python -m klar_explorer.jobs.training_job FOLDER`."""

import sys
from pathlib import Path
from typing import Any

from kg_core.progress import Progress
from klar_explorer.jobs.job import Job


def work(request: Any, progress: Progress) -> Any:
    from klar_explorer.training.plan import (
        plan_training,  # after the job has said that it runs: these take seconds
    )
    from klar_explorer.training.trainer import train

    plan = plan_training(request["graph"], model=request["model"], device=request["device"])
    return [record.label for record in train(plan, resume=request["resume"], progress=progress).values()]


if __name__ == "__main__":
    Job(Path(sys.argv[1])).run(work)
