"""Counting many features' histograms, several to a scan of the training table."""

import math
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from itertools import groupby
from typing import Any

import numpy as np

from sqltree.arrays import Array, batched, distinct
from sqltree.queries.sparse_histogram import SparseHistogram
from sqltree.schema.profile import COLUMNS_PER_QUERY
from sqltree.training.table import TrainingTable

Offsets = Sequence[tuple[int, int]]  # each feature, and where its codes start among all the features'

_FEW_CODES = 64
_ROWS_A_CELL = 16


@dataclass(frozen=True)
class Scan:
    """See sql_templates/queries/cells.sql."""

    features: list[int]
    codes: list[tuple[str, int]]  # each feature's column, and what is added to its keys
    size: int  # the most codes that any of the features has, NULL's included
    n_keys: int  # of one feature
    key_type: str
    wide_type: str  # for the arithmetic that makes a key


@dataclass(frozen=True)
class Cells:
    """The codes of several features, standing in a row, to be counted over about `n_rows` rows."""

    offsets: Offsets
    width: int
    n_rows: int

    def count(self, template: str, table: TrainingTable, partitions: range, **context: Any) -> list[Array]:
        """Run a template that uses queries/cells.sql."""
        context |= {"table": table, "partitions": partitions, "width": self.width}
        cheap_size = self.n_rows // (_ROWS_A_CELL * len(partitions) * table.target.n_weights) + 1
        keys_a_code, parts = len(partitions) * context["n_kinds"], []
        for offsets in batched(self.offsets, COLUMNS_PER_QUERY):
            scans = [_scan(table, batch, keys_a_code) for batch in _batches(table, offsets, cheap_size)]
            parts.append(table.engine.arrays(template, self.n_rows, scans=scans, **context))
        return list(map(np.concatenate, zip(*parts, strict=True)))


def count_codes(cells: Cells, table: TrainingTable, partitions: range) -> SparseHistogram:
    """The target's sums by partition and by each feature's category or bin."""
    target, n_weights = table.target, table.target.n_weights
    if not cells.offsets:
        return SparseHistogram(np.empty(0, np.int64), np.empty((target.n_sums, 0)), cells.width, n_weights)
    aggregates = weighted_sums(table, table.target_sql.terms)
    cell, *columns = cells.count(
        "queries/histogram.sql", table, partitions, n_kinds=n_weights, aggregates=aggregates
    )
    keys, at = distinct(cell)
    return SparseHistogram(keys, target.unpack(len(keys), at, columns), cells.width, n_weights)


def weighted_sums(table: TrainingTable, terms: Mapping[str, str]) -> dict[str, str]:
    """By name: the aggregate for the weight, and then one for each term."""
    sql = table.engine.dialect.macros("training/sums.sql")
    return {"weight": sql.weight(table)} | {name: sql.total(table, term) for name, term in terms.items()}


def _batches(table: TrainingTable, offsets: Offsets, cheap_size: int) -> list[Offsets]:
    """Every feature of a scan takes the room of the largest. Up to `cheap_size` codes, that costs little."""

    def magnitude(placed: tuple[int, int]) -> int:
        """How many factors of eight it is beyond that."""
        return max(math.ceil(math.log((table.n_codes(placed[0]) + 1) / max(cheap_size, _FEW_CODES), 8)), 0)

    batches = []
    for _, group in groupby(sorted(offsets, key=magnitude), magnitude):
        alike = list(group)
        n_scans = math.ceil(len(alike) / table.engine.dialect.fragments.features_per_scan)
        batches += batched(alike, math.ceil(len(alike) / n_scans))
    return batches


def _scan(table: TrainingTable, offsets: Offsets, keys_a_code: int) -> Scan:
    features = [feature for feature, _ in offsets]
    size = max(map(table.n_codes, features)) + 1
    n_keys = keys_a_code * size
    codes = [(f"code{feature}", offset * n_keys) for feature, offset in offsets]
    if n_keys < 2**31:
        key_type = table.engine.dialect.fragments.code_type(n_keys)
        return Scan(features, codes, size, n_keys, key_type, "INTEGER")
    return Scan(features, codes, size, n_keys, "BIGINT", "BIGINT")
