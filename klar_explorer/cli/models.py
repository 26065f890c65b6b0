"""The commands that train and measure models."""

import json
from typing import Annotated

import typer

from klar_explorer.cli.options import (
    AsJson,
    Device,
    GraphName,
    ModelName,
)


def train(
    graph: GraphName,
    model: Annotated[
        str | None, typer.Option(help="Train only this. By default: klar, mucos, paths and their consensus.")
    ] = None,
    preset: Annotated[
        str, typer.Option(help="cpu, or paper for the papers' own, far slower, settings.")
    ] = "cpu",
    seed: Annotated[int, typer.Option(min=0, max=2**32 - 1)] = 0,
    epochs: Annotated[
        int | None, typer.Option(min=1, help="Passes over the training links, at most.")
    ] = None,
    device: Device = None,
    text_encoder: Annotated[
        str | None, typer.Option(help="A Hugging Face model's name, or its folder.")
    ] = None,
    bert: Annotated[
        str | None, typer.Option(help="The BERT that MuCoS starts from, by name or folder.")
    ] = None,
    unsampled: Annotated[
        bool, typer.Option("--unsampled", help="Give MuCoS whole contexts, as its forerunner CAB-KGC has.")
    ] = False,
    resume: Annotated[bool, typer.Option("--resume", help="Go on with a run that was stopped.")] = False,
) -> None:
    """Train the models, measure them on held-out links, and use them from now on."""
    from klar_explorer.cli.printing import describe_protocol
    from klar_explorer.models.checkpoints import trained_path
    from klar_explorer.terminal import notify, progress_bars
    from klar_explorer.training.fitting import expected_mucos_time
    from klar_explorer.training.plan import plan_training
    from klar_explorer.training.trainer import train as run

    plan = plan_training(
        graph,
        model=model,
        preset=preset,
        seed=seed,
        epochs=epochs,
        device=device,
        text_encoder=text_encoder,
        bert=bert,
        sampled=not unsampled,
    )
    notify(str(plan))
    if preset == "paper" and "mucos" in plan.models:
        notify(f"{expected_mucos_time(plan)} --epochs shortens that, and Ctrl+C stops it.")
    with progress_bars() as progress:
        records = run(plan, resume=resume, progress=progress)
    for name, record in records.items():
        own, degree = record.metrics[name], record.metrics["degree"]
        print(f"{name}: test MRR {own['mrr']:.3f}, against {degree['mrr']:.3f} for popularity alone")
        print(f"  ({describe_protocol(own)})")
        seconds = sum(record.seconds.values())
        print(f"  Saved {record.label} as {trained_path(graph, name)} after {seconds:.0f} s")


def evaluate(
    graph: GraphName,
    model: ModelName = None,
    task: Annotated[
        str,
        typer.Option(
            help="tail, to predict a link's other end, or relation, for mucos to predict its relation."
        ),
    ] = "tail",
    unfiltered: Annotated[
        bool, typer.Option("--unfiltered", help="Count other known answers against a link.")
    ] = False,
    sample: Annotated[
        int | None,
        typer.Option(
            min=1, help="Test links to draw. By default 5,000 for consensus, mucos and paths, or else all."
        ),
    ] = None,
    candidates: Annotated[
        int | None, typer.Option(min=2, help="Rank each link among only this many, such as 50, 100 or 200.")
    ] = None,
    as_json: AsJson = False,
    device: Device = None,
) -> None:
    """Rank the test links, from both ends, among all entities."""
    from klar_explorer import Explorer
    from klar_explorer.cli.printing import describe_protocol, print_metrics
    from klar_explorer.terminal import progress_bars

    explorer = Explorer.open(graph, device=device)
    with progress_bars() as progress:
        metrics = explorer.evaluate(
            model=model,
            task=task,
            sample=sample,
            filtered=not unfiltered,
            candidates=candidates,
            progress=progress,
        )
    if as_json:
        print(json.dumps(metrics, indent=2))
    else:
        title = f"{metrics['model']} on {graph}: {describe_protocol(metrics)}. {explorer.source.caveat}"
        print_metrics(metrics, title=title)


def quality(graph: GraphName, model: ModelName = None, as_json: AsJson = False) -> None:
    """Show what a checkpoint records: results beside the baselines, curves, settings and sources."""
    from klar_explorer import Explorer
    from klar_explorer.cli.printing import print_quality

    found = Explorer.open(graph).quality(model=model)
    if as_json:
        print(json.dumps(found.to_dict(), indent=2))
    else:
        print_quality(found)
