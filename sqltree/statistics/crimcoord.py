"""CRIMCOORD: the scores that make a nominal feature an ordered one (Loh and Shih 1997)."""

import numpy as np

from sqltree.arrays import Floats


def crimcoord(table: Floats) -> Floats | None:
    """Each category's largest discriminant coordinate, from a (n_categories, n_classes) table.

    The scores have mean 0 and variance 1 over the rows, and the first that is not zero is negative.
    None if every category has the same mix of classes.
    """
    table = table[:, table.any(axis=0)]
    categories, classes = table.sum(axis=1), table.sum(axis=0)
    n = classes.sum()
    margins = categories[:, None] * classes
    vectors, values, _ = np.linalg.svd((table - margins / n) / np.sqrt(margins), full_matrices=False)
    if values[0] < 1e-12:
        return None
    # Among equally good directions, take the one nearest the first category that has a part in them.
    best = vectors[:, values >= values[0] * (1 - 1e-9)]
    anchor = best[np.argmax((best**2).sum(axis=1) > 1e-18)]
    scores = -(best @ anchor) / np.sqrt(anchor @ anchor) * np.sqrt(n / categories)
    # Rounded, so that categories with the same mix tie.
    return np.asarray(scores.round(10))
