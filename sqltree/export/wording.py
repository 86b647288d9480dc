"""Names, values and conditions as people read them. Figures are rounded, and thresholds are exact."""

import math
import unicodedata
from collections.abc import Sequence

from sqltree.export.paths import Conditions
from sqltree.model.columns import Column, plain
from sqltree.model.model import Model
from sqltree.model.nodes import Node, Test
from sqltree.model.tasks import Regression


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


def name_of(native: object) -> str:
    """A class as SQL would print it."""
    return str(native).lower() if isinstance(native, bool) else str(native)


def label(native: object) -> str:
    return plain(name_of(native))


def path_text(features: Sequence[Column], path: Conditions) -> str:
    parts = []
    for expression, condition in path.items():
        text = condition.text(expression.column(features))
        has_or = condition.missing and not condition.takes_no_value
        parts.append(f"({text})" if has_or and len(path) > 1 else text)
    return " and ".join(parts) or "all rows"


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
        f"{s.split.listed_condition(s.flipped).text(s.split.expression.column(model.features))}"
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
    if text.isascii():
        return len(text)
    return sum(2 if unicodedata.east_asian_width(c) in "WF" else 1 for c in text)
