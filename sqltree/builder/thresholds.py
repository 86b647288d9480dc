"""Thresholds moved within the gaps between the table's values, which moves no row."""

from collections import defaultdict
from collections.abc import Callable, Collection

import numpy as np
from msgspec.structs import replace

from sqltree.arrays import Floats, batched, is_short, midway
from sqltree.model.nodes import Nodes, Split
from sqltree.model.splits import Cut
from sqltree.schema.profile import COLUMNS_PER_QUERY
from sqltree.training.quantiles import bin_ends
from sqltree.training.table import TrainingTable


def at_observed_values(table: TrainingTable, nodes: Nodes) -> Nodes:
    """As in C4.5, with each threshold lowered to the whole table's greatest value that is not above it."""
    thresholds: dict[int, set[float]] = defaultdict(set)
    for node in nodes:
        if isinstance(node.split, Cut):
            thresholds[node.split.feature].update(node.split.breaks)
    observed: dict[int, Floats] = {}
    for batch in batched(list(thresholds), COLUMNS_PER_QUERY):
        # A threshold's own bin may have nothing below it, so every bin's greatest value is asked for too.
        marks = [np.append(table.bins[f].highs, list(thresholds[f])) for f in batch]
        feature = np.repeat(batch, [len(values) for values in marks])
        codes = [np.searchsorted(table.bins[f].highs, values) for f, values in zip(batch, marks, strict=True)]
        columns = {"feature": feature, "code": np.concatenate(codes), "threshold": np.concatenate(marks)}
        with table.lookup(columns | {"mark": np.arange(len(feature))}) as name:
            mark, values = table.count("queries/observed.sql", marks=name, features=batch)
        observed |= {f: np.sort(values[feature[mark] == f]) for f in batch}

    def lowered(feature: int, threshold: float) -> float:
        values = observed[feature]
        return float(values[np.searchsorted(values, threshold, "right") - 1])

    return _moved(nodes, lowered)


def at_short_values(table: TrainingTable, nodes: Nodes, among: Collection[int]) -> Nodes:
    """With a few digits in place of these features' long thresholds. A bin's edge has up to 17."""
    cuts = [split for node in nodes for split in node.splits if isinstance(split, Cut)]
    long = {cut.feature for cut in cuts if cut.feature in among and not all(map(is_short, cut.breaks))}
    bins = {feature: table.bins[feature] for feature in sorted(long) if not table.bins[feature].is_whole}
    ends = bin_ends(table.engine, table.schema, bins)

    def shortened(feature: int, threshold: float) -> float:
        if feature not in ends or is_short(threshold):
            return threshold
        lows, highs = ends[feature]
        above = int(np.searchsorted(lows, threshold, "right"))
        if above in (0, len(lows)) or highs[above - 1] > threshold:
            return threshold
        return midway(highs[above - 1], lows[above], rounding=0.5)

    return _moved(nodes, shortened)


def _moved(nodes: Nodes, move: Callable[[int, float], float]) -> Nodes:
    def moved(split: Split) -> Split:
        if not isinstance(split, Cut):
            return split
        breaks = tuple(move(split.feature, threshold) for threshold in split.breaks)
        return replace(split, breaks=breaks) if len(set(breaks)) == len(breaks) else split

    return tuple(node.map_splits(moved) for node in nodes)
