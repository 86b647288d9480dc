"""CHAID (Kass 1980): merge the categories that do not differ, then split on the most significant feature."""

import math
from dataclasses import dataclass, replace
from functools import cache

import numpy as np

from sqltree.arrays import Floats, Ints, first_best
from sqltree.errors import check_number
from sqltree.methods.chaid.merging import merge_categories, significance
from sqltree.methods.method import Method, Traits
from sqltree.splitting.best_split import BestSplit
from sqltree.splitting.candidates import Scorer
from sqltree.splitting.constraints import SplitConstraints
from sqltree.splitting.many_categories import may_be_noise
from sqltree.splitting.multiway import QUANTILE_BINS, branching_gains, multiway_split
from sqltree.statistics.histogram import Histogram
from sqltree.statistics.protocol import Encoding, Statistics
from sqltree.statistics.significance import Tests
from sqltree.targets.target import SupervisedTarget


@dataclass(frozen=True, kw_only=True)
class Chaid(Method[SupervisedTarget]):
    """CHAID's options.

    alpha: split where the adjusted p-value is at most this.
    alpha_merge: merge two groups while their p-value is above this.
    bonferroni: multiply each p-value by the number of ways in which its groups could have been formed.
    """

    alpha: float = 0.05
    alpha_merge: float = 0.05
    bonferroni: bool = True

    traits = Traits("CHAID", pruner=None)

    def __post_init__(self) -> None:
        check_number("alpha", self.alpha, 1e-300, 1, required=True)
        check_number("alpha_merge", self.alpha_merge, 1e-300, 1, required=True)

    def encoding(self, max_bins: int | None) -> Encoding:
        return Encoding(max_bins or QUANTILE_BINS, values=False, exact=False)

    def choose(
        self, stats: Statistics, target: SupervisedTarget, constraints: SplitConstraints
    ) -> list[BestSplit | None]:
        tables, bins = stats.categories(missing_is_category=True), stats.bins(missing_is_bin=True)
        log_p = np.full((stats.n_nodes, len(stats.features)), np.inf)
        merged: dict[bool, tuple[Histogram, Ints, Tests, Floats]] = {}  # by whether they are ordered
        for is_ordered, features, cells in [(False, stats.nominal, tables), (True, stats.ordered, bins)]:
            wanted = cells.sizes > 1
            if self.bonferroni and not is_ordered:
                wanted &= ~may_be_noise(stats, target, tables)
            labels = merge_categories(cells, wanted, is_ordered, target, constraints, self.alpha_merge)
            groups = cells.grouped(labels)
            tests = self._adjusted(significance(groups, target, constraints), cells, groups.sizes, is_ordered)
            log_p[stats.pairs(features)] = tests.log_p
            gains = branching_gains(groups, Scorer(target, target.criterion, constraints))
            merged[is_ordered] = cells, labels, tests, gains

        choices: list[BestSplit | None] = [None] * stats.n_nodes
        for node, feature in enumerate(first_best(-log_p).tolist()):
            if log_p[node, feature] <= math.log(self.alpha):
                cells, labels, tests, gains = merged[not stats.features[feature].is_nominal]
                block = stats.block(node, feature)
                gain, test = max(float(gains[block]), 0), tests.record(block)
                choices[node] = multiway_split(
                    stats, target, node, feature, cells, labels, gain, unseen_apart=False, test=test
                )
        return choices

    def _adjusted(self, tests: Tests, cells: Histogram, n_groups: Ints, is_ordered: bool) -> Tests:
        if not self.bonferroni:
            return tests
        floats = cells.reduce(np.isnan(cells.least)) > 0
        shapes = zip(cells.sizes.tolist(), n_groups.tolist(), floats.tolist(), strict=True)
        ways: Floats = np.array([_log_groupings(*shape, is_ordered) for shape in shapes])
        return replace(tests, log_p=np.where(n_groups > 1, np.minimum(tests.log_p + ways, 0), np.inf))


@cache
def _log_groupings(n_categories: int, n_groups: int, one_floats: bool, is_ordered: bool) -> float:
    """Kass's multipliers. Among ordered categories NULL floats: it may join any group, or none."""
    if n_groups < 2:
        return 0.0
    if one_floats:
        gaps = n_categories - 2
        return math.log(math.comb(gaps, n_groups - 2) + n_groups * math.comb(gaps, n_groups - 1))
    if is_ordered:
        return math.log(math.comb(n_categories - 1, n_groups - 1))
    onto = sum((-1) ** k * math.comb(n_groups, k) * (n_groups - k) ** n_categories for k in range(n_groups))
    return math.log(onto // math.factorial(n_groups))
