"""Degree-weighted path counts from a batch of entities to every candidate, by sparse products."""

import copy
from collections.abc import Callable, Hashable, Iterator, Sequence
from typing import Any, TypeVar

import numpy as np
import torch
from scipy import sparse
from torch import Tensor

from kg_core.arrays import Floats, Ints, expand
from kg_core.device import CPU, as_index
from kg_core.edits import Extended
from kg_core.graph import Graph
from kg_core.kernels import sum_runs
from kg_core.metapaths import DAMPING, LIKENESS_POWER, Damping, Metapath, damp

_Built = TypeVar("_Built")
_ROUNDING = 1e-5


class PathCounter:
    """A path never revisits an entity. Counts are held only for the kinds a step can reach: its *space*."""

    def __init__(self, graph: Graph) -> None:
        self._adjacency, self._reverse = graph.adjacency, graph.reverse
        self._size = len(graph.entities) + 1  # with room for `with_entity`
        kind_sets, self._space_of = np.unique(graph.signature.any(axis=1), axis=0, return_inverse=True)
        members = np.pad(kind_sets[:, graph.entities.kind_codes], ((0, 0), (0, 1)))
        self._spaces = [np.flatnonzero(member) for member in members]
        self._places = np.where(members, members.cumsum(axis=1) - 1, -1)  # [space, entity], −1 outside it
        self._hidden = np.empty((0, 3), dtype=int)
        self.device = CPU
        self._parent: PathCounter | None = None
        self._changed: set[int] = set()  # the relations in which it differs from its parent
        self._cache: dict[tuple[tuple[int, ...], Hashable], Any] = {}  # by the relations read, and a label

    def on(self, device: torch.device) -> "PathCounter":
        """The same, with its counts on this device."""
        moved = copy.copy(self)
        moved.device = device
        return moved

    def without(self, edges: Ints) -> "PathCounter":
        """The same graph less these directed edges, which must be given both ways."""
        lesser = self._differing_in(edges)
        lesser._hidden = edges
        return lesser

    def with_entity(self, graph: Extended) -> "PathCounter":
        """For paths that start at the new entity. No path comes back to its start, so it is in no space."""
        larger = self._differing_in(graph.both_ways(graph.added))
        larger._adjacency = graph.adjacency
        return larger

    def _differing_in(self, edges: Ints) -> "PathCounter":
        child = copy.copy(self)
        child._parent, child._changed, child._cache = self, set(edges[:, 1].tolist()), {}
        return child

    def candidates(self, relation: int) -> Ints:
        return self._spaces[self._space_of[relation]]

    def degrees(self, entities: Ints, relation: int) -> Tensor:
        """[candidate, entity]: each candidate's edges in the relation, not counting one from the entity."""
        space = self._space_of[relation]
        totals = np.diff(self._steps(self._reverse[relation]).indptr)[self._spaces[space]]
        own = self._first_step(entities, relation, DAMPING, space) > 0
        return torch.from_numpy(totals).to(self.device, torch.float32)[:, None] - own.float()

    def count(self, entities: Ints, relation: int, metapaths: Sequence[Metapath]) -> Iterator[Tensor]:
        """A fresh [candidate, entity] for each metapath. Neighbours in the list share their common prefix."""
        stack: list[tuple[Hashable, Tensor]] = []
        for metapath in metapaths:
            relations = metapath.relations
            spaces = [*self._space_of[list(relations[:-1])], self._space_of[relation]]
            for depth, (step, damping) in enumerate(zip(relations, metapath.dampings, strict=True)):
                key = (step, damping, spaces[depth])
                if depth < len(stack) and stack[depth][0] == key:
                    continue
                del stack[depth:]
                if depth == 0:
                    counts = self._first_step(entities, step, damping, spaces[0])
                else:
                    before = (
                        stack[-1][1] ** LIKENESS_POWER if metapath.look_alike and depth == 2 else stack[-1][1]
                    )
                    counts = self._onward(before, step, damping, spaces[depth - 1], spaces[depth])
                    places = self._places[spaces[depth], entities]
                    if len(returned := np.flatnonzero(places >= 0)):  # back at the start
                        counts[self._cells(places[returned], returned)] = 0
                if depth == 2 and not metapath.look_alike:
                    self._remove_returns(counts, entities, relations, spaces[2])
                stack.append((key, counts))
            del stack[len(relations) :]
            yield stack.pop()[1]

    def _first_step(self, entities: Ints, relation: int, damping: Damping, space: int) -> Tensor:
        columns, reached, weights = self._leaving(entities, relation, damping, space)
        counts = torch.zeros(len(self._spaces[space]), len(entities), device=self.device)
        counts[self._cells(self._places[space, reached], columns)] = self._values(weights)
        return counts

    def _leaving(
        self, entities: Ints, relation: int, damping: Damping, space: int
    ) -> tuple[Ints, Ints, Floats]:
        """Their steps into the space, as (index of the entity, target, weight)."""
        steps = self._steps(relation, damping)
        columns, offsets = expand(steps.indptr[entities + 1] - steps.indptr[entities])
        positions = steps.indptr[entities][columns] + offsets
        inside = self._places[space, steps.indices[positions]] >= 0
        return columns[inside], steps.indices[positions[inside]], steps.data[positions[inside]]

    def _onward(self, counts: Tensor, relation: int, damping: Damping, origin: int, space: int) -> Tensor:
        def build() -> sparse.csr_array:
            arriving = self._steps(self._reverse[relation], (damping[1], damping[0]))
            return arriving[self._spaces[space]][:, self._spaces[origin]]

        matrix = self._cached((relation,), (damping, origin, space), build)
        alone = counts.shape[1] == 1 and counts.is_cpu
        if not matrix.nnz or (alone and not counts.numpy().any()):
            return counts.new_zeros(matrix.shape[0], counts.shape[1])
        if alone:
            return torch.from_numpy(matrix @ counts.numpy())
        # The same product, but threaded and vectorised across the batch.
        columns, bounds, weights = self._cached(
            (relation,),
            (damping, origin, space, self.device),
            lambda: [
                torch.as_tensor(own, device=self.device)
                for own in (matrix.indices, matrix.indptr, matrix.data)
            ],
        )
        return sum_runs(counts, columns, bounds, weights)

    def _remove_returns(self, counts: Tensor, entities: Ints, relations: tuple[int, ...], space: int) -> None:
        """Takes out the walks that pass through the candidate, step away and come back."""
        first, second, third = relations

        def build() -> tuple[sparse.csr_array, Any]:
            loops = self._steps(second).multiply(self._steps(self._reverse[third])).tocsr()
            return loops, loops.sum(axis=1, dtype=np.float64)

        columns, through, weights = self._leaving(entities, first, DAMPING, space)
        if not len(columns):
            return
        loops, totals = self._cached((second, third), "loops", build)
        if not loops.nnz:
            return
        # A loop by way of the start was never counted.
        returns = weights * (totals[through] - loops[through, entities[columns]])
        cells = self._cells(self._places[space, through], columns)
        left = counts[cells] - self._values(returns)
        counts[cells] = left.where(left > self._values(_ROUNDING * weights * totals[through]), 0)

    def _cells(self, rows: Ints, columns: Ints) -> tuple[Tensor, Tensor]:
        return as_index(rows, self.device), as_index(columns, self.device)

    def _values(self, values: Floats) -> Tensor:
        return torch.as_tensor(values, dtype=torch.float32, device=self.device)

    def _steps(self, relation: int, damping: Damping = DAMPING) -> sparse.csr_array:
        """[source, target]: each edge's weight, which is zero for a self-loop."""

        def build() -> sparse.csr_array:
            everyone = np.arange(self._adjacency.entity_count)
            sources, targets = self._adjacency.answers(everyone, relation)
            if len(hidden := self._hidden[self._hidden[:, 1] == relation].astype(np.int64)):
                kept = ~np.isin(sources * self._size + targets, hidden[:, 0] * self._size + hidden[:, 2])
                sources, targets = sources[kept], targets[kept]
            leaving, arriving = (np.bincount(ends, minlength=self._size) for ends in (sources, targets))
            weights = damp(leaving.repeat(leaving), arriving.take(targets), damping) * (sources != targets)
            bounds = np.append(0, leaving.cumsum()).astype(np.int32)
            return sparse.csr_array((weights, targets, bounds), shape=(self._size,) * 2)

        return self._cached((relation,), damping, build)

    def _cached(self, relations: tuple[int, ...], label: Hashable, build: Callable[[], _Built]) -> _Built:
        if self._parent and self._changed.isdisjoint(relations):
            return self._parent._cached(relations, label, build)
        if (relations, label) not in self._cache:
            self._cache[relations, label] = build()
        return self._cache[relations, label]
