"""A clustering's statistics: many targets summed along every feature, and candidate children measured."""

from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property, partial
from itertools import pairwise

import numpy as np

from sqltree.arrays import Array, Floats, Ints, batched
from sqltree.queries.cache import Tally, distinct
from sqltree.queries.intervals import commonest_first
from sqltree.queries.nodes import Level
from sqltree.queries.scaling import Gauge
from sqltree.queries.scans import Offsets, count_cells
from sqltree.schema.profile import COLUMNS_PER_QUERY
from sqltree.statistics.histogram import Histogram
from sqltree.training.table import WorkTable

_MOST_CATEGORIES_SUMMED = 64


@dataclass(frozen=True)
class Order:
    """A ranking of one feature's codes in one node."""

    node: int
    feature: int
    codes: Ints  # from the first place to the last


@dataclass(frozen=True)
class Child:
    order: int  # a position among the orders
    first_place: int
    last_place: int


class TargetSums:
    """A cell's sums are its weight, each numeric target's known weight, each one's Σz, then each nominal
    target's weight by category. A target of many categories has its rarer ones summed as one.
    """

    def __init__(self, level: Level, gauges: Sequence[Gauge], nominal: Sequence[int]) -> None:
        self._level, self._table = level, level.table
        self._gauges, self._nominal = gauges, nominal
        n = len(gauges)
        self.known, self.totals = slice(1, 1 + n), slice(1 + n, 1 + 2 * n)
        sizes = [min(self._table.n_codes(target), _MOST_CATEGORIES_SUMMED) for target in nominal]
        ends = np.cumsum([1 + 2 * n, *sizes]).tolist()
        self.categories = [slice(start, end) for start, end in pairwise(ends)]
        self.is_pooled = [size < self._table.n_codes(t) for size, t in zip(sizes, nominal, strict=True)]
        self._n_sums = ends[-1]

    @cached_property
    def cells(self) -> Histogram:
        """Segment node * n_features + feature, by code, with NULL as the last."""
        return self._level.coded("targets", range(len(self._level.fields)), self._count)

    def dispersions(self, orders: Sequence[Order], children: Sequence[Child], means: Floats | None) -> Floats:
        """(n_targets, n_children), exactly: the numeric targets' absolute deviations about `means`, if
        these are given, and the impurity of the pooled nominal ones. The rest are zero.
        """
        table, n_numeric = self._table, len(self._gauges)
        widths = np.array([table.n_codes(order.feature) + 1 for order in orders])
        firsts = widths.cumsum() - widths
        order, first, last = np.array([(c.order, c.first_place, c.last_place) for c in children]).T
        runs: dict[str, Array] = {
            "child": np.arange(len(children), dtype=np.int32),
            "slot": self._level.slots[[o.node for o in orders]].astype(np.int32)[order],
            "feature": np.array([o.feature for o in orders], np.int16)[order],
            "first_entry": firsts[order],
            "first_place": first,
            "last_place": last,
        }
        ranks = {
            "entry": np.concatenate([at + o.codes for at, o in zip(firsts, orders, strict=True)]),
            "place": np.concatenate([np.arange(len(o.codes)) for o in orders]),
        }
        found = np.zeros((n_numeric + len(self._nominal), len(children)))
        with table.lookup(ranks) as name:
            context = {
                "table": table,
                "features": commonest_first([o.feature for o in orders]),
                "ranks": name,
            }
            for batch in batched(range(n_numeric), COLUMNS_PER_QUERY) if means is not None else []:
                assert means is not None
                with table.lookup(runs | {f"m{i}": means[k] for i, k in enumerate(batch)}) as name:
                    child, *sums = table.engine.arrays(
                        "clustering/absolute_deviations.sql",
                        children=name,
                        gauges=[self._gauges[k] for k in batch],
                        **context,
                    )
                found[np.ix_(np.array(batch), child)] = np.nan_to_num(sums)
            for k in np.flatnonzero(self.is_pooled).tolist():
                with table.lookup(runs) as name:
                    child, impurity = table.engine.arrays(
                        "clustering/impurity.sql", children=name, target=self._nominal[k], **context
                    )
                found[n_numeric + k, child] = impurity
        return found

    def _count(self, offsets: Offsets, width: int, table: WorkTable, slots: range) -> Tally:
        parts = [
            self._count_some(batch, width, table, slots) for batch in batched(offsets, COLUMNS_PER_QUERY)
        ]
        keys, at = distinct(np.concatenate([keys for keys, _ in parts]))
        sums = np.empty((self._n_sums, len(keys)))
        sums[:, at] = np.hstack([sums for _, sums in parts])
        return Tally(keys, sums, width, n_weights=1)

    def _count_some(
        self, offsets: Offsets, width: int, table: WorkTable, slots: range
    ) -> tuple[Ints, Floats]:
        fields = table.schema.fields
        count = partial(
            count_cells, table=table, slots=slots, offsets=offsets, width=width, n_rows=self._level.n_rows
        )
        keys, sums = np.empty(0, np.int64), np.empty(0)
        for batch in batched(range(len(self._gauges)), COLUMNS_PER_QUERY) or [range(0)]:
            gauges = [self._gauges[k] for k in batch]
            incomplete = [k for k in batch if fields[self._gauges[k].feature].has_missing]
            cell, weight, *columns = count(
                "clustering/target_sums.sql",
                gauges=gauges,
                incomplete=[self._gauges[k].feature for k in incomplete],
            )
            keys, at = distinct(cell)
            if not sums.size:
                sums = np.zeros((self._n_sums, len(keys)))
                sums[: self.known.stop, at] = weight
            rows = [*(self.totals.start + k for k in batch), *(self.known.start + k for k in incomplete)]
            for row, column in zip(rows, columns, strict=True):
                sums[row, at] = np.nan_to_num(column)
        for target, rows_, is_pooled in zip(self._nominal, self.categories, self.is_pooled, strict=True):
            kept = fields[target].commonest_first[: _MOST_CATEGORIES_SUMMED - 1] if is_pooled else ()
            cell, category, weight = count("clustering/target_counts.sql", target=target, kept=kept)
            is_known = category < rows_.stop - rows_.start
            sums[rows_][category[is_known], np.searchsorted(keys, cell[is_known])] = weight[is_known]
        return keys, sums
