"""Which features the tree relies on."""

import numpy as np

from sqltree.arrays import ratio
from sqltree.model.model import Model


def importances(model: Model) -> dict[str, float]:
    """As in rpart, a surrogate earns its split's gain times its adjusted agreement."""
    earned = np.zeros(len(model.features))
    for node in model.nodes:
        if node.split:
            earned[node.split.feature] += max(node.gain, 0)
        for surrogate in node.surrogates:
            earned[surrogate.split.feature] += max(node.gain, 0) * surrogate.adjusted
    shares = ratio(earned, earned.sum())
    return {model.features[f].name: float(shares[f]) for f in np.argsort(-shares, kind="stable")}
