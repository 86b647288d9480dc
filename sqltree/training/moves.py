"""Sending rows from their nodes to the children."""

import math
from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from sqltree.arrays import Array, Ints, commonest_first
from sqltree.model.nodes import Split
from sqltree.model.splits import Cut
from sqltree.training.table import TrainingTable

_SPLIT = [("partition_id", "i4"), ("feature", "i2")]
_RANGE = np.dtype([*_SPLIT, ("low", "f8"), ("high", "f8"), ("takes_missing", "?"), ("destination", "i4")])
_CODED_SPLIT = np.dtype([*_SPLIT, ("first_entry", "i8")])
_PORTION = np.dtype([("partition_id", "i4"), ("destination", "i4"), ("portion", "f8")])
_NO_FEATURE = -1

_Range = tuple[int, int, float, float, bool, int]


@dataclass(frozen=True)
class Move:
    """Where a partition's rows go. If unseen categories leave it, every other row must too."""

    partition: int
    split: Split  # on working values
    destinations: Sequence[int]  # by child
    missing: int
    unseen: int


def move_rows(table: TrainingTable, moves: Sequence[Move]) -> None:
    """In three statements at most, however many nodes there are."""
    ranges: list[_Range] = []
    coded_splits: list[tuple[int, int, int]] = []
    entries, destinations, leftovers = [], [], {}
    n_entries = 0
    for move in moves:
        split = move.split
        # A row is tried against each of its node's ranges, so many ranges are slower than codes.
        if isinstance(split, Cut) and table.encoding.values and len(split.breaks) <= 1:
            ranges += _ranges(move, split)
            continue
        codes, goals = _listed(table, move)
        coded_splits.append((move.partition, split.feature, n_entries))
        entries.append(n_entries + codes)
        destinations.append(goals.astype(np.int32))
        n_entries += table.n_codes(split.feature) + 1
        if not isinstance(split, Cut) and move.unseen != move.partition:
            leftovers[move.partition] = move.unseen
    if sum(map(len, entries)):
        features = commonest_first([feature for _, feature, _ in coded_splits])
        entry, goal = np.concatenate(entries), np.concatenate(destinations)
        with (
            table.lookup(_columns(coded_splits, _CODED_SPLIT)) as splits,
            table.lookup({"entry": entry, "destination": goal}) as listed,
        ):
            table.change("training/move_by_code.sql", splits=splits, entries=listed, features=features)
    _follow(table, ranges)
    move_all(table, leftovers)


def move_all(table: TrainingTable, destinations: dict[int, int]) -> None:
    """Empty each of these partitions into another."""
    _follow(table, [(partition, _NO_FEATURE, 0, 0, True, goal) for partition, goal in destinations.items()])


def divide_rows(table: TrainingTable, portions: Sequence[tuple[int, int, float]]) -> None:
    """From (partition, destination, portion): each of its rows goes there with that part of its weight."""
    if portions:
        with table.lookup(_columns(portions, _PORTION)) as name:
            table.change("training/divide.sql", portions=name)


def _follow(table: TrainingTable, ranges: Sequence[_Range]) -> None:
    if ranges:
        features = commonest_first([feature for _, feature, *_ in ranges if feature != _NO_FEATURE])
        with table.lookup(_columns(ranges, _RANGE)) as name:
            table.change("training/move_by_value.sql", ranges=name, features=features)


def _ranges(move: Move, split: Cut) -> list[_Range]:
    lows = [-math.inf, *(math.nextafter(value, math.inf) for value in split.breaks)]
    ranges = list(zip(lows, [*split.breaks, math.inf], move.destinations, strict=False))
    if all(destination != move.missing for *_, destination in ranges):
        ranges.append((math.inf, -math.inf, move.missing))
    return [
        (move.partition, split.feature, low, high, destination == move.missing, destination)
        for low, high, destination in ranges
        if destination != move.partition
    ]


def _listed(table: TrainingTable, move: Move) -> tuple[Ints, Ints]:
    """The codes that must be named, and where each goes."""
    split = move.split
    if isinstance(split, Cut):
        children = np.searchsorted(split.breaks, table.bins[split.feature].highs)
        codes, usual = np.arange(len(children)), move.partition
    else:
        children = np.repeat(np.arange(len(split.groups)), [len(group) for group in split.groups])
        codes, usual = np.array([code for group in split.groups for code in group], np.int64), move.unseen
    codes = np.append(codes, table.n_codes(split.feature))
    goals = np.append(np.array(move.destinations)[children], move.missing)
    return codes[goals != usual], goals[goals != usual]


def _columns(records: Sequence[tuple[float, ...]], dtype: np.dtype[np.void]) -> dict[str, Array]:
    table = np.array(records, dtype=dtype)
    return {name: np.ascontiguousarray(table[name]) for name in dtype.names or ()}
