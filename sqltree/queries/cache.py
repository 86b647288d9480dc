"""What the queries of one level of a tree leave for the next."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass

from sqltree.arrays import Floats, Ints
from sqltree.queries.sparse_histogram import SparseHistogram
from sqltree.statistics.moments import Scaler
from sqltree.training.table import TrainingTable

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
        if self.subtraction and name in self._parents:
            found, new = self._parents.pop(name), self.subtraction.new_partitions
            if new:
                moved = measure(table, new)
                parents = self.subtraction.parent_partitions[moved.partitions - new.start]
                found = found.passed_down(moved, parents)
        else:
            found = measure(table, range(partitions[0], partitions[-1] + 1))
        self._current[name] = found.only(partitions)
        return self._current[name]
