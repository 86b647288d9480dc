"""The open nodes of one depth, and the statistics that a method may ask about them."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass, field, replace
from functools import cached_property, partial

import numpy as np

from sqltree.arrays import Floats, Ints, batched
from sqltree.queries import intervals as stretches
from sqltree.queries import moments
from sqltree.queries.cache import Tally, distinct
from sqltree.queries.intervals import Formula, Stretches, Winners
from sqltree.queries.moments import Moments
from sqltree.queries.scaling import Gauge, mend_gauges
from sqltree.queries.scans import Offsets, count_cells
from sqltree.schema.fields import Field
from sqltree.schema.profile import COLUMNS_PER_QUERY
from sqltree.statistics.bins import Bins
from sqltree.statistics.histogram import Histogram
from sqltree.training.table import WorkTable

_SLOTS_WORTH_SKIPPING = 500

Measure = Callable[[WorkTable, range], Tally]  # the sums of some slots
# The same by cell, given each feature's offset among `width` cells.
CodeCounter = Callable[[Offsets, int, WorkTable, range], Tally]


@dataclass
class Memory:
    """What one level leaves for the next."""

    gauges: Sequence[Gauge] | None = None
    root_squares: Floats | None = None
    tallies: dict[str, Tally] = field(default_factory=dict)
    repeats: dict[int, float] = field(default_factory=dict)
    root_dispersion: Floats | None = None  # of a clustering's targets


@dataclass(frozen=True)
class Descent:
    """How a level's slots came from the last level's, when one child of each node kept its slot."""

    new_slots: range
    parent_slots: Ints  # for each new slot


UNMOVED = Descent(range(0), np.empty(0, np.int64))


class Level:
    """Node i is in slots[i]. Each statistic takes one scan for all the nodes together."""

    def __init__(
        self,
        table: WorkTable,
        slots: Ints,
        sums: Floats,
        memory: Memory | None = None,
        descent: Descent | None = None,
    ) -> None:
        self.table = table
        self.slots = slots  # ascending
        self.sums = sums  # (n_sums, n_nodes)
        self.memory = memory or Memory()
        self._descent = descent
        self._inherited, self.memory.tallies = self.memory.tallies, {}

    @property
    def n_nodes(self) -> int:
        return len(self.slots)

    @property
    def fields(self) -> Sequence[Field]:
        return self.table.schema.features

    @property
    def ordered(self) -> list[int]:
        return self.table.features("ordered", "ordinal")

    @property
    def nominal(self) -> list[int]:
        return self.table.features("nominal")

    @property
    def is_exact(self) -> bool:
        """Whether a cut may fall inside a bin."""
        return self.table.layout.exact

    @property
    def rows_per_weight(self) -> float:
        return self.table.schema.rows_per_weight

    @property
    def n_rows(self) -> int:
        """In all the nodes; roughly, if rows have weights."""
        return round(float(self.sums[: self.table.n_weights].sum()) * self.rows_per_weight)

    def bins_of(self, feature: int) -> Bins:
        return self.table.bins[feature]

    def pairs(self, features: Sequence[int]) -> tuple[Ints, Ints]:
        """The node and the feature of each segment, in a histogram of these features."""
        nodes = np.repeat(np.arange(self.n_nodes), len(features))
        return nodes, np.tile(np.array(features, dtype=np.int64), self.n_nodes)

    def moments(self, fields: Sequence[int], clip: bool) -> Moments:
        """Of the same ordered fields at every level. With `clip`, outliers count as if at far fences."""
        table, memory, known = self.table, self.memory, self.table.schema.fields

        def measure(gauges: Sequence[Gauge]) -> Floats:
            tally = self.additive("moments", partial(moments.measure_sums, gauges))
            return moments.dense_sums(tally, self.slots)

        if memory.gauges is None:
            # The root's sums show whether the gauges need mending, and usually they do not.
            first = [Gauge.spanning(f, known[f].least, known[f].greatest) for f in fields]
            sums = measure(first)
            memory.gauges = mend_gauges(table, first, self.slots[0], sums[:, 0].sum(axis=-1), clip)
            if memory.gauges != first:
                sums = measure(memory.gauges)
        else:
            sums = measure(memory.gauges)
        if memory.root_squares is None:
            memory.root_squares = sums[2].max(axis=0)
        magnitude = memory.root_squares if self._descent else sums[2]
        return moments.moments(table, memory.gauges, self.slots, sums, magnitude)

    def absolute_deviations(self, found: Moments, nodes: Ints) -> tuple[Floats, Floats]:
        return moments.absolute_deviations(self.table, found, self.slots, nodes)

    def categories(self, missing_is_category: bool, alone: bool = False) -> Histogram:
        """The contingency tables. Segment node * n_nominal + i is the i-th nominal feature's.

        As a category, NULL has the code after the last level. Unless wanted `alone`, they share a scan
        with the bins.
        """
        tally = self._tally("categories", self.nominal, self._count_codes) if alone else self._codes
        return self._histogram(tally, self.nominal, 0, missing_is_category)[0]

    def bins(self, missing_is_bin: bool = False) -> Histogram:
        """Likewise for the ordered features. A cell's ends are those of its bin; NULL's are NaN."""
        cells, place = self._histogram(
            self._codes, self.ordered, int(self._widths(self.nominal).sum()), missing_is_bin
        )
        bins = [self.table.bins[feature] for feature in self.ordered]
        lows, highs = (
            np.concatenate([np.empty(0), *(np.append(getattr(b, end), np.nan) for b in bins)])
            for end in ("lows", "highs")
        )
        return replace(cells, least=lows[place], greatest=highs[place])

    def repeats(self, feature: int) -> float:
        """How many of an ordered feature's values, in the whole table, repeat an earlier one."""
        if feature not in self.memory.repeats:
            [(found,)] = self.table.engine.records(
                "statistics/repeats.sql", table=self.table, feature=feature
            )
            self.memory.repeats[feature] = float(found)
        return self.memory.repeats[feature]

    def probe(self, nodes: Ints, features: Ints, origin: Floats, scale: Floats, **extra: Floats) -> Histogram:
        """A segment for each node and ordered feature given, in cells 1/scale wide around the origin.

        `extra` is either `low` and `high`, to look only between them, or `mark`, a second value that
        must end a cell. Then cells stop 127 steps out, and the last holds all that lies beyond.
        """
        return stretches.probe(self.table, self.slots[nodes], features, origin=origin, scale=scale, **extra)

    def best_cuts(self, nodes: Ints, found: Stretches, formula: Formula) -> Winners:
        return stretches.best_cuts(self.table, self.slots[nodes], found, formula)

    def additive(self, name: str, measure: Measure) -> Tally:
        """Sums over the open nodes. Children that kept their parent's slot are found by subtraction."""
        span = range(self.slots[0], self.slots[-1] + 1)
        if self._descent and name in self._inherited:
            tally, new_slots = self._inherited.pop(name), self._descent.new_slots
            if new_slots:
                moved = measure(self.table, new_slots)
                tally = tally.passed_down(moved, self._descent.parent_slots[moved.slots - new_slots.start])
        elif len(span) > self.n_nodes + _SLOTS_WORTH_SKIPPING:
            tally = self._measure_open(measure)
        else:
            tally = measure(self.table, span)
        self.memory.tallies[name] = tally = tally.only(self.slots)
        return tally

    def _measure_open(self, measure: Measure) -> Tally:
        """Without the finished leaves whose slots lie between."""
        table, places = self.table, np.arange(self.n_nodes, dtype=np.int32)
        with table.lookup({"slot": self.slots.astype(np.int32), "destination": places}) as name:
            query = table.engine.dialect.render("statistics/gather.sql", table=table, sources=name)
            packed = replace(table, name=table.engine.dialect.render("source/subquery.sql", query=query))
            tally = measure(packed, range(self.n_nodes))
        return replace(tally, keys=tally.keys + (self.slots - places)[tally.slots] * tally.width)

    def coded(self, name: str, features: Sequence[int], count: CodeCounter) -> Histogram:
        """A histogram of other sums by code, with NULL as the last."""
        return self._histogram(self._tally(name, features, count), features, 0, missing_is_cell=True)[0]

    @cached_property
    def _codes(self) -> Tally:
        """Of the nominal features and then the ordered ones."""
        return self._tally("codes", [*self.nominal, *self.ordered], self._count_codes)

    def _widths(self, features: Sequence[int]) -> Ints:
        return np.array([self.table.n_codes(feature) + 1 for feature in features], dtype=np.int64)

    def _tally(self, name: str, features: Sequence[int], count: CodeCounter) -> Tally:
        """Its cells are all the features' codes, standing in a row."""
        widths = self._widths(features)
        placed = list(zip(features, (widths.cumsum() - widths).tolist(), strict=True))
        return self.additive(name, partial(count, placed, max(int(widths.sum()), 1)))

    def _histogram(
        self, tally: Tally, features: Sequence[int], first_cell: int, missing_is_cell: bool
    ) -> tuple[Histogram, Ints]:
        """Of the features whose codes start at `first_cell`, and each cell's place from there on."""
        widths = self._widths(features)
        slots, place, sums = tally.between(first_cell, first_cell + int(widths.sum()))
        first_segment = np.zeros(self.slots[-1] + 1, dtype=np.int64)
        first_segment[self.slots] = np.arange(self.n_nodes) * len(features)
        position = np.repeat(np.arange(len(features)), widths)
        code = np.arange(len(position)) - (widths.cumsum() - widths)[position]
        is_missing = ((code == widths[position] - 1) & (not missing_is_cell))[place]
        segment, codes = first_segment[slots] + position[place], code[place]
        cells = Histogram.of(segment, codes, codes, sums, is_missing, self.n_nodes * len(features))
        return cells, place[~is_missing] if is_missing.any() else place

    def _count_codes(self, offsets: Offsets, width: int, table: WorkTable, slots: range) -> Tally:
        parts = [
            count_cells("statistics/histogram.sql", table, slots, batch, width, self.n_rows)
            for batch in batched(offsets, COLUMNS_PER_QUERY)
        ]
        if not parts:
            return Tally(np.empty(0, np.int64), np.empty((table.n_sums, 0)), width, table.n_weights)
        cell, *columns = map(np.concatenate, zip(*parts, strict=True))
        keys, at = distinct(cell)
        return Tally(keys, table.gathered(len(keys), at, columns), width, table.n_weights)
