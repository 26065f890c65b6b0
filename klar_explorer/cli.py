"""The `klar` command. Each command imports what it needs, so that `--help` answers at once."""

import json
import sys
from pathlib import Path
from typing import Annotated

import typer

from kg_core.errors import UserError

cli = typer.Typer(
    help="Predict the links most likely missing from a biomedical knowledge graph.",
    no_args_is_help=True,
    add_completion=False,
    pretty_exceptions_enable=False,
    rich_markup_mode=None,
)

GraphName = Annotated[str, typer.Argument(metavar="GRAPH", help="A graph that `klar graphs` lists.")]
ModelName = Annotated[
    str | None,
    typer.Option(help="consensus (the default), klar, mucos, paths, or a baseline: complex or degree."),
]
Device = Annotated[str | None, typer.Option(help="cuda, mps or cpu. By default, the first that there is.")]
RelationCode = Annotated[str | None, typer.Option(help="Ask about this one relation, by its code.")]
Reverse = Annotated[bool, typer.Option("--reverse", help="Where either end fits, make the entity the tail.")]
OutFile = Annotated[Path | None, typer.Option(dir_okay=False, help="Write CSV to this file.")]
AsJson = Annotated[bool, typer.Option("--json", help="Write JSON.")]


@cli.command(context_settings={"allow_extra_args": True, "ignore_unknown_options": True})
def app(context: typer.Context) -> None:
    """Open the web app. Further options, such as --server.port 8600, go to Streamlit."""
    from streamlit.web import cli as streamlit

    from kg_core.locations import BUNDLE

    streamlit.main(["run", str(BUNDLE / "app.py"), *context.args], prog_name="streamlit")


@cli.command()
def graphs() -> None:
    """List the graphs, and whether each is downloaded and trained."""
    from kg_core.catalogue import SOURCES, is_installed
    from klar_explorer.checkpoints import TRAINED_MODELS, find_checkpoint
    from klar_explorer.terminal import print_table

    rows = [
        [
            name,
            "yes" if is_installed(name) else "no",
            ", ".join(model for model in TRAINED_MODELS if find_checkpoint(name, model)) or "no",
            source.summary,
        ]
        for name, source in SOURCES.items()
    ]
    print_table(["graph", "downloaded", "trained", "contents"], rows)


@cli.command()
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
) -> None:
    """Train the models, measure them on held-out links, and use them from now on."""
    from klar_explorer.checkpoints import trained_path
    from klar_explorer.fitting import expected_mucos_time
    from klar_explorer.plan import plan_training
    from klar_explorer.reports import describe_protocol
    from klar_explorer.terminal import notify, progress_bars
    from klar_explorer.training import train as run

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
        records = run(plan, progress=progress)
    for name, record in records.items():
        own, degree = record.metrics[name], record.metrics["degree"]
        print(f"{name}: test MRR {own['mrr']:.3f}, against {degree['mrr']:.3f} for popularity alone")
        print(f"  ({describe_protocol(own)})")
        seconds = sum(record.seconds.values())
        print(f"  Saved {record.label} as {trained_path(graph, name)} after {seconds:.0f} s")


@cli.command()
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
    from klar_explorer.reports import describe_protocol, print_metrics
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


@cli.command()
def predict(
    graph: GraphName,
    entities: Annotated[list[str], typer.Argument(metavar="ENTITY...", help="Names or ids.")],
    kind: Annotated[
        str | None, typer.Option(help="What to rank: disease, drug, gene or another type.")
    ] = None,
    relation: RelationCode = None,
    reverse: Reverse = False,
    model: ModelName = None,
    order: Annotated[str, typer.Option(help="score, or specific to take popularity out.")] = "score",
    hide: Annotated[str, typer.Option(help="known answers, anything linked, or none.")] = "known",
    top: Annotated[int, typer.Option(min=1, help="Candidates for each entity.")] = 50,
    compare: Annotated[
        bool, typer.Option("--compare", help="List each model's own rank, as the consensus always does.")
    ] = False,
    out: OutFile = None,
    device: Device = None,
) -> None:
    """Rank the candidates for each entity: a table in a terminal, CSV in a pipe."""
    import pandas as pd

    from klar_explorer import Explorer
    from klar_explorer.evidence import popularity_warning
    from klar_explorer.export import write_csv
    from klar_explorer.lookup import recommended_graph
    from klar_explorer.reports import ENRICHMENT_MEANING, print_predictions
    from klar_explorer.terminal import notify

    explorer = Explorer.open(graph, device=device)
    to_terminal = out is None and sys.stdout.isatty()
    tables, titles, remarks = [], [], [explorer.source.caveat, ENRICHMENT_MEANING]
    for entity in entities:
        ranking = explorer.rank(
            entity,
            kind=kind,
            relation=relation,
            reverse=reverse,
            model=model,
            hide=hide,
            order=order,
            compare=compare,
        )
        described = explorer.directory.describe(ranking.entity)
        tables.append(ranking.table(top))
        titles.append(f"{described}: {ranking.question.text} ({ranking.hidden_count} hidden)")
        if ranking.evidence.level != "some":
            covering = recommended_graph(explorer.graph.entities.names[ranking.entity], besides=graph)
            advice = "".join(f" The {sighting.graph} graph covers it." for sighting in covering)
            notify(f"Little to go on for {described}. {ranking.evidence.statement}.{advice}")
        remarks += [
            ranking.caveat,
            ranking.opinion_caveat,
            popularity_warning(ranking.model, ranking.entity, ranking.question),
        ]
    for remark in filter(None, dict.fromkeys(remarks)):
        notify(remark)
    if to_terminal:
        for table, title in zip(tables, titles, strict=True):
            print_predictions(table, title=title)
    else:
        write_csv(pd.concat(tables), out)


@cli.command()
def explain(
    graph: GraphName,
    entity: str,
    candidate: str,
    relation: RelationCode = None,
    reverse: Reverse = False,
    model: ModelName = None,
    as_json: AsJson = False,
    device: Device = None,
) -> None:
    """Show one pair's score by model, metapath and expert, with its paths and what each model read."""
    from klar_explorer import Explorer
    from klar_explorer.reports import print_explanation

    explanation = Explorer.open(graph, device=device).explain(
        entity, candidate, relation=relation, reverse=reverse, model=model
    )
    if as_json:
        print(json.dumps(explanation.to_dict(), indent=2))
    else:
        print_explanation(explanation)


@cli.command()
def relate(graph: GraphName, entity: str, other: str, out: OutFile = None, device: Device = None) -> None:
    """Rank the relations that could link two entities: a table in a terminal, CSV in a pipe."""
    from klar_explorer import Explorer
    from klar_explorer.export import write_csv
    from klar_explorer.relating import RELATING_MEANING, relating_track_record
    from klar_explorer.reports import print_relations
    from klar_explorer.terminal import notify

    explorer = Explorer.open(graph, device=device)
    table = explorer.relate(entity, other)
    notify(f"{RELATING_MEANING} {relating_track_record(explorer.model('mucos'))}")
    if out is None and sys.stdout.isatty():
        print_relations(table)
    else:
        write_csv(table, out)


def main() -> None:
    try:
        cli(prog_name="klar")
    except (UserError, OSError) as error:  # an OSError names its file: a missing folder, a full disk
        print(f"Error: {error}", file=sys.stderr)
        sys.exit(2)
