"""The commands that look into one pair, the experts or a case study."""

import json
from typing import Annotated

import typer

from kg_core.errors import UserError
from klar_explorer.cli.options import (
    AsJson,
    Device,
    GraphName,
    Kind,
    ModelName,
    OutFile,
    PictureFile,
    RelationCode,
    Reverse,
)


def explain(
    graph: GraphName,
    entity: str,
    candidate: str,
    relation: RelationCode = None,
    reverse: Reverse = False,
    model: ModelName = None,
    through: Annotated[str | None, typer.Option(help="List only the paths through this node.")] = None,
    picture: PictureFile = None,
    as_json: AsJson = False,
    device: Device = None,
) -> None:
    """Show one pair's score by model, metapath, path and expert, and then its context."""
    from klar_explorer import Explorer
    from klar_explorer.cli.printing import print_explanation

    explanation = Explorer.open(graph, device=device).explain(
        entity, candidate, relation=relation, reverse=reverse, model=model, through=through
    )
    if picture:
        explanation.picture().save(picture)
    if as_json:
        print(json.dumps(explanation.to_dict(), indent=2))
    else:
        print_explanation(explanation)


def relate(graph: GraphName, entity: str, other: str, out: OutFile = None, device: Device = None) -> None:
    """Rank the relations that could link two entities: a table in a terminal, CSV in a pipe."""
    from klar_explorer import Explorer
    from klar_explorer.cli.output import deliver
    from klar_explorer.explaining.relating import RELATING_MEANING, relating_track_record
    from klar_explorer.terminal import notify

    explorer = Explorer.open(graph, device=device)
    table = explorer.relate(entity, other)
    notify(f"{RELATING_MEANING} {relating_track_record(explorer.model('mucos'))}")
    deliver(table, out, "rank relation statement probability types_probability known")


def routing(
    graph: GraphName,
    entities: Annotated[list[str], typer.Argument(metavar="ENTITY...", help="Names or ids.")],
    kind: Kind = None,
    relation: RelationCode = None,
    reverse: Reverse = False,
    candidate: Annotated[
        str | None, typer.Option(help="Whose shares to give. By default, KLaR's best.")
    ] = None,
    out: OutFile = None,
    device: Device = None,
) -> None:
    """Show each of KLaR's experts for a query: its logit, weight, share and own picks."""
    import pandas as pd

    from klar_explorer import Explorer
    from klar_explorer.cli.output import deliver

    explorer = Explorer.open(graph, device=device)
    tables = [
        explorer.routing(entity, kind=kind, relation=relation, reverse=reverse, candidate=candidate)
        for entity in entities
    ]
    deliver(pd.concat(tables), out, "query_name relation expert logit routing_weight share overlap picks")


def experts(graph: GraphName, as_json: AsJson = False, device: Device = None) -> None:
    """Show how KLaR uses its experts over the whole graph, and whether they specialise."""
    from klar_explorer import Explorer
    from klar_explorer.cli.printing import print_survey

    survey = Explorer.open(graph, device=device).experts()
    if as_json:
        print(json.dumps(survey.to_dict(), indent=2))
    else:
        print_survey(survey)


def case(
    graph: GraphName,
    study: Annotated[str | None, typer.Argument(help="PCOS or NAFLD. Leave it out for your own.")] = None,
    query: Annotated[list[str] | None, typer.Option(help="A disease of your own; repeat for more.")] = None,
    member: Annotated[list[str] | None, typer.Option(help="A gene or drug that it may be linked to.")] = None,
    related: Annotated[list[str] | None, typer.Option(help="Another disease, for context.")] = None,
    model: ModelName = None,
    recover: Annotated[
        bool, typer.Option("--recover", help="Remove every edge between the pairs, retrain and rank them.")
    ] = False,
    rankings: Annotated[bool, typer.Option("--rankings", help="Give every candidate's rank.")] = False,
    picture: PictureFile = None,
    out: OutFile = None,
    device: Device = None,
) -> None:
    """Rank the links of one of the KLaR paper's case studies, or of your own."""
    from klar_explorer import Explorer
    from klar_explorer.cli.output import deliver
    from klar_explorer.studies.cases import Module, paper_module
    from klar_explorer.terminal import notify, progress_bars

    if study and (query or member or related):
        raise UserError("Name one of the paper's case studies, or give --query and --member, but not both.")
    if recover and (rankings or picture):
        raise UserError("--recover gives only the proposed links' ranks. Leave out --rankings and --picture.")
    if out and not out.parent.is_dir():  # fail now, not after training
        raise UserError(f"There is no folder {out.parent}.")
    module = (
        paper_module(study)
        if study
        else Module(tuple(query or ()), tuple(member or ()), tuple(related or ()))
    )
    explorer = Explorer.open(graph, device=device)
    if recover:
        with progress_bars() as progress:
            table = explorer.hide_and_recover(module, model=model or "consensus", progress=progress)
    else:
        found = explorer.case_study(module, model=model)
        table = found.rankings() if rankings else found.table
        if picture:
            found.picture.save(picture)
    for remark in filter(None, [module.claim, explorer.source.caveat]):
        notify(remark)
    deliver(table, out, "role query_name candidate_name status rank candidates known_links removed in_module")
