"""Sending rows from their nodes to the children."""

import math
from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from sqltree.arrays import Array, Ints
from sqltree.model.nodes import Cut, Split
from sqltree.queries.intervals import commonest_first
from sqltree.training.table import WorkTable

_ROUTE = np.dtype(
    [
        ("slot", "i4"),
        ("feature", "i2"),
        ("low", "f8"),
        ("high", "f8"),
        ("takes_missing", "?"),
        ("destination", "i4"),
    ]
)
_CODED_SPLIT = np.dtype([("slot", "i4"), ("feature", "i2"), ("first_entry", "i8")])
_PORTION = np.dtype([("slot", "i4"), ("destination", "i4"), ("portion", "f8")])
_NO_FEATURE = -1

_Route = tuple[int, int, float, float, bool, int]


@dataclass(frozen=True)
class Move:
    """Where the rows in a slot go. If unseen categories leave the slot, every other row must too."""

    slot: int
    split: Split  # on working values
    destinations: Sequence[int]  # by child
    missing: int
    unseen: int


def move_rows(table: WorkTable, moves: Sequence[Move]) -> None:
    """In three statements at most, however many nodes there are."""
    routes: list[_Route] = []
    coded_splits: list[tuple[int, int, int]] = []
    entries, destinations, leftovers = [], [], {}
    n_entries = 0
    for move in moves:
        split = move.split
        # A row is tried against each of its node's ranges, so many ranges are slower than codes.
        if isinstance(split, Cut) and table.layout.values and len(split.breaks) <= 1:
            routes += _ranges(move, split)
            continue
        codes, goals = _listed(table, move)
        coded_splits.append((move.slot, split.feature, n_entries))
        entries.append(n_entries + codes)
        destinations.append(goals.astype(np.int32))
        n_entries += table.n_codes(split.feature) + 1
        if not isinstance(split, Cut) and move.unseen != move.slot:
            leftovers[move.slot] = move.unseen
    if sum(map(len, entries)):
        features = commonest_first([feature for _, feature, _ in coded_splits])
        with (
            table.lookup(_columns(coded_splits, _CODED_SPLIT)) as splits,
            table.lookup(
                {"entry": np.concatenate(entries), "destination": np.concatenate(destinations)}
            ) as listed,
        ):
            table.change("statistics/move_by_code.sql", splits=splits, entries=listed, features=features)
    _follow(table, routes)
    move_all(table, leftovers)


def move_all(table: WorkTable, destinations: dict[int, int]) -> None:
    """Empty each of these slots into another."""
    _follow(table, [(slot, _NO_FEATURE, 0, 0, True, goal) for slot, goal in destinations.items()])


def divide_rows(table: WorkTable, portions: Sequence[tuple[int, int, float]]) -> None:
    """From (slot, destination, portion): every row in the slot goes there with that part of its weight."""
    if portions:
        with table.lookup(_columns(portions, _PORTION)) as name:
            table.change("statistics/divide.sql", portions=name)


def _follow(table: WorkTable, routes: Sequence[_Route]) -> None:
    if routes:
        features = commonest_first([route[1] for route in routes if route[1] != _NO_FEATURE])
        with table.lookup(_columns(routes, _ROUTE)) as name:
            table.change("statistics/move_by_value.sql", routes=name, features=features)


def _ranges(move: Move, split: Cut) -> list[_Route]:
    lows = [-math.inf, *(math.nextafter(value, math.inf) for value in split.breaks)]
    ranges = list(zip(lows, [*split.breaks, math.inf], move.destinations, strict=False))
    if all(destination != move.missing for *_, destination in ranges):
        ranges.append((math.inf, -math.inf, move.missing))
    return [
        (move.slot, split.feature, low, high, destination == move.missing, destination)
        for low, high, destination in ranges
        if destination != move.slot
    ]


def _listed(table: WorkTable, move: Move) -> tuple[Ints, Ints]:
    """The codes that must be named, and where each goes."""
    split = move.split
    if isinstance(split, Cut):
        children = np.searchsorted(split.breaks, table.bins[split.feature].highs)
        codes, usual = np.arange(len(children)), move.slot
    else:
        children = np.repeat(np.arange(len(split.groups)), [len(group) for group in split.groups])
        codes, usual = np.array([code for group in split.groups for code in group], np.int64), move.unseen
    codes = np.append(codes, table.n_codes(split.feature))
    goals = np.append(np.array(move.destinations)[children], move.missing)
    return codes[goals != usual], goals[goals != usual]


def _columns(records: Sequence[tuple[float, ...]], dtype: np.dtype[np.void]) -> dict[str, Array]:
    table = np.array(records, dtype=dtype)
    return {name: np.ascontiguousarray(table[name]) for name in dtype.names or ()}
