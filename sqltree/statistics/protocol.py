"""All that a growing method can know about the rows. SQL answers it in a fit; plain arrays can too."""

from abc import ABC, abstractmethod
from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from sqltree.arrays import Floats, Ints
from sqltree.statistics.bins import Bins
from sqltree.statistics.histogram import Histogram
from sqltree.statistics.moments import Moments, Scaler
from sqltree.statistics.requests import BestCuts, CandidateChildren, CandidateIntervals, CutFormula, Grid

SEARCH_BINS = 255  # with the code for NULL, they fill a byte


@dataclass(frozen=True)
class Encoding:
    """What a method needs of the ordered features."""

    n_bins: int = 0
    values: bool = True  # the doubles themselves
    exact: bool = True  # cuts may fall inside a bin, so that the bins affect only the speed


@dataclass(frozen=True)
class Feature:
    """A nominal feature's values are codes from 0. Any other's are doubles, which may have bins."""

    n_categories: int = 0
    least: float = 0.0
    greatest: float = 0.0
    bins: Bins | None = None

    @property
    def is_nominal(self) -> bool:
        return self.n_categories > 0

    @property
    def missing_code(self) -> int:
        """The one after the last category or bin."""
        return self.bins.count if self.bins else self.n_categories


@dataclass(frozen=True)
class SampleSize:
    """Of all the training rows."""

    n_rows: int
    weight: float
    is_weighted: bool

    @property
    def rows_per_weight(self) -> float:
        return self.n_rows / self.weight


class Statistics(ABC):
    """About some nodes of one depth, which are numbered from 0. Each answer covers many nodes at once."""

    def __init__(self, features: Sequence[Feature], sums: Floats, size: SampleSize, is_exact: bool) -> None:
        self.features, self.size = features, size
        self.sums = sums  # (n_sums, n_nodes); the target says what they are
        self.is_exact = is_exact  # as in Encoding
        self.n_nodes: int = sums.shape[1]
        self.nominal = [i for i, feature in enumerate(features) if feature.is_nominal]
        self.ordered = [i for i, feature in enumerate(features) if not feature.is_nominal]
        self.position = {f: i for kind in (self.nominal, self.ordered) for i, f in enumerate(kind)}

    def block(self, node: int, feature: int) -> int:
        """Where this pair is in `categories` or in `bins`."""
        alike = self.nominal if self.features[feature].is_nominal else self.ordered
        return node * len(alike) + self.position[feature]

    def pairs(self, features: Sequence[int]) -> tuple[Ints, Ints]:
        """The node and the feature of each block, in a histogram of these features."""
        nodes = np.repeat(np.arange(self.n_nodes), len(features))
        return nodes, np.tile(np.array(features, dtype=np.int64), self.n_nodes)

    def bins_of(self, feature: int) -> Bins:
        bins = self.features[feature].bins
        assert bins is not None
        return bins

    @abstractmethod
    def categories(self, missing_is_category: bool) -> Histogram:
        """The contingency table of each nominal feature in each node."""

    @abstractmethod
    def bins(self, missing_is_bin: bool = False) -> Histogram:
        """Likewise for the ordered features. A cell's ends are those of its bin; NULL's are NaN."""

    @abstractmethod
    def moments(self, features: Sequence[int], clip: bool) -> Moments:
        """Of the same ordered features at every depth. With `clip`, far outliers count as less far."""

    @abstractmethod
    def absolute_deviations(self, moments: Moments, nodes: Ints) -> tuple[Floats, Floats]:
        """In some nodes: the mean of |z - class mean|, and the sum of squares about that mean."""

    @abstractmethod
    def histogram_between(self, grid: Grid, low: Floats, high: Floats) -> Histogram:
        """A block for each of the grid's pairs, of the values from `low` to `high`."""

    @abstractmethod
    def histogram_around(self, grid: Grid, cut: Floats) -> Histogram:
        """Likewise of all values. `cut` ends a cell too, and all beyond 127 steps out is one cell."""

    @abstractmethod
    def best_cuts(self, intervals: CandidateIntervals, formula: CutFormula) -> BestCuts:
        """By trying every cut in each interval."""

    @abstractmethod
    def repeats(self, feature: int) -> float:
        """At most how many of an ordered feature's values, in all training rows, repeat an earlier one."""

    @abstractmethod
    def target_histogram(self, scalers: Sequence[Scaler]) -> Histogram:
        """In a clustering: all its targets' sums, by the codes of every feature, with NULL as the last."""

    @abstractmethod
    def dispersions(self, children: CandidateChildren, scalers: Sequence[Scaler], means: Floats) -> Floats:
        """In a clustering, (n_targets, n_children): the absolute deviations about `means` of the numeric
        targets in `scalers`, and the impurity of the nominal targets that are pooled. The rest are zero.
        """
