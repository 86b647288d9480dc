"""The tree in the languages of Graphviz and Mermaid."""

import re

from sqltree.export import wording
from sqltree.export.views import NodeView, node_views
from sqltree.model.model import Model


def graphviz(model: Model) -> str:
    def quoted(*lines: str) -> str:
        escaped = (line.replace("\\", "\\\\").replace('"', '\\"').replace("&", "&amp;") for line in lines)
        return '"' + "\\n".join(escaped) + '"'

    lines = ["digraph tree {", '    node [shape=box, style=rounded, fontname="Helvetica"]']
    lines.append('    edge [fontname="Helvetica", fontsize=11]')
    for index, view in node_views(model).items():
        style = ", penwidth=2" if view.leaf else ""
        lines.append(f"    n{index} [label={quoted(*caption(view))}{style}]")
        if index:
            lines.append(f"    n{view.parent} -> n{index} [label={quoted(view.condition)}]")
    return "\n".join([*lines, "}"])


def mermaid(model: Model) -> str:
    def quoted(*lines: str) -> str:
        escaped = (re.sub(r"[^\w .,=]|(?<!\w)_|_(?!\w)", lambda m: f"#{ord(m[0])};", line) for line in lines)
        return '"' + "<br>".join(escaped) + '"'

    lines = ["flowchart TD"]
    for index, view in node_views(model).items():
        edge = f"n{view.parent} -->|{quoted(view.condition)}| " if index else ""
        shape = "[{}]" if view.leaf else "({})"
        lines.append(f"    {edge}n{index}{shape.format(quoted(*caption(view)))}")
    return "\n".join(lines)


def caption(view: NodeView) -> list[str]:
    """What a node predicts, then its size."""
    rate = f" ({view.rate})" if view.rate else ""
    size = f"{wording.count(view.node.rows)} rows"
    return [view.prediction + rate, size] if view.prediction else [size]
