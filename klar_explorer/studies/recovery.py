"""Hide and recover: retrain with no edge between a case study's proposed pairs, and rank them again."""

from dataclasses import replace

import numpy as np
import pandas as pd

from kg_core.edits import without_pairs
from kg_core.errors import UserError
from kg_core.progress import Progress, labelled, silent
from klar_explorer.models.consensus import CONSENSUS_PARTS
from klar_explorer.models.model import Model
from klar_explorer.models.store import HeldModels
from klar_explorer.studies.cases import CaseStudy, Module
from klar_explorer.training.plan import Plan, plan_training
from klar_explorer.training.trainer import fit_model
from klar_explorer.workbench import Workbench


def hide_and_recover(
    explorer: Workbench, module: Module, model: str, *, plan: Plan | None = None, progress: Progress = silent
) -> pd.DataFrame:
    """The proposed pairs' rows, with `removed`: the links that were hidden. No checkpoint is touched."""
    before = CaseStudy(explorer, module, "degree")
    plan = plan or plan_training(explorer.graph.name, model=model, device=str(explorer.device))
    proposed = before.table.query("role == 'proposed'")
    if not before.asked:
        raise UserError(
            f"{explorer.graph.name} can rank none of the proposed links. {before.matches.shortfall}"
        )
    plan = replace(plan, graph=without_pairs(explorer.graph, np.array(before.proposed)))
    models: dict[str, Model] = {}
    for name in (*CONSENSUS_PARTS, model) if model == "consensus" else (model,):
        models[name] = fit_model(name, plan, models, labelled(progress, name))[1]
    blind = Workbench(plan.graph, explorer.source, HeldModels(models), plan.device)
    pair = ["query_id", "candidate_id"]
    table = CaseStudy(blind, module).table.query("role != 'context'")
    removed = table[pair].merge(proposed, on=pair, how="left")["known_links"].fillna("")
    return (
        table.assign(known_links=removed.to_numpy())
        .rename(columns={"known_links": "removed"})
        .drop(columns="checkpoint")
        .reset_index(drop=True)
    )
