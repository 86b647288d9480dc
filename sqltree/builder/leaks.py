"""Finding a feature that all but gives the target, and so is probably made from it."""

import numpy as np

from sqltree.arrays import Floats, gathered
from sqltree.model.nodes import Nodes, Split
from sqltree.model.splits import Cut
from sqltree.statistics.requests import Side
from sqltree.targets.target import SupervisedTarget
from sqltree.training.table import TrainingTable

_ROWS_TO_SUSPECT = 20
_TREE_WORTH_A_LOOK = 0.7  # the share of the impurity that the whole tree removes
_FEATURES_TRIED, _SPLITS_TRIED = 3, 64
_MIXED_BIN_SHARE = 0.2


def leaking_feature(table: TrainingTable, target: SupervisedTarget, nodes: Nodes) -> int | None:
    """Each of the features that remove most impurity is tried alone, with the tree's own splits of it."""
    impurity = target.task.impurities(nodes)
    gains = np.array(
        [impurity[i] - impurity[list(n.children)].sum() if n.split else 0 for i, n in enumerate(nodes)]
    )
    if nodes[0].rows < _ROWS_TO_SUSPECT or gains.sum() <= _TREE_WORTH_A_LOOK * impurity[0]:
        return None
    earned = np.bincount([node.split.feature if node.split else 0 for node in nodes], gains)
    splits = [split for i in np.argsort(-gains, kind="stable") if (split := nodes[i].split)]
    for feature in np.argsort(-earned, kind="stable")[:_FEATURES_TRIED].tolist():
        own = [split for split in splits if split.feature == feature][:_SPLITS_TRIED]
        if own and _gives_target(table, target, _parts(table, own, nodes[0].mean), isinstance(own[0], Cut)):
            return int(feature)
    return None


def _parts(table: TrainingTable, splits: list[Split], mean: float) -> Floats:
    """(n_sums, n_parts): the rows, as these splits of one feature would part them together."""
    feature = splits[0].feature
    thresholds = sorted({value for split in splits if isinstance(split, Cut) for value in split.breaks})
    context = {"feature": feature, "centre": mean / table.target.unit}
    if isinstance(splits[0], Cut) and table.encoding.values:
        part, *columns = table.count("queries/by_interval.sql", thresholds=thresholds, **context)
        return table.target.unpack(len(thresholds) + 2, part, columns)
    part, *columns = table.count("queries/by_code.sql", **context)
    # Codes go together if every split sends them the same way. The last is NULL's.
    ways = np.full((len(splits), table.n_codes(feature) + 1), -1)
    for way, split in zip(ways, splits, strict=True):
        if isinstance(split, Cut):
            way[:-1] = np.searchsorted(split.breaks, table.bins[feature].highs)
        else:
            for child, group in enumerate(split.groups):
                way[list(group)] = child
    together = np.unique(ways, axis=1, return_inverse=True)[1].ravel()
    return gathered(together, table.target.unpack(len(together), part, columns))


def _gives_target(table: TrainingTable, target: SupervisedTarget, parts: Floats, is_cut: bool) -> bool:
    whole = _impurity(target, parts.sum(axis=1, keepdims=True))[0]
    left = _impurity(target, parts)
    if is_cut and not table.encoding.exact and left.max() <= _MIXED_BIN_SHARE * whole:
        # A threshold inside a bin leaves that one bin mixed.
        parts, left = np.delete(parts, left.argmax(), axis=1), np.delete(left, left.argmax())
    return target.suggests_leak(float(1 - left.sum() / whole), parts)


def _impurity(target: SupervisedTarget, sums: Floats) -> Floats:
    """Without any priors or costs."""
    return target.criterion.impurity(Side(target.weight(sums), list(sums)))
