"""The best way to part a nominal feature's categories in two."""

import numpy as np

from sqltree.arrays import Floats, batched, first_best, ratio
from sqltree.splitting.candidates import Scorer, SplitCandidates
from sqltree.statistics.histogram import Histogram

_MOST_CATEGORIES_TO_ENUMERATE = 12
_VALUES_AT_ONCE = 500_000


def best_subsets(tables: Histogram, scorer: Scorer) -> SplitCandidates:
    """Edges between the categories, put in an order of which the best subset is a prefix.

    For a quantity or two classes that is the order of their means (Breiman et al. 1984, section 9.4).
    """
    means = scorer.target.category_means(tables.sums)
    keys = _many_class_keys(tables, scorer) if means is None else _mean_keys(tables, means)
    return SplitCandidates.scan(tables.reordered(np.lexsort((keys, tables.block))), scorer)


def _mean_keys(tables: Histogram, means: Floats) -> Floats:
    """Rounded, so that equal means keep their order."""
    size = tables.spread(tables.reduce(np.abs(means), np.maximum))
    return np.asarray(ratio(means, size).round(12))


def subset_masks(n_categories: int) -> Floats:
    """(n_categories, n_subsets): 1 where a category goes right. The first never does."""
    subsets = 2 * np.arange(1, 2 ** (n_categories - 1))
    return np.asarray((subsets >> np.arange(n_categories)[:, None]) & 1, float)


def _many_class_keys(tables: Histogram, scorer: Scorer) -> Floats:
    keys = np.zeros(len(tables.block))
    for size in np.unique(tables.sizes[tables.sizes > 2]).tolist():
        alike = np.flatnonzero(tables.sizes == size)
        if size > _MOST_CATEGORIES_TO_ENUMERATE:
            for cells in map(tables.cells, alike.tolist()):
                keys[cells] = scorer.target.category_scores(tables.sums[:, cells])
            continue
        masks = subset_masks(size)
        for batch in batched(alike.tolist(), max(_VALUES_AT_ONCE // (len(tables.sums) * masks.shape[1]), 1)):
            blocks = np.array(batch)
            places = tables.starts[blocks][:, None] + np.arange(size)
            sums = tables.sums[:, places]
            gains = scorer.gain(sums @ (1 - masks), sums @ masks, blocks[:, None])
            keys[places] = masks.T[first_best(gains)]
    return keys
