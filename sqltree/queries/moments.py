"""Each class's count, mean and sum of squares in every ordered feature, for a level's nodes.

One scan sums z and z² about the table's centre. Where that leaves a node's sum of squares in
doubt, as it does for every constant, a second sums about the node's own means.
"""

from collections.abc import Iterator, Sequence
from functools import partial

import numpy as np

from sqltree.arrays import Array, Floats, Ints, batched, ratio
from sqltree.queries.cache import StatisticsCache
from sqltree.queries.scaling import fit_scalers
from sqltree.queries.sparse_histogram import SparseHistogram
from sqltree.schema.profile import COLUMNS_PER_QUERY
from sqltree.statistics.moments import RELIABLE_SHARE, Moments, Scaler
from sqltree.training.table import TrainingTable

_MAX_REFINEMENTS = 3
_NO_BOUND = 1e150


def measure(
    table: TrainingTable, partitions: Ints, cache: StatisticsCache, features: Sequence[int], clip: bool
) -> Moments:
    def raw_sums(scalers: Sequence[Scaler]) -> Floats:
        return _dense(cache.sums("moments", table, partitions, partial(_count, scalers)), partitions)

    if cache.scalers is None:
        # The root's sums show whether the scalers need fitting, and usually they do not.
        fields = table.schema.fields
        first = [Scaler.spanning(f, fields[f].least, fields[f].greatest) for f in features]
        sums = raw_sums(first)
        cache.scalers = fit_scalers(table, first, partitions[0], sums[:, 0].sum(axis=-1), clip)
        if cache.scalers != first:
            sums = raw_sums(cache.scalers)
    else:
        sums = raw_sums(cache.scalers)
    if cache.root_squares is None:
        cache.root_squares = sums[2].max(axis=0)
    magnitude = cache.root_squares if cache.subtraction else sums[2]
    return _about_means(table, cache.scalers, partitions, sums, magnitude)


def _count(scalers: Sequence[Scaler], table: TrainingTable, partitions: range) -> SparseHistogram:
    """By (partition, class): the weight, then for all features the known weight, then Σz, then Σz²."""
    n_classes = table.target.n_weights
    weights = np.zeros(len(partitions) * n_classes)
    sums = np.zeros((3, len(scalers), len(weights)))
    for batch in batched(range(len(scalers)), COLUMNS_PER_QUERY):
        incomplete = [i for i in batch if table.schema.fields[scalers[i].feature].keeps_missing]
        partition, y, weight, *columns = table.engine.arrays(
            "queries/moments.sql",
            table=table,
            partitions=partitions,
            scalers=[scalers[i] for i in batch],
            incomplete=[scalers[i].feature for i in incomplete],
        )
        at = (partition.astype(np.int64) - partitions.start) * n_classes + y
        values = np.nan_to_num(np.array(columns, dtype=float))
        weights[at] = sums[0][batch[0] : batch[-1] + 1, at] = weight
        sums[1][batch[0] : batch[-1] + 1, at] = values[0 : 2 * len(batch) : 2]
        sums[2][batch[0] : batch[-1] + 1, at] = values[1 : 2 * len(batch) : 2]
        sums[0][np.ix_(np.array(incomplete, dtype=int), at)] = values[2 * len(batch) :]
    filled = np.flatnonzero(weights)
    stacked = np.vstack([weights, sums.reshape(-1, len(weights))])
    return SparseHistogram(filled + partitions.start * n_classes, stacked[:, filled], n_classes, n_weights=1)


def _dense(counts: SparseHistogram, partitions: Ints) -> Floats:
    """(3, n_nodes, n_features, n_classes): the known weight, Σz and Σz²."""
    n_features = len(counts.sums) // 3
    sums = np.zeros((3, len(partitions), n_features, counts.width))
    node, y = np.searchsorted(partitions, counts.partitions), counts.keys % counts.width
    sums[:, node, :, y] = counts.sums[1:].reshape(3, n_features, len(node)).transpose(2, 0, 1)
    return sums


