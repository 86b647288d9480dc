"""What only a quantity needs: centres that keep its squares precise, residuals and cross-products."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from sqltree.arrays import Array, Floats, Ints, batched, ratio
from sqltree.model.nodes import Nodes
from sqltree.queries.scaling import Gauge
from sqltree.training.table import WorkTable

N_POWERS = 5  # from 0 to 4: the last gives the standard error of a squared loss
_PRODUCTS_PER_QUERY = 1_000


def extremes(table: WorkTable, slots: Ints) -> Floats:
    """(2, n_slots): the least and the greatest target in each of these ascending slots."""
    with table.lookup({"slot": slots.astype(np.int32)}) as wanted:
        slot, *ends = table.count("statistics/extremes.sql", wanted=wanted)
    return np.array(ends)[:, np.argsort(slot)]


def recentre(table: WorkTable, slots: Ints, centres: Floats) -> None:
    with table.lookup({"slot": slots.astype(np.int32), "centre": centres}) as name:
        table.change("statistics/recentre.sql", centres=name)


def held_out_residuals(table: WorkTable, means: Floats, homes: Ints) -> Floats:
    """(n_nodes, N_POWERS): Σw·r^k of the held-out rows whose home is each node, about its mean."""
    with table.lookup(_leaves(homes, {"mean": means})) as leaves:
        node, *columns = table.count("statistics/residuals.sql", leaves=leaves)
    powers = np.zeros((len(means), N_POWERS))
    powers[node] = np.array(columns).T
    return powers


@dataclass(frozen=True)
class Products:
    """By node, over all its rows. The variables are the gauged features, then the target."""

    gauges: Sequence[Gauge]  # each reads zero at its feature's mean
    weight: Floats
    mean: Floats  # (n_nodes, n_variables)
    products: Floats  # (n_nodes, n_variables, n_variables), about the means
    least: Floats  # of the target
    greatest: Floats


def cross_products(table: WorkTable, gauges: Sequence[Gauge], nodes: Nodes, homes: Ints) -> Products:
    size = len(gauges) + 1
    mean, products = np.zeros((len(nodes), size)), np.zeros((len(nodes), size, size))
    weight, least, greatest = np.zeros(len(nodes)), np.full(len(nodes), np.inf), np.full(len(nodes), -np.inf)
    # The first scan finds the leaves' means, about which the products lose no digits.
    for pairs in [[], *batched([(i, j) for i in range(size) for j in range(i + 1)], _PRODUCTS_PER_QUERY)]:
        with table.lookup(_leaves(homes, {f"m{i}": mean[:, i] for i in range(size)})) as leaves:
            node, weights, lows, highs, *columns = table.engine.arrays(
                "statistics/products.sql", table=table, leaves=leaves, gauges=gauges, pairs=pairs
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
    return Products(gauges, weight, mean, products, least, greatest)


def _leaves(homes: Ints, by_node: dict[str, Floats]) -> dict[str, Array]:
    slots = np.flatnonzero(homes >= 0)
    columns = {name: values[homes[slots]] for name, values in by_node.items()}
    return {"slot": slots.astype(np.int32), "node": homes[slots].astype(np.int32), **columns}
