"""Finding each row's leaf in a large tree, on an engine that computes on vectors of rows.

Such an engine visits every branch of a CASE for every vector, so its time grows with the number of nodes.
Below the first levels, rows therefore step down one level at a time, by looking their node up in arrays.
Then the time grows only with the depth. Hummingbird (Nakandala et al. 2020) scores on tensors in this way.
"""

import sys
from dataclasses import dataclass, field

from sqltree.export import sql
from sqltree.model.model import Model
from sqltree.model.nodes import Split, depths
from sqltree.model.splits import Cut
from sqltree.schema.scoring_input import ScoringInput

_CASE_DEPTH = 6
_LEAVES_WORTH_STEPPING = 32
_MOST_ENTRIES = 1_000_000
_SLOT_BITS = 13  # as in sql_templates/scoring/traversal.sql


@dataclass(frozen=True)
class _Test:
    """A node of the first levels. Each child is another, or a state."""

    slot: int
    threshold: float
    passes: list[bool]  # in the order of `_branches`. NULL never does.
    passed: _Test | int
    failed: _Test | int


@dataclass
class _Step:
    """A lower level's arrays."""

    thresholds: list[float] = field(default_factory=list)
    children: list[int] = field(default_factory=list)  # by their places among the nodes


def routed(scored: ScoringInput) -> tuple[str, str]:
    """What follows FROM, and an expression over it that equals `export.sql.node_place`."""
    model = scored.cases.model
    if not _is_worth_stepping(scored):
        return scored.source.sql, sql.node_place(scored.cases)
    nodes, depth = model.nodes, depths(model.nodes)
    splits = {index: node.split for index, node in enumerate(nodes) if node.split}
    tested = sorted({split.feature for split in splits.values()})
    ordered = [feature for feature in tested if not model.features[feature].levels]
    nominal = [feature for feature in tested if model.features[feature].levels]
    slot = {feature: position for position, feature in enumerate([*ordered, *nominal])}

    states = [-(index + 1) for index in range(len(nodes))]
    steps = [_Step() for _ in range(max(depth) - _CASE_DEPTH)]
    # Cuts come first, so that the thresholds need no entries for the groupings.
    for index, split in sorted(splits.items(), key=lambda item: not isinstance(item[1], Cut)):
        if depth[index] >= _CASE_DEPTH:
            step, branches = steps[depth[index] - _CASE_DEPTH], _branches(model, split)
            states[index] = (len(step.children) << _SLOT_BITS) + slot[split.feature]
            step.children += [nodes[index].children[branch] for branch in branches]
            if isinstance(split, Cut):
                step.thresholds += [_threshold(split)] * len(branches)

    def top(index: int) -> _Test | int:
        if index not in splits or depth[index] == _CASE_DEPTH:
            return states[index]
        split, children = splits[index], [top(child) for child in nodes[index].children]
        passes = [branch != split.missing for branch in _branches(model, split)]
        failed = children.pop(split.missing)
        return _Test(slot[split.feature], _threshold(split), passes, children[0], failed)

    source = scored.engine.dialect.render(
        "scoring/traversal.sql",
        source=scored.source.sql,
        ordered=[model.features[feature] for feature in ordered],
        nominal=[scored.coded(model.features[feature]) for feature in nominal],
        top=top(0),
        steps=[(step.thresholds or [0.0], [states[child] for child in step.children]) for step in steps],
    )
    return source, "sqltree_place"


def _threshold(split: Split) -> float:
    return float(split.breaks[0]) if isinstance(split, Cut) and split.breaks else sys.float_info.max


def _branches(model: Model, split: Split) -> list[int]:
    """For a value up to the threshold and one above it, or for each category and a new one. Then for NULL."""
    if isinstance(split, Cut):
        return [0, 1, split.missing]
    branches = [split.unseen] * (len(model.features[split.feature].levels) + 1)
    for branch, group in enumerate(split.groups):
        for code in group:
            branches[code] = branch
    return [*branches, split.missing]


def _is_worth_stepping(scored: ScoringInput) -> bool:
    """And possible: each row goes one of two ways, by comparisons that doubles make exactly."""
    model = scored.trained
    if not scored.engine.dialect.fragments.array_of or model.missing in ("surrogate", "fractional"):
        return False
    splits = [node.split for node in model.nodes if node.split]
    breaks = [value for split in splits if isinstance(split, Cut) for value in split.breaks]
    used = [model.features[feature] for feature in model.used_features]
    return (
        len(model.leaves) >= _LEAVES_WORTH_STEPPING
        and all(len(node.children) <= 2 for node in model.nodes)
        and all(isinstance(value, float) or abs(value) < 2**52 for value in breaks)
        and all((scored.own(c).kind, scored.own(c).scale) == (c.kind, c.scale) for c in used)
        and sum(len(model.features[split.feature].levels) for split in splits) <= _MOST_ENTRIES
    )
