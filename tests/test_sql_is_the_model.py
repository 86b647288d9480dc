"""Promise 3, on generated tables: training, `predict` and the exported SQL route every row alike."""

import duckdb
import numpy as np
import pyarrow as pa
import pyarrow.parquet as pq
import pytest

import sqltree
from tests.generated import SETTINGS, create_tables, fit_generated, quoted
from tests.helpers import fit_tiny, tiny


@pytest.mark.parametrize("seed", range(3 * len(SETTINGS)))
@pytest.mark.slow
def test_sql_predict_and_training_agree(seed, tmp_path):
    con = duckdb.connect()
    con.execute("SET TimeZone = 'America/New_York'")
    create_tables(con, seed)
    fit_generated(con, seed).save(tmp_path / "m.json")
    tree = sqltree.load(tmp_path / "m.json")
    assert tree.n_leaves > 1 or tree.model.pruning

    con.execute("SET TimeZone = 'Asia/Tokyo'")
    outputs = [tree.to_sql(), tree.to_sql(output="leaf")]
    outputs += [tree.to_sql(output="probability", label=label) for label in tree.classes]
    rules, is_sum = tree.rules(), tree.model.missing == "fractional" or any(n.equation for n in tree.nodes)
    for table in ("training", "scoring"):
        frame = con.sql(f"FROM {table}").to_arrow_table()
        predictions, leaves, *shares = zip(
            *con.execute(f"SELECT {', '.join(outputs)} FROM {table}").fetchall(), strict=True
        )
        expected = list(tree.predict(frame))
        assert list(predictions) == (
            pytest.approx(expected, rel=1e-12) if is_sum and not shares else expected
        )
        assert list(leaves) == list(tree.apply(frame))
        if shares:
            assert pytest.approx(tree.predict_proba(frame), rel=1e-12 * is_sum, abs=0) == np.array(shares).T
        met = con.execute(f"SELECT {', '.join(rule.where for rule in rules)} FROM {table}").fetchall()
        assert [[n for n, is_met in enumerate(row, 1) if is_met] for row in met] == [
            [n] * (n > 0) for n in leaves
        ]
        assert sqltree.verify(tree, table, con=con).mismatches == 0

    used = "TRUE"
    if tree.model.missing == "drop":
        is_known = {"float": "isfinite({})"}
        used = " AND ".join(
            is_known.get(c.kind, "{} IS NOT NULL").format(quoted(c.name)) for c in tree.model.features
        )
    leaves = [tree.nodes[index] for index in tree.model.leaves]
    if tree.model.missing == "fractional":
        shared_out = sqltree.evaluate(tree, "training", con=con).leaves
        assert [leaf.rows for leaf in shared_out] == pytest.approx([leaf.rows for leaf in leaves])
        return
    figures = [f"count(*) FILTER (y = ${n})" for n in range(1, len(tree.classes) + 1)] or [
        "count(*)",
        "avg(amount)",
    ]
    query = f"SELECT {outputs[1]}, {', '.join(figures)} FROM training WHERE {used} GROUP BY 1 ORDER BY 1"
    for number, (leaf, row) in enumerate(
        zip(leaves, con.execute(query, tree.classes).fetchall(), strict=True), 1
    ):
        expected = (
            number,
            *(leaf.counts or (leaf.rows, leaf.mean if leaf.deviation or leaf.mean else row[2])),
        )
        assert row == pytest.approx(expected)


@pytest.mark.parametrize("seed", range(8))
def test_every_kind_of_frame_gets_the_same_leaves(seed):
    con = duckdb.connect()
    create_tables(
        con, seed, ("DOUBLE", "TINYINT", "DECIMAL(9,2)", "DATE", "TIMESTAMPTZ", "BOOLEAN", "VARCHAR", "TIME")
    )
    tree = sqltree.fit("training", "y", con=con, exclude="amount", prune=None)
    rows = con.sql("FROM scoring")
    expected = [
        leaf for (leaf,) in con.execute(f"SELECT {tree.to_sql(output='leaf')} FROM scoring").fetchall()
    ]
    arrow = rows.to_arrow_table()
    for frame in (
        rows.df(),
        rows.pl(),
        rows.fetchnumpy(),
        arrow.to_pydict(),
        arrow.to_pylist(),
        arrow.to_pandas(),
    ):
        assert list(tree.apply(frame)) == expected


def test_nan_in_a_parquet_file_is_missing_although_its_statistics_hide_it(tmp_path):
    tree = fit_tiny(tiny(x=[1.0, 2.0, 300.0, 400.0, 500.0], y=[0, 0, 1, 1, 1]))
    pq.write_table(pa.table({"x": [1.0, 2.0, np.nan]}), tmp_path / "t.parquet")

    assert duckdb.sql(f"SELECT {tree.to_sql()} FROM '{tmp_path}/t.parquet'").fetchall() == [(0,), (0,), (1,)]


def test_infinite_dates_are_missing():
    con = duckdb.connect()
    con.execute("""
        CREATE TABLE t AS SELECT d::DATE AS d, d::TIMESTAMP AS t, y FROM range(10), (VALUES
            ('2024-01-01', 0), ('2024-02-01', 0), ('2024-06-01', 1),
            ('infinity', 0), ('-infinity', 0)) v(d, y)""")
    for feature in "dt":
        tree = sqltree.fit("t", "y", con=con, features=feature, prune=None)
        frame = con.sql("FROM t").to_arrow_table()

        assert con.sql(f"SELECT bool_and(y = {tree.to_sql()}) FROM t").fetchall() == [(True,)]
        assert list(tree.predict(frame)) == frame["y"].to_pylist()


def test_rules_merge_the_ranges_of_one_feature():
    tree = fit_tiny(tiny(x=range(1, 11), y="aaaabbcccc"))
    middle = tree.rules()[1]

    assert (middle.where, middle.description) == ('"x" > 4 AND "x" <= 6', "4 < x <= 6")
    assert (middle.rows, middle.prediction, middle.lift) == (20, "b", 5)
    assert middle.probabilities == {"a": 0, "b": 1, "c": 0}
