"""Many small tables of sums in one set of arrays, so that a level is decided without a Python loop."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from functools import cached_property

import numpy as np

from sqltree.arrays import Array, Bools, Floats, Ints, distinct, gathered, lowest_tie


@dataclass(frozen=True)
class Histogram:
    """A block holds the cells of one feature in one node. They are in ascending order, and none is empty."""

    block: Ints  # (n_cells,), ascending
    least: Array  # (n_cells,): the least and the greatest value, or code, in each cell
    greatest: Array
    sums: Floats  # (n_sums, n_cells)
    missing: Floats  # (n_sums, n_blocks): the rows without a value

    @classmethod
    def of(
        cls, block: Ints, least: Array, greatest: Array, sums: Floats, is_missing: Bools, n_blocks: int
    ) -> Histogram:
        """From sorted cells, among which the missing rows still have one."""
        missing = np.zeros((len(sums), n_blocks))
        if not is_missing.any():
            return cls(block, least, greatest, sums, missing)
        missing[:, block[is_missing]] = sums[:, is_missing]
        known = ~is_missing
        return cls(block[known], least[known], greatest[known], sums.compress(known, axis=1), missing)

    @classmethod
    def stacked(cls, parts: Sequence[Histogram]) -> Histogram:
        firsts = np.cumsum([0, *(part.n_blocks for part in parts)])
        return cls(
            np.concatenate([part.block + first for part, first in zip(parts, firsts, strict=False)]),
            np.concatenate([part.least for part in parts]),
            np.concatenate([part.greatest for part in parts]),
            np.hstack([part.sums for part in parts]),
            np.hstack([part.missing for part in parts]),
        )

    @property
    def n_blocks(self) -> int:
        return int(self.missing.shape[1])

    @cached_property
    def sizes(self) -> Ints:
        """The number of cells in each block."""
        return np.diff(self.starts)

    @cached_property
    def starts(self) -> Ints:
        """Block s has the cells from starts[s] up to starts[s + 1]."""
        return np.searchsorted(self.block, np.arange(self.n_blocks + 1))

    @cached_property
    def is_first(self) -> Bools:
        """Whether each cell is the first of its block."""
        is_first = np.zeros(len(self.block) + 1, dtype=bool)
        is_first[self.starts] = True
        return is_first[:-1]

    @property
    def is_last(self) -> Bools:
        return np.roll(self.is_first, -1)

    def cells(self, block: int) -> slice:
        return slice(self.starts[block], self.starts[block + 1])

    def reduce(self, values: Array, how: np.ufunc = np.add, empty: float = 0.0) -> Floats:
        """(..., n_cells) to (..., n_blocks)."""
        result = np.full((*values.shape[:-1], self.n_blocks), empty)
        filled = self.sizes > 0
        if filled.any():
            result[..., filled] = how.reduceat(values, self.starts[:-1][filled], axis=-1, dtype=float)
        return result

    def spread(self, values: Array) -> Array:
        """(..., n_blocks) to (..., n_cells)."""
        return np.repeat(values, self.sizes, axis=-1)

    def first_best(self, scores: Floats) -> Ints:
        """Each block's first cell that ties for its highest score, or -1 if all are -inf."""
        best = self.reduce(scores, np.maximum, -np.inf)
        tied = np.flatnonzero(scores >= self.spread(lowest_tie(best)))
        first = np.append(tied, -1)[np.searchsorted(tied, self.starts[:-1])]
        return np.asarray(np.where(best > -np.inf, first, -1))

    @cached_property
    def running(self) -> Floats:
        """(n_sums, n_cells): each cell's sums together with those before it in its block."""
        # An entry between blocks cancels the one before, so that it cannot swamp the next.
        resets = self.starts[1:] + np.arange(1, self.n_blocks + 1)
        is_cell = np.ones(len(self.block) + self.n_blocks + 1, dtype=bool)
        is_cell[0] = is_cell[resets] = False
        padded = np.zeros((len(self.sums), len(is_cell)))
        for row, sums, totals in zip(padded, self.sums, self.reduce(self.sums), strict=True):
            row[is_cell], row[resets] = sums, -totals
        np.cumsum(padded, axis=1, out=padded)
        residues = padded[:, np.concatenate([[0], resets[:-1]])][:, : self.n_blocks]
        running = np.array([row[is_cell] for row in padded])
        return np.asarray(running - self.spread(residues)) if residues.any() else running

    @cached_property
    def known(self) -> Floats:
        """(n_sums, n_blocks): the sums of each block's cells."""
        last = self.running[:, self.starts[1:] - 1] if len(self.block) else 0.0
        return np.where(self.sizes > 0, last, np.zeros_like(self.missing))

    @cached_property
    def remaining(self) -> Floats:
        """(n_sums, n_cells): the sums of the cells after each in its block."""
        totals = self.spread(self.known)
        return np.subtract(totals, self.running, out=totals)

    def known_only(self) -> Histogram:
        return replace(self, missing=np.zeros_like(self.missing)) if self.missing.any() else self

    def reordered(self, order: Ints) -> Histogram:
        """With each block's cells in another order."""
        sums = self.sums.take(order, axis=1)
        return Histogram(self.block, self.least[order], self.greatest[order], sums, self.missing)

    def only(self, blocks: Ints) -> Histogram:
        """These blocks, which must ascend, numbered afresh."""
        if len(blocks) == self.n_blocks:
            return self
        kept = np.flatnonzero(self.spread(np.isin(np.arange(self.n_blocks), blocks, kind="table")))
        block = np.repeat(np.arange(len(blocks)), self.sizes[blocks])
        sums, missing = self.sums.take(kept, axis=1), self.missing.take(blocks, axis=1)
        return Histogram(block, self.least[kept], self.greatest[kept], sums, missing)

    def merged(self, begins: Bools) -> tuple[Histogram, Ints]:
        """With each cell that does not begin a new one joined to that before, and the cells that do begin."""
        firsts = np.flatnonzero(begins | self.is_first)
        if not len(firsts):
            return self, firsts
        lasts = np.append(firsts[1:], len(begins)) - 1
        sums = np.add.reduceat(self.sums, firsts, axis=1)
        joined = Histogram(self.block[firsts], self.least[firsts], self.greatest[lasts], sums, self.missing)
        return joined, firsts

    def pooling(self, pooled: Bools) -> Ints:
        """Labels for `grouped` that make one cell of each block's `pooled` ones."""
        cell = np.arange(len(pooled))
        first = self.reduce(np.where(pooled, cell, len(pooled)), np.minimum)
        return np.where(pooled, self.spread(first), cell).astype(np.int64)

    def grouped(self, labels: Ints) -> Histogram:
        """With the cells that share a label, which is a cell of their block, added up in its place."""
        kept, at = distinct(labels)
        sums = gathered(at, self.sums, len(kept))
        return Histogram(self.block[kept], self.least[kept], self.greatest[kept], sums, self.missing)

    def refined(self, cells: Ints, finer: Histogram) -> tuple[Histogram, Ints]:
        """With each of `cells` replaced by the matching block of `finer`, and where each cell came from."""
        kept = np.ones(len(self.block), dtype=bool)
        kept[cells] = False
        origin = np.concatenate([np.flatnonzero(kept), cells[finer.block]])
        order = np.argsort(origin, kind="stable")
        return Histogram(
            self.block[origin[order]],
            np.concatenate([self.least[kept], finer.least])[order],
            np.concatenate([self.greatest[kept], finer.greatest])[order],
            np.hstack([self.sums.compress(kept, axis=1), finer.sums]).take(order, axis=1),
            self.missing,
        ), origin[order]
