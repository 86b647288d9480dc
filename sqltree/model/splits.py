"""Splits. Each knows what it tests, and what each of its branches demands of that."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass, replace

import numpy as np

from sqltree.arrays import Array, Bools, Ints
from sqltree.model.columns import Column
from sqltree.model.conditions import Condition, Members, Range
from sqltree.model.record import Index, Record
from sqltree.model.values import MISSING, Frame, exceeds


@dataclass(frozen=True)
class Expression:
    """What a split tests: a feature's own value. A subclass may compute one from several features."""

    feature: int

    @property
    def features(self) -> tuple[int, ...]:
        return (self.feature,)

    def column(self, columns: Sequence[Column]) -> Column:
        """Its type, and what the rules call it."""
        return columns[self.feature]

    def sql(self, column_sql: Callable[[int], str]) -> str:
        return column_sql(self.feature)

    def values(self, frame: Frame, columns: Sequence[Column]) -> tuple[Array, Bools]:
        """Of an ordered expression: each row's value, and whether it is known."""
        return frame.ordered(columns[self.feature])


class _Split(Record, frozen=True):
    feature: Index

    @property
    def expression(self) -> Expression:
        return Expression(self.feature)

    @property
    def features(self) -> tuple[int, ...]:
        return self.expression.features

    def seen_condition(self, branch: int) -> Condition:
        """The values that took the branch in training: shorter to read than the exact condition."""
        raise NotImplementedError

    def listed_condition(self, branch: int) -> Condition:
        """The values that the split names for the branch."""
        return replace(self.seen_condition(branch), missing=False)

    def text(self, columns: Sequence[Column], branch: int) -> str:
        return self.seen_condition(branch).text(self.expression.column(columns))


class Cut(_Split, frozen=True, tag="cut"):
    """Child i takes breaks[i-1] < x <= breaks[i]. Without breaks, child 0 takes every known value."""

    breaks: tuple[int | float, ...]
    missing: Index  # the child that takes NULL
    saw_missing: bool = False  # whether training met a NULL here

    @property
    def unseen(self) -> int:
        """The child for a value that passes no branch's test, which can only be NULL."""
        return self.missing

    def child_of(self, value: float) -> int:
        return sum(value > threshold for threshold in self.breaks)

    def condition(self, branch: int) -> Range:
        """Exactly the values that take the branch."""
        missing, bounds = self.missing == branch, (None, *self.breaks, None)
        if branch > len(self.breaks):
            return Range(None, None, missing, takes_no_value=True)
        return Range(bounds[branch], bounds[branch + 1], missing)

    def seen_condition(self, branch: int) -> Range:
        return replace(self.condition(branch), missing=self.missing == branch and self.saw_missing)

    def branches(
        self, frame: Frame, columns: Sequence[Column], rows: Ints, missing: int, unseen: int
    ) -> Array:
        """Each row's child, or the given number if its value is missing or unseen."""
        values, known = self.expression.values(frame, columns)
        values, branch = values.take(rows), np.zeros(len(rows), dtype=np.int32)
        for threshold in self.breaks:
            branch += exceeds(values, threshold)
        branch[~known.take(rows)] = missing
        return branch


class Grouping(_Split, frozen=True, tag="grouping"):
    """Child i takes the categories in groups[i], given as positions among the feature's levels."""

    groups: tuple[tuple[Index, ...], ...]
    missing: Index
    unseen: Index  # the child that takes a category in no group
    saw_missing: bool = False
    saw_unseen: bool = False  # whether rows outside the sample may have brought categories in no group

    def child_of(self, code: float) -> int:
        return next((child for child, group in enumerate(self.groups) if code in group), self.unseen)

    def condition(self, branch: int) -> Members:
        if branch == self.unseen:
            codes = [code for child, group in enumerate(self.groups) if child != branch for code in group]
        else:
            codes = list(self.groups[branch]) if branch < len(self.groups) else []
        return Members(tuple(sorted(codes)), negated=branch == self.unseen, missing=branch == self.missing)

    def seen_condition(self, branch: int) -> Members:
        missing = self.missing == branch and self.saw_missing
        if self.saw_unseen and branch == self.unseen:
            return replace(self.condition(branch), missing=missing)
        if branch < len(self.groups):
            return Members(self.groups[branch], False, missing)
        return Members((), False, True) if missing else self.condition(branch)

    def listed_condition(self, branch: int) -> Condition:
        if branch < len(self.groups):
            return Members(self.groups[branch], False, False)
        return super().listed_condition(branch)

    def branches(
        self, frame: Frame, columns: Sequence[Column], rows: Ints, missing: int, unseen: int
    ) -> Array:
        column = self.expression.column(columns)
        # The last two entries are for the negative codes, UNSEEN and MISSING.
        branch_of = np.full(len(column.levels) + 2, unseen)
        branch_of[MISSING] = missing
        for position, group in enumerate(self.groups):
            branch_of[list(group)] = position
        return np.asarray(branch_of.take(frame.codes(column).take(rows)))
