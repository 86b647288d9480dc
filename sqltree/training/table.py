"""The training table: the used rows as doubles and codes. See sql_templates/training/table.sql.

Each row carries the number of a partition, which stands for the node that it has reached.
"""

from collections.abc import Mapping
from contextlib import AbstractContextManager
from dataclasses import dataclass, replace
from functools import cached_property
from typing import Any

from sqltree.arrays import Array, Floats
from sqltree.engines.engine import Engine
from sqltree.engines.relation import Relation
from sqltree.schema.schema import Schema
from sqltree.statistics.bins import Bins
from sqltree.statistics.protocol import Encoding, Feature
from sqltree.targets.target import Target
from sqltree.training.quantiles import choose_bins, even_bins

_MOST_OTHER_COLUMNS = 7  # than those of the fields
_ROWS_WORTH_A_SKETCH = 20_000


@dataclass
class TrainingTable:
    engine: Engine
    relation: Relation
    schema: Schema
    target: Target
    encoding: Encoding
    bins: dict[int, Bins]  # by ordered feature
    weighted: bool
    n_trees: int = 1  # tree t starts in partition t
    has_held_out: bool = False

    @classmethod
    def create(
        cls, engine: Engine, schema: Schema, target: Target, encoding: Encoding, divides_rows: bool = False
    ) -> TrainingTable:
        """Only a table that has weights can divide a row among several nodes."""
        binned = [i for i, field in enumerate(schema.features) if field.role != "nominal" and encoding.n_bins]
        if encoding.exact and schema.n_rows < _ROWS_WORTH_A_SKETCH:
            bins = {feature: even_bins(schema.features[feature], encoding.n_bins) for feature in binned}
        else:
            bins = choose_bins(engine, schema, binned, encoding.n_bins)
        weighted = schema.is_weighted or divides_rows
        table = cls(engine, Relation(engine, False), schema, target, encoding, bins, weighted)
        table.relation = Relation.empty(engine, len(table.columns))
        table.relation.fill("training/table.sql", table=table, partition=0)
        return table

    def of_all_rows(self, partition: str) -> TrainingTable:
        """In place of a sample's, as a query that is only to be read. Its bins are not to be used."""
        all_rows = self.schema.population
        features = tuple(replace(field, has_missing=True) for field in self.schema.features)
        schema = replace(self.schema, rows=all_rows.rows, whole_weights=False, features=features)
        table = replace(self, relation=Relation(self.engine, False), schema=schema, bins={}, weighted=True)
        table.relation.fill("training/table.sql", table=table, partition=partition)
        return table

    @property
    def name(self) -> str:
        return self.relation.name

    @cached_property
    def target_sql(self) -> Any:
        return self.engine.dialect.macros(self.target.template)

    @cached_property
    def features(self) -> list[Feature]:
        """As the methods see them."""
        return [
            Feature(n_categories=self.n_codes(i))
            if field.role == "nominal"
            else Feature(least=field.least, greatest=field.greatest, bins=self.bins.get(i))
            for i, field in enumerate(self.schema.features)
        ]

    @property
    def stores_bins(self) -> bool:
        n_columns = len(self.schema.fields) + len(self.bins) + _MOST_OTHER_COLUMNS
        return not self.encoding.values or bool(n_columns <= self.engine.dialect.fragments.most_columns)

    @property
    def has_case_weights(self) -> bool:
        return self.schema.has_counts and not self.schema.whole_weights

    @property
    def value_columns(self) -> list[str]:
        """Those that come straight from the source."""
        columns = [
            f"c{index}" if field.role == "nominal" else f"x{index}"
            for index, field in enumerate(self.schema.fields)
            if field.role == "nominal" or self.encoding.values
        ]
        optional = {"key_hash": self.schema.key, "w": self.weighted, "case_weight": self.has_case_weights}
        kept = [column for column, is_kept in optional.items() if is_kept]
        return [*columns, *self.target_sql.columns, *kept]

    @property
    def columns(self) -> list[str]:
        bins = [f"c{feature}" for feature in self.bins] if self.stores_bins else []
        return [*bins, *self.value_columns, "partition_id", "held_out"]

    @property
    def coarsened(self) -> list[int]:
        """The features of which a bin may hold several values."""
        return [feature for feature, bins in self.bins.items() if (bins.lows < bins.highs).any()]

    def n_codes(self, field: int) -> int:
        """The number of categories or bins, which is also the code for a missing value."""
        return self.bins[field].count if field in self.bins else len(self.schema.fields[field].column.levels)

    def count(self, template: str, /, **context: Any) -> list[Array]:
        """Run a query with a few aggregates and many groups."""
        return self.engine.arrays(template, self.schema.n_rows // 2, table=self, **context)

    def change(self, template: str, /, **context: Any) -> None:
        self.relation.change(template, table=self, **context)

    def view(self, template: str, /, **context: Any) -> TrainingTable:
        """A query over this table as another, which is only to be read."""
        query = self.engine.dialect.render(template, table=self, **context)
        name = self.engine.dialect.render("source/subquery.sql", query=query)
        return replace(self, relation=Relation(self.engine, False, name))

    def lookup(self, columns: Mapping[str, Array]) -> AbstractContextManager[str]:
        return self.engine.lookup(columns, self.schema.n_rows * self.n_trees)

    def partition_sums(self, partitions: range) -> Floats:
        """(n_sums, n_partitions), of the rows that are not held out."""
        partition, *columns = self.count("training/partitions.sql", partitions=partitions)
        return self.target.unpack(len(partitions), partition - partitions.start, columns)
