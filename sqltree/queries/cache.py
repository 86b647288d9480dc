"""Sums by slot and cell, in the form that lets a child's be found from its parent's and siblings'."""

from dataclasses import dataclass, replace
from functools import cached_property

import numpy as np

from sqltree.arrays import Array, Floats, Ints, gathered

_MOST_SPAN_A_KEY = 8  # beyond it, sorting costs less than a table of every possible key


@dataclass(frozen=True)
class Tally:
    keys: Ints  # slot * width + cell, ascending
    sums: Floats  # (n_sums, n_keys)
    width: int
    n_weights: int  # how many of the first sums are weights

    @cached_property
    def slots(self) -> Ints:
        return self.keys // self.width

    def between(self, first: int, end: int) -> tuple[Ints, Ints, Floats]:
        """The slots, the cells counted from `first`, and the sums, of a range of the cells."""
        cells = self.keys - self.slots * self.width - first if end > first else np.empty(0, np.int64)
        if end - first == self.width:
            return self.slots, cells, self.sums
        kept = np.flatnonzero((cells >= 0) & (cells < end - first))
        return self.slots[kept], cells[kept], self.sums.take(kept, axis=1)

    def passed_down(self, children: "Tally", parent_slots: Ints) -> "Tally":
        """The next level's tally, given the children that moved to new slots and each key's parent.

        What remains in a parent's slot belongs to the one child that stayed.
        """
        at = np.searchsorted(self.keys, parent_slots * self.width + children.keys % self.width)
        moved = gathered(at, children.sums, len(self.keys))
        keys, sums = np.concatenate([self.keys, children.keys]), np.hstack([self.sums - moved, children.sums])
        return replace(self, keys=keys, sums=sums)

    def only(self, slots: Ints) -> "Tally":
        """The cells of these slots that hold any rows."""
        kept = np.isin(self.slots, slots, kind="table") & (self.sums[: self.n_weights] != 0).any(axis=0)
        if kept.all():
            return self
        return replace(self, keys=self.keys[kept], sums=self.sums.compress(kept, axis=1))


def distinct(keys: Array) -> tuple[Ints, Ints]:
    """The distinct keys in order, and each key's position among them."""
    first, last = (int(keys.min()), int(keys.max())) if len(keys) else (0, -1)
    if last - first > _MOST_SPAN_A_KEY * len(keys):
        return np.unique(keys.astype(np.int64), return_inverse=True)
    offsets = np.subtract(keys, first, dtype=np.int64)
    is_present = np.zeros(last - first + 1, dtype=bool)
    is_present[offsets] = True
    present = np.flatnonzero(is_present)
    positions = np.empty(len(is_present), dtype=np.int64)
    positions[present] = np.arange(len(present))
    return present + first, positions.take(offsets)
