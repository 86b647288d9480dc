"""A clustering's queries: many targets summed along every feature, and candidate children measured."""

from collections.abc import Sequence
from functools import partial
from typing import cast

import numpy as np

from sqltree.arrays import Array, Floats, Ints, batched, commonest_first, distinct
from sqltree.queries.scans import Cells, weighted_sums
from sqltree.queries.sparse_histogram import SparseHistogram
from sqltree.schema.profile import COLUMNS_PER_QUERY
from sqltree.statistics.moments import Scaler
from sqltree.statistics.requests import CandidateChildren
from sqltree.targets.multiple import MultipleTargets
from sqltree.training.table import TrainingTable


def count_targets(
    scalers: Sequence[Scaler], cells: Cells, table: TrainingTable, partitions: range
) -> SparseHistogram:
    """The cells' sums, laid out as `MultipleTargets` says."""
    target, fields = cast(MultipleTargets, table.target), table.schema.fields
    sql = table.engine.dialect.macros("training/sums.sql")
    count = partial(cells.count, table=table, partitions=partitions)
    keys, sums = np.empty(0, np.int64), np.empty(0)
    for batch in batched(range(len(scalers)), COLUMNS_PER_QUERY) or [range(0)]:
        read = {k: f"x{scalers[k].feature}" for k in batch}
        incomplete = [k for k in batch if fields[scalers[k].feature].has_missing]
        aggregates = weighted_sums(table, {f"total{k}": sql.scaled(scalers[k]) for k in batch})
        aggregates |= {f"known{k}": sql.known_weight(table, read[k]) for k in incomplete}
        cell, weight, *columns = count(
            "clustering/target_sums.sql", n_kinds=1, aggregates=aggregates, columns=list(read.values())
        )
        keys, at = distinct(cell)
        if not sums.size:
            sums = np.zeros((target.n_cell_sums, len(keys)))
            sums[: target.known.stop, at] = weight
        rows = [*(target.totals.start + k for k in batch), *(target.known.start + k for k in incomplete)]
        for row, column in zip(rows, columns, strict=True):
            sums[row, at] = np.nan_to_num(column)
    for field, part, is_pooled in zip(target.nominal, target.categories, target.is_pooled, strict=True):
        size = part.stop - part.start
        kept = fields[field].commonest_first[: size - 1] if is_pooled else ()
        cell, category, weight = count(
            "clustering/target_counts.sql", n_kinds=size + 1, target=field, kept=kept
        )
        is_known = category < size
        sums[part][category[is_known], np.searchsorted(keys, cell[is_known])] = weight[is_known]
    return SparseHistogram(keys, sums, cells.width, n_weights=1)


def dispersions(
    table: TrainingTable,
    partitions: Ints,
    candidates: CandidateChildren,
    scalers: Sequence[Scaler],
    means: Floats,
) -> Floats:
    target, orders, children = cast(MultipleTargets, table.target), candidates.orders, candidates.children
    widths = np.array([table.n_codes(order.feature) + 1 for order in orders])
    firsts = widths.cumsum() - widths
    order, first, last = np.array([(c.order, c.first_place, c.last_place) for c in children]).T
    runs: dict[str, Array] = {
        "child": np.arange(len(children), dtype=np.int32),
        "partition_id": partitions[[o.node for o in orders]].astype(np.int32)[order],
        "feature": np.array([o.feature for o in orders], np.int16)[order],
        "first_entry": firsts[order],
        "first_place": first,
        "last_place": last,
    }
    ranks = {
        "entry": np.concatenate([at + o.codes for at, o in zip(firsts, orders, strict=True)]),
        "place": np.concatenate([np.arange(len(o.codes)) for o in orders]),
    }
    found = np.zeros((len(target.shares), len(children)))
    with table.lookup(ranks) as name:
        context = {"table": table, "features": commonest_first([o.feature for o in orders]), "ranks": name}
        for batch in batched(range(len(scalers)), COLUMNS_PER_QUERY):
            with table.lookup(runs | {f"m{i}": means[k] for i, k in enumerate(batch)}) as name:
                child, *sums = table.engine.arrays(
                    "clustering/absolute_deviations.sql",
                    children=name,
                    scalers=[scalers[k] for k in batch],
                    **context,
                )
            found[np.ix_(np.array(batch), child)] = np.nan_to_num(sums)
        for k in np.flatnonzero(target.is_pooled).tolist():
            with table.lookup(runs) as name:
                child, impurity = table.engine.arrays(
                    "clustering/impurity.sql", children=name, target=target.nominal[k], **context
                )
            found[len(target.numeric) + k, child] = impurity
    return found
