"""The best way to part a nominal feature's categories in two."""

import numpy as np

from sqltree.arrays import Floats, batched, first_best, ratio
from sqltree.methods.method import Search
from sqltree.splitting.candidates import Edges, Scorer
from sqltree.statistics.crimcoord import crimcoord
from sqltree.statistics.histogram import Histogram

_MOST_CATEGORIES_TO_ENUMERATE = 12
_VALUES_AT_ONCE = 500_000


def best_subsets(tables: Histogram, scorer: Scorer) -> Edges:
    """Edges between the categories, put in an order of which the best subset is a prefix.

    For a quantity or two classes that is the order of their means (Breiman et al. 1984, section 9.4).
    """
    n_classes = len(scorer.search.class_weights)
    keys = _many_class_keys(tables, scorer) if n_classes > 2 else _mean_keys(tables, n_classes)
    return Edges.scan(tables.reordered(np.lexsort((keys, tables.segment))), scorer)


def _mean_keys(tables: Histogram, n_classes: int) -> Floats:
    """Each category's mean, or share of the last class. Rounded, so that equal ones keep their order."""
    means = tables.sums[-1] / tables.sums.sum(axis=0) if n_classes else tables.sums[1] / tables.sums[0]
    size = tables.spread(tables.reduce(np.abs(means), np.maximum))
    return np.asarray(ratio(means, size).round(12))


def category_scores(sums: Floats, search: Search) -> Floats:
    """From (n_sums, n_categories): scores that put categories with a like target near each other."""
    if not len(search.class_weights):
        return np.asarray((sums[1] / sums[0]).astype(np.float32), dtype=float)
    scores = crimcoord(sums.T * search.class_weights)
    return np.zeros(sums.shape[1]) if scores is None else scores


def subset_masks(n_categories: int) -> Floats:
    """(n_categories, n_subsets): 1 where a category goes right. The first never does."""
    return np.asarray(
        (2 * np.arange(1, 2 ** (n_categories - 1)) >> np.arange(n_categories)[:, None]) & 1, float
    )


def _many_class_keys(tables: Histogram, scorer: Scorer) -> Floats:
    keys = np.zeros(len(tables.segment))
    for size in np.unique(tables.sizes[tables.sizes > 2]).tolist():
        alike = np.flatnonzero(tables.sizes == size)
        if size > _MOST_CATEGORIES_TO_ENUMERATE:
            for cells in map(tables.cells, alike.tolist()):
                keys[cells] = category_scores(tables.sums[:, cells], scorer.search)
            continue
        masks = subset_masks(size)
        for batch in batched(alike.tolist(), max(_VALUES_AT_ONCE // (len(tables.sums) * masks.shape[1]), 1)):
            segments = np.array(batch)
            places = tables.starts[segments][:, None] + np.arange(size)
            sums = tables.sums[:, places]
            gains = scorer.gain(sums @ (1 - masks), sums @ masks, segments[:, None])
            keys[places] = masks.T[first_best(gains)]
    return keys
