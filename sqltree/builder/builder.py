"""The one growth loop: every method, and all the trees of a cross-validation, a level at a time."""

from collections.abc import Callable, Sequence
from dataclasses import replace
from itertools import count

import numpy as np

from sqltree.arrays import TIE
from sqltree.builder.limits import Limits
from sqltree.methods.method import Choice, Method, Search
from sqltree.model.nodes import Grouping, Surrogate
from sqltree.pruning.pruner import Grown, Prospects
from sqltree.queries.nodes import UNMOVED, Descent, Level, Memory
from sqltree.splitting.candidates import heaviest
from sqltree.splitting.growing_node import Bud, finish, imprecise, keep_best_splits, sharpen
from sqltree.splitting.surrogates import find_surrogates
from sqltree.training.routing import Fork, follow_splits, leaves_rows_waiting, place_waiting
from sqltree.training.table import WorkTable

# From this size on, a node's heaviest child is found by subtraction instead of being scanned.
_ROWS_WORTH_SUBTRACTING = 100_000
_SUMS_AT_ONCE = 8_000_000


class Growth:
    def __init__(
        self,
        table: WorkTable,
        method: Method,
        search: Search,
        limits: Limits,
        prospects: Prospects | None = None,
    ) -> None:
        self._table, self._method, self._search = table, method, search
        self._limits, self._prospects = limits, prospects
        self._waits = leaves_rows_waiting(table, search.missing)
        is_large = table.schema.n_rows >= _ROWS_WORTH_SUBTRACTING
        self._subtracts = is_large and table.schema.whole_weights and not self._waits
        self._occupants: list[Bud | None] = []  # by slot: the deepest node that has held it

    def run(self, memory: Memory, report: Callable[[str], None], rows_to_leaves: bool = False) -> list[Grown]:
        """Unless `rows_to_leaves`, the last level's rows may be left in their parents' slots."""
        table = self._table
        roots = [Bud(sums, slot) for slot, sums in enumerate(table.slot_sums(range(table.n_trees)).T)]
        self._occupants += roots
        descent = UNMOVED if memory.tallies else None
        if not table.n_classes:
            for root in roots:
                root.magnitude = float(root.sums[2])
            if (vague := imprecise(roots)) and sharpen(table, vague):
                descent = None
        frontier = self._open(roots, 0)
        for depth in count(1):
            if not frontier:
                break
            report(f"Depth {depth}: splitting {len(frontier):,} {'node' if len(frontier) == 1 else 'nodes'}")
            table.settle()
            parents = self._split(frontier, self._choose(frontier, memory, descent), roots)
            forks, descent = self._assign_slots(parents)
            children = [child for bud in parents for child in bud.children]
            if self._waits and parents:
                self._move_in_two_steps(parents, forks)
            vague = [] if table.n_classes else imprecise(children)
            frontier = self._open(children, depth)
            if not self._waits and (frontier or vague or rows_to_leaves or table.has_held_out):
                follow_splits(table, forks, self._search.missing, strangers=table.has_held_out)
            if vague:
                descent = None if sharpen(table, vague) else descent
                frontier = self._open(children, depth)
        return finish(table, roots, self._occupants)

    def _open(self, buds: Sequence[Bud], depth: int) -> list[Bud]:
        """Those that may be split, by slot."""
        table, limits = self._table, self._limits
        if depth >= limits.max_depth or not buds or not table.schema.features:
            return []
        sums = np.array([bud.sums for bud in buds]).T
        may_split = self._search.rows(sums) >= limits.min_split * (1 - TIE)
        if not table.n_classes:
            may_split &= np.array([bud.squares > 0 for bud in buds])
        elif table.schema.target:
            may_split &= (sums > 1e-12 * table.schema.total_weight).sum(axis=0) > 1
        found = [bud for bud, is_open in zip(buds, may_split.tolist(), strict=True) if is_open]
        if self._prospects and found:
            leaves, roots = (
                tuple(b.as_node(table) for b in side) for side in (found, [b.root for b in found])
            )
            found = [
                bud for bud, is_open in zip(found, self._prospects(leaves, roots), strict=True) if is_open
            ]
        return sorted(found, key=lambda bud: bud.slot)

    def _choose(
        self, frontier: Sequence[Bud], memory: Memory, descent: Descent | None
    ) -> list[Choice | None]:
        """A level whose histograms would not fit in memory is taken in parts, without subtraction."""
        table = self._table
        slots, sums = np.array([bud.slot for bud in frontier]), np.array([bud.sums for bud in frontier]).T
        rows = self._search.rows(sums) * table.schema.rows_per_weight
        widths, n_alike = np.unique(
            [table.n_codes(f) + 1 for f in range(len(table.schema.features))], return_counts=True
        )
        part = (np.minimum(rows[:, None], widths) @ n_alike * table.n_sums).cumsum() // _SUMS_AT_ONCE
        if part[0] == part[-1]:
            return self._method.choose(Level(table, slots, sums, memory, descent), self._search)
        choices = []
        for nodes in np.split(np.arange(len(slots)), np.flatnonzero(np.diff(part)) + 1):
            choices += self._method.choose(Level(table, slots[nodes], sums[:, nodes], memory), self._search)
        memory.tallies.clear()
        return choices

    def _split(
        self, frontier: Sequence[Bud], choices: Sequence[Choice | None], roots: Sequence[Bud]
    ) -> list[Bud]:
        """Give children to those that get a split, and return them."""
        unit = self._table.schema.unit
        least = {
            root: self._limits.min_gain / unit / unit * float(self._search.rows(root.sums)) for root in roots
        }
        for bud, choice in zip(frontier, choices, strict=True):
            if choice and choice.gain >= least[bud.root] * (1 - TIE):
                bud.choice = choice
                bud.children = [Bud(sums, bud.slot, bud) for sums in choice.children]
        if self._limits.max_leaves:
            for root in roots:
                keep_best_splits(root, self._limits.max_leaves)
        return [bud for bud in frontier if bud.children]

    def _assign_slots(self, parents: Sequence[Bud]) -> tuple[list[Fork], Descent | None]:
        """Give each child a new slot. When subtracting, one keeps its parent's, and its rows stay put."""
        occupants, parent_slots, forks = self._occupants, [], []
        first_new = len(occupants)
        for bud in parents:
            assert bud.choice is not None
            split, heir = bud.choice.split, None
            if self._subtracts and isinstance(split, Grouping) and self._table.has_held_out:
                heir = split.unseen  # a move names only the categories that were seen
            elif self._subtracts:
                heir = heaviest(bud.choice.children, self._search)
            for branch, child in enumerate(bud.children):
                if branch == heir:
                    occupants[bud.slot] = child
                else:
                    child.slot = len(occupants)
                    occupants.append(child)
                    parent_slots.append(bud.slot)
            forks.append(Fork(bud.slot, split, [child.slot for child in bud.children]))
        new_slots = range(first_new, len(occupants))
        return forks, Descent(new_slots, np.array(parent_slots)) if self._subtracts else None

    def _move_in_two_steps(self, parents: Sequence[Bud], forks: list[Fork]) -> None:
        """The rows that the splits place go first, since they settle where the others go."""
        table, policy = self._table, self._search.missing
        children = range(forks[0].children[0], len(self._occupants))
        self._occupants += [None] * len(forks)
        forks = [replace(fork, waiting=slot) for slot, fork in enumerate(forks, children.stop)]
        follow_splits(table, forks, policy, strangers=table.has_held_out)
        if policy == "surrogate":
            table.settle()
            for bud, surrogates in zip(parents, self._surrogates(parents, children), strict=True):
                bud.surrogates = surrogates
            forks = [
                replace(fork, surrogates=bud.surrogates) for fork, bud in zip(forks, parents, strict=True)
            ]
        sums = place_waiting(table, forks, policy, range(children.start, len(self._occupants)))
        for child in (child for bud in parents for child in bud.children):
            child.sums = sums[:, child.slot - children.start]

    def _surrogates(self, parents: Sequence[Bud], children: range) -> list[tuple[Surrogate, ...]]:
        table, rows = self._table, self._search.rows
        placed = np.array([[rows(child.sums) for child in bud.children] for bud in parents]).T
        unplaced = np.array([rows(bud.sums) for bud in parents]) - placed.sum(axis=0)
        name = table.engine.dialect.render("statistics/sides.sql", table=table, slots=children)
        sides = Level(replace(table, name=name, n_classes=2), np.array(children[::2]), placed)
        waiting = Level(table, children.stop + np.arange(len(parents)), (unplaced * (unplaced > TIE))[None])
        primaries = np.array([bud.choice.split.feature for bud in parents if bud.choice])
        return find_surrogates(sides, primaries, waiting)
