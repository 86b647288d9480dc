"""What only a quantity needs: centres that keep its squares precise, and cross-products."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from sqltree.arrays import Array, Floats, Ints, batched, ratio
from sqltree.model.nodes import Nodes
from sqltree.splitting.growing_node import GrowingNode
from sqltree.statistics.moments import Scaler
from sqltree.training.table import TrainingTable

_PRODUCTS_PER_QUERY = 1_000


def recentre(table: TrainingTable, nodes: Sequence[GrowingNode]) -> bool:
    """Find the constant nodes, and measure any others from their own means. True if there are others."""
    nodes = sorted(nodes, key=lambda node: node.partition)
    with table.lookup({"partition_id": np.array([node.partition for node in nodes], np.int32)}) as wanted:
        partition, *ends = table.count("queries/extremes.sql", wanted=wanted)
    varying = []
    for node, (least, greatest) in zip(nodes, np.array(ends).T[np.argsort(partition)].tolist(), strict=True):
        weight, total, _ = node.sums.tolist()
        node.centre = min(max(node.centre + total / weight, least), greatest)
        node.sums = np.array([weight, 0.0, 0.0])
        if least < greatest:
            varying.append(node)
    if varying:
        partitions = np.array([node.partition for node in varying], np.int32)
        centres = np.array([node.centre for node in varying])
        with table.lookup({"partition_id": partitions, "centre": centres}) as name:
            table.change("training/recentre.sql", centres=name)
        sums = table.partition_sums(range(partitions[0], partitions[-1] + 1))
        for node in varying:
            node.sums = sums[:, node.partition - partitions[0]]
    return bool(varying)


@dataclass(frozen=True)
class Products:
    """By node, over all its rows. The variables are the scaled features, then the target."""

    scalers: Sequence[Scaler]  # each reads zero at its feature's mean
    weight: Floats
    mean: Floats  # (n_nodes, n_variables)
    products: Floats  # (n_nodes, n_variables, n_variables), about the means
    least: Floats  # of the target
    greatest: Floats


def cross_products(
    table: TrainingTable, scalers: Sequence[Scaler], nodes: Nodes, leaf_of_partition: Ints
) -> Products:
    size = len(scalers) + 1
    mean, products = np.zeros((len(nodes), size)), np.zeros((len(nodes), size, size))
    weight, least, greatest = np.zeros(len(nodes)), np.full(len(nodes), np.inf), np.full(len(nodes), -np.inf)
    # The first scan finds the leaves' means, about which the products lose no digits.
    for pairs in [[], *batched([(i, j) for i in range(size) for j in range(i + 1)], _PRODUCTS_PER_QUERY)]:
        centres = {f"m{i}": mean[:, i] for i in range(size)}
        with table.lookup(leaf_lookup(leaf_of_partition, centres)) as leaves:
            node, weights, lows, highs, *columns = table.engine.arrays(
                "queries/products.sql", table=table, leaves=leaves, scalers=scalers, pairs=pairs
            )
        weight[node], shift = weights, np.array(columns[:size]).T / weights[:, None]
        mean[node] += shift
        least[node], greatest[node] = lows, highs
        for (i, j), column in zip(pairs, columns[size:], strict=True):
            products[node, i, j] = products[node, j, i] = column - shift[:, i] * shift[:, j] * weights
    for index in reversed(range(len(nodes))):
        if children := list(nodes[index].children):
            weight[index] = weight[children].sum()
            least[index], greatest[index] = least[children].min(), greatest[children].max()
            first = mean[children[0]]
            mean[index] = first + ratio(weight[children] @ (mean[children] - first), weight[index])
            apart = mean[children] - mean[index]
            products[index] = products[children].sum(axis=0) + (weight[children] * apart.T) @ apart
    return Products(scalers, weight, mean, products, least, greatest)


def leaf_lookup(leaf_of_partition: Ints, by_node: dict[str, Floats]) -> dict[str, Array]:
    """The columns of a small table that gives each partition its leaf, and these values of that leaf."""
    partitions = np.flatnonzero(leaf_of_partition >= 0).astype(np.int32)
    leaves = leaf_of_partition[partitions].astype(np.int32)
    return {"partition_id": partitions, "node": leaves} | {name: v[leaves] for name, v in by_node.items()}
