"""Looking closely at one ordered feature in one node, for many such pairs in one scan."""

from collections.abc import Sequence

import numpy as np

from sqltree.arrays import TIE, Array, Floats, Ints, batched, commonest_first, distinct, total
from sqltree.dialects.term import Term
from sqltree.statistics.histogram import Histogram
from sqltree.statistics.requests import BestCuts, CandidateIntervals, CutFormula, Grid, Side
from sqltree.training.table import TrainingTable


def histogram(where: str, table: TrainingTable, partitions: Ints, grid: Grid, **ends: Floats) -> Histogram:
    columns = {"origin": grid.origin, "scale": grid.scale, **ends}
    groups, located = _located(table, "block", partitions[grid.nodes], grid.features)
    with table.lookup(located | columns) as name:
        number, step, is_above, least, greatest, *sums = table.count(
            f"queries/histogram_{where}.sql", grid=name, groups=groups, columns=["block", *columns]
        )
    cell = step.astype(float) + is_above - np.fmin.reduce(step, initial=0)
    missing_cell = int(np.fmax.reduce(cell, initial=0)) + 1
    cell = np.nan_to_num(cell, nan=missing_cell).astype(np.int64)
    keys, at = distinct(number.astype(np.int64) * (missing_cell + 1) + cell)
    lows, highs = np.full(len(keys), np.inf), np.full(len(keys), -np.inf)
    np.fmin.at(lows, at, least)
    np.fmax.at(highs, at, greatest)
    block, cell = keys // (missing_cell + 1), keys % (missing_cell + 1)
    sums_by_cell = table.target.unpack(len(keys), at, sums)
    return Histogram.of(block, lows, highs, sums_by_cell, cell == missing_cell, len(grid.nodes))


def best_cuts(
    table: TrainingTable, partitions: Ints, found: CandidateIntervals, formula: CutFormula
) -> BestCuts:
    dialect, twice = table.engine.dialect, np.flatnonzero(found.missing.any(axis=0))
    interval = np.concatenate([np.arange(len(partitions)), twice])
    sides: dict[str, Array] = {"interval_id": interval.astype(np.int32), "min_side": found.min_side[interval]}
    for j, (before, known, missing) in enumerate(zip(found.before, found.known, found.missing, strict=True)):
        sides[f"b{j}"] = np.concatenate([before, (before + missing)[twice]])
        sides[f"a{j}"] = (known + missing)[interval]

    def terms(prefix: str, count: int) -> list[Term]:
        return [Term(f"{prefix}{j}", dialect) for j in range(count)]

    def sum_of(prefixes: list[str]) -> str:
        return str(total([term for prefix in prefixes for term in terms(prefix, table.target.n_weights)]).sql)

    left, right = (Side(Term(f"n_{s}", dialect), terms(s[0], table.target.n_sums)) for s in ("left", "right"))
    left_rows, all_rows, min_side = (Term(name, dialect) for name in ("left_rows", "all_rows", "min_side"))
    groups, ranges = _located(table, "interval_id", partitions, found.features)
    ranges |= {"low": found.low, "high": found.high}
    with table.lookup(ranges) as ranges_name, table.engine.lookup(sides, 0) as sides_name:
        number, below, above, n_cuts, *sums = table.engine.arrays(
            "queries/best_cuts.sql",
            table=table,
            intervals=ranges_name,
            sides=sides_name,
            groups=groups,
            factors=formula.factors,
            gain=formula.gain(left, right).sql,
            is_admissible=formula.is_admissible(left_rows, all_rows - left_rows, min_side).sql,
            sum_of=sum_of,
            min_gap=formula.min_gap,
            tie=TIE,
        )
    return BestCuts(number.astype(np.int64), below, above, n_cuts.astype(float), np.array(sums, dtype=float))


def _located(
    table: TrainingTable, name: str, partitions: Ints, features: Ints
) -> tuple[list[Sequence[int]], dict[str, Array]]:
    """The features that share each scan, and the columns for queries/picked.sql, numbered as `name`."""
    groups = batched(commonest_first(features.tolist()), table.engine.dialect.fragments.features_per_scan)
    scan = np.zeros(features.max() + 1, dtype=np.int16)
    for number, group in enumerate(groups):
        scan[list(group)] = number
    return groups, {
        name: np.arange(len(partitions), dtype=np.int32),
        "partition_id": partitions.astype(np.int32),
        "feature": features.astype(np.int16),
        "scan": scan[features],
    }
