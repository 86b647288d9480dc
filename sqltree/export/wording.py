"""Names, values and conditions as people read them. Figures are rounded, and thresholds are exact."""

import math
import unicodedata
from collections.abc import Sequence

from sqltree.export.conditions import Condition, Conditions, Members, listed_condition
from sqltree.model.columns import Column, Kind, Stored
from sqltree.model.model import Model
from sqltree.model.nodes import Node, Test
from sqltree.model.tasks import Regression

_CATEGORIES_SHOWN = 6


def plain(text: str) -> str:
    """Text that cannot move a terminal's cursor or be mistaken for nothing."""
    return text if text and text.isprintable() and text == text.strip() else repr(text)


def number(value: float) -> str:
    """Five significant digits, or two decimals if that is more."""
    if 1e3 <= abs(value) < 1e15:
        return f"{value:.2f}".rstrip("0").rstrip(".")
    return f"{value:.5g}"


def count(rows: float) -> str:
    return f"{rows:,.1f}".removesuffix(".0")


def percent(share: float) -> str:
    """To one decimal, or to two digits where that would show a rare class as none."""
    return f"{100 * share:.2g}%" if 0 < share < 0.001 else f"{share:.1%}"


def value(column: Column, stored: Stored) -> str:
    return plain(column.spell(stored))


def name_of(native: object) -> str:
    """A class as SQL would print it."""
    return str(native).lower() if isinstance(native, bool) else str(native)


def label(native: object) -> str:
    return plain(name_of(native))


def condition_text(column: Column, condition: Condition) -> str:
    name = plain(column.name)
    if condition.takes_no_value:
        return f"{name} is missing"
    if isinstance(condition, Members):
        labels = [value(column, column.levels[code]) for code in condition.codes[:_CATEGORIES_SHOWN]]
        if hidden := len(condition.codes) - len(labels):
            labels.append(f"{hidden:,} more")
        one, several = ("<>", "not in") if condition.negated else ("=", "in")
        text = (
            f"{name} {one} {labels[0]}" if len(labels) == 1 else f"{name} {several} {{{', '.join(labels)}}}"
        )
    else:
        if condition.above is None and condition.up_to is None:
            return f"{name} is {'anything' if condition.missing else 'known'}"
        text = _range_text(column, condition.above, condition.up_to)
    return text + " or missing" * condition.missing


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
        return value(column, threshold), False
    following = math.nextafter(threshold, math.inf)
    is_shorter = len(repr(following)) < len(repr(threshold)) - 2 and math.isfinite(following)
    return repr(following if is_shorter else threshold).removesuffix(".0"), is_shorter


def path_text(features: Sequence[Column], path: Conditions) -> str:
    parts = [(condition_text(features[feature], condition), condition) for feature, condition in path.items()]
    bracket = len(parts) > 1
    return (
        " and ".join(
            f"({text})" if bracket and c.missing and not c.takes_no_value else text for text, c in parts
        )
        or "all rows"
    )


def equation_text(model: Model, node: Node) -> str | None:
    """Multiplied out, as equations are usually read. A missing feature stands at its mean."""
    if not node.equation or not isinstance(model.task, Regression):
        return None
    centres, slopes = dict(model.task.centres), node.equation.slopes
    terms = [
        f" {'-' if b < 0 else '+'} {number(abs(b))} × {plain(model.features[f].name)}" for f, b in slopes
    ]
    text = number(node.equation.intercept - sum(b * centres[f] for f, b in slopes)) + "".join(terms)
    if bounds := slopes and node.equation.bounds:
        return f"{text}, from {number(bounds[0])} to {number(bounds[1])}"
    return text


def reason_text(model: Model, node: Node) -> str:
    """Why a node is split as it is."""
    if not node.split:
        return ""
    if node.test:
        return test_text(node.test)
    unit = model.task.unit if isinstance(model.task, Regression) else 1.0
    return f"gain = {number(node.gain * unit * unit)}"


def surrogates_text(model: Model, node: Node) -> list[str]:
    """For each surrogate, what sends a row to the node's first child."""
    return [
        f"{condition_text(model.features[s.split.feature], listed_condition(s.split, s.flipped))}"
        f" (agrees on {percent(s.agreement)})"
        for s in node.surrogates
    ]


def test_text(test: Test) -> str:
    statistic = "inf" if test.statistic is None else number(test.statistic)
    if test.log_p is None or test.p_value > 1e-300:
        return f"{test.name} = {statistic}, p = {test.p_value:.2g}"
    return f"{test.name} = {statistic}, p < 1e{math.ceil(test.log_p / math.log(10))}"


def table(header: Sequence[str], rows: Sequence[Sequence[str]], right: Sequence[int]) -> str:
    """Aligned columns; those listed in `right` are aligned to the right."""
    lines = [header, *rows]
    widths = [max(width(line[column]) for line in lines) for column in range(len(header))]

    def padded(column: int, text: str) -> str:
        padding = " " * (widths[column] - width(text))
        return padding + text if column in right else text + padding

    return "\n".join("  ".join(padded(*cell) for cell in enumerate(line)).rstrip() for line in lines)


def width(text: str) -> int:
    return len(text) if text.isascii() else sum(1 + (unicodedata.east_asian_width(c) in "WF") for c in text)
