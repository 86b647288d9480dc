"""Stepping through arrays must place every row as the CASE does."""

import duckdb
import pytest

import sqltree
from sqltree.builder import traversal
from tests.generated import VALUES_BY_TYPE, create_tables


@pytest.mark.parametrize("seed", range(len(VALUES_BY_TYPE)))
def test_score_agrees_with_the_exported_case(seed, monkeypatch):
    monkeypatch.setattr(traversal, "_LEAVES_WORTH_STEPPING", 2)
    monkeypatch.setattr(traversal, "_CASE_DEPTH", seed % 4)
    con = duckdb.connect()
    create_tables(con, seed)
    tree = sqltree.fit("training", "y", exclude="amount", con=con, method="cart", prune=None, max_depth=6)
    sqltree.score(tree, "scoring", "scores", con=con, allow_unseen=True)

    expected = con.sql(f"SELECT {tree.to_sql(output='leaf')} FROM scoring").fetchall()
    assert tree.depth > 3
    assert con.sql("SELECT leaf FROM scores").fetchall() == expected
