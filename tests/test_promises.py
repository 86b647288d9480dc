"""The rows stay in the database, their order does not matter, and nothing is harmed."""

import hashlib
import logging
import signal
import threading

import duckdb
import numpy as np
import pandas as pd
import pytest

import sqltree
from sqltree.builder import builder
from sqltree.engines.duckdb import DuckDB
from sqltree.model.file import encode
from tests.helpers import PENGUINS, mixed_table


def table_of(con, frame):
    con.register("frame", frame)
    con.execute("CREATE OR REPLACE TABLE t AS FROM frame")
    con.unregister("frame")
    return con


@pytest.fixture
def con():
    return table_of(duckdb.connect(), mixed_table(0, 500))


def state(con):
    queries = [
        "FROM duckdb_tables()",
        "SELECT view_name FROM duckdb_views() WHERE NOT internal",
        "FROM duckdb_settings()",
    ]
    return [con.execute(query).fetchall() for query in queries]


def in_transaction(con):
    return con.execute("SELECT txid_current()").fetchall() == con.execute("SELECT txid_current()").fetchall()


@pytest.fixture
def fetched(monkeypatch):
    """The number of values in each result that reaches Python."""
    sizes = []

    def counting(original):
        def fetch(*arguments, **context):
            result = original(*arguments, **context)
            sizes.append(sum(map(len, result)))
            return result

        return fetch

    for name in ("records", "arrays"):
        monkeypatch.setattr(DuckDB, name, counting(getattr(DuckDB, name)))
    return sizes


@pytest.mark.parametrize(
    ("options", "growth"),
    [
        ({"prune": None}, 1.01),
        ({"prune": sqltree.CostComplexity(holdout=0.25, cp=0)}, 1.01),
        ({"sample": 50_000}, 1.2),
        ({"max_bins": 255, "prune": None}, 1.2),
        ({"method": "id3", "min_samples_leaf": 1}, 1.2),
        ({"method": sqltree.Chaid(alpha=1, alpha_merge=1), "min_samples_leaf": 1}, 1.2),
        (None, 1.2),
        # An exact search makes up to five zooms, each of twice the cells that every level fetches.
        ({"method": "cart", "prune": None}, 3),
        ({"method": "cart", "prune": None, "missing": "surrogate"}, 4),
        ({"method": "c45", "prune": None}, 3),
    ],
)
@pytest.mark.slow
def test_what_is_fetched_does_not_follow_the_rows(fetched, options, growth):
    def values_fetched(n_rows):
        rng = np.random.default_rng(0)
        frame = pd.DataFrame(rng.random((n_rows, 3)), columns=list("abc"))
        frame["k"] = pd.Categorical.from_codes(rng.integers(0, 4, n_rows), list("pqrs"))
        frame["y"] = rng.random(n_rows) < 0.1 + 0.4 * frame.a + 0.3 * (frame.k.cat.codes < 2) + 0.15 * frame.b
        fetched.clear()
        if options is None:
            sqltree.cluster(frame, max_depth=2)
        else:
            sqltree.fit(frame, "y", max_depth=2, **options)
        return sum(fetched)

    assert values_fetched(1_100_000) <= growth * values_fetched(110_000)


def test_a_small_table_gives_the_same_file_every_time():
    assert len({encode(sqltree.fit(PENGUINS, "species", max_depth=3).model) for _ in range(6)}) == 1


