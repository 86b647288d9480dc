"""Nodes while their tree grows."""

import heapq
import math
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field
from itertools import count

import numpy as np
from msgspec.structs import replace

from sqltree.arrays import Floats
from sqltree.methods.method import Choice
from sqltree.model.nodes import Node, Surrogate
from sqltree.pruning.pruner import Grown
from sqltree.queries import quantities
from sqltree.queries.moments import RELIABLE_SHARE
from sqltree.training.table import WorkTable


@dataclass(eq=False)
class Bud:
    sums: Floats
    slot: int
    parent: "Bud | None" = None
    root: "Bud" = field(init=False)
    choice: Choice | None = None
    surrogates: tuple[Surrogate, ...] = ()
    children: list["Bud"] = field(default_factory=list)
    centre: float = 0.0  # what a quantity is measured from
    magnitude: float = 0.0  # the greatest Σy² from which `sums` were found by subtraction

    def __post_init__(self) -> None:
        self.root = self.parent.root if self.parent else self
        if self.parent:
            self.centre, self.magnitude = self.parent.centre, self.parent.magnitude

    def descendants(self) -> Iterator["Bud"]:
        """In reading order, from this node on."""
        pending = [self]
        while pending:
            yield (bud := pending.pop())
            pending.extend(reversed(bud.children))

    @property
    def squares(self) -> float:
        """A quantity's, about its mean."""
        weight, total, raw = self.sums.tolist()
        return max(float(raw - total * total / weight), 0.0) if weight else 0.0

    @property
    def mean(self) -> float:
        return self.centre + float(self.sums[1] / self.sums[0]) if self.sums[0] else 0.0

    def as_node(self, table: WorkTable) -> Node:
        if table.n_classes:
            counts = np.maximum(self.sums, 0)
            return Node(float(counts.sum()), tuple(counts.tolist()) if table.schema.target else ())
        rows, unit = float(self.sums[0]), table.schema.unit
        return Node(rows, mean=self.mean * unit, deviation=math.sqrt(self.squares / (rows or 1)) * unit)


def keep_best_splits(root: Bud, max_leaves: int) -> None:
    """Undo the splits that best-first growth would not have made. Deeper levels cannot bring one back."""
    arrival, n_leaves = count(), 1
    queue = [(0.0, next(arrival), root)]
    while queue:
        *_, bud = heapq.heappop(queue)
        added = max(sum(bool(child.sums.any()) for child in bud.children) - 1, 0)
        if n_leaves + added > max_leaves:
            for undone in list(bud.descendants()):
                undone.choice, undone.children = None, []
            continue
        n_leaves += added
        for child in bud.children:
            if child.choice:
                # Rounding makes ties of gains that differ only in their last bits.
                heapq.heappush(queue, (-float(f"{child.choice.gain:.9g}"), next(arrival), child))


def imprecise(buds: Sequence[Bud]) -> list[Bud]:
    """Those whose quantity varies so little, beside the sums it was found from, that it may be constant."""
    return [bud for bud in buds if bud.sums[0] and bud.squares <= RELIABLE_SHARE * bud.magnitude]


def sharpen(table: WorkTable, buds: Sequence[Bud]) -> bool:
    """Settle which are constant, and measure the others from their own means. True if there were others."""
    buds = sorted(buds, key=lambda bud: bud.slot)
    varying = []
    ends = quantities.extremes(table, np.array([bud.slot for bud in buds]))
    for bud, (least, greatest) in zip(buds, ends.T.tolist(), strict=True):
        bud.centre = min(max(bud.mean, least), greatest)
        bud.sums = np.array([bud.sums[0], 0.0, 0.0])
        if least < greatest:
            varying.append(bud)
    if varying:
        slots = np.array([bud.slot for bud in varying])
        quantities.recentre(table, slots, np.array([bud.centre for bud in varying]))
        sums = table.slot_sums(range(slots[0], slots[-1] + 1))
        for bud in varying:
            bud.sums = sums[:, bud.slot - slots[0]]
            bud.magnitude = float(bud.sums[2])
    return bool(varying)


def finish(table: WorkTable, roots: Sequence[Bud], occupants: Sequence[Bud | None]) -> list[Grown]:
    """`occupants` is by slot: the deepest node that has held it."""
    buds = [bud for root in roots for bud in root.descendants()]
    position = {bud: index for index, bud in enumerate(buds)}
    homes = np.full(len(occupants), -1)
    for slot, occupant in enumerate(occupants):
        while occupant and occupant not in position:
            occupant = occupant.parent
        if occupant and not occupant.children:
            homes[slot] = position[occupant]
    own = np.zeros((len(buds), table.n_classes or quantities.N_POWERS))
    if table.has_held_out and table.n_classes:
        np.add.at(own, homes[homes >= 0], table.slot_sums(range(len(homes)), held_out=True).T[homes >= 0])
    elif table.has_held_out:
        own = quantities.held_out_residuals(table, np.array([bud.mean for bud in buds]), homes)

    trees = []
    for first, end in zip(
        starts := [position[root] for root in roots], [*starts[1:], len(buds)], strict=True
    ):
        nodes = tuple(
            _node(table, bud, [position[child] - first for child in bud.children]) for bud in buds[first:end]
        )
        tree_homes = np.where((homes >= first) & (homes < end), homes - first, -1)
        trees.append(Grown.from_leaves(nodes, own[first:end], tree_homes, table.schema.unit))
    return trees


def _node(table: WorkTable, bud: Bud, children: list[int]) -> Node:
    leaf, choice = bud.as_node(table), bud.choice
    if not choice:
        return leaf
    gain = choice.gain / float(bud.root.sums[: table.n_weights].sum())
    return replace(
        leaf,
        split=choice.split,
        children=tuple(children),
        gain=gain,
        test=choice.test,
        surrogates=bud.surrogates,
    )
