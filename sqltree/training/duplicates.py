"""Whether equal rows are copies of one case, as after oversampling or a join, or are alike by chance.

Copies must be held out together, or a tree is validated on the rows that it grew on. Cases that are alike by
chance must be parted, or a table of few patterns could not be validated at all. A pattern is a combination
of the features' values.
"""

import math
from collections import defaultdict
from functools import cached_property
from typing import Any, Literal

from sqltree.schema.fields import Field
from sqltree.training.table import TrainingTable

# Up to these, so few rows repeat that it hardly matters why.
_MOST_COPIES = 8
_LEAST_DISTINCT_SHARE = 0.95

_FEW_PATTERNS = 50
_PATTERNS_A_CATEGORY = 3  # so few that a category would have little left without one
_CASES_A_PATTERN = 50  # enough to learn what is particular to it
_FULL, _MOST_STEPS = 0.8, 32  # of the grid of the features' values, and along an ordered feature
_MIXING_BY_CHANCE = 2 / 3
_ROWS_TO_SHOW_A_MULTIPLE = 10


class Duplicates:
    def __init__(self, table: TrainingTable) -> None:
        self.table = table
        self.columns = [c for c in table.columns if c not in ("partition_id", "held_out", "w", "case_weight")]
        # Beside the values, bins add nothing.
        self.hashed = [c for c in self.columns if c in table.value_columns or not table.encoding.values]
        self.pattern = [c for c in self.hashed if c not in ("y", "t", "key_hash")]

    @property
    def are_rare(self) -> bool:
        n_distinct, most_copies = self._repeats
        n_cases = self.table.schema.total_weight
        return most_copies <= _MOST_COPIES and n_distinct >= _LEAST_DISTINCT_SHARE * n_cases

    @property
    def n_independent(self) -> float:
        """About how many cases there are, if copies count once."""
        schema = self.table.schema
        if schema.key or self.are_rare or self.unit == "case":
            return schema.total_weight
        return self._repeats[0]

    @cached_property
    def unit(self) -> Literal["case", "row", "pattern"]:
        """What is held out whole. A row is all the cases that are equal in the features and the target."""
        schema = self.table.schema
        if not self._may_have_copies:
            return "case"
        [(n_patterns, n_mixed, n_mixed_by_chance, n_targets)] = self._records("training/patterns.sql")
        if not self._repeat_by_chance(n_patterns, n_mixed / (n_mixed_by_chance or 1)):
            return "pattern"
        if schema.task == "regression" and 2 * n_targets > self._repeats[0] > 2 * n_patterns:
            return "row"  # chance does not repeat a quantity this fine
        return "case"

    def _repeat_by_chance(self, n_patterns: int, mixing: float) -> bool:
        """`mixing` is how many patterns have several targets, as a share of those that noise would give.

        In doubt the answer is no. Patterns that are held out whole still validate what they have in common.
        """
        schema = self.table.schema
        if n_patterns <= _FEW_PATTERNS:
            return True
        n_levels = [len(field.column.levels) for field in schema.features]
        are_categories = n_patterns <= _PATTERNS_A_CATEGORY * max(n_levels)
        # Copies of noise that filled the grid would also share its cells, with different targets.
        fills_grid = n_patterns >= _FULL * math.prod(map(_n_values, schema.features))
        if fills_grid and (are_categories or not mixing):
            return True
        is_crowded = schema.total_weight > _CASES_A_PATTERN * n_patterns
        return mixing >= _MIXING_BY_CHANCE and (are_categories or is_crowded)

    @property
    def _may_have_copies(self) -> bool:
        return not self.table.schema.key and bool(self.pattern) and self._repeats[1] > 1

    @cached_property
    def _repeats(self) -> tuple[float, float]:
        [(n_distinct, most_copies)] = self._records("training/duplicates.sql")
        return n_distinct, most_copies

    @property
    def multiples(self) -> dict[int, int]:
        """By class. If many rows occur 3, 6 or 9 times and none otherwise, each case is there three times."""
        if not self._may_have_copies:
            return {}
        n_rows_with: dict[int, dict[int, int]] = defaultdict(dict)
        for code, n_copies, n_rows in self._records("training/multiples.sql"):
            n_rows_with[code][int(n_copies)] = n_rows
        return {
            code: math.gcd(*found)
            for code, found in sorted(n_rows_with.items())
            if len(found) > 1 and sum(found.values()) >= _ROWS_TO_SHOW_A_MULTIPLE and math.gcd(*found) > 1
        }

    def _records(self, template: str) -> list[tuple[Any, ...]]:
        return self.table.engine.records(template, table=self.table, duplicates=self)


def _n_values(feature: Field) -> float:
    if feature.column.levels:
        return float(len(feature.column.levels))
    n_steps = feature.greatest - feature.least + 1
    return n_steps if feature.is_whole and n_steps <= _MOST_STEPS else math.inf
