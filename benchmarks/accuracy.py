"""Train and test the models on a graph, over several seeds or splits.

Usage: python -m benchmarks.accuracy GRAPH [--seeds N | --splits N] [--help]
"""

from dataclasses import replace
from typing import Annotated

import numpy as np
import typer

from kg_core.degree import DegreeRanker
from kg_core.evaluation import Metrics, by_question, slices_of, summarise
from kg_core.graph import Graph, Part
from kg_core.ranks import link_ranks
from kg_core.splits import split_edges
from klar_explorer.cli.printing import with_interval
from klar_explorer.models.checkpoints import find_checkpoint
from klar_explorer.models.model import Model
from klar_explorer.models.store import ModelStore
from klar_explorer.terminal import print_table, progress_bars
from klar_explorer.training.plan import Plan, plan_training
from klar_explorer.training.trainer import fit_model, train

POOLED_BELOW = 500  # test links

Run = dict[str, Model]


def main(
    graph: str,
    seeds: Annotated[int, typer.Option(min=1, help="Runs on the one split, with seeds 0, 1, …")] = 1,
    splits: Annotated[int, typer.Option(min=1, help="Runs to pool small questions over.")] = 1,
    models: Annotated[
        str, typer.Option(help="In the order of training.")
    ] = "complex,klar,mucos,paths,consensus",
    steps: Annotated[
        int | None, typer.Option(min=1, help="KLaR's and MuCoS's steps on the further splits.")
    ] = None,
    resume: Annotated[bool, typer.Option("--resume", help="Keep the seeds that are already done.")] = False,
) -> None:
    plan = replace(plan_training(graph), models=tuple(models.split(",")))
    names = ["degree", *plan.models]
    runs = [run(replace(plan, seed=seed), resume=resume) for seed in range(seeds)]
    print_runs(runs, names)
    if splits > 1:
        if steps:
            klar, mucos = (
                replace(own, steps=steps) for own in (plan.recipe.klar_schedule, plan.recipe.mucos_schedule)
            )
            plan = replace(plan, recipe=replace(plan.recipe, klar_schedule=klar, mucos_schedule=mucos))
        further = [fit_on_split(plan, split) for split in range(1, splits)]
        print_pooled([runs[0], *further], names)


def run(plan: Plan, *, resume: bool) -> Run:
    """The models are saved under a name of their own, so that none in use is replaced."""
    name = f"benchmark-{plan.graph.name}-seed{plan.seed}"
    graph = replace(plan.graph, name=name)
    missing = tuple(model for model in plan.models if not (resume and find_checkpoint(name, model)))
    with progress_bars() as progress:
        train(replace(plan, graph=graph, models=missing), progress=progress)
    store = ModelStore(graph, plan.device)
    return {model: store.get(model) for model in ("degree", *plan.models)}


def small_relations(graph: Graph) -> list[int]:
    """Those of the questions that have too few test links to be judged on one split."""
    tested = np.bincount(graph.part(Part.TEST)[:, 1], minlength=len(graph.relations))
    topics = [graph.relations_of(topic) for topic in graph.topics]
    return [relation for topic in topics if tested[topic].sum() < POOLED_BELOW for relation in topic]


def fit_on_split(plan: Plan, split: int) -> Run:
    """Only the small relations are split anew, so most walks keep their cached embeddings."""
    graph = plan.graph
    anew = np.isin(graph.edges[:, 1], small_relations(graph))
    graph = replace(graph, parts=np.where(anew, split_edges(graph.edges, seed=split), graph.parts))
    models = {"degree": Model("degree", graph, DegreeRanker())}
    for name in plan.models:
        with progress_bars() as progress:
            models[name] = fit_model(name, replace(plan, graph=graph), models, progress)[1]
    return models


def print_runs(runs: list[Run], names: list[str]) -> None:
    def metrics(models: Run, name: str) -> Metrics:
        record = models[names[1] if name == "degree" else name].record
        assert record is not None
        return record.metrics[name]

    def cell(pieces: list[Metrics]) -> str:
        values = [piece["mrr"] for piece in pieces]
        if len(values) == 1:
            return with_interval(pieces[0], "mrr")
        return f"{np.mean(values):.3f} ± {np.std(values, ddof=1):.3f}"

    measured = [[slices_of(metrics(models, name)) for models in runs] for name in names]
    rows = [
        [label, *(cell([own[label] for own in by_seed]) for by_seed in measured)]
        for label in measured[0][0]
        if all(label in own for by_seed in measured for own in by_seed)  # a resumed run may have fewer
    ]
    records = [runs[0][name].record for name in names]
    rows.append(["seconds to train", *(f"{own.seconds['training']:.0f}" if own else "" for own in records)])
    spread = "95% interval" if len(runs) == 1 else f"standard deviation over {len(runs)} seeds"
    print_table(["", *names], rows, title=f"Test MRR, with its {spread}")


def print_pooled(runs: list[Run], names: list[str]) -> None:
    graphs = [models["degree"].graph for models in runs]
    tests = [graph.part(Part.TEST) for graph in graphs]
    links = [test[np.isin(test[:, 1], small_relations(graphs[0]))] for test in tests]
    queries = np.concatenate([graph.both_ways(own) for graph, own in zip(graphs, links, strict=True)])
    ranks = [
        np.concatenate(
            [
                link_ranks(models[name].ranker, graph, own).ravel()
                for models, graph, own in zip(runs, graphs, links, strict=True)
            ]
        )
        for name in names
    ]
    rows = [
        [
            label,
            asked.sum(),
            *(with_interval(summarise(own[asked], queries[asked, 0]), "mrr") for own in ranks),
        ]
        for label, asked in by_question(graphs[0], queries).items()
        if asked.any()
    ]
    print_table(["", "links", *names], rows, title=f"Test MRR, pooled over {len(runs)} splits")


if __name__ == "__main__":
    typer.run(main)
