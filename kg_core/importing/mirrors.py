"""Finds links that are stated twice, once from each end, so that each is kept once."""

from collections.abc import Collection
from dataclasses import dataclass, field

import numpy as np

from kg_core.arrays import Ints, among_sorted, sorted_distinct
from kg_core.graph import Entities
from kg_core.importing.kinds import KNOWN_KINDS
from kg_core.importing.report import Report

_MIRRORED = 0.8  # of a relation's links
_SAMPLED = 500


@dataclass
class Mirrors:
    symmetric: set[int] = field(default_factory=set)
    inverse_of: dict[int, int] = field(default_factory=dict)  # a relation that was folded into another


def straighten(
    edges: Ints, codes: list[str], entities: Entities, settled: Collection[int], report: Report
) -> Mirrors:
    """In place: turns links to run one way, and folds a relation into its inverse. `settled` ones stay."""
    found, size, kinds = Mirrors(), len(entities), entities.kind_codes
    rows = {code: np.flatnonzero(edges[:, 1] == code) for code in range(len(codes)) if code not in settled}

    def keys_of(code: int) -> Ints:
        heads, tails = edges[rows[code], 0].astype(np.int64), edges[rows[code], 2]
        return sorted_distinct((heads * size + tails)[heads != tails])

    keys = {code: own for code in rows if len(own := keys_of(code))}
    # Evenly spaced among the sorted links, so that the sample does not depend on row order.
    samples = {code: own[:: len(own) // _SAMPLED + 1] for code, own in keys.items()}
    turned = {code: own % size * size + own // size for code, own in samples.items()}

    def mirrored(code: int, other: int) -> bool:
        return bool(among_sorted(turned[code], keys[other]).mean() >= _MIRRORED)

    symmetric = [code for code in keys if mirrored(code, code)]
    # Of two inverses the active one stays: "treats", not "treated_by".
    order = sorted(
        set(keys) - set(symmetric),
        key=lambda own: (codes[own].lower().startswith(("rev", "inv")), len(codes[own]), codes[own]),
    )
    for at, code in enumerate(order):
        if twins := [
            own
            for own in order[:at]
            if own not in found.inverse_of and mirrored(code, own) and mirrored(own, code)
        ]:
            found.inverse_of[code] = twins[0]
            edges[rows[code]] = edges[rows[code], ::-1]
            edges[rows[code], 1] = twins[0]
            report.add(
                f"Links of {codes[code]}, the inverse of {codes[twins[0]]}, merged into it", len(keys[code])
            )
    for code in keys.keys() - found.inverse_of.keys():
        ends = kinds[keys[code] // size], kinds[keys[code] % size]
        forms = np.bincount(ends[0] * len(entities.kind_names) + ends[1])
        present = [divmod(int(form), len(entities.kind_names)) for form in np.flatnonzero(forms)]
        if len(present) == 2 and present[0] == present[1][::-1]:
            counts = forms[forms > 0].tolist()
            start = _starting_kind(entities, present[0], counts, even=code in symmetric)
            own = np.flatnonzero(edges[:, 1] == code)
            backwards = own[kinds[edges[own, 0]] != start]
            edges[backwards] = edges[backwards, ::-1]
            finding = f"Links of {codes[code]} turned to start at the {entities.kind_names[start]}"
            report.add(finding, len(backwards))
        elif code in symmetric:
            found.symmetric.add(code)
    report.add(
        "Symmetric relations, whose links are kept once",
        len(symmetric),
        sorted(codes[own] for own in symmetric),
    )
    return found


def _starting_kind(entities: Entities, pair: tuple[int, int], counts: list[int], *, even: bool) -> int:
    if not even and counts[0] != counts[1]:
        return pair[counts[1] > counts[0]]
    order = [*KNOWN_KINDS, *entities.kind_names]
    return min(pair, key=lambda kind: order.index(entities.kind_names[kind]))
