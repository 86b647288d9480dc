"""From the source's rows to the working table."""

import numpy as np

from sqltree.engines.engine import Engine
from sqltree.queries.nodes import Level, Memory
from sqltree.schema.schema import Schema
from sqltree.statistics.bins import even_bins
from sqltree.training.quantiles import choose_bins, is_evenly_loaded, likely_even
from sqltree.training.table import Layout, WorkTable

_ROWS_WORTH_CARE = 20_000


def prepare(engine: Engine, schema: Schema, layout: Layout, divides_rows: bool) -> tuple[WorkTable, Memory]:
    """A copy of the rows, and what has been counted of them so far.

    Only a table that has weights can divide a row among several nodes.
    """
    weighted = schema.is_weighted or divides_rows
    table, memory = WorkTable(engine, schema, layout, {}, len(schema.class_weights), weighted), Memory()
    binned = table.features("ordered", "ordinal") if layout.n_bins else []
    if schema.n_rows >= _ROWS_WORTH_CARE:
        unsurveyed = set(likely_even(engine, schema, binned, layout.n_bins))
    else:
        unsurveyed = set(binned if layout.exact else [])
    table.bins = {feature: even_bins(schema.features[feature], layout.n_bins) for feature in binned}
    table.bins |= choose_bins(engine, schema, [f for f in binned if f not in unsurveyed], layout.n_bins)
    table.name = engine.scratch("prepare/work.sql", table=table)
    if unsurveyed and not layout.exact and (uneven := unsurveyed & _uneven(table, memory)):
        engine.drop(table.name)
        table.bins |= choose_bins(engine, schema, sorted(uneven), layout.n_bins)
        table.name, memory = engine.scratch("prepare/work.sql", table=table), Memory()
    return table, memory


def _uneven(table: WorkTable, memory: Memory) -> set[int]:
    """The features with an overloaded bin, by the histogram that the root needs anyway."""
    root = Level(
        table,
        np.zeros(1, np.int64),
        np.array([table.schema.class_weights or [table.schema.total_weight]]).T,
        memory,
    )
    cells = root.bins()
    weights = cells.sums[: table.n_weights].sum(axis=0)
    is_even = is_evenly_loaded(cells.reduce(weights, np.maximum), cells.reduce(weights), table.layout.n_bins)
    return {feature for feature, holds in zip(root.ordered, is_even, strict=True) if not holds}
