"""One suite on every engine: PostgreSQL and Spark must grow DuckDB's trees."""

import io

import duckdb
import numpy as np
import pandas as pd
import pyarrow as pa
import pytest

import sqltree
from sqltree import Cart, CostComplexity, ReducedError, SqlTreeError
from sqltree.builder import builder
from sqltree.queries.nodes import SqlStatistics
from sqltree.queries.sparse_histogram import SparseHistogram
from sqltree.splitting import exact
from tests.generated import VALUES_BY_TYPE, create_tables
from tests.helpers import mixed_table, noise_table, tiny
from tests.servers import databases


@pytest.fixture(params=["postgres", "read-only postgres", "spark"])
def engine(request):
    """A connection, and a function that puts a table there."""
    con = request.getfixturevalue(request.param.split()[-1])
    into = databases.into_spark if request.param == "spark" else databases.into_postgres

    def load(name, rows):
        if request.param.startswith("read-only"):
            con.execute("SET default_transaction_read_only = off")
        run = into(con, name, pa.table(rows))
        if request.param.startswith("read-only"):
            con.execute("SET default_transaction_read_only = on")
        return run

    return con, load


def assert_same(theirs, ours):
    assert [(rule.description, rule.rows) for rule in theirs.rules()] == [
        (rule.description, pytest.approx(rule.rows)) for rule in ours.rules()
    ]
    assert [(*n.counts, n.mean) for n in theirs.nodes] == [
        pytest.approx((*n.counts, n.mean)) for n in ours.nodes
    ]


FITS = {
    "quest": {"prune": CostComplexity(folds=3), "key": "id", "priors": "equal"},
    "quest exhaustive": {"method": sqltree.Quest(cut="exhaustive"), "prune": "pep", "missing": "impute"},
    "cart": {"method": "cart", "missing": "surrogate", "prune": "rep", "key": "name", "max_depth": 2},
    "binned": {"method": Cart(criterion="twoing"), "max_bins": 64, "prune": "mep", "weight": "w"},
    "regression": {"target": "a", "prune": CostComplexity(holdout=0.3), "key": "id"},
    "linear": {
        "target": "a",
        "method": Cart(leaves="linear"),
        "missing": "drop",
        "max_depth": 1,
        "prune": None,
    },
    "count": {"count": "w", "weight": "id", "prune": CostComplexity(folds=3), "key": "name"},
    "sample": {"sample": 200, "key": "id", "prune": CostComplexity(holdout=0.3), "weight": "id"},
    "weighted sample": {"target": "a", "sample": 300, "key": "name", "count": "w", "prune": None},
    "c45": {"method": "c45"},
    "id3": {"method": "id3", "prune": ReducedError(table="t"), "max_depth": 2},
    "chaid": {"method": "chaid", "ordinal": {"k": list("pqrstu")}},
}


def table():
    rng = np.random.default_rng(0)
    return mixed_table(0, 600).assign(
        id=np.arange(600), name=[f"é{i}" for i in range(600)], w=rng.integers(0, 3, 600)
    )


@pytest.mark.parametrize("name", FITS)
def test_the_same_tree(engine, name):
    con, load = engine
    load("t", table())
    options = {"target": "y", "max_depth": 3} | FITS[name]
    duck = duckdb.connect()
    duck.register("t", table())
    ours, theirs = (sqltree.fit("t", con=c, **options) for c in (duck, con))

    assert ours.n_leaves > 1
    assert_same(theirs, ours)
    assert sqltree.verify(theirs, "t", con=con).mismatches == 0
    assert str(sqltree.evaluate(ours, "t", con=con)) == str(sqltree.evaluate(ours, "t", con=duck))


LARGE_FITS = {
    "quest": {"prune": CostComplexity(holdout=0.3, cp=0), "key": "id"},
    "cart": {"method": "cart", "prune": None},
    "regression": {"target": "a", "prune": None},
}


@pytest.mark.parametrize("name", LARGE_FITS)
def test_the_paths_of_a_large_table_give_the_same_tree(engine, name, monkeypatch):
    """DuckDB takes the paths of a small table, and the server subtracts and zooms."""
    con, load = engine
    frame = mixed_table(0, 6000).assign(id=np.arange(6000))
    frame.loc[0, "a"] = 1e6 if name != "regression" else 0  # which leaves even bins too coarse
    load("t", frame)
    options = {"target": "y", "exclude": "id", "max_depth": 3} | LARGE_FITS[name]
    ours = sqltree.fit(frame, **options)
    monkeypatch.setattr(builder, "_ROWS_WORTH_SUBTRACTING", 0)
    monkeypatch.setattr(exact, "_ROWS_WORTH_A_SCAN", 0)
    monkeypatch.setattr(exact, "_SHARE_WORTH_A_SCAN", 0)
    monkeypatch.setattr(exact, "_ROWS_WORTH_A_ZOOM", 50)
    taken = set()
    for owner, path in [(SparseHistogram, "passed_down"), (SqlStatistics, "histogram_between")]:
        monkeypatch.setattr(owner, path, noting(getattr(owner, path), taken))

    assert_same(sqltree.fit("t", con=con, **options), ours)
    assert "passed_down" in taken
    assert "histogram_between" in taken or name == "quest"