def _about_means(
    table: TrainingTable, scalers: Sequence[Scaler], partitions: Ints, sums: Floats, magnitude: Floats
) -> Moments:
    """`magnitude` is the largest Σz² that the sums were found from, by subtraction or not."""
    weight, total, raw_squares = sums
    mean = ratio(total, weight)
    squares = np.where(weight > 0, np.maximum(raw_squares - mean * total, 0), 0)
    # Sums of whole numbers are exact, and their zero is a true zero.
    is_whole = np.array([table.schema.fields[scaler.feature].is_whole for scaler in scalers])
    exact = table.schema.whole_weights & is_whole[:, None] & (magnitude < 2**53)
    doubtful = (weight > 0) & np.where(
        exact,
        (squares < RELIABLE_SHARE * raw_squares) & ((mean != np.round(mean)) | (squares > 0)),
        squares < RELIABLE_SHARE * magnitude,
    )
    low, high = np.array([scaler.clip_bounds or (-_NO_BOUND, _NO_BOUND) for scaler in scalers], dtype=float).T
    node_mean = ratio(total.sum(axis=2), weight.sum(axis=2))
    usual = np.array([scaler.usual for scaler in scalers])
    unclipped = (node_mean > (usual + high) / 2) | (node_mean < (usual + low) / 2)
    unclipped &= weight.any(axis=2)
    result = Moments(weight, mean, squares, scalers, unclipped)

    pending = doubtful.any(axis=2) | unclipped
    for _ in range(_MAX_REFINEMENTS):
        nodes, features = np.flatnonzero(pending.any(axis=1)), np.flatnonzero(pending.any(axis=0))
        pending = np.zeros_like(pending)
        measured = _deviations(table, result, partitions, nodes, features, absolute=False)
        for at, (shift, raw, least, greatest) in measured:
            offset, constant = ratio(shift, weight[at]), least == greatest
            mean[at] = np.where(constant, least, mean[at] + offset)
            squares[at] = np.where(constant, 0, np.maximum(raw - offset * shift, 0))
            np.logical_or.at(pending, at[:2], ~constant & (squares[at] < RELIABLE_SHARE * raw))
    return result


def absolute_deviations(
    table: TrainingTable, found: Moments, partitions: Ints, nodes: Ints
) -> tuple[Floats, Floats]:
    """The mean of |z - class mean| and the sum of squares about it, for some of the nodes."""
    mean, squares = np.zeros_like(found.mean), np.zeros_like(found.mean)
    varying = np.flatnonzero(found.squares[nodes].any(axis=(0, 2)))
    for at, (_, raw, absolute) in _deviations(table, found, partitions, nodes, varying, absolute=True):
        varies = found.squares[at] > 0
        mean[at] = np.where(varies, ratio(absolute, found.weight[at]), 0)
        squares[at] = np.where(varies, np.maximum(raw - mean[at] * absolute, 0), 0)
    return mean[nodes], squares[nodes]


def _deviations(
    table: TrainingTable, found: Moments, partitions: Ints, nodes: Ints, features: Ints, absolute: bool
) -> Iterator[tuple[tuple[Array, Array, Array], Floats]]:
    """Batches of (index into the moments' arrays, the sums of deviations.sql at that index)."""
    for batch in batched(features.tolist(), COLUMNS_PER_QUERY):
        row, y = np.nonzero(found.weight[nodes][:, batch].any(axis=1))
        node, scalers = nodes[row], [found.scalers[feature] for feature in batch]
        centres: dict[str, Array] = {
            "cell": np.arange(len(y)),
            "partition_id": partitions[node].astype(np.int32),
            "y": y.astype(np.uint16),
        }
        for i, (feature, scaler) in enumerate(zip(batch, scalers, strict=True)):
            centres[f"m{i}"] = found.mean[node, feature, y]
            if scaler.clip_bounds:
                is_unclipped = found.unclipped[node, feature]
                centres[f"low{i}"] = np.where(is_unclipped, -_NO_BOUND, scaler.clip_bounds[0])
                centres[f"high{i}"] = np.where(is_unclipped, _NO_BOUND, scaler.clip_bounds[1])
        with table.lookup(centres) as name:
            cell, *columns = table.engine.arrays(
                "queries/deviations.sql", table=table, centres=name, scalers=scalers, absolute=absolute
            )
        values = np.nan_to_num(np.array(columns, dtype=float)).reshape(len(batch), -1, len(cell))
        yield (node[cell][None, :], np.array(batch)[:, None], y[cell][None, :]), values.swapaxes(0, 1)
