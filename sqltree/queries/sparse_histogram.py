"""Sums by partition and cell, in the form that lets a child's be found from its parent's and siblings'."""

from dataclasses import dataclass, replace
from functools import cached_property

import numpy as np

from sqltree.arrays import Floats, Ints, gathered


@dataclass(frozen=True)
class SparseHistogram:
    keys: Ints  # partition * width + cell, ascending
    sums: Floats  # (n_sums, n_keys)
    width: int
    n_weights: int  # how many of the first sums are weights

    @cached_property
    def partitions(self) -> Ints:
        return self.keys // self.width

    def between(self, first: int, end: int) -> tuple[Ints, Ints, Floats]:
        """The partitions, the cells counted from `first`, and the sums, of a range of the cells."""
        cells = self.keys - self.partitions * self.width - first if end > first else np.empty(0, np.int64)
        if end - first == self.width:
            return self.partitions, cells, self.sums
        kept = np.flatnonzero((cells >= 0) & (cells < end - first))
        return self.partitions[kept], cells[kept], self.sums.take(kept, axis=1)

    def passed_down(self, children: SparseHistogram, parent_partitions: Ints) -> SparseHistogram:
        """The next level's sums, given the children that moved to new partitions and each key's parent.

        What remains in a parent's partition belongs to the one child that stayed.
        """
        at = np.searchsorted(self.keys, parent_partitions * self.width + children.keys % self.width)
        moved = gathered(at, children.sums, len(self.keys))
        keys, sums = np.concatenate([self.keys, children.keys]), np.hstack([self.sums - moved, children.sums])
        return replace(self, keys=keys, sums=sums)

    def only(self, partitions: Ints) -> SparseHistogram:
        """The cells of these partitions that hold any rows."""
        has_rows = (self.sums[: self.n_weights] != 0).any(axis=0)
        kept = has_rows & np.isin(self.partitions, partitions, kind="table")
        if kept.all():
            return self
        return replace(self, keys=self.keys[kept], sums=self.sums.compress(kept, axis=1))
