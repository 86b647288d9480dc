"""Each class's count, mean and sum of squares in every ordered feature, for a level's nodes.

One scan sums z and z² about the table's centre. Where that leaves a node's sum of squares in
doubt, as it does for every constant, a second sums about the node's own means.
"""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass

import numpy as np

from sqltree.arrays import Array, Bools, Floats, Ints, batched, ratio
from sqltree.queries.cache import Tally
from sqltree.queries.scaling import Gauge
from sqltree.schema.profile import COLUMNS_PER_QUERY
from sqltree.training.table import WorkTable

# A difference of sums keeps about 16 digits of the sums. This share of them leaves it 9.
RELIABLE_SHARE = 1e-7
_MAX_REFINEMENTS = 3
_NO_FENCE = 1e150


@dataclass(frozen=True)
class Moments:
    """Each array is (n_nodes, n_features, n_classes), over the rows where the feature is known."""

    weight: Floats
    mean: Floats  # in each gauge's units
    squares: Floats  # about that mean
    gauges: Sequence[Gauge]
    unfenced: Bools  # (n_nodes, n_features): where the outliers are the node, and are not clipped


def measure_sums(gauges: Sequence[Gauge], table: WorkTable, slots: range) -> Tally:
    """By (slot, class): the weight, then for all features the known weight, then Σz, then Σz²."""
    n_classes = table.n_classes
    weights = np.zeros(len(slots) * n_classes)
    sums = np.zeros((3, len(gauges), len(weights)))
    for batch in batched(range(len(gauges)), COLUMNS_PER_QUERY):
        incomplete = [i for i in batch if table.schema.fields[gauges[i].feature].keeps_missing]
        slot, y, weight, *columns = table.engine.arrays(
            "statistics/moments.sql",
            table=table,
            slots=slots,
            gauges=[gauges[i] for i in batch],
            incomplete=[gauges[i].feature for i in incomplete],
        )
        at = (slot.astype(np.int64) - slots.start) * n_classes + y
        values = np.nan_to_num(np.array(columns, dtype=float))
        weights[at] = sums[0][batch[0] : batch[-1] + 1, at] = weight
        sums[1][batch[0] : batch[-1] + 1, at] = values[0 : 2 * len(batch) : 2]
        sums[2][batch[0] : batch[-1] + 1, at] = values[1 : 2 * len(batch) : 2]
        sums[0][np.ix_(np.array(incomplete, dtype=int), at)] = values[2 * len(batch) :]
    filled = np.flatnonzero(weights)
    stacked = np.vstack([weights, sums.reshape(-1, len(weights))])
    return Tally(filled + slots.start * n_classes, stacked[:, filled], n_classes, n_weights=1)


def dense_sums(tally: Tally, slots: Ints) -> Floats:
    """(3, n_nodes, n_features, n_classes): the known weight, Σz and Σz²."""
    n_features = len(tally.sums) // 3
    sums = np.zeros((3, len(slots), n_features, tally.width))
    node, y = np.searchsorted(slots, tally.slots), tally.keys % tally.width
    sums[:, node, :, y] = tally.sums[1:].reshape(3, n_features, len(node)).transpose(2, 0, 1)
    return sums


def moments(
    table: WorkTable, gauges: Sequence[Gauge], slots: Ints, sums: Floats, magnitude: Floats
) -> Moments:
    """`magnitude` is the largest Σz² that the sums were found from, by subtraction or not."""
    weight, total, raw_squares = sums
    mean = ratio(total, weight)
    squares = np.where(weight > 0, np.maximum(raw_squares - mean * total, 0), 0)
    # Sums of whole numbers are exact, and their zero is a true zero.
    is_whole = np.array([table.schema.fields[gauge.feature].is_whole for gauge in gauges])
    exact = table.schema.whole_weights & is_whole[:, None] & (magnitude < 2**53)
    doubtful = (weight > 0) & np.where(
        exact,
        (squares < RELIABLE_SHARE * raw_squares) & ((mean != np.round(mean)) | (squares > 0)),
        squares < RELIABLE_SHARE * magnitude,
    )
    low, high = np.array([gauge.fences or (-_NO_FENCE, _NO_FENCE) for gauge in gauges], dtype=float).T
    node_mean = ratio(total.sum(axis=2), weight.sum(axis=2))
    usual = np.array([gauge.usual for gauge in gauges])
    unfenced = (node_mean > (usual + high) / 2) | (node_mean < (usual + low) / 2)
    unfenced &= weight.any(axis=2)
    result = Moments(weight, mean, squares, gauges, unfenced)

    pending = doubtful.any(axis=2) | unfenced
    for _ in range(_MAX_REFINEMENTS):
        nodes, features = np.flatnonzero(pending.any(axis=1)), np.flatnonzero(pending.any(axis=0))
        pending = np.zeros_like(pending)
        for at, (shift, raw, least, greatest) in _deviations(
            table, result, slots, nodes, features, absolute=False
        ):
            offset, constant = ratio(shift, weight[at]), least == greatest
            mean[at] = np.where(constant, least, mean[at] + offset)
            squares[at] = np.where(constant, 0, np.maximum(raw - offset * shift, 0))
            np.logical_or.at(pending, at[:2], ~constant & (squares[at] < RELIABLE_SHARE * raw))
    return result


def absolute_deviations(table: WorkTable, found: Moments, slots: Ints, nodes: Ints) -> tuple[Floats, Floats]:
    """The mean of |z - class mean| and the sum of squares about it, for some of the nodes."""
    mean, squares = np.zeros_like(found.mean), np.zeros_like(found.mean)
    varying = np.flatnonzero(found.squares[nodes].any(axis=(0, 2)))
    for at, (_, raw, absolute) in _deviations(table, found, slots, nodes, varying, absolute=True):
        varies = found.squares[at] > 0
        mean[at] = ratio(absolute, found.weight[at]) * varies
        squares[at] = np.maximum(raw - mean[at] * absolute, 0) * varies
    return mean[nodes], squares[nodes]


def _deviations(
    table: WorkTable, found: Moments, slots: Ints, nodes: Ints, features: Ints, absolute: bool
) -> Iterator[tuple[tuple[Array, Array, Array], Floats]]:
    """Batches of (index into the moments' arrays, the sums of deviations.sql at that index)."""
    for batch in batched(features.tolist(), COLUMNS_PER_QUERY):
        row, y = np.nonzero(found.weight[nodes][:, batch].any(axis=1))
        node, gauges = nodes[row], [found.gauges[feature] for feature in batch]
        centres: dict[str, Array] = {
            "cell": np.arange(len(y)),
            "slot": slots[node].astype(np.int32),
            "y": y.astype(np.uint16),
        }
        for i, (feature, gauge) in enumerate(zip(batch, gauges, strict=True)):
            centres[f"m{i}"] = found.mean[node, feature, y]
            if gauge.fences:
                centres[f"low{i}"] = np.where(found.unfenced[node, feature], -_NO_FENCE, gauge.fences[0])
                centres[f"high{i}"] = np.where(found.unfenced[node, feature], _NO_FENCE, gauge.fences[1])
        with table.lookup(centres) as name:
            cell, *columns = table.engine.arrays(
                "statistics/deviations.sql", table=table, centres=name, gauges=gauges, absolute=absolute
            )
        values = np.nan_to_num(np.array(columns, dtype=float)).reshape(len(batch), -1, len(cell))
        yield (node[cell][None, :], np.array(batch)[:, None], y[cell][None, :]), values.swapaxes(0, 1)
