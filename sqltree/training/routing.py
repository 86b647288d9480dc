"""Rows that a split cannot place wait in a partition of their own, then follow the policy for NULL."""

from collections.abc import Sequence
from dataclasses import dataclass

from sqltree.arrays import Floats, ratio
from sqltree.model.model import Policy
from sqltree.model.nodes import Split, Surrogate
from sqltree.model.splits import Cut, Grouping
from sqltree.training.moves import Move, divide_rows, move_all, move_rows
from sqltree.training.table import TrainingTable


@dataclass(frozen=True)
class Route:
    """A node whose rows are to go to its children."""

    partition: int
    split: Split  # on working values
    children: Sequence[int]  # their partitions
    waiting: int | None = None  # a partition, unless the split places every row
    surrogates: tuple[Surrogate, ...] = ()


def leaves_rows_waiting(table: TrainingTable, policy: Policy) -> bool:
    return policy == "surrogate" or (policy == "fractional" and table.schema.keeps_missing)


def follow_splits(table: TrainingTable, routes: Sequence[Route], policy: Policy, has_unseen: bool) -> None:
    """`has_unseen` is whether some rows may have a category that their node's split does not list."""
    moves = []
    for route in routes:
        split = route.split
        missing = route.children[split.missing] if route.waiting is None else route.waiting
        if isinstance(split, Cut) or not has_unseen:
            unseen = route.partition
        else:
            unseen = missing if policy == "surrogate" else route.children[split.unseen]
        moves.append(Move(route.partition, split, route.children, missing, unseen))
    move_rows(table, moves)


def place_waiting(table: TrainingTable, routes: Sequence[Route], policy: Policy, partitions: range) -> Floats:
    """Returns the sums of `partitions`, which hold the routes' children and their waiting rows."""
    sums, first = table.partition_sums(partitions), partitions.start
    fields = table.schema.features

    def has_waiting_rows(route: Route, waiting: int) -> bool:
        """The sums leave out the held-out rows, which may have NULL or an unseen category."""
        could_wait = fields[route.split.feature].keeps_missing or isinstance(route.split, Grouping)
        return bool(sums[:, waiting - first].any()) or (table.has_held_out and could_wait)

    may_wait = {r.waiting: r for r in routes if r.waiting is not None and has_waiting_rows(r, r.waiting)}
    if not may_wait:
        return sums
    if policy == "surrogate":
        _follow_surrogates(table, may_wait)
        return table.partition_sums(partitions)
    portions = []
    for waiting, route in may_wait.items():
        places = [child - first for child in route.children]
        shares = ratio(sums[:, places].sum(axis=0), sums[:, places].sum())
        sums[:, places] += sums[:, [waiting - first]] * shares
        by_child = zip(route.children, shares.tolist(), strict=True)
        portions += [(waiting, child, share) for child, share in by_child if share]
    divide_rows(table, portions)
    return sums


def _follow_surrogates(table: TrainingTable, routes: dict[int, Route]) -> None:
    for rank in range(max(len(route.surrogates) for route in routes.values())):
        moves = []
        for waiting, route in routes.items():
            for surrogate in route.surrogates[rank : rank + 1]:
                children = route.children[::-1] if surrogate.flipped else route.children
                moves.append(Move(waiting, surrogate.split, children, missing=waiting, unseen=waiting))
        move_rows(table, moves)
    move_all(table, {partition: route.children[route.split.missing] for partition, route in routes.items()})
