"""A column as a fit reads it: a double if it is ordered, a code if it is nominal."""

import math
from collections.abc import Sequence
from dataclasses import dataclass
from typing import Literal, cast

import numpy as np
from msgspec.structs import replace

from sqltree.arrays import power_of_two
from sqltree.errors import SqlTreeError, listing
from sqltree.model.columns import Column, Kind, Stored
from sqltree.model.nodes import Split
from sqltree.model.splits import Grouping
from sqltree.model.values import to_stored
from sqltree.schema.profile import Category, Profile

_EXACT_BITS = 52  # a double holds whole numbers this wide, and the halves between them


@dataclass(frozen=True)
class Field:
    column: Column
    role: Literal["ordered", "ordinal", "nominal"]
    has_missing: bool
    least: float = 0.0  # working values
    greatest: float = 0.0
    # Where doubles cannot hold the ticks, the working value is (ticks - origin) // step.
    origin: int = 0
    step: int = 1
    # Where that would confuse two values, it is the rank: the code of this field, which lists them all.
    ranks: Field | None = None
    labels: tuple[str, ...] = ()  # the levels as the engine prints them
    commonest_first: tuple[int, ...] = ()  # the codes that occur
    fill: float | None = None  # the working value, or the code, that is imputed for a missing one

    @property
    def keeps_missing(self) -> bool:
        """Whether the training table has rows without a value."""
        return self.has_missing and self.fill is None

    @property
    def is_whole(self) -> bool:
        """Whether every working value is a whole number."""
        return self.role == "ordinal" or self.column.kind is not Kind.FLOAT

    @property
    def is_plain_number(self) -> bool:
        """Whether its working values are its own, in ticks."""
        is_recoded = self.origin or self.step > 1 or self.ranks
        return self.role == "ordered" and self.column.kind.is_number and not is_recoded

    @property
    def unit(self) -> float:
        """A power of two near its size. Squares taken in this unit cannot overflow."""
        return power_of_two(max(-self.least, self.greatest))

    @property
    def is_own_code(self) -> bool:
        """Whether the levels are 0, 1, 2 and so on, and the table has no other values."""
        is_counting = self.column.levels == tuple(range(len(self.labels)))
        return self.column.kind is Kind.INTEGER and is_counting and bool(self.commonest_first)

    def restore(self, split: Split) -> Split:
        """A split on working values as the split on the column's own that routes every row alike."""
        if self.fill is not None:
            split = replace(split, missing=split.child_of(self.fill), saw_missing=self.has_missing)
        if isinstance(split, Grouping) or not self.is_whole:
            return split
        ends = [math.floor(value) + 1 for value in split.breaks]
        if self.ranks:
            values = cast(Sequence[int], self.ranks.column.levels)
            return replace(split, breaks=tuple((values[end - 1] + values[end]) // 2 for end in ends))
        if self.role == "ordered":
            return replace(split, breaks=tuple(self.origin + end * self.step - 1 for end in ends))
        groups = zip([0, *ends], [*ends, len(self.column.levels)], strict=True)
        ranks = tuple(tuple(range(start, end)) for start, end in groups)
        return Grouping(split.feature, ranks, split.missing, split.missing, split.saw_missing)

    def stored(self, value: float) -> Stored:
        """A working value, or a code, as the column's own."""
        if self.ranks or self.role != "ordered":
            return (self.ranks or self).column.levels[int(value)]
        return self.origin + int(value) * self.step if self.is_whole else value


def ordered_field(column: Column, profile: Profile, n_rows: int) -> Field:
    least, greatest, origin, step = profile.least, profile.greatest, 0, 1
    if column.kind is not Kind.FLOAT and max(-least, greatest).bit_length() > _EXACT_BITS:
        origin, step = least, 2 ** max((greatest - least).bit_length() - _EXACT_BITS, 0)
        least, greatest = 0, (greatest - origin) // step
    return Field(column, "ordered", profile.known < n_rows, float(least), float(greatest), origin, step)


def nominal_field(column: Column, has_missing: bool, levels: Sequence[Category]) -> Field:
    column = replace(column, levels=tuple(level.value for level in levels))
    # Single precision makes ties of weights that differ only in their last bits.
    codes = tuple(np.argsort([-np.float32(level.weight) for level in levels], kind="stable").tolist())
    labels = tuple(level.label for level in levels)
    return Field(column, "nominal", has_missing, labels=labels, commonest_first=codes)


def ranked_field(nominal: Field) -> Field:
    """The nominal field's values as an ordered field."""
    column, n_values = replace(nominal.column, levels=()), len(nominal.labels)
    return Field(column, "ordered", nominal.has_missing, 0, n_values - 1, ranks=nominal)


def ordinal_field(nominal: Field, order: Sequence[object]) -> Field:
    """The nominal field with its levels ranked as in `order`."""
    column = nominal.column
    ranked = [to_stored(column, label) for label in order]
    levels = tuple(level for level in ranked if isinstance(level, column.kind.stored_as))
    if len(set(levels)) < len(ranked):
        raise SqlTreeError(f"The order of {column.name!r} must list each value once, and no missing value.")
    label_of = dict(zip(column.levels, nominal.labels, strict=True))
    if unranked := label_of.keys() - set(levels):
        names = listing([column.spell(level) for level in column.levels if level in unranked])
        raise SqlTreeError(f"Column {column.name!r} holds {names}, which its order leaves out.")
    labels = tuple(label_of.get(level, str(level)) for level in levels)
    rank_of = {level: rank for rank, level in enumerate(levels)}
    codes = tuple(rank_of[column.levels[code]] for code in nominal.commonest_first)
    column = replace(column, levels=levels)
    return Field(
        column, "ordinal", nominal.has_missing, 0, len(levels) - 1, labels=labels, commonest_first=codes
    )
