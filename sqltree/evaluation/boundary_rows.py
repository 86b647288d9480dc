"""Rows that try a tree's edges: at every node, the threshold and its neighbours, NULL, and a new category."""

import math
from collections.abc import Iterator

import numpy as np

from sqltree.export.paths import node_paths
from sqltree.model.columns import Column, Kind, Stored
from sqltree.model.conditions import Condition, Members
from sqltree.model.model import Model
from sqltree.model.nodes import Split
from sqltree.model.splits import Cut

Row = dict[int, Stored | None]  # by feature

_CATEGORIES_TRIED = 20  # of a group


def boundary_rows(model: Model) -> list[Row]:
    """Each has a stored value, or None, for every feature that the tree uses."""
    usual: Row = dict.fromkeys(model.used_features)
    rows = [dict(usual)]
    for node in reversed(model.nodes):
        for split in node.splits:
            usual[split.feature] = _inside(model.features[split.feature], split.listed_condition(0))
    for node, path in zip(model.nodes, node_paths(model), strict=True):
        row = usual | {e.feature: _inside(model.features[e.feature], c) for e, c in path.seen.items()}
        if not node.split:
            rows.append(row)
        for split in node.splits:
            rows += [row | {split.feature: value} for value in _edges(model.features[split.feature], split)]
            row = row | {split.feature: None}  # which brings the next surrogate into play
    return rows


def _inside(column: Column, condition: Condition) -> Stored | None:
    if condition.takes_no_value:
        return None
    if isinstance(condition, Members):
        return _unseen_category(column) if condition.negated else column.levels[condition.codes[0]]
    if condition.up_to is not None:
        return condition.up_to
    return column.kind.stored_as(0) if condition.above is None else _after(column, condition.above)


def _edges(column: Column, split: Split) -> Iterator[Stored | None]:
    yield None
    if isinstance(split, Cut):
        for threshold in split.breaks:
            yield from (threshold, _after(column, threshold))
            if column.kind is Kind.FLOAT and abs(threshold) < 1e38:
                # The nearest four-byte float, which an engine might take for the threshold itself.
                yield from (float(np.float32(threshold)), math.nextafter(threshold, -math.inf))
        yield from (math.nan, math.inf, -math.inf) if column.kind is Kind.FLOAT else ()
        return
    for group in split.groups:
        yield from (column.levels[code] for code in group[:_CATEGORIES_TRIED])
    yield _unseen_category(column)
    if column.kind is Kind.TEXT:
        for first in (str(column.levels[group[0]]) for group in split.groups[:2] if group):
            yield from (first.swapcase(), first + " ")


def _after(column: Column, threshold: float) -> float:
    return math.nextafter(threshold, math.inf) if column.kind is Kind.FLOAT else threshold + 1


def _unseen_category(column: Column) -> Stored | None:
    if column.kind is Kind.BOOLEAN:
        return None
    if column.kind is Kind.TEXT:
        return max(map(str, column.levels), key=len) + "?"
    least = min(column.levels)
    assert not isinstance(least, str)
    if column.kind is Kind.FLOAT:
        return math.nextafter(least, -math.inf)
    return abs(least - 1) if column.kind is Kind.TIME else least - 1
