"""The tree as an SVG picture. It runs from left to right, so that it grows down the page and not across."""

from dataclasses import dataclass

from sqltree.export.views import NodeView, class_names, node_views, summary
from sqltree.export.wording import width
from sqltree.model.model import Model
from sqltree.pictures.graphs import caption
from sqltree.pictures.markup import bars, template

_LONGEST_LINE = 44  # characters
_CHARACTER, _PADDING, _GAP, _ROW, _TOP = 7.3, 10, 28, 58, 56  # pixels


@dataclass(frozen=True)
class _Box:
    view: NodeView
    x: float
    y: float
    width: float
    lines: tuple[str, str]
    bar: list[tuple[float, str]]


def svg(model: Model, most_leaves: int | None = None) -> str:
    """With `most_leaves`, only as many levels as fit."""
    every = node_views(model)
    depth = max(view.depth for view in every.values())
    while most_leaves and depth > 1 and sum(_is_end(view, depth) for view in every.values()) > most_leaves:
        depth -= 1
    views = {index: view for index, view in every.items() if view.depth <= depth}
    lines = {index: _lines(view, depth) for index, view in views.items()}
    widths = [0.0] * (depth + 1)
    for index, view in views.items():
        widths[view.depth] = max(
            widths[view.depth], max(map(width, lines[index])) * _CHARACTER + 2 * _PADDING
        )
    rows = {index: float(row) for row, index in enumerate(i for i, v in views.items() if _is_end(v, depth))}
    n_rows = len(rows)
    for index, view in reversed(views.items()):
        if index not in rows:
            rows[index] = (rows[view.children[0]] + rows[view.children[-1]]) / 2
    lefts, lengths = [_PADDING + sum(widths[:d]) + d * _GAP for d in range(depth + 1)], bars(model, every)
    boxes = {
        i: _Box(v, round(lefts[v.depth]), _TOP + rows[i] * _ROW, round(widths[v.depth]), lines[i], lengths[i])
        for i, v in views.items()
    }
    title, legend, x = summary(model), [], _PADDING
    for name in map(_clipped, class_names(model)[:12]):
        legend.append((x, name))
        x += round(width(name) * _CHARACTER) + 30
    right = max(lefts[-1] + widths[-1], width(title) * 8.2, x)
    size = round(right + _PADDING), _TOP + n_rows * _ROW
    return template("tree.svg").render(title=title, legend=legend, boxes=boxes, size=size)


def _is_end(view: NodeView, depth: int) -> bool:
    return view.depth == depth or (view.depth < depth and not view.children)


def _lines(view: NodeView, depth: int) -> tuple[str, str]:
    hidden = [f"{len(view.leaves):,} leaves below"] if view.depth == depth and view.children else []
    *prediction, rows = caption(view)
    return _clipped(view.condition), " · ".join([*map(_clipped, prediction), rows, *hidden])


def _clipped(text: str) -> str:
    return text if len(text) <= _LONGEST_LINE else text[: _LONGEST_LINE - 1] + "…"
