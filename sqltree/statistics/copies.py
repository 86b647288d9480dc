"""Whether equal rows are copies of one case, as after oversampling or a join, or are alike by chance.

Copies must be held out together, or a tree is validated on the rows that it grew on. Cases that are alike by
chance must be parted, or a table of few patterns could not be validated at all. A pattern is a combination
of the features' values.
"""

import math
from collections import defaultdict
from dataclasses import dataclass, field
from functools import cached_property

from sqltree.statistics.work_table import WorkTable

# Up to these, so few rows repeat that it hardly matters why.
_MOST_COPIES = 8
_LEAST_DISTINCT_SHARE = 0.95

_FEW_PATTERNS = 50
# Of the repeated patterns that would have several targets if the target were noise, the share that do.
_MIXED_BY_CHANCE = 2 / 3
_ROWS_TO_SHOW_A_MULTIPLE = 10


@dataclass(frozen=True)
class Dealing:
    """What is held out together. By default, nothing: each case has its own draw."""

    whole_patterns: bool = False  # but for the largest
    whole_rows: bool = False  # that are equal in the target too
    multiples: dict[int, int] = field(default_factory=dict)  # by class, if each case is there so many times


class Copies:
    def __init__(self, table: WorkTable) -> None:
        self._table = table
        self.columns = [c for c in table.columns if c not in ("slot", "held_out", "w", "case_weight")]
        # Beside the values, bins add nothing, and may depend on which rows came first.
        self.hashed = [c for c in self.columns if c in table.value_columns or not table.layout.values]
        self.pattern = [c for c in self.hashed if c not in ("y", "t", "key_hash")]

    @property
    def are_rare(self) -> bool:
        n_distinct, most_copies = self._repeats
        n_cases = self._table.schema.total_weight
        return most_copies <= _MOST_COPIES and n_distinct >= _LEAST_DISTINCT_SHARE * n_cases

    def dealing(self) -> Dealing:
        table, schema = self._table, self._table.schema
        if schema.key or not self.pattern or self._repeats[1] == 1:
            return Dealing()
        [(n_patterns, n_mixed, n_mixed_by_chance, n_targets)] = table.engine.records(
            "prepare/patterns.sql", table=table, copies=self
        )
        # The categories of a lone feature repeat whatever the target does.
        is_one_factor = [feature.role for feature in schema.features] == ["nominal"]
        if (
            n_patterns > _FEW_PATTERNS
            and not is_one_factor
            and n_mixed < _MIXED_BY_CHANCE * n_mixed_by_chance
        ):
            return Dealing(whole_patterns=True)
        if not schema.class_weights and 2 * n_targets > self._repeats[0] > 2 * n_patterns:
            return Dealing(whole_rows=True)  # chance does not repeat a quantity this fine
        return Dealing(multiples=self._multiples())

    @cached_property
    def _repeats(self) -> tuple[float, float]:
        [(n_distinct, most_copies)] = self._table.engine.records(
            "prepare/repeats.sql", table=self._table, copies=self
        )
        return n_distinct, most_copies

    def _multiples(self) -> dict[int, int]:
        """If many rows occur 3, 6 or 9 times and none otherwise, each case is there three times."""
        n_rows_with: dict[int, dict[int, int]] = defaultdict(dict)
        for code, n_copies, n_rows in self._table.engine.records(
            "prepare/multiples.sql", table=self._table, copies=self
        ):
            n_rows_with[code][int(n_copies)] = n_rows
        return {
            code: math.gcd(*found)
            for code, found in sorted(n_rows_with.items())
            if len(found) > 1 and sum(found.values()) >= _ROWS_TO_SHOW_A_MULTIPLE and math.gcd(*found) > 1
        }
