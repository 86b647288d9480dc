"""Looking closely at one ordered feature in one node, for many such pairs in one scan."""

from collections import Counter
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from typing import Any

import numpy as np

from sqltree.arrays import TIE, Array, Floats, Ints, batched, total
from sqltree.dialects.term import Term
from sqltree.queries.cache import distinct
from sqltree.statistics.histogram import Histogram
from sqltree.training.table import WorkTable


@dataclass(frozen=True)
class Side:
    """One child of many candidate splits, as arrays or as SQL."""

    n: Any  # its weight, after priors and costs
    sums: Sequence[Any]


@dataclass(frozen=True)
class Formula:
    gain: Callable[[Side, Side], Any]
    factors: Floats  # by sum
    min_gap: float  # between the values on the two sides of a cut


@dataclass(frozen=True)
class Stretches:
    """Ranges of values in which to try every cut."""

    features: Ints
    low: Floats
    high: Floats
    min_side: Floats
    before: Floats  # (n_sums, n): the node's rows below the range
    known: Floats
    missing: Floats  # the rows to try on each side


@dataclass(frozen=True)
class Winners:
    """The best cut of each stretch that has an admissible one; the lowest, among equals."""

    stretch: Ints
    below: Floats
    above: Floats
    n_cuts: Floats
    sums: Floats  # (n_sums, n): of the stretch's own rows up to the cut


def commonest_first(features: Sequence[int]) -> list[int]:
    """The order in which a CASE finds its branch soonest."""
    return [feature for feature, _ in Counter(features).most_common()]


def probe(table: WorkTable, slots: Ints, features: Ints, **columns: Floats) -> Histogram:
    """See `Level.probe`."""
    groups, located = _located(table, "probe", slots, features)
    with table.lookup(located | columns) as name:
        number, step, is_above, least, greatest, *sums = table.count(
            "statistics/probe.sql", probes=name, groups=groups, bounded="low" in columns
        )
    cell = step.astype(float) + is_above - np.fmin.reduce(step, initial=0)
    missing_cell = int(np.fmax.reduce(cell, initial=0)) + 1
    keys, at = distinct(
        number.astype(np.int64) * (missing_cell + 1) + np.nan_to_num(cell, nan=missing_cell).astype(np.int64)
    )
    lows, highs = np.full(len(keys), np.inf), np.full(len(keys), -np.inf)
    np.fmin.at(lows, at, least)
    np.fmax.at(highs, at, greatest)
    segment, cell = np.divmod(keys, missing_cell + 1)
    sums_by_cell = table.gathered(len(keys), at, sums)
    return Histogram.of(segment, lows, highs, sums_by_cell, cell == missing_cell, len(slots))


def best_cuts(table: WorkTable, slots: Ints, found: Stretches, formula: Formula) -> Winners:
    dialect, twice = table.engine.dialect, np.flatnonzero(found.missing.any(axis=0))
    stretch = np.concatenate([np.arange(len(slots)), twice])
    sides: dict[str, Array] = {
        "stretch": stretch.astype(np.int32),
        "min_side": found.min_side[stretch] * (1 - TIE),
    }
    for j, (before, known, missing) in enumerate(zip(found.before, found.known, found.missing, strict=True)):
        sides[f"b{j}"] = np.concatenate([before, (before + missing)[twice]])
        sides[f"a{j}"] = (known + missing)[stretch]

    def terms(prefix: str, count: int) -> list[Term]:
        return [Term(f"{prefix}{j}", dialect) for j in range(count)]

    left, right = (Side(Term(f"n_{s}", dialect), terms(s[0], table.n_sums)) for s in ("left", "right"))
    groups, ranges = _located(table, "stretch", slots, found.features)
    ranges |= {"low": found.low, "high": found.high}
    with table.lookup(ranges) as ranges_name, table.engine.lookup(sides, 0) as sides_name:
        number, below, above, n_cuts, *sums = table.engine.arrays(
            "statistics/best_cuts.sql",
            table=table,
            stretches=ranges_name,
            sides=sides_name,
            groups=groups,
            factors=formula.factors,
            gain=formula.gain(left, right).sql,
            sum_of=lambda prefixes: total([t for p in prefixes for t in terms(p, table.n_weights)]).sql,
            min_gap=formula.min_gap,
            tie=TIE,
        )
    return Winners(number.astype(np.int64), below, above, n_cuts.astype(float), np.array(sums, dtype=float))


def _located(
    table: WorkTable, name: str, slots: Ints, features: Ints
) -> tuple[list[Sequence[int]], dict[str, Array]]:
    """The features that share each scan, and the columns for statistics/picked.sql, numbered as `name`."""
    groups = batched(commonest_first(features.tolist()), table.engine.dialect.fragments.features_per_scan)
    scan = np.zeros(features.max() + 1, dtype=np.int16)
    for number, group in enumerate(groups):
        scan[list(group)] = number
    return groups, {
        name: np.arange(len(slots), dtype=np.int32),
        "slot": slots.astype(np.int32),
        "feature": features.astype(np.int16),
        "scan": scan[features],
    }
