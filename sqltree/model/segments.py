"""What a clustering's profiles say: each target's prediction, and how much the segments explain."""

import heapq
from collections.abc import Sequence

import numpy as np
from msgspec.structs import replace

from sqltree.arrays import first_best
from sqltree.errors import SqlTreeError, unknown
from sqltree.model.columns import Column, Kind, Stored
from sqltree.model.model import Model
from sqltree.model.tasks import Clustering, Summary


def clustering_of(model: Model) -> Clustering:
    if not isinstance(model.task, Clustering):
        raise SqlTreeError("Only a clustering has segments and several targets. `cluster` grows one.")
    return model.task


def target_predictions(model: Model, name: str) -> tuple[Column, list[Stored]]:
    """A target's mean or commonest category in each segment; where it is never known, the whole table's.

    Returns them with the column that spells them: the mean of whole numbers is a double.
    """
    task = clustering_of(model)
    places = {c.name: i for i, (c, w) in enumerate(zip(task.columns, task.weights, strict=True)) if w}
    if (place := places.get(name)) is None:
        raise unknown("target", name, places)
    whole, *segments = (profile[place] for profile in task.profiles)
    return typical_values(task.columns[place], [summary if summary.known else whole for summary in segments])


def typical_values(column: Column, summaries: Sequence[Summary]) -> tuple[Column, list[Stored]]:
    if column.levels:
        return column, [column.levels[first_best(np.array(summary.counts))] for summary in summaries]
    if column.kind.is_number:
        return replace(column, kind=Kind.FLOAT, scale=0), [s.mean / 10**column.scale for s in summaries]
    return column, [round(summary.mean) for summary in summaries]


def explained(model: Model) -> list[float]:
    """The share of the dispersion that 1, 2, 3 and more segments explain, the best splits coming first."""
    clustering_of(model)
    shares, queue = [0.0], [(0.0, 0)]
    while queue:
        node = model.nodes[heapq.heappop(queue)[1]]
        if node.children:
            shares.append(shares[-1] + node.gain)
        for child in node.children:
            heapq.heappush(queue, (-model.nodes[child].gain, child))
    return shares
