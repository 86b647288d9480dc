"""Binary splits at the edges between a histogram's cells."""

from dataclasses import dataclass
from functools import cached_property

import numpy as np

from sqltree.arrays import Array, Bools, Floats, Ints, blockwise, midway, reaches
from sqltree.model.nodes import Test
from sqltree.model.splits import Cut
from sqltree.splitting.best_split import BestSplit, grouping, heaviest
from sqltree.splitting.constraints import SplitConstraints, is_admissible
from sqltree.statistics.histogram import Histogram
from sqltree.statistics.requests import CutFormula
from sqltree.targets.criteria import Criterion
from sqltree.targets.target import SupervisedTarget


@dataclass(frozen=True)
class Scorer:
    """Judges binary splits by their two sides' sums, which are (n_sums, ...)."""

    target: SupervisedTarget
    criterion: Criterion
    constraints: SplitConstraints
    min_sides: Floats | None = None  # by block, in place of min_leaf
    min_gap: float = 0.0

    @property
    def formula(self) -> CutFormula:
        return CutFormula(self.criterion.gain, is_admissible, self.target.factors, self.min_gap)

    def min_side(self, blocks: Ints) -> Floats | float:
        return self.constraints.min_leaf if self.min_sides is None else self.min_sides[blocks]

    def impurity(self, sums: Floats) -> Floats:
        return self.target.impurity(self.criterion, sums)

    def gain(self, left: Floats, right: Floats, blocks: Ints) -> Floats:
        """-inf where the split is not admissible."""
        allowed = is_admissible(self.target.weight(left), self.target.weight(right), self.min_side(blocks))
        return np.where(allowed, self.target.gain(self.criterion, left, right), -np.inf)

    def best_way(self, left: Floats, right: Floats, missing: Floats, blocks: Ints) -> Floats:
        """(2, n): the gain with the missing rows on their better side, and whether that is the left."""
        on_left = self.gain(left + missing, right, blocks)
        on_right = self.gain(left, right + missing, blocks)
        left_is_heavier = reaches(self.target.weight(left), self.target.weight(right))
        missing_left = reaches(on_left, on_right) & (left_is_heavier | ~reaches(on_right, on_left))
        return np.array([np.where(missing_left, on_left, on_right), missing_left])


@dataclass(frozen=True)
class SplitCandidates:
    """The split after each cell. That after a block's last cell parts the known from the missing."""

    cells: Histogram
    scorer: Scorer
    gain: Floats
    missing_left: Bools

    @classmethod
    def scan(cls, cells: Histogram, scorer: Scorer) -> SplitCandidates:
        left, right = cells.running, cells.remaining
        if cells.missing.any():
            gain, is_left = blockwise(scorer.best_way, left, right, cells.spread(cells.missing), cells.block)
            return cls(cells, scorer, gain, is_left > 0)
        gain = blockwise(scorer.gain, left, right, cells.block)
        return cls(cells, scorer, gain, np.zeros(len(gain), dtype=bool))

    @cached_property
    def best(self) -> Ints:
        """Each block's cell to split after, or -1."""
        return self.cells.first_best(self.gain)

    @cached_property
    def best_gain(self) -> Floats:
        return self.cells.reduce(self.gain, np.maximum, -np.inf)

    def is_last(self, cell: int) -> bool:
        return bool(cell + 1 == self.cells.starts[self.cells.block[cell] + 1])

    def gap(self, cell: int) -> tuple[float, float]:
        """The values on the two sides of an edge that is not the last."""
        return float(self.cells.greatest[cell]), float(self.cells.least[cell + 1])

    def cut(
        self, cell: int, feature: int, threshold: float | None = None, test: Test | None = None
    ) -> BestSplit:
        """The split of an ordered feature after `cell`: at `threshold`, or else midway to the next."""
        children, missing = self._children(cell)
        if threshold is None and not self.is_last(cell):
            threshold = midway(*self.gap(cell), self.scorer.constraints.rounding)
        breaks = () if threshold is None or self.is_last(cell) else (threshold,)
        usual = heaviest(children, self.scorer.target)
        split = Cut(feature, breaks, usual if missing is None else missing, missing is not None)
        return BestSplit(split, children, float(self.gain[cell]), test)

    def grouping(
        self,
        cell: int,
        feature: int,
        codes: Array,
        goes_left: Bools,
        missing_code: int,
        test: Test | None = None,
    ) -> BestSplit:
        """The split of a nominal feature after `cell`, given where that sends each code."""
        children, _ = self._children(cell)
        split = grouping(feature, codes, ~goes_left, missing_code, heaviest(children, self.scorer.target))
        return BestSplit(split, children, float(self.gain[cell]), test)

    def _children(self, cell: int) -> tuple[Floats, int | None]:
        """Each child's sums, and the child that takes the missing rows if there are any."""
        missing = self.cells.missing[:, self.cells.block[cell]]
        children = np.array([self.cells.running[:, cell], self.cells.remaining[:, cell]])
        if not missing.any():
            return children, None
        side = int(not self.missing_left[cell])
        children[side] += missing
        return children, side
