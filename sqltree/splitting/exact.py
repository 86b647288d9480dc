"""The exact best cuts at little more than a histogram's cost.

Only cells whose bound reaches the best edge can hide a better cut. Long intervals of them get a
finer histogram; what survives that is sorted in the database, which returns the winners alone.
"""

from collections.abc import Callable
from dataclasses import dataclass

import numpy as np

from sqltree.arrays import Bools, Floats, Ints, lowest_tie
from sqltree.splitting.bounds import inner_bounds
from sqltree.splitting.candidates import Scorer, SplitCandidates
from sqltree.statistics.histogram import Histogram
from sqltree.statistics.protocol import SEARCH_BINS, Statistics
from sqltree.statistics.requests import BestCuts, CandidateIntervals, Grid

# From each block's best gain so far, the gain below which its cuts are of no interest.
Floor = Callable[[Floats], Floats]

_MAX_ZOOMS = 5
_ROWS_A_FINER_CELL, _LEAST_REACH, _MOST_REACH = 20, 32, 2_000  # a reach is half the finer cells
_ROWS_WORTH_A_ZOOM = 400  # in one interval
_ROWS_WORTH_A_SCAN = 20_000  # in all of them, and this share of the nodes' rows:
_SHARE_WORTH_A_SCAN = 0.08
_SHARE_WORTH_SKIPPING = 0.04  # of a node: a smaller gap is cheaper to sort than to leave out


@dataclass(frozen=True)
class CutSearch:
    """Over a histogram whose block s is ordered feature features[s] in node nodes[s]."""

    stats: Statistics
    scorer: Scorer
    nodes: Ints
    features: Ints

    def best(self, cells: Histogram, floor: Floor) -> SplitCandidates:
        """Edges among which each block's best is the best of all its cuts, if that reaches the floor."""
        weight, rows_per_weight = self.scorer.target.weight, self.stats.size.rows_per_weight
        n_rows = weight(self.stats.sums).sum() * rows_per_weight
        worth_a_scan = _ROWS_WORTH_A_SCAN + _SHARE_WORTH_A_SCAN * n_rows
        is_open = np.ones(len(cells.block), dtype=bool)
        for zooms_left in reversed(range(_MAX_ZOOMS + 1)):
            cells, is_open = self._narrowed(cells, is_open, floor)
            rows = weight(cells.sums) * rows_per_weight
            large = np.flatnonzero(is_open & (rows > _ROWS_WORTH_A_ZOOM))
            if not zooms_left or rows[large].sum() <= worth_a_scan:
                break
            cells, origin = cells.refined(large, self._zoomed(cells, large, rows[large]))
            is_open = is_open[origin]
        return self.sorted(cells, np.flatnonzero(is_open))[0]

    def sorted(self, cells: Histogram, wanted: Ints) -> tuple[SplitCandidates, Floats]:
        """With each wanted cell parted at its best cut, and the number of admissible cuts by block."""
        if not len(wanted):
            return SplitCandidates.scan(cells, self.scorer), np.zeros(cells.n_blocks)
        block = cells.block[wanted]
        intervals = CandidateIntervals(
            self.nodes[block],
            self.features[block],
            cells.least[wanted],
            cells.greatest[wanted],
            np.broadcast_to(self.scorer.min_side(block), len(wanted)).astype(float),
            (cells.running - cells.sums)[:, wanted],
            cells.known[:, block],
            cells.missing[:, block],
        )
        winners = self.stats.best_cuts(intervals, self.scorer.formula)
        parted = wanted[winners.interval]
        n_cuts = np.bincount(cells.block[parted], winners.n_cuts, cells.n_blocks)
        cells, _ = cells.refined(parted, _halves(cells, parted, winners))
        return SplitCandidates.scan(cells, self.scorer), np.asarray(n_cuts, dtype=float)

    def _narrowed(self, cells: Histogram, was_open: Bools, floor: Floor) -> tuple[Histogram, Bools]:
        """With runs of cells merged, and which of them must be looked into.

        A good edge takes both its neighbours along, since its threshold lies midway between their values.
        """
        edges = SplitCandidates.scan(cells, self.scorer)
        floors = floor(edges.best_gain)
        by_cell = cells.spread(lowest_tie(floors))
        is_good = (edges.gain > -np.inf) & (edges.gain >= by_cell) & ~cells.is_last
        bounds = inner_bounds(cells, self.scorer, floors)
        is_live = is_good | np.roll(is_good, 1) | (was_open & (bounds > -np.inf) & (bounds >= by_cell))
        is_live |= self._short_gaps(cells, is_live)
        run = (cells.is_first | (is_live != np.roll(is_live, 1))).cumsum()
        is_open = is_live & (np.bincount(run, cells.least < cells.greatest) > 0)[run]
        is_kept = is_live & ~is_open
        merged, firsts = cells.merged(is_kept | (np.diff(run, prepend=0) > 0))
        return merged, is_open[firsts]

    def _short_gaps(self, cells: Histogram, is_live: Bools) -> Bools:
        live, rows = np.flatnonzero(is_live), self.scorer.target.weight
        start, end = live[:-1], live[1:]
        between = rows(cells.running[:, end - 1]) - rows(cells.running[:, start])
        is_short = between < _SHARE_WORTH_SKIPPING * rows(cells.known)[cells.block[start]]
        is_short &= cells.block[start] == cells.block[end]
        steps = np.zeros(len(is_live), dtype=np.int8)
        steps[start[is_short]] += 1
        steps[end[is_short]] -= 1
        return steps.cumsum() > 0

    def _zoomed(self, cells: Histogram, wanted: Ints, rows: Floats) -> Histogram:
        block, low, high = cells.block[wanted], cells.least[wanted], cells.greatest[wanted]
        # A zoom fetches no more than twice the first histogram's cells, however many rows there are.
        most = np.clip(SEARCH_BINS * cells.n_blocks // len(wanted), 1, _MOST_REACH)
        reach = np.minimum(np.maximum(rows // (2 * _ROWS_A_FINER_CELL), _LEAST_REACH), most)
        scale = reach / np.maximum(high / 2 - low / 2, 1e-300)
        grid = Grid(self.nodes[block], self.features[block], low / 2 + high / 2, scale)
        return self.stats.histogram_between(grid, low, high)


def _halves(cells: Histogram, parted: Ints, winners: BestCuts) -> Histogram:
    """A block of two cells for each winner."""
    sums = np.stack([winners.sums, cells.sums[:, parted] - winners.sums], axis=-1)
    return Histogram(
        np.repeat(np.arange(len(parted)), 2),
        np.column_stack([cells.least[parted], winners.above]).ravel(),
        np.column_stack([winners.below, cells.greatest[parted]]).ravel(),
        sums.reshape(len(sums), -1),
        np.zeros((len(sums), len(parted))),
    )
