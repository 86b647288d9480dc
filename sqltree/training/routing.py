"""Rows that a split cannot place wait in a slot of their own, and then follow the missing-value policy."""

from collections.abc import Sequence
from dataclasses import dataclass

from sqltree.arrays import Floats, ratio
from sqltree.model.model import Policy
from sqltree.model.nodes import Cut, Split, Surrogate
from sqltree.training.moves import Move, divide_rows, move_all, move_rows
from sqltree.training.table import WorkTable


@dataclass(frozen=True)
class Fork:
    """A node whose rows are to go to its children."""

    slot: int
    split: Split  # on working values
    children: Sequence[int]  # their slots
    waiting: int | None = None  # a slot, unless the split places every row
    surrogates: tuple[Surrogate, ...] = ()


def leaves_rows_waiting(table: WorkTable, policy: Policy) -> bool:
    return policy == "surrogate" or (policy == "fractional" and table.schema.keeps_missing)


def follow_splits(table: WorkTable, forks: Sequence[Fork], policy: Policy, strangers: bool) -> None:
    """`strangers` is whether some rows may have a category that their node's split does not list."""
    moves = []
    for fork in forks:
        split = fork.split
        missing = fork.children[split.missing] if fork.waiting is None else fork.waiting
        if isinstance(split, Cut) or not strangers:
            unseen = fork.slot
        else:
            unseen = missing if policy == "surrogate" else fork.children[split.unseen]
        moves.append(Move(fork.slot, split, fork.children, missing, unseen))
    move_rows(table, moves)


def place_waiting(table: WorkTable, forks: Sequence[Fork], policy: Policy, slots: range) -> Floats:
    """Returns the sums of `slots`, which hold the forks' children and their waiting rows."""
    sums, first = table.slot_sums(slots), slots.start
    fields = table.schema.features
    may_wait = {
        fork.waiting: fork
        for fork in forks
        if fork.waiting is not None
        and (
            sums[:, fork.waiting - first].any()
            or (
                table.has_held_out
                and (fields[fork.split.feature].keeps_missing or not isinstance(fork.split, Cut))
            )
        )
    }
    if not may_wait:
        return sums
    if policy == "surrogate":
        _follow_surrogates(table, may_wait)
        return table.slot_sums(slots)
    portions = []
    for waiting, fork in may_wait.items():
        places = [child - first for child in fork.children]
        shares = ratio(sums[:, places].sum(axis=0), sums[:, places].sum())
        sums[:, places] += sums[:, [waiting - first]] * shares
        portions += [
            (waiting, c, share) for c, share in zip(fork.children, shares.tolist(), strict=True) if share
        ]
    divide_rows(table, portions)
    return sums


def _follow_surrogates(table: WorkTable, forks: dict[int, Fork]) -> None:
    for rank in range(max(len(fork.surrogates) for fork in forks.values())):
        moves = [
            Move(slot, surrogate.split, fork.children[:: -1 if surrogate.flipped else 1], slot, slot)
            for slot, fork in forks.items()
            for surrogate in fork.surrogates[rank : rank + 1]
        ]
        move_rows(table, moves)
    move_all(table, {slot: fork.children[fork.split.missing] for slot, fork in forks.items()})
