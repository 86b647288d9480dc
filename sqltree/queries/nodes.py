"""The statistics of some nodes, from queries that each cover them all."""

from collections.abc import Callable, Sequence
from dataclasses import replace
from functools import cached_property, partial

import numpy as np

from sqltree.arrays import Floats, Ints
from sqltree.queries import clustering, intervals, moments, scans
from sqltree.queries.cache import StatisticsCache
from sqltree.queries.scans import Cells
from sqltree.queries.sparse_histogram import SparseHistogram
from sqltree.statistics.histogram import Histogram
from sqltree.statistics.moments import Moments, Scaler
from sqltree.statistics.protocol import SampleSize, Statistics
from sqltree.statistics.requests import BestCuts, CandidateChildren, CandidateIntervals, CutFormula, Grid
from sqltree.training.table import TrainingTable

CellCounter = Callable[[Cells, TrainingTable, range], SparseHistogram]


class SqlStatistics(Statistics):
    """Node i is in partition partitions[i], and these ascend. See `Statistics` for what each method gives."""

    def __init__(
        self,
        table: TrainingTable,
        partitions: Ints,
        sums: Floats,
        cache: StatisticsCache | None = None,
        wants_bins: bool = True,
    ) -> None:
        """Unless the bins are known to be unwanted, they share their scans with the categories."""
        schema = table.schema
        size = SampleSize(schema.n_rows, schema.total_weight, table.weighted)
        super().__init__(table.features, sums, size, table.encoding.exact)
        self._table, self._partitions, self._cache = table, partitions, cache or StatisticsCache()
        self._coded = [*self.nominal, *self.ordered] if wants_bins else self.nominal
        self._n_rows = round(float(table.target.weight(sums).sum()) * size.rows_per_weight)

    def categories(self, missing_is_category: bool) -> Histogram:
        return self._histogram(self._codes, self.nominal, 0, missing_is_category)[0]

    def bins(self, missing_is_bin: bool = False) -> Histogram:
        first_cell = int(self._widths(self.nominal).sum())
        cells, place = self._histogram(self._codes, self.ordered, first_cell, missing_is_bin)
        bins = [self.bins_of(feature) for feature in self.ordered]
        lows = np.concatenate([np.empty(0), *(np.append(each.lows, np.nan) for each in bins)])
        highs = np.concatenate([np.empty(0), *(np.append(each.highs, np.nan) for each in bins)])
        return replace(cells, least=lows[place], greatest=highs[place])

    def moments(self, features: Sequence[int], clip: bool) -> Moments:
        return moments.measure(self._table, self._partitions, self._cache, features, clip)

    def absolute_deviations(self, found: Moments, nodes: Ints) -> tuple[Floats, Floats]:
        return moments.absolute_deviations(self._table, found, self._partitions, nodes)

    def histogram_between(self, grid: Grid, low: Floats, high: Floats) -> Histogram:
        return intervals.histogram("between", self._table, self._partitions, grid, low=low, high=high)

    def histogram_around(self, grid: Grid, cut: Floats) -> Histogram:
        return intervals.histogram("around", self._table, self._partitions, grid, cut=cut)

    def best_cuts(self, wanted: CandidateIntervals, formula: CutFormula) -> BestCuts:
        return intervals.best_cuts(self._table, self._partitions[wanted.nodes], wanted, formula)

    def repeats(self, feature: int) -> float:
        if self._table.schema.is_weighted:
            return np.inf
        if feature not in self._cache.repeats:
            [(found,)] = self._table.engine.records("queries/repeats.sql", table=self._table, feature=feature)
            self._cache.repeats[feature] = float(found)
        return self._cache.repeats[feature]

    def target_histogram(self, scalers: Sequence[Scaler]) -> Histogram:
        features = range(len(self.features))
        counts = self._count("targets", features, partial(clustering.count_targets, scalers))
        return self._histogram(counts, features, 0, missing_is_cell=True)[0]

    def dispersions(self, children: CandidateChildren, scalers: Sequence[Scaler], means: Floats) -> Floats:
        return clustering.dispersions(self._table, self._partitions, children, scalers, means)

    @cached_property
    def _codes(self) -> SparseHistogram:
        return self._count("codes", self._coded, scans.count_codes)

    def _widths(self, features: Sequence[int]) -> Ints:
        return np.array([self._table.n_codes(feature) + 1 for feature in features], dtype=np.int64)

    def _count(self, name: str, features: Sequence[int], count: CellCounter) -> SparseHistogram:
        widths = self._widths(features)
        offsets = list(zip(features, (widths.cumsum() - widths).tolist(), strict=True))
        cells = Cells(offsets, max(int(widths.sum()), 1), self._n_rows)
        return self._cache.sums(name, self._table, self._partitions, partial(count, cells))

    def _histogram(
        self, counts: SparseHistogram, features: Sequence[int], first_cell: int, missing_is_cell: bool
    ) -> tuple[Histogram, Ints]:
        """Of the features whose codes start at `first_cell`, and each cell's place from there on."""
        widths = self._widths(features)
        partitions, place, sums = counts.between(first_cell, first_cell + int(widths.sum()))
        first_block = np.zeros(self._partitions[-1] + 1, dtype=np.int64)
        first_block[self._partitions] = np.arange(self.n_nodes) * len(features)
        position = np.repeat(np.arange(len(features)), widths)
        code = np.arange(len(position)) - (widths.cumsum() - widths)[position]
        is_missing = ((code == widths[position] - 1) & (not missing_is_cell))[place]
        block, codes = first_block[partitions] + position[place], code[place]
        cells = Histogram.of(block, codes, codes, sums, is_missing, self.n_nodes * len(features))
        return cells, place[~is_missing] if is_missing.any() else place
