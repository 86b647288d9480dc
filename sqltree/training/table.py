"""The working table: the used rows as doubles and codes, each in the slot of the node it has reached."""

from collections.abc import Mapping, Sequence
from contextlib import AbstractContextManager
from dataclasses import dataclass
from typing import Any

import numpy as np

from sqltree.arrays import Array, Floats
from sqltree.engines.engine import Engine
from sqltree.schema.schema import Schema
from sqltree.statistics.bins import Bins

SEARCH_BINS = 255  # with the code for NULL, they fill a byte
_OTHER_COLUMNS = 7


@dataclass(frozen=True)
class Layout:
    """What a method needs of the ordered features."""

    n_bins: int = 0
    values: bool = True  # the doubles themselves
    exact: bool = True  # cuts may fall inside a bin, so that the bins affect only the speed


@dataclass
class WorkTable:
    """A group of rows is summed as each class's weight or, for a quantity, as weight, Σy and Σy²."""

    engine: Engine
    schema: Schema
    layout: Layout
    bins: dict[int, Bins]  # by ordered feature
    n_classes: int  # 0 for a quantity
    weighted: bool
    name: str = ""
    n_trees: int = 1  # tree t starts in slot t
    has_held_out: bool = False

    @property
    def n_sums(self) -> int:
        return self.n_classes or 3

    @property
    def n_weights(self) -> int:
        """How many of the first sums are weights."""
        return self.n_classes or 1

    @property
    def stores_bins(self) -> bool:
        n_columns = len(self.schema.fields) + len(self.bins) + _OTHER_COLUMNS
        return not self.layout.values or bool(n_columns <= self.engine.dialect.fragments.most_columns)

    @property
    def has_case_weights(self) -> bool:
        return self.schema.has_counts and not self.schema.whole_weights

    @property
    def value_columns(self) -> list[str]:
        """Those of prepare/work.sql that come straight from the source."""
        columns = [
            f"{'c' if field.role == 'nominal' else 'x'}{index}"
            for index, field in enumerate(self.schema.fields)
            if field.role == "nominal" or self.layout.values
        ]
        optional = {
            "t": not self.schema.class_weights,
            "key_hash": self.schema.key,
            "w": self.weighted,
            "case_weight": self.has_case_weights,
        }
        return [*columns, "y", *(column for column, is_kept in optional.items() if is_kept)]

    @property
    def columns(self) -> list[str]:
        return [
            *(f"c{feature}" for feature in self.bins if self.stores_bins),
            *self.value_columns,
            "slot",
            "held_out",
        ]

    @property
    def coarsened(self) -> list[int]:
        """The features of which a bin may hold several values."""
        return [feature for feature, bins in self.bins.items() if (bins.lows < bins.highs).any()]

    def features(self, *roles: str) -> list[int]:
        return [index for index, field in enumerate(self.schema.features) if field.role in roles]

    def n_codes(self, field: int) -> int:
        """The number of categories or bins, which is also the code for a missing value."""
        return self.bins[field].count if field in self.bins else len(self.schema.fields[field].column.levels)

    def count(self, template: str, /, **context: Any) -> list[Array]:
        """Run a query with a few aggregates and many groups."""
        return self.engine.arrays(template, self.schema.n_rows // 2, table=self, **context)

    def change(self, template: str, /, **context: Any) -> None:
        self.name = self.engine.change(self.name, template, table=self, **context)

    def settle(self) -> None:
        """Many scans are to come before the next change."""
        self.name = self.engine.settle(self.name)

    def lookup(self, columns: Mapping[str, Array]) -> AbstractContextManager[str]:
        return self.engine.lookup(columns, self.schema.n_rows * self.n_trees)

    def gathered(self, n_keys: int, positions: Array, columns: Sequence[Array]) -> Floats:
        """(n_sums, n_keys), from the result columns that the macro `sums` gives."""
        sums = np.zeros((self.n_sums, n_keys))
        if self.n_classes:
            sums.ravel()[columns[0] * np.int64(n_keys) + positions] = columns[1].astype(float)
        else:
            for row, column in zip(sums, columns, strict=True):
                row[positions] = column
        return sums

    def slot_sums(self, slots: range, *, held_out: bool = False) -> Floats:
        """(n_sums, n_slots), among the held-out rows or the others."""
        slot, *columns = self.count("statistics/slots.sql", slots=slots, held_out=held_out)
        return self.gathered(len(slots), slot - slots.start, columns)
