"""The one loop that splits nodes and moves rows: for every method, and for many trees at once."""

from collections.abc import Sequence
from dataclasses import replace
from itertools import compress, count
from typing import Any

import numpy as np

from sqltree.arrays import TIE, Floats
from sqltree.builder.limits import Limits
from sqltree.methods.method import Method
from sqltree.model.splits import Grouping
from sqltree.progress import Report
from sqltree.pruning.pruner import Pruner
from sqltree.queries.cache import SiblingSubtraction, StatisticsCache
from sqltree.queries.nodes import SqlStatistics
from sqltree.queries.quantities import recentre
from sqltree.splitting.best_split import BestSplit, heaviest
from sqltree.splitting.constraints import SplitConstraints, is_large_enough
from sqltree.splitting.growing_node import GrowingNode, keep_best_splits
from sqltree.splitting.surrogates import SIDES, find_surrogates
from sqltree.targets.target import SupervisedTarget
from sqltree.training.routing import Route, follow_splits, leaves_rows_waiting, place_waiting
from sqltree.training.table import TrainingTable

# From this size on, a node's largest child is found by subtraction instead of being scanned.
_ROWS_WORTH_SUBTRACTING = 100_000
_SUMS_AT_ONCE = 8_000_000


class TreeBuilder:
    """Grows trees a level at a time. A split that a tree already has is kept, and counted anew."""

    def __init__(
        self,
        table: TrainingTable,
        method: Method[Any],
        constraints: SplitConstraints,
        limits: Limits,
        pruner: Pruner | None = None,
    ) -> None:
        self._table, self._target, self._method = table, table.target, method
        self._constraints, self._limits, self._pruner = constraints, limits, pruner
        self._cache = StatisticsCache()
        self._wants_bins = method.encoding(None).n_bins > 0
        self._waits = leaves_rows_waiting(table, constraints.missing)
        is_large = table.schema.n_rows >= _ROWS_WORTH_SUBTRACTING
        self._may_subtract = is_large and table.schema.whole_weights and not self._waits
        self._subtraction: SiblingSubtraction | None = None  # for the next level
        self._n_partitions = 0
        self._root: dict[GrowingNode, GrowingNode] = {}
        self._measured: dict[GrowingNode, Floats] = {}  # the last sums on its path that were not inferred

    def grow(self, roots: Sequence[GrowingNode], report: Report, rows_to_leaves: bool = False) -> None:
        """Tree t starts with the rows in partition t, and is changed in place.

        Unless `rows_to_leaves`, the last level's rows may be left in their parents' partitions.
        """
        table, level = self._table, list(roots)
        for root, sums in zip(roots, table.partition_sums(range(len(roots))).T, strict=True):
            root.sums, root.partitions = sums, [self._new_partition()]
            self._root[root], self._measured[root] = root, sums
        self._recentre(self._imprecise(level))
        frontier = self._open(level, 0)
        for depth in count(1):
            if not frontier and not any(node.split for node in level):
                return
            report(f"Depth {depth}: splitting {len(frontier):,} {'node' if len(frontier) == 1 else 'nodes'}")
            table.relation.materialize()
            given = [node for node in level if node.split]
            self._split(frontier, roots)
            chosen, given = ([node for node in nodes if node.split] for nodes in (frontier, given))
            level = [child for parent in (*chosen, *given) for child in parent.children]
            routes = self._assign_partitions([*chosen, *given], subtracts=self._may_subtract and not given)
            must_count = bool(routes) and (self._waits or bool(given))
            if must_count:
                self._move_and_count(chosen, given, routes)
            imprecise, frontier = self._imprecise(level), self._open(level, depth)
            if not must_count and (frontier or imprecise or rows_to_leaves or table.has_held_out):
                follow_splits(table, routes, self._constraints.missing, has_unseen=table.has_held_out)
            if imprecise:
                self._recentre(imprecise)
                frontier = self._open(level, depth)

    def _open(self, nodes: Sequence[GrowingNode], depth: int) -> list[GrowingNode]:
        """The leaves that may be split, in the order of their partitions."""
        target, leaves = self._target, [node for node in nodes if not node.split]
        if depth >= self._limits.max_depth or not leaves or not self._table.features:
            return []
        sums = _sums_of(leaves)
        may_split = is_large_enough(target.weight(sums), self._limits.min_split) & target.varies(sums)
        leaves = list(compress(leaves, may_split))
        if leaves and self._pruner and self._pruner.stops_early:
            assert isinstance(target, SupervisedTarget)
            roots = [self._root[leaf] for leaf in leaves]
            own = tuple(target.leaf(node.sums, node.centre) for node in leaves)
            above = tuple(target.leaf(node.sums, node.centre) for node in roots)
            leaves = list(compress(leaves, self._pruner.may_keep_split(target, own, above)))
        return sorted(leaves, key=lambda leaf: leaf.partition)

    def _split(self, frontier: Sequence[GrowingNode], roots: Sequence[GrowingNode]) -> None:
        """Give children to the nodes for which the method finds a split within the limits."""
        target, limits = self._target, self._limits
        for node, best in zip(frontier, self._choose(frontier), strict=True):
            gain = best.gain / float(target.weight(self._root[node].sums)) if best else 0.0
            if best and gain >= limits.min_gain / target.unit / target.unit * (1 - TIE):
                node.split, node.gain, node.test = best.split, gain, best.test
                node.children = [GrowingNode(sums) for sums in best.children]
        if limits.max_leaves:
            for root in roots:
                keep_best_splits(root, limits.max_leaves)

    def _choose(self, frontier: Sequence[GrowingNode]) -> list[BestSplit | None]:
        """A level whose histograms would not fit in memory is taken in parts, without subtraction."""
        if not frontier:
            return []
        table, target = self._table, self._target
        partitions, sums = np.array([node.partition for node in frontier]), _sums_of(frontier)
        n_rows = target.weight(sums) * table.schema.rows_per_weight
        widths, n_alike = np.unique([f.missing_code + 1 for f in table.features], return_counts=True)
        n_cells = np.minimum(n_rows[:, None], widths) @ n_alike
        part_of_node = (n_cells * target.n_sums).cumsum() // _SUMS_AT_ONCE
        parts = np.split(np.arange(len(frontier)), np.flatnonzero(np.diff(part_of_node)) + 1)
        found = []
        for nodes in parts:
            self._cache.start_level(self._subtraction if len(parts) == 1 else None)
            stats = SqlStatistics(table, partitions[nodes], sums[:, nodes], self._cache, self._wants_bins)
            found += self._method.choose(stats, target, self._constraints)
        if len(parts) > 1:
            self._cache.start_level(None)  # the last part's sums are no use to the next level
        return found

    def _assign_partitions(self, parents: Sequence[GrowingNode], subtracts: bool) -> list[Route]:
        """Give each child a new partition. When subtracting, one keeps its parent's instead."""
        first_new, parent_partitions, routes = self._n_partitions, [], []
        for parent in parents:
            assert parent.split is not None
            staying = self._child_that_stays(parent) if subtracts else None
            for child in parent.children:
                child.centre, self._root[child] = parent.centre, self._root[parent]
                self._measured[child] = self._measured[parent]
                if child is staying:
                    child.partitions = [parent.partition]
                else:
                    child.partitions = [self._new_partition()]
                    parent_partitions.append(parent.partition)
            routes.append(Route(parent.partition, parent.split, [c.partition for c in parent.children]))
        new = range(first_new, self._n_partitions)
        self._subtraction = SiblingSubtraction(new, np.array(parent_partitions)) if subtracts else None
        return routes

    def _child_that_stays(self, parent: GrowingNode) -> GrowingNode:
        if isinstance(parent.split, Grouping) and self._table.has_held_out:
            return parent.children[parent.split.unseen]  # a move names only the categories that were seen
        return parent.children[heaviest(_sums_of(parent.children).T, self._target)]

    def _move_and_count(
        self, chosen: list[GrowingNode], given: list[GrowingNode], routes: list[Route]
    ) -> None:
        """The rows that the splits can place go first, since they decide where any others go."""
        table, policy, parents = self._table, self._constraints.missing, [*chosen, *given]
        if self._waits:
            routes = [replace(route, waiting=self._new_partition()) for route in routes]
        follow_splits(table, routes, policy, has_unseen=table.has_held_out or bool(given))
        if policy == "surrogate" and chosen:
            table.relation.materialize()
            _find_surrogates(table, chosen, routes[: len(chosen)])
        routes = [replace(r, surrogates=p.surrogates) for r, p in zip(routes, parents, strict=True)]
        partitions = range(routes[0].children[0], self._n_partitions)
        sums = place_waiting(table, routes, policy, partitions)
        for child in (child for parent in parents for child in parent.children):
            child.sums = sums[:, child.partition - partitions.start]

    def _imprecise(self, nodes: Sequence[GrowingNode]) -> list[GrowingNode]:
        if not nodes:
            return []
        measured = np.array([self._measured[node] for node in nodes]).T
        return list(compress(nodes, self._target.is_imprecise(_sums_of(nodes), measured)))

    def _recentre(self, nodes: Sequence[GrowingNode]) -> None:
        if nodes and recentre(self._table, nodes):
            self._subtraction = None
            self._measured |= {node: node.sums for node in nodes}

    def _new_partition(self) -> int:
        self._n_partitions += 1
        return self._n_partitions - 1


def _sums_of(nodes: Sequence[GrowingNode]) -> Floats:
    return np.array([node.sums for node in nodes]).T


def _find_surrogates(table: TrainingTable, parents: Sequence[GrowingNode], routes: Sequence[Route]) -> None:
    """Of binary splits whose rows have moved to the children, or else to the waiting partitions."""
    placed = np.array([table.target.weight(_sums_of(parent.children)) for parent in parents]).T
    unplaced = table.target.weight(_sums_of(parents)) - placed.sum(axis=0)
    children = range(routes[0].children[0], routes[-1].children[-1] + 1)
    sides = replace(table.view("queries/sides.sql", partitions=children), target=SIDES)
    waiting = np.array([route.waiting for route in routes])
    found = find_surrogates(
        SqlStatistics(sides, np.array(children[::2]), placed),
        np.array([route.split.feature for route in routes]),
        SqlStatistics(table, waiting, np.where(unplaced > TIE, unplaced, 0)[None]),
    )
    for parent, surrogates in zip(parents, found, strict=True):
        parent.surrogates = surrogates