def test_a_sample_of_repeated_rows_and_a_large_tree(engine):
    """Without a key the engines draw differently, so the counts are checked against `predict`."""
    con, load = engine
    frame = mixed_table(0, 3000)
    load("t", frame)
    load("few", frame[["k", "y"]])
    deep = sqltree.fit("t", "y", con=con, sample=1_500, prune=None, max_depth=7, min_samples_leaf=2)
    exact = sqltree.fit("few", "y", con=con, sample=500, prune=None, max_depth=1)

    assert [rule.rows for rule in deep.rules()] == list(np.bincount(deep.apply(frame))[1:])
    assert deep.n_leaves > 32
    assert_same(exact, sqltree.fit(frame[["k", "y"]], "y", prune=None, max_depth=1))


def noting(function, taken):
    def call(*arguments):
        taken.add(function.__name__)
        return function(*arguments)

    return call


@pytest.mark.parametrize("shape", ["numbers", "grid"])
def test_repeated_and_weighted_noise_gives_a_tiny_tree(engine, shape):
    con, load = engine
    rng = np.random.default_rng(0)
    frame = noise_table(rng, 400 if shape == "numbers" else 3000, shape)
    load("t", pd.concat([frame.assign(w=rng.integers(50, 3000, len(frame)))] * 3, ignore_index=True))

    assert (
        sqltree.fit("t", "y", con=con, weight="w", max_depth=3, prune=CostComplexity(folds=3)).n_leaves <= 3
    )


def test_durations_and_new_values(engine):
    con, load = engine
    frame = tiny(
        20, wait=pd.to_timedelta(["-30h", "1h", "3 days", "3 days"]).as_unit("us"), k="uuuv", y="abcd"
    )
    load("t", frame)
    tree = sqltree.fit("t", "y", con=con, method="cart", prune=None)

    assert_same(tree, sqltree.fit(frame, "y", method="cart", prune=None))
    assert sqltree.verify(tree, "t", con=con).mismatches == 0
    with pytest.raises(SqlTreeError, match="80 new, such as 'U'"):
        sqltree.score(tree, "SELECT wait, upper(k) AS k FROM t", io.StringIO(), con=con)


def test_the_same_segments(engine):
    con, load = engine
    load("t", table()[:200])
    options = {"features": ["a", "b", "k"], "max_leaves": 3}
    ours, theirs = sqltree.cluster(table()[:200], **options), sqltree.cluster("t", con=con, **options)

    assert_same(theirs, ours)
    assert [[c.text for c in s.profile] for s in theirs.segments()] == [
        [c.text for c in s.profile] for s in ours.segments()
    ]


TYPES = [t for t in VALUES_BY_TYPE if t not in ("UBIGINT", "TIMESTAMP_NS", "TIMESTAMP_S")]


@pytest.mark.parametrize("first", range(0, len(TYPES), 3))
def test_every_type(engine, first):
    con, load = engine
    duck = duckdb.connect()
    types = [t for t in TYPES[first : first + 3] if t != "TIME" or not hasattr(con, "catalog")]
    create_tables(duck, 0, chosen=[*types, "VARCHAR", "VARCHAR"][:4])
    rows = databases.portable(duck, "training")
    load("t", rows)
    options = {"exclude": ["amount", "row_number"], "method": "cart", "max_depth": 3, "prune": None}
    theirs = sqltree.fit("t", "y", con=con, **options)

    assert theirs.to_sql(output="leaf") == sqltree.fit(rows, "y", **options).to_sql(output="leaf")
    assert sqltree.verify(theirs, "t", con=con).mismatches == 0


def test_scores_reach_a_stream_and_a_file(engine, tmp_path):
    con, load = engine
    frame = table().assign(note=["", None, 'a,"b"\n'] * 200)
    load("t", frame)
    tree = sqltree.fit(frame, "y", max_depth=2, prune=None)
    sqltree.score(tree, "t", stream := io.StringIO(), con=con, keep="id")
    sqltree.score(tree, "SELECT * FROM t;", tmp_path / "s.parquet", con=con)
    written = pd.read_parquet(tmp_path / "s.parquet").sort_values("id", ignore_index=True)

    assert list(pd.read_csv(io.StringIO(stream.getvalue())).sort_values("id").leaf) == list(tree.apply(frame))
    assert list(written.probability_1) == list(tree.predict_proba(frame)[:, 1])
    pd.testing.assert_frame_equal(written[list(frame)], frame, check_dtype=False)


def test_bad_sources(engine):
    con, load = engine
    load("flights", table())
    for source, message in [
        ("flihgts", "Did you mean 'flights'"),
        ("SELECT nope FROM flights", "nope"),
        (table(), "leave con"),
    ]:
        with pytest.raises(SqlTreeError, match=message):
            sqltree.fit(source, "y", con=con)
