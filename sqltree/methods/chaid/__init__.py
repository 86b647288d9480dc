"""CHAID (Kass 1980): merge the categories that do not differ, then split on the most significant feature."""

import math
from dataclasses import dataclass, replace
from functools import cache
from typing import ClassVar

import numpy as np

from sqltree.arrays import Floats, Ints, first_best
from sqltree.errors import check_number
from sqltree.methods.chaid.merging import merge_categories, significance
from sqltree.methods.method import Choice, Search, Traits
from sqltree.queries.nodes import Level
from sqltree.splitting.candidates import Scorer
from sqltree.splitting.many_categories import unconvincing
from sqltree.splitting.multiway import QUANTILE_BINS, branching_gains, multiway_choice
from sqltree.statistics.histogram import Histogram
from sqltree.statistics.significance import Tests
from sqltree.targets.criteria import GINI, SQUARED_ERROR
from sqltree.training.table import Layout


@dataclass(frozen=True, kw_only=True)
class Chaid:
    """CHAID's options.

    alpha: split where the adjusted p-value is at most this.
    alpha_merge: merge two groups while their p-value is above this.
    bonferroni: multiply each p-value by the number of ways in which its groups could have been formed.
    """

    alpha: float = 0.05
    alpha_merge: float = 0.05
    bonferroni: bool = True

    traits: ClassVar[Traits] = Traits(
        "CHAID", ("classification", "regression"), ("learn", "impute", "drop"), None
    )

    def __post_init__(self) -> None:
        check_number("alpha", self.alpha, 1e-300, 1, required=True)
        check_number("alpha_merge", self.alpha_merge, 1e-300, 1, required=True)

    def layout(self, max_bins: int | None) -> Layout:
        return Layout(max_bins or QUANTILE_BINS, values=False, exact=False)

    def choose(self, level: Level, search: Search) -> list[Choice | None]:
        tables, bins = level.categories(missing_is_category=True), level.bins(missing_is_bin=True)
        log_p = np.full((level.n_nodes, len(level.fields)), np.inf)
        found: dict[int, tuple[Histogram, Ints, Tests, Floats, int, int]] = {}
        for features, cells in [(level.nominal, tables), (level.ordered, bins)]:
            is_ordered = cells is bins
            skipped = unconvincing(level, tables) if self.bonferroni and not is_ordered else False
            labels = merge_categories(
                cells, (cells.sizes > 1) & ~np.asarray(skipped), is_ordered, search, self.alpha_merge
            )
            groups = cells.grouped(labels)
            tests = self._adjusted(significance(groups, search), cells, groups.sizes, is_ordered)
            scorer = Scorer(GINI if len(search.class_weights) else SQUARED_ERROR, search)
            gains = branching_gains(groups, scorer)
            log_p[:, features] = tests.log_p.reshape(level.n_nodes, -1)
            found |= {f: (cells, labels, tests, gains, len(features), i) for i, f in enumerate(features)}
        choices: list[Choice | None] = [None] * level.n_nodes
        for node, feature in enumerate(first_best(-log_p).tolist()):
            if log_p[node, feature] <= math.log(self.alpha):
                cells, labels, tests, gains, n_alike, position = found[feature]
                segment = node * n_alike + position
                gain, test = max(float(gains[segment]), 0), tests.record(segment)
                choices[node] = multiway_choice(
                    level, search, feature, cells, segment, labels, gain, strangers_stop=False, test=test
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
