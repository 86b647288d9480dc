"""Counting many features' histograms, several to a scan of the working table."""

import math
from collections.abc import Sequence
from dataclasses import dataclass
from itertools import groupby
from typing import Any

from sqltree.arrays import Array, batched
from sqltree.training.table import WorkTable

Offsets = Sequence[tuple[int, int]]  # each feature, and where its codes start among all the features'

_FEW_CODES = 64
_ROWS_A_CELL = 16


@dataclass(frozen=True)
class Scan:
    offsets: Offsets
    size: int  # the most codes that any of the features has, NULL's included


def count_cells(
    template: str, table: WorkTable, slots: range, offsets: Offsets, width: int, n_rows: int, **context: Any
) -> list[Array]:
    """Run a template that uses statistics/cells.sql, over about `n_rows` rows."""
    scans = _scans(table, offsets, roomy=n_rows // (_ROWS_A_CELL * len(slots) * table.n_weights) + 1)
    return table.engine.arrays(
        template, n_rows, table=table, slots=slots, scans=scans, width=width, **context
    )


def _scans(table: WorkTable, offsets: Offsets, roomy: int) -> list[Scan]:
    """Every feature of a scan takes the room of the largest. Up to `roomy` codes, that costs little."""

    def magnitude(placed: tuple[int, int]) -> int:
        """How many factors of eight it is beyond that."""
        return max(math.ceil(math.log((table.n_codes(placed[0]) + 1) / max(roomy, _FEW_CODES), 8)), 0)

    scans = []
    for _, group in groupby(sorted(offsets, key=magnitude), magnitude):
        alike = list(group)
        n_scans = math.ceil(len(alike) / table.engine.dialect.fragments.features_per_scan)
        for batch in batched(alike, math.ceil(len(alike) / n_scans)):
            scans.append(Scan(batch, max(table.n_codes(feature) for feature, _ in batch) + 1))
    return scans
