"""Reduced-error, pessimistic, minimum-error and error-based pruning."""

import numpy as np
import pandas as pd
import pytest

import sqltree
from sqltree import ErrorBased, MinimumError, ReducedError
from tests.helpers import mixed_table, rows_by_node
from tests.test_multiway import from_counts


def n_leaves(prune, *counts):
    frame = from_counts(k=dict(zip("abcd", counts, strict=False)))
    return sqltree.fit(frame, "y", method="id3", prune=prune).n_leaves


def test_quinlans_error_estimates():
    estimate = ErrorBased().estimated_errors

    assert estimate(6, 0) + estimate(9, 0) + estimate(1, 0) == pytest.approx(3.273, abs=5e-4)
    assert estimate(16, 1) == pytest.approx(2.4757, abs=5e-5)
    assert n_leaves("ebp", (6, 0), (9, 0), (0, 1)) == 1


def test_mingers_pessimistic_example():
    # 15.5 errors as a leaf, against 12 + 2.81; and with one more error below, against 13 + 2.86.
    assert n_leaves("pep", (10, 2), (5, 3), (3, 5), (2, 5)) == 4
    assert n_leaves("pep", (9, 2), (5, 3), (3, 5), (3, 5)) == 1


def test_bratkos_minimum_error_example():
    assert n_leaves("mep", (3, 2), (1, 0)) == 1
    assert n_leaves("mep", (3, 0), (1, 2)) == 2
    assert n_leaves(MinimumError(m=0), (3, 0), (1, 2)) == 2


@pytest.mark.parametrize(("method", "target"), [("quest", "y"), ("cart", "a"), ("chaid", "y")])
def test_reduced_error_on_a_table_leaves_the_least_error_there(method, target):
    training, validation = mixed_table(0, 600), mixed_table(1, 400)
    full = sqltree.fit(training, target, method=method, prune=None)
    masks, actual = rows_by_node(full, validation), validation[target].to_numpy()

    def best(index):
        """The least loss under a node, and the fewest leaves that give it."""
        node, seen = full.nodes[index], actual[masks[index]]
        as_leaf = (seen != np.argmax(node.counts)).sum() if node.counts else ((seen - node.mean) ** 2).sum()
        return min(
            [(as_leaf, 1), *[tuple(np.sum([best(c) for c in node.children], axis=0))] * bool(node.children)]
            if node.children
            else [(as_leaf, 1)]
        )

    tree = sqltree.fit(training, target, method=method, prune=ReducedError(table=validation))

    assert (((tree.predict(validation) - actual) ** 2).sum(), tree.n_leaves) == pytest.approx(best(0))
    assert tree.n_leaves < full.n_leaves


def test_reduced_error_on_a_table_shares_out_blended_rows():
    training = pd.concat([from_counts(k={"a": (0, 6), "b": (4, 0)})] * 5)

    def leaves(**validation):
        table = pd.DataFrame(validation).astype({"k": "string"})
        return sqltree.fit(training, "y", method="c45", prune=ReducedError(table=table)).n_leaves

    # Each NULL row of class 1 costs the split 0.4 errors, and the one "b" row saves it 1.
    assert leaves(k=["b", None, None], y=[0, 1, 1]) == 2
    assert leaves(k=["b", None, None, None], y=[0, 1, 1, 1]) == 1


@pytest.mark.parametrize("prune", ["ccp", "rep", "pep", "mep", "ebp"])
@pytest.mark.parametrize(
    "options",
    [
        {"method": "quest"},
        {"method": "cart", "missing": "surrogate"},
        {"method": "cart", "max_bins": 16},
        {"method": "c45", "missing": "impute"},
        {"method": "id3"},
        {"method": sqltree.Chaid(alpha=0.9)},
    ],
    ids=["quest", "surrogates", "bins", "c45", "id3", "chaid"],
)
@pytest.mark.slow
def test_every_pruning_method_on_every_tree(options, prune):
    frame = mixed_table(0, 500)
    tree = sqltree.fit(frame, "y", prune=prune, max_depth=5, **options)
    fresh = mixed_table(1, 2000)

    assert 1 < tree.n_leaves <= sqltree.fit(frame, "y", prune=None, max_depth=5, **options).n_leaves + 2
    assert np.mean(tree.predict(fresh) == fresh.y) > 0.6
    counted = frame.groupby(tree.apply(frame)).y.agg(["size", "sum"]).to_numpy().tolist()
    assert [[rule.rows, round(rule.rows * rule.probabilities[1])] for rule in tree.rules()] == counted
