"""F and chi-square tests. P-values are natural logarithms, since real ones underflow on large tables."""

from collections.abc import Callable
from dataclasses import dataclass

import numpy as np
lazy from scipy import special

from sqltree.arrays import Array, Bools, Floats, ratio
from sqltree.model.nodes import Test
from sqltree.statistics.histogram import Histogram

_SMALLEST_DIRECT_P = 1e-280
_TERMS = 30  # of the continued fractions, which converge fast so far out in the tail
_NEGLIGIBLE = 1e-12  # a sum of squares, relative to the total


@dataclass(frozen=True)
class Tests:
    """Many tests of one kind, in arrays of one shape."""

    name: str
    statistic: Floats
    df: tuple[Floats, ...]
    log_p: Floats  # +inf where the test is undefined

    def record(self, at: int | tuple[int, ...]) -> Test:
        statistic = float(self.statistic[at]) if np.isfinite(self.statistic[at]) else None
        log_p = float(self.log_p[at]) if np.isfinite(self.log_p[at]) else None
        return Test(self.name, statistic, tuple(float(df[at]) for df in self.df), log_p)


def anova(weight: Floats, mean: Floats, squares: Floats, name: str = "F") -> Tests:
    """One-way analysis of variance. The groups lie along the last axis, and may be empty."""
    n, n_groups = weight.sum(axis=-1), (weight > 0).sum(axis=-1)
    # About one group's mean, so that equal means give exactly zero.
    shifts = mean - np.take_along_axis(mean, weight.argmax(axis=-1, keepdims=True), axis=-1)
    shifts = shifts - ratio((weight * shifts).sum(axis=-1), n)[..., None]
    between, within = (weight * shifts**2).sum(axis=-1), squares.sum(axis=-1)
    return f_test(between, within, n_groups - 1.0, n - n_groups, name)


def mean_differences(groups: Histogram) -> Tests:
    """The analysis of variance of a quantity between each block's cells."""
    weight, total, squares = groups.sums
    n, mean = groups.known[0], ratio(groups.known[1], groups.known[0])
    between = groups.reduce(weight * (total / weight - groups.spread(mean)) ** 2)
    within = groups.reduce(np.maximum(squares - total**2 / weight, 0))
    return f_test(between, within, groups.sizes - 1.0, n - groups.sizes)


def f_test(between: Floats, within: Floats, df1: Array, df2: Array, name: str = "F") -> Tests:
    defined = (df1 > 0) & (df2 > 1e-9) & (between + within > 0)
    statistic = np.where(within <= _NEGLIGIBLE * between, np.inf, ratio(between * df2, within * df1))
    statistic = np.where(between <= _NEGLIGIBLE**2 * within, 0.0, statistic)
    return Tests(name, statistic, (df1, df2), _where_defined(defined, log_f_tail, statistic, df1, df2))


def chi_square(tables: Histogram, name: str = "chi-square") -> Tests:
    """Pearson's test of each block's category by class table, without continuity correction."""
    totals = tables.reduce(tables.sums)
    expected = tables.spread(ratio(totals, totals.sum(axis=0))) * tables.sums.sum(axis=0)
    statistic = tables.reduce(ratio((tables.sums - expected) ** 2, expected).sum(axis=0))
    df = np.maximum(tables.sizes - 1.0, 0) * np.maximum((totals > 0).sum(axis=0) - 1.0, 0)
    statistic = np.where(statistic <= _NEGLIGIBLE**2 * totals.sum(axis=0), 0.0, statistic)
    return Tests(name, statistic, (df,), _where_defined(df > 0, log_chi_square_tail, statistic, df))


def log_chi_square_tail(statistic: Floats, df: Floats) -> Floats:
    if (df == 1).all():  # the square of a normal, whose tail is far quicker to find
        return np.asarray(np.minimum(np.log(2) + special.log_ndtr(-np.sqrt(statistic)), 0))
    p = special.chdtrc(df, statistic)
    log_p = np.log(np.maximum(p, _SMALLEST_DIRECT_P))
    if (far := p <= _SMALLEST_DIRECT_P).any():
        a, z, tail = df[far] / 2, statistic[far] / 2, np.zeros(far.sum())
        for k in range(_TERMS, 0, -1):
            tail = k * (k - a) / (z + 2 * k + 1 - a - tail)
        log_p[far] = a * np.log(z) - z - special.gammaln(a) - np.log(z + 1 - a - tail)
    return np.asarray(log_p)


def log_f_tail(statistic: Floats, df1: Floats, df2: Floats) -> Floats:
    p = special.fdtrc(df1, df2, statistic)
    log_p = np.where(np.isinf(statistic), -np.inf, np.log(np.maximum(p, _SMALLEST_DIRECT_P)))
    if (far := (p <= _SMALLEST_DIRECT_P) & np.isfinite(statistic)).any():
        a, b, r = df2[far] / 2, df1[far] / 2, statistic[far] * df1[far] / df2[far]
        tail = np.zeros(far.sum())
        for k in range(_TERMS, 0, -1):
            m = k // 2
            numerator = m * (b - m) if k % 2 == 0 else -(a + m) * (a + b + m)
            tail = numerator / ((1 + r) * (a + k - 1) * (a + k) * (1 + tail))
        log_powers = -a * np.log1p(r) - b * np.log1p(1 / r)
        log_p[far] = log_powers - np.log(a) - special.betaln(a, b) - np.log1p(tail)
    return log_p


def _where_defined(defined: Bools, log_tail: Callable[..., Floats], *arguments: Array) -> Floats:
    log_p = np.full(defined.shape, np.inf)
    log_p[defined] = log_tail(*(argument[defined] for argument in arguments))
    return log_p
