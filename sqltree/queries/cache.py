"""What the queries of one level of a tree leave for the next."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass, replace

import numpy as np

from sqltree.arrays import Floats, Ints
from sqltree.queries.sparse_histogram import SparseHistogram
from sqltree.statistics.moments import Scaler
from sqltree.training.table import TrainingTable

_PARTITIONS_WORTH_SKIPPING = 500

Measure = Callable[[TrainingTable, range], SparseHistogram]  # counts a range of partitions


@dataclass(frozen=True)
class SiblingSubtraction:
    """One child of each node kept its parent's partition. Its sums are the parent's less its siblings'."""

    new_partitions: range  # of those siblings
    parent_partitions: Ints  # for each new one


class StatisticsCache:
    def __init__(self) -> None:
        self.scalers: Sequence[Scaler] | None = None
        self.root_squares: Floats | None = None
        self.repeats: dict[int, float] = {}
        self.subtraction: SiblingSubtraction | None = None
        self._parents: dict[str, SparseHistogram] = {}
        self._current: dict[str, SparseHistogram] = {}

    def start_level(self, subtraction: SiblingSubtraction | None) -> None:
        """Without a subtraction, all is counted anew."""
        self.subtraction, self._parents, self._current = subtraction, self._current if subtraction else {}, {}

    def sums(self, name: str, table: TrainingTable, partitions: Ints, measure: Measure) -> SparseHistogram:
        """Of these ascending partitions, scanning as few rows as possible."""
        span = range(partitions[0], partitions[-1] + 1)
        if self.subtraction and name in self._parents:
            found, new = self._parents.pop(name), self.subtraction.new_partitions
            if new:
                moved = measure(table, new)
                found = found.passed_down(
                    moved, self.subtraction.parent_partitions[moved.partitions - new.start]
                )
        elif len(span) > len(partitions) + _PARTITIONS_WORTH_SKIPPING:
            found = _measure_only(table, partitions, measure)
        else:
            found = measure(table, span)
        self._current[name] = found.only(partitions)
        return self._current[name]


def _measure_only(table: TrainingTable, partitions: Ints, measure: Measure) -> SparseHistogram:
    """Without the finished leaves whose partitions lie between these."""
    places = np.arange(len(partitions), dtype=np.int32)
    with table.lookup({"partition_id": partitions.astype(np.int32), "destination": places}) as name:
        found = measure(table.view("training/gather.sql", sources=name), range(len(partitions)))
    return replace(found, keys=found.keys + (partitions - places)[found.partitions] * found.width)
