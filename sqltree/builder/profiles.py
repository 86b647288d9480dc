"""Each column's mean or categories in each segment of a clustering."""

from collections.abc import Sequence

import numpy as np

from sqltree.arrays import Floats, batched, power_of_two, ratio
from sqltree.errors import SqlTreeError
from sqltree.export import sql
from sqltree.model.columns import Column
from sqltree.model.tasks import Summary
from sqltree.schema.profile import COLUMNS_PER_QUERY, Rows
from sqltree.schema.scoring_input import ScoringInput, tick_ratio

Profiles = tuple[tuple[Summary, ...], ...]  # of all rows, then of each segment; by column


def measure_profiles(
    scored: ScoringInput, rows: Rows, columns: Sequence[Column], ranges: Sequence[tuple[float, float]]
) -> tuple[Floats, Profiles]:
    """The weight and the profile of all rows and of each segment.

    `ranges` has for each column a usual stored value and a size, which keep the squares precise.
    """
    context = {"rows": rows, "segment": sql.leaf(scored.cases)}
    weights = np.zeros(len(scored.trained.leaves) + 1)
    summaries: dict[int, list[Summary]] = {}
    ordered = [i for i, column in enumerate(columns) if not column.levels]
    for batch in batched(ordered, COLUMNS_PER_QUERY) or [[]]:
        own = [scored.own(columns[i]) for i in batch]
        per_tick = [tick_ratio(column, columns[i]) for i, column in zip(batch, own, strict=True)]
        units = [power_of_two(ranges[i][1]) for i in batch]
        measured = [
            (c, ranges[i][0] * k, unit * k) for i, c, k, unit in zip(batch, own, per_tick, units, strict=True)
        ]
        segment, *found = scored.engine.arrays("scoring/profile_means.sql", columns=measured, **context)
        if not len(segment):
            raise SqlTreeError("The source has no rows.")
        weights, *sums = _with_total(segment, np.nan_to_num(np.array(found, dtype=float)), len(weights))
        for i, unit, (known, total, squares) in zip(batch, units, batched(sums, 3), strict=True):
            shift = ratio(total, known)
            deviation = np.sqrt(np.maximum(ratio(squares, known) - shift**2, 0)) * unit
            means = (ranges[i][0] / unit + shift) * unit
            summaries[i] = list(map(Summary, known.tolist(), means.tolist(), deviation.tolist(), strict=True))
    nominal = [i for i, column in enumerate(columns) if column.levels]
    for batch in batched(nominal, scored.engine.dialect.fragments.features_per_scan):
        fields = [scored.coded(columns[i]) for i in batch]
        offsets = np.cumsum([0, *(len(columns[i].levels) + 2 for i in batch)]).tolist()
        segment, cell, weight = scored.engine.arrays(
            "scoring/profile_counts.sql", fields=fields, offsets=offsets, **context
        )
        counts = np.zeros((len(weights), offsets[-1]))
        counts[segment, cell] = weight
        counts[0] = counts.sum(axis=0)
        for i, start, end in zip(batch, offsets, offsets[1:], strict=False):
            by_segment = counts[:, start : end - 1].tolist()
            summaries[i] = [Summary(sum(row), counts=tuple(row[:-1])) for row in by_segment]
    return weights, tuple(tuple(summaries[i][k] for i in range(len(columns))) for k in range(len(weights)))


def _with_total(segment: Floats, sums: Floats, size: int) -> Floats:
    table = np.zeros((len(sums), size))
    table[:, segment.astype(int)] = sums
    table[:, 0] = table.sum(axis=1)
    return table
