"""The guard for features with many categories, whose splits fit noise well and mislead pruning.

Such a feature must be clearly significant. Where its table is sparse, Pearson's chi-square finds
signal that is not there, and two tests replace it, each at half the level. One pools the small
categories. The other sees them all, and so finds a feature whose categories are all small: it
counts the pairs of rows that share a category and a class, and is referred to the chi-square with
the same first three moments.
"""

import math
from dataclasses import replace

import numpy as np

from sqltree.arrays import Bools, Floats, Ints, ratio
from sqltree.statistics.histogram import Histogram
from sqltree.statistics.significance import Tests, chi_square, log_chi_square_tail

_MOST_UNGUARDED_CATEGORIES = 20
_LEAST_EXPECTED = 5


def guard_large_tables(tables: Histogram, plain: Tests, n_levels: Ints) -> tuple[Tests, Bools]:
    """The guarded tests, and the cells to treat as one category. `n_levels` is by block."""
    large = (n_levels > _MOST_UNGUARDED_CATEGORIES) & (plain.log_p < np.inf)
    tests, pooled = _mend_sparse(tables, plain, large)
    may_be_noise = large & (tests.log_p > convincing_log_p(tables))
    return replace(tests, log_p=np.where(may_be_noise, np.inf, tests.log_p)), pooled


def convincing_log_p(tables: Histogram) -> Floats:
    return np.asarray(-2 * np.log(np.maximum(tables.sizes, 1)))


def _mend_sparse(tables: Histogram, plain: Tests, large: Bools) -> tuple[Tests, Bools]:
    totals = tables.reduce(tables.sums)
    rarest_share = np.where(totals > 0, ratio(totals, totals.sum(axis=0)), 1).min(axis=0)
    small = tables.spread(large) & (tables.sums.sum(axis=0) * tables.spread(rarest_share) < _LEAST_EXPECTED)
    sparse = tables.reduce(small) > 0
    if not sparse.any():
        return plain, small
    pooled, pairs = chi_square(tables.grouped(tables.pooling(small))), _pair_test(tables, totals, sparse)
    pooling_wins = pooled.log_p <= pairs.log_p
    penalty = np.where(pooled.log_p < np.inf, math.log(2), 0)

    def better(unguarded: Floats, if_pooled: Floats, if_paired: Floats) -> Floats:
        return np.where(sparse, np.where(pooling_wins, if_pooled, if_paired), unguarded)

    tests = Tests(
        plain.name,
        better(plain.statistic, pooled.statistic, pairs.statistic),
        (better(plain.df[0], pooled.df[0], pairs.df[0]),),
        np.where(sparse, np.minimum(np.minimum(pooled.log_p, pairs.log_p) + penalty, 0), plain.log_p),
    )
    return tests, small & tables.spread(pooling_wins)


def _pair_test(tables: Histogram, totals: Floats, wanted: Bools) -> Tests:
    """Of Σ O(O − 1)/E: within each category, a degenerate U-statistic with known cumulants."""
    n, size = totals.sum(axis=0), tables.sums.sum(axis=0)
    rarity = ratio(n, totals)  # 1 / each class's share
    pairs = (np.maximum(tables.sums - 1, 0) * tables.sums * tables.spread(rarity)).sum(axis=0) / size
    n_classes = (totals > 0).sum(axis=0)
    others = np.maximum(size - 1, 0)
    mean = tables.reduce(others) * ratio(np.maximum(totals - 1, 0).sum(axis=0), n - 1)
    variance = 2 * (n_classes - 1) * tables.reduce(others / size)
    kernel_skew = rarity.sum(axis=0) - 3 * n_classes + 2
    third = 4 * kernel_skew * tables.reduce(others / size**2)
    third += 8 * (n_classes - 1) * tables.reduce(others * np.maximum(size - 2, 0) / size**2)
    # No lighter in the tail than the plain chi-square.
    scale = np.maximum(ratio(third, 4 * variance), 1)
    df = variance / (2 * scale**2)
    statistic = np.maximum(df + (tables.reduce(pairs) - mean) / scale, 0)
    log_p, testable = np.zeros(len(df)), wanted & (df > 0)
    # Below one degree of freedom the approximation would make any coincidence significant.
    log_p[testable] = log_chi_square_tail(statistic[testable], np.maximum(df, 1)[testable])
    return Tests("chi-square", statistic, (np.maximum(df, 1),), log_p)
