"""Binary splits at the edges between a histogram's cells."""

from dataclasses import dataclass
from functools import cached_property

import numpy as np

from sqltree.arrays import TIE, Array, Bools, Floats, Ints, blockwise, first_best, midway, reaches
from sqltree.methods.method import Choice, Search
from sqltree.model.nodes import Cut, Grouping, Test
from sqltree.queries.intervals import Formula, Side
from sqltree.statistics.histogram import Histogram
from sqltree.targets.criteria import Criterion


@dataclass(frozen=True)
class Scorer:
    """A criterion on a search's terms. Sums are (n_sums, ...)."""

    criterion: Criterion
    search: Search
    min_sides: Floats | None = None  # by segment, in place of the search's min_leaf
    min_gap: float = 0.0

    @cached_property
    def formula(self) -> Formula:
        weights = self.search.class_weights
        return Formula(self.criterion.gain, weights if len(weights) else np.ones(3), self.min_gap)

    def min_side(self, segments: Ints) -> Floats | float:
        return self.search.min_leaf if self.min_sides is None else self.min_sides[segments]

    def side(self, sums: Floats) -> Side:
        if (self.formula.factors != 1).any():
            sums = (sums.T * self.formula.factors).T
        return Side(self.search.rows(sums), list(sums))

    def impurity(self, sums: Floats) -> Floats:
        with np.errstate(divide="ignore", invalid="ignore"):
            return np.nan_to_num(self.criterion.impurity(self.side(sums)))

    def any_gain(self, left: Floats, right: Floats) -> Floats:
        """Whatever the sides' sizes. It may be NaN where one is empty."""
        with np.errstate(divide="ignore", invalid="ignore", over="ignore"):
            return np.asarray(self.criterion.gain(self.side(left), self.side(right)))

    def gain(self, left: Floats, right: Floats, segments: Ints) -> Floats:
        """-inf where a side is too small."""
        smaller = np.minimum(self.search.rows(left), self.search.rows(right))
        return np.where(smaller >= self.min_side(segments) * (1 - TIE), self.any_gain(left, right), -np.inf)

    def best_way(self, left: Floats, right: Floats, missing: Floats, segments: Ints) -> Floats:
        """(2, n): the gain with the missing rows on their better side, and whether that is the left."""
        on_left, on_right = (
            self.gain(left + missing, right, segments),
            self.gain(left, right + missing, segments),
        )
        left_is_heavier = reaches(self.search.rows(left), self.search.rows(right))
        missing_left = reaches(on_left, on_right) & (left_is_heavier | ~reaches(on_right, on_left))
        return np.array([np.where(missing_left, on_left, on_right), missing_left])


@dataclass(frozen=True)
class Edges:
    """The split after each cell. That after a segment's last cell parts the known from the missing."""

    cells: Histogram
    search: Search
    gain: Floats
    missing_left: Bools

    @classmethod
    def scan(cls, cells: Histogram, scorer: Scorer) -> "Edges":
        left, right = cells.running, cells.remaining
        if cells.missing.any():
            gain, is_left = blockwise(
                scorer.best_way, left, right, cells.spread(cells.missing), cells.segment
            )
            return cls(cells, scorer.search, gain, is_left > 0)
        gain = blockwise(scorer.gain, left, right, cells.segment)
        return cls(cells, scorer.search, gain, np.zeros(len(gain), dtype=bool))

    @cached_property
    def best(self) -> Ints:
        """Each segment's cell to split after, or -1."""
        return self.cells.first_best(self.gain)

    @cached_property
    def best_gain(self) -> Floats:
        return self.cells.reduce(self.gain, np.maximum, -np.inf)

    def is_last(self, cell: int) -> bool:
        return bool(cell + 1 == self.cells.starts[self.cells.segment[cell] + 1])

    def gap(self, cell: int) -> tuple[float, float]:
        """The values on the two sides of an edge that is not the last."""
        return float(self.cells.greatest[cell]), float(self.cells.least[cell + 1])

    def cut(
        self, cell: int, feature: int, threshold: float | None = None, test: Test | None = None
    ) -> Choice:
        """The split of an ordered feature after `cell`: at `threshold`, or else midway to the next."""
        children, missing = self._children(cell)
        if threshold is None and not self.is_last(cell):
            threshold = midway(*self.gap(cell), self.search.leeway)
        breaks = () if threshold is None or self.is_last(cell) else (threshold,)
        usual = heaviest(children, self.search)
        split = Cut(feature, breaks, usual if missing is None else missing, missing is not None)
        return Choice(split, children, float(self.gain[cell]), test)

    def grouping(
        self,
        cell: int,
        feature: int,
        codes: Array,
        goes_left: Bools,
        missing_code: int,
        test: Test | None = None,
    ) -> Choice:
        """The split of a nominal feature after `cell`, given where that sends each code."""
        children, _ = self._children(cell)
        split = grouping(feature, codes, ~goes_left, missing_code, heaviest(children, self.search))
        return Choice(split, children, float(self.gain[cell]), test)

    def _children(self, cell: int) -> tuple[Floats, int | None]:
        """Each child's sums, and the child that takes the missing rows if there are any."""
        missing = self.cells.missing[:, self.cells.segment[cell]]
        children = np.array([self.cells.running[:, cell], self.cells.remaining[:, cell]])
        if not missing.any():
            return children, None
        side = int(not self.missing_left[cell])
        children[side] += missing
        return children, side


def heaviest(children: Floats, search: Search) -> int:
    """Of (n_children, n_sums); the first, among equals."""
    return int(first_best(search.rows(children.T)))


def grouping(feature: int, codes: Array, children: Array, missing_code: int, unseen: int) -> Grouping:
    """The split that sends each code to its child. NULL, if it is not among them, counts as unseen."""
    groups: list[list[int]] = [[] for _ in range(int(children.max()) + 1)]
    missing = None
    for code, child in sorted(zip(codes.tolist(), children.tolist(), strict=True)):
        if code == missing_code:
            missing = int(child)
        else:
            groups[child].append(code)
    listed = tuple(map(tuple, groups))
    return Grouping(feature, listed, unseen if missing is None else missing, unseen, missing is not None)
