"""Tasks, features, weights, priors, costs and size limits."""

import datetime as dt
from decimal import Decimal

import numpy as np
import pandas as pd
import pytest

import sqltree
from sqltree.model.columns import Column, Kind
from sqltree.model.nodes import Node
from sqltree.schema.targets import classification
from sqltree.statistics.requests import Side
from sqltree.targets.classes import Classes
from sqltree.targets.criteria import GINI
from tests.helpers import fit_tiny, mixed_table, rows_by_node, run_sql, scored, tiny


def test_identifiers_constants_and_nested_columns_are_left_out_with_a_notice(caplog):
    frame = mixed_table(0, 200).assign(
        id=np.arange(200) + 5, name=[f"n{i}" for i in range(200)], same=1.5, empty=np.nan, tags=[[1]] * 200
    )
    tree = sqltree.fit(frame, "y", prune=None)

    assert tree.features == ["a", "b", "n", "k", "flag"]
    assert all(repr(name) in caplog.text for name in ("id", "name", "same", "empty", "tags"))
    assert list(tree.notices) == caplog.messages
    assert sqltree.fit(frame, "y", features=["name", "id"], prune=None).features == ["name", "id"]


def test_one_value_beside_nulls_is_a_flag():
    tree = fit_tiny(tiny(x=[1.0, None], k=["a", "a"], y=[0, 1]))

    assert scored(tree, pd.DataFrame({"x": [None, 7.0]})) == [1, 0]


def test_a_table_with_nothing_to_split_gives_one_leaf():
    for frame in (tiny(x=[1, 1], y="ab"), tiny(x=[1, 2], y="aa"), tiny(times=1, x=[1], y="a")):
        tree = sqltree.fit(frame, "y")
        assert (tree.to_sql(), tree.rules()[0].where, scored(tree, frame)[0]) == ("'a'", "TRUE", "a")


@pytest.mark.parametrize(
    "labels",
    [
        [False, True],
        [3, 7],
        [0.0, 1.0],
        ["no", "yes"],
        [Decimal("1.00"), Decimal("2.00")],
        [dt.date(2024, 1, 1), dt.date(2025, 1, 1)],
    ],
)
def test_classes_keep_their_type(labels):
    frame = tiny(x=[1, 2], y=labels)
    tree = fit_tiny(frame, task="classification" if isinstance(labels[0], dt.date) else None)

    assert tree.classes == labels
    assert scored(tree, frame) == list(frame.y)
    assert run_sql(tree.to_sql(output="probability", label=labels[0]), frame)[:2] == [1, 0]


def test_rows_without_a_target_are_left_out():
    tree = fit_tiny(tiny(x=[1, 2, 3], y=[0.0, 1.0, np.nan]))

    assert tree.nodes[0].counts == (10, 10)
    assert "10 of 30" in tree.notices[0]


def test_an_ordinal_feature_splits_by_rank_and_exports_labels():
    frame = tiny(size=["S", "M", "L", "XL"], y=[0, 0, 1, 0])
    tree = fit_tiny(frame, ordinal={"size": ["XS", "S", "M", "L", "XL"]})

    assert [rule.description for rule in tree.rules()] == ["size in {XS, S, M}", "size = L", "size = XL"]
    assert scored(tree, pd.DataFrame({"size": ["XS", "L", "huge", None]})) == [0, 1, 0, 0]


@pytest.mark.parametrize("n_codes", [3, 100])
@pytest.mark.parametrize("kind", [int, float])
def test_numbers_can_be_categories(kind, n_codes):
    frame = tiny(zip=[kind(code * 10) for code in range(n_codes)], y=[code % 2 for code in range(n_codes)])
    tree = fit_tiny(frame, categorical="zip")

    assert tree.n_leaves == 2
    assert scored(tree, frame) == list(frame.y)


@pytest.mark.parametrize("most_copies", [4, 90])
def test_a_count_equals_that_many_copies_in_validation_too(most_copies):
    frame = mixed_table(1, 400)
    weights = np.random.default_rng(0).integers(0, most_copies, 400)
    weighted = sqltree.fit(frame.assign(w=weights), "y", count="w", max_depth=4)
    copied = sqltree.fit(frame.loc[frame.index.repeat(weights)], "y", max_depth=4)

    assert str(weighted) == str(copied)
    assert weighted.pruning_table == copied.pruning_table


def test_fractional_weights_are_rescaled_to_a_mean_of_one():
    frame = mixed_table(2, 300)
    weights = np.random.default_rng(0).uniform(0.1, 3, 300)
    tree = sqltree.fit(frame.assign(w=weights / 1000), "y", weight="w")

    assert [n.rows for n in tree.nodes] == pytest.approx(
        [weights[r].sum() / weights.mean() for r in rows_by_node(tree, frame)]
    )


def test_the_altered_priors_of_rparts_vignette():
    totals, costs = [6, 5, 4], [(0, 2, 2), (2, 0, 6), (1, 1, 0)]
    task = classification(Column("y", Kind.INTEGER, levels=(1, 2, 3)), totals, [0.2, 0.3, 0.5], costs)
    target = Classes(task, totals)
    root, weights = (Node(15, tuple(totals)),), target.factors

    assert task.predictions(root) == [1]
    assert target.training_loss(root, "error") / 15 == pytest.approx(0.9)
    assert GINI.gain(
        *(Side(s.sum(), s) for s in (weights * [2, 1, 0], weights * [4, 4, 4]))
    ) == pytest.approx(0.2905, abs=5e-5)


@pytest.mark.parametrize("costs", [{("yes", "no"): 5}, {"yes": {"no": 5}}, [[0, 1], [5, 0]]])
def test_costs_move_the_label_and_not_the_probabilities(costs):
    tree = sqltree.fit(tiny(times=50, x=[0] * 4 + [1] * 4, y=["no"] * 7 + ["yes"]), "y", costs=costs)

    assert [(rule.prediction, rule.probabilities["yes"]) for rule in tree.rules()] == [
        ("no", 0),
        ("yes", 0.25),
    ]


def test_size_limits_hold():
    frame = mixed_table(3, 2000)
    tree = sqltree.fit(
        frame, "y", prune=None, max_depth=5, min_samples_leaf=30, min_samples_split=150, min_gain=0.002
    )

    def impurity(node):
        return node.rows - sum(n * n for n in node.counts) / node.rows

    assert 3 <= tree.depth <= 5
    assert min(node.rows for node in tree.nodes) >= 30
    for node in (node for node in tree.nodes if node.split):
        assert node.rows >= 150
        assert impurity(node) - sum(impurity(tree.nodes[child]) for child in node.children) >= 0.002 * 2000


@pytest.mark.parametrize("max_leaves", [1, 2, 5, 12])
def test_max_leaves_makes_the_best_splits_first(max_leaves):
    frame = mixed_table(4, 1500)
    full = sqltree.fit(frame, "y", prune=None).nodes

    def purity(node):
        return sum(n * n for n in node.counts) / node.rows

    leaves = [full[0]]
    while len(leaves) < max_leaves:
        best = max(
            (n for n in leaves if n.split), key=lambda n: sum(purity(full[c]) for c in n.children) - purity(n)
        )
        at = next(i for i, leaf in enumerate(leaves) if leaf is best)
        leaves[at : at + 1] = [full[child] for child in best.children]

    tree = sqltree.fit(frame, "y", prune=None, max_leaves=max_leaves)
    assert [rule.rows for rule in tree.rules()] == [leaf.rows for leaf in leaves]