def test_a_read_only_file_works_and_is_left_as_it_was(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    path = tmp_path / "w.duckdb"
    table_of(duckdb.connect(path), mixed_table(0, 500)).close()
    path.chmod(0o444)
    digest = hashlib.sha256(path.read_bytes()).digest()

    by_path = sqltree.fit("t", "y", con=path)
    with duckdb.connect(path, read_only=True) as con:
        before = state(con)
        assert sqltree.fit("t", "y", con=con).to_sql() == by_path.to_sql()
        assert state(con) == before
    assert hashlib.sha256(path.read_bytes()).digest() == digest
    assert list(tmp_path.iterdir()) == [path]


@pytest.mark.parametrize("failure", [None, KeyboardInterrupt, MemoryError])
@pytest.mark.parametrize("own_transaction", [False, True])
def test_nothing_is_left_behind(con, failure, own_transaction):
    def progress(step):
        if failure and step.startswith("Depth 2"):
            raise failure

    frame = mixed_table(0, 20_000)  # large enough for the fit to change a setting
    if own_transaction:
        con.begin()
        con.execute("DELETE FROM t")
    before = state(con)
    try:
        sqltree.fit(frame, "y", con=con, max_depth=3, progress=progress)
    except KeyboardInterrupt, MemoryError:
        assert failure

    assert state(con) == before
    assert in_transaction(con) == own_transaction
    if own_transaction:
        con.rollback()
        assert con.execute("SELECT count(*) FROM t").fetchall() == [(500,)]


def test_a_fit_sees_the_callers_uncommitted_rows(con):
    con.begin()
    con.execute("INSERT INTO t FROM t")

    assert sqltree.fit("t", "y", con=con, prune=None).nodes[0].rows == 1000


def test_bad_input_leaves_the_callers_transaction_alive(con):
    con.begin()
    for source in ("nope", "SELECT nope FROM t", "SELECT FROM WHERE"):
        with pytest.raises(sqltree.SqlTreeError):
            sqltree.fit(source, "y", con=con)

    assert in_transaction(con)


def test_the_error_says_so_if_the_engine_aborts_the_callers_transaction(con):
    con.begin()
    with pytest.raises(sqltree.SqlTreeError, match="aborted your transaction"):
        sqltree.fit("SELECT k::INTEGER AS k, y FROM t", "y", con=con)


def test_a_locked_configuration_is_no_obstacle(con):
    con.execute("SET lock_configuration = true")

    assert sqltree.fit(mixed_table(0, 20_000), "y", con=con, max_depth=1).n_leaves == 2


def test_ctrl_c_stops_a_long_query(con):
    before, outcomes = state(con), []
    long = "SELECT sum(hash(i) % 7) AS x, i % 2 AS y FROM range(3000000000) r(i) GROUP BY y"
    signal.signal(signal.SIGINT, signal.default_int_handler)  # background jobs start with it ignored
    threading.Timer(0.5, signal.pthread_kill, (threading.get_ident(), signal.SIGINT)).start()
    with pytest.raises(KeyboardInterrupt):
        sqltree.fit(long, "y", con=con, progress=outcomes.append)

    assert outcomes == []
    assert state(con) == before
    assert not in_transaction(con)


@pytest.mark.parametrize("n_rows", [800, 300_000])
def test_row_order_and_threads_do_not_change_the_sql(n_rows):
    frame = mixed_table(3, n_rows).assign(twin=lambda f: f.a, scaled=lambda f: 3 * f.a + 1)
    trees = []
    for threads in (1, 4):
        con = table_of(
            duckdb.connect(config={"threads": threads}), frame.sample(frac=1, random_state=threads)
        )
        trees.append(sqltree.fit("t", "y", con=con, max_depth=7))

    assert trees[0].to_sql(output="probability") == trees[1].to_sql(output="probability")
    assert trees[0].importances["twin"] == trees[0].importances["scaled"] == 0


@pytest.mark.parametrize("prune", [None, sqltree.CostComplexity(folds=3)])
def test_finding_a_child_by_subtraction_changes_nothing(monkeypatch, prune):
    frame = mixed_table(4, 3000)
    scanned = sqltree.fit(frame, "y", prune=prune)
    monkeypatch.setattr(builder, "_ROWS_WORTH_SUBTRACTING", 0)

    assert sqltree.fit(frame, "y", prune=prune).to_sql(output="probability") == scanned.to_sql(
        output="probability"
    )


@pytest.mark.parametrize("method", ["quest", "cart", "c45"])
def test_taking_a_level_in_parts_changes_nothing(monkeypatch, method):
    frame, options = mixed_table(4, 2000).dropna(), {"method": method, "max_depth": 5, "prune": None}
    whole = sqltree.fit(frame, "y", **options)
    monkeypatch.setattr(builder, "_ROWS_WORTH_SUBTRACTING", 0)
    monkeypatch.setattr(builder, "_SUMS_AT_ONCE", 60 if method == "quest" else 2000)

    assert sqltree.fit(frame, "y", **options).to_sql(output="leaf") == whole.to_sql(output="leaf")


def test_statements_are_logged_and_do_not_multiply_with_the_nodes(caplog):
    with caplog.at_level(logging.DEBUG, "sqltree.sql"):
        tree = sqltree.fit(mixed_table(5, 20_000), "y", max_depth=8, prune=None)

    assert tree.n_leaves > 200
    assert 8 * 3 < sum("sqltree_" in record.message for record in caplog.records) < 8 * 14
