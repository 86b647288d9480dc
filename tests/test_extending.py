"""The places at which the design is meant to be extended: a method, a starting tree, and an expression."""

from dataclasses import dataclass

import numpy as np
import pytest
from msgspec.structs import replace

import sqltree
from sqltree.builder.builder import TreeBuilder
from sqltree.builder.limits import Limits
from sqltree.engines.duckdb import connect
from sqltree.model.columns import Column, Kind
from sqltree.model.splits import Cut, Expression
from sqltree.schema.roles import assign_roles
from sqltree.schema.schema import read_schema
from sqltree.schema.targets import supervised_target
from sqltree.sources.opening import open_source
from sqltree.splitting.constraints import SplitConstraints
from sqltree.splitting.growing_node import GrowingNode, reopen
from sqltree.training.table import TrainingTable
from tests.helpers import PENGUINS, ROOT, mixed_table, run_sql


@pytest.mark.parametrize("target", ["species", "body_mass_g"])
def test_the_manuals_own_method_works_through_fit(target, monkeypatch):
    monkeypatch.chdir(ROOT)
    page, names = (ROOT / "docs" / "architecture.md").read_text(), {}
    exec(page.split("```python")[1].split("```")[0], names)
    tree = sqltree.fit(PENGUINS, target, method=names["Balanced"]())

    assert tree.model.method == "Balanced"
    assert tree.n_leaves > 3
    assert all(tree.nodes[child].rows >= node.rows / 3 for node in tree.nodes for child in node.children)
    assert sqltree.verify(tree, PENGUINS).mismatches == 0


def grown(frame, target, root, depth, missing="learn"):
    with connect(None, frame) as engine:
        source = open_source(engine, frame)
        unset = dict.fromkeys(["features", "exclude", "categorical", "ordinal", "weight", "count", "key"])
        schema = read_schema(engine, source.sql, assign_roles(source, target=target, **unset), None, None)
        method, learned = sqltree.Cart(), supervised_target(schema, None, None, None)
        table = TrainingTable.create(engine, schema, learned, method.encoding(None))
        limits = Limits(depth, None, min_split=40, min_leaf=20, min_gain=0)
        TreeBuilder(table, method, SplitConstraints(20, missing), limits).grow([root], report=print)
        return root.finish(learned)


@pytest.mark.parametrize("target", ["y", "a"])
@pytest.mark.parametrize("missing", ["learn", "surrogate"])
def test_growing_on_from_a_tree_equals_growing_at_once(target, missing):
    frame = mixed_table(0, 1000)
    shallow = grown(frame, target, GrowingNode(), 2, missing)
    resumed = grown(frame, target, reopen(shallow)[0], 4, missing)
    at_once = grown(frame, target, GrowingNode(), 4, missing)

    assert len(resumed) > 2 * len(shallow)
    assert [(n.splits, n.rows, n.counts) for n in resumed] == [(n.splits, n.rows, n.counts) for n in at_once]
    assert [n.mean for n in resumed] == pytest.approx([n.mean for n in at_once])


@pytest.mark.parametrize("subtracts", [False, True])
def test_a_given_split_is_kept_beside_one_that_is_searched_for(subtracts, monkeypatch):
    monkeypatch.setattr("sqltree.builder.builder._ROWS_WORTH_SUBTRACTING", 0 if subtracts else np.inf)
    frame = mixed_table(0, 2000)[["a", "k", "y"]]
    below = GrowingNode(split=Cut(0, (-1.0,), 0), children=[GrowingNode(), GrowingNode()])
    nodes = grown(frame, "y", GrowingNode(split=Cut(0, (0.5,), 0), children=[below, GrowingNode()]), 4)
    right = sqltree.fit(
        frame[frame.a > 0.5], "y", method="cart", prune=None, max_depth=3, min_samples_leaf=20
    )

    assert nodes[2].counts == tuple(np.bincount(frame.y[frame.a <= -1]))
    assert [n.counts for n in nodes[nodes[0].children[1] :]] == [n.counts for n in right.nodes]


@dataclass(frozen=True)
class Difference(Expression):
    @property
    def features(self):
        return (0, 1)

    def column(self, columns):
        return Column(f"{columns[0].name} - {columns[1].name}", Kind.FLOAT)

    def sql(self, column_sql):
        return f"({column_sql(0)} - {column_sql(1)})"

    def values(self, frame, columns):
        (a, knows_a), (b, knows_b) = map(frame.ordered, columns)
        return a - b, knows_a & knows_b


class DifferenceCut(Cut, frozen=True):
    @property
    def expression(self):
        return Difference(self.feature)


def test_a_split_on_two_features_is_printed_scored_and_exported():
    frame = mixed_table(0, 300)[["a", "b", "y"]]
    model = sqltree.fit(frame, "y", max_depth=1, prune=None).model
    root = replace(model.nodes[0], split=DifferenceCut(0, (0.5,), missing=1))
    tree = sqltree.Tree(replace(model, nodes=(root, *model.nodes[1:])))
    leaves = list(np.where(frame.a - frame.b <= 0.5, 1, 2))

    assert [rule.description for rule in tree.rules()] == ["a - b <= 0.5", "a - b > 0.5"]
    assert "a - b <= 0.5" in str(tree)
    assert list(tree.apply(frame)) == run_sql(tree.to_sql(output="leaf"), frame) == leaves
    assert tree.importances == {"a": 0.5, "b": 0.5}
