"""The guard against features with many categories, for the methods that search by impurity."""

import numpy as np

from sqltree.arrays import Bools
from sqltree.statistics.histogram import Histogram
from sqltree.statistics.protocol import Statistics
from sqltree.statistics.sparse_tables import convincing_log_p
from sqltree.targets.target import SupervisedTarget

MOST_UNPENALISED_CATEGORIES = 32


def may_be_noise(stats: Statistics, target: SupervisedTarget, tables: Histogram) -> Bools:
    """By block of the contingency tables: whether it has many categories and is not clearly significant."""
    n_categories = np.tile([stats.features[f].n_categories for f in stats.nominal], stats.n_nodes)
    many = np.flatnonzero(n_categories > MOST_UNPENALISED_CATEGORIES)
    result = np.zeros(tables.n_blocks, dtype=bool)
    if len(many):
        tables = tables.only(many)
        result[many] = target.sparse_association(tables, n_categories[many]).log_p > convincing_log_p(tables)
    return result
