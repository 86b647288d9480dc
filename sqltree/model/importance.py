"""Which features the tree relies on."""

import numpy as np

from sqltree.arrays import ratio
from sqltree.model.model import Model


def importances(model: Model) -> dict[str, float]:
    """As in rpart, a surrogate earns its split's gain times its adjusted agreement."""
    earned = np.zeros(len(model.features))
    for node in model.nodes:
        credits = [1.0, *(surrogate.adjusted for surrogate in node.surrogates)]
        for split, credit in zip(node.splits, credits, strict=False):
            earned[list(split.features)] += max(node.gain, 0) * credit / len(split.features)
    shares = ratio(earned, earned.sum())
    return {model.features[f].name: float(shares[f]) for f in np.argsort(-shares, kind="stable")}
