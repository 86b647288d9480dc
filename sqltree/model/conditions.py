"""What a branch, or a whole path, demands of one value."""

import math
from dataclasses import dataclass

from sqltree.model.columns import Column, Kind, plain

_CATEGORIES_SHOWN = 6


@dataclass(frozen=True)
class Range:
    """above < x <= up_to, where None is no bound."""

    above: float | None
    up_to: float | None
    missing: bool
    takes_no_value: bool = False

    def __and__(self, other: Range) -> Range:
        above = max((b for b in (self.above, other.above) if b is not None), default=None)
        up_to = min((b for b in (self.up_to, other.up_to) if b is not None), default=None)
        takes_no_value = self.takes_no_value or other.takes_no_value
        return Range(above, up_to, self.missing and other.missing, takes_no_value)

    def text(self, column: Column) -> str:
        name = plain(column.name)
        if self.takes_no_value:
            return f"{name} is missing"
        if self.above is None and self.up_to is None:
            return f"{name} is anything" if self.missing else f"{name} is known"
        text = _range_text(column, self.above, self.up_to)
        return f"{text} or missing" if self.missing else text


@dataclass(frozen=True)
class Members:
    """x is among these levels or, if negated, is any other value, seen in training or not."""

    codes: tuple[int, ...]
    negated: bool
    missing: bool

    @property
    def takes_no_value(self) -> bool:
        return not self.codes and not self.negated

    def __and__(self, other: Members) -> Members:
        ours, theirs = set(self.codes), set(other.codes)
        if self.negated:
            codes = ours | theirs if other.negated else theirs - ours
        else:
            codes = ours - theirs if other.negated else ours & theirs
        return Members(tuple(sorted(codes)), self.negated and other.negated, self.missing and other.missing)

    def text(self, column: Column) -> str:
        name = plain(column.name)
        if self.takes_no_value:
            return f"{name} is missing"
        if not self.codes:
            return KNOWN.text(column) if not self.missing else f"{name} is anything"
        labels = [column.shown(column.levels[code]) for code in self.codes[:_CATEGORIES_SHOWN]]
        if hidden := len(self.codes) - len(labels):
            labels.append(f"{hidden:,} more")
        if len(labels) == 1:
            text = f"{name} {'<>' if self.negated else '='} {labels[0]}"
        else:
            text = f"{name} {'not in' if self.negated else 'in'} {{{', '.join(labels)}}}"
        return f"{text} or missing" if self.missing else text


Condition = Range | Members

MISSING = Range(None, None, missing=True, takes_no_value=True)
KNOWN = Range(None, None, missing=False)


def _range_text(column: Column, above: float | None, up_to: float | None) -> str:
    name = plain(column.name)
    if above is not None:
        low, is_included = _bound(column, above)
        if up_to is None:
            return f"{name} {'>=' if is_included else '>'} {low}"
        name = f"{low} {'<=' if is_included else '<'} {name}"
    assert up_to is not None
    high, is_excluded = _bound(column, up_to)
    return f"{name} {'<' if is_excluded else '<='} {high}"


def _bound(column: Column, threshold: float) -> tuple[str, bool]:
    """The threshold or, with True, the next double: `x < 2` reads better than `x <= 1.9999999999999998`."""
    if column.kind is not Kind.FLOAT:
        return column.shown(threshold), False
    following = math.nextafter(threshold, math.inf)
    is_shorter = len(repr(following)) < len(repr(threshold)) - 2 and math.isfinite(following)
    return repr(following if is_shorter else threshold).removesuffix(".0"), is_shorter
