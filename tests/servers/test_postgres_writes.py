"""Writing on PostgreSQL, or from it, loses no value, right or view."""

import datetime as dt
import io
from concurrent.futures import ThreadPoolExecutor

import duckdb
import pandas as pd
import psycopg
import pyarrow as pa
import pytest

import sqltree
from sqltree import SqlTreeError
from tests.helpers import fit_tiny, mixed_table, tiny
from tests.servers.databases import into_postgres

FRAME = tiny(a=[1, 1, 3, 3], b=[80, 99, 80, 99], c=[0, 1, 1, 1], y="pqrs")
TREE = fit_tiny(FRAME, features=["a", "b"])


@pytest.fixture
def con(postgres):
    into_postgres(postgres, "t", pa.table(FRAME))
    postgres.execute("""
        DO $$ BEGIN CREATE ROLE analyst; CREATE ROLE keeper; EXCEPTION WHEN duplicate_object THEN END $$;
        GRANT USAGE, CREATE ON SCHEMA public TO analyst, keeper; GRANT SELECT ON t TO keeper""")
    return postgres


def one(con, query):
    return con.execute(query).fetchone()


def test_predict_on_rows_fetched_from_a_char_column(con):
    con.execute(
        "CREATE TABLE c AS SELECT CAST(k AS char(5)), k AS y FROM unnest('{ab,cd,efghi}'::text[]) AS k, t"
    )
    tree, rows = (
        sqltree.fit("c", "y", con=con),
        con.cursor(row_factory=psycopg.rows.dict_row).execute("SELECT * FROM c").fetchall(),
    )

    assert rows[0]["k"] == "ab   "
    assert list(tree.predict(rows)) == [row["y"] for row in rows]
    assert sqltree.evaluate(tree, pd.DataFrame(rows)).accuracy == 1
    assert sqltree.verify(tree, "c", con=con).mismatches == 0


def test_intervals_and_the_ends_of_time(con):
    con.execute("""CREATE TABLE i AS SELECT make_interval(months => n % 30, days => n % 7) AS age,
        CAST((ARRAY['24:00', '01:00'])[n % 2 + 1] AS time) AS at,
        CAST((ARRAY['infinity', '2024-01-01'])[n % 2 + 1] AS date) AS day, n
        FROM generate_series(1, 210) AS n""")
    for feature, target in [("age", "age > '365 days'"), ("at", "n % 2"), ("day", "n % 2")]:
        query = f"SELECT {feature}, {target} AS y FROM i"
        tree = fit_tiny(query, con=con, method="cart")

        assert (tree.n_leaves, sqltree.evaluate(tree, query, con=con).accuracy) == (2, 1)
        assert sqltree.verify(tree, query, con=con).mismatches == 0
        assert f"{feature}_leaf({feature})" in sqltree.install(tree, feature, con=con)


def test_wide_numerics_are_not_merged_as_categories(con):
    query = "SELECT CAST(4000000000000000000 + a AS numeric) AS account, y FROM t"
    with pytest.raises(SqlTreeError, match=r"'account'.*NUMERIC\(38, 0\)"):
        sqltree.fit(query, "y", con=con, categorical="account")


VALUES = {
    "numeric": ["4000000000000000001", "4000000000000000002"],
    "numeric ": ["0.1234567890123456789012", "12.5000000000000000000000"],
    "numeric  ": ["1" + "0" * 60, "NaN"],
    "numeric(50, 2)": ["9" * 48 + ".01", "0.10"],
    "numeric(10, 2)": ["NaN", "1.50"],
    "bigint": ["9223372036854775807", "-9223372036854775808"],
    "real": ["0.1", "1e-30"],
    "double precision": ["0.30000000000000004", "5e-324"],
    "date": ["infinity", "2024-02-29"],
    "time": ["24:00:00", "01:02:03.000004"],
    "timetz": ["01:00:00+09", "01:00:00-05"],
    "timestamp": ["2024-01-01 00:00:00.000001", "-infinity"],
    "interval": ["1 year 2 mons -3 days", "00:00:00.000001"],
    "text": ["", ' a,"b"\r\n\\. '],
    "char(5)": ["ab   ", "abcde"],
    "bytea": ["\\x00ff", "\\x"],
    "integer[]": ["{1,NULL}", "{}"],
    "jsonb": ['{"a": 12345678901234567890}', "null"],
}


@pytest.mark.parametrize("into", ["s.csv", "s.parquet", "s"])
def test_every_value_passes_through(con, into, tmp_path):
    names = [f"v{i}" for i in range(len(VALUES))]
    columns = ", ".join(f"{name} {type_}" for name, type_ in zip(names, VALUES, strict=True))
    rows = [*zip(*VALUES.values(), strict=True), (None,) * len(names)]
    con.execute(f"CREATE TABLE v ({columns}, a int DEFAULT 1, b int DEFAULT 80)")
    con.cursor().executemany(f"INSERT INTO v VALUES ({', '.join(['%s'] * len(names))})", rows)
    path = tmp_path / into

    assert sqltree.score(TREE, "v", path if "." in into else into, con=con) == 3
    if into == "s":
        shown = ", ".join(f"CASE WHEN {name} IS NOT NULL THEN concat({name}) END" for name in names)
        assert (
            con.execute(f"SELECT {shown} FROM s").fetchall()
            == con.execute(f"SELECT {shown} FROM v").fetchall()
        )
    else:
        source = (
            f"read_csv('{path}', all_varchar = true, allow_quoted_nulls = false)"
            if "csv" in into
            else f"'{path}'"
        )
        assert duckdb.sql(f"SELECT COLUMNS('^v')::VARCHAR FROM {source}").fetchall() == rows


def test_a_date_before_christ_keeps_its_era(con):
    query = "SELECT a, b, DATE '0044-03-15 BC' AS day, TIMESTAMP '0044-03-15 12:00 BC' AS at FROM t"
    sqltree.score(TREE, query, stream := io.StringIO(), con=con)

    assert stream.getvalue().splitlines()[1].count("BC") == 2


@pytest.mark.parametrize("source", ["t", "v", "SELECT * FROM t WHERE FALSE", "parted", "SELECT * FROM f()"])
def test_a_table_is_not_replaced_by_its_own_scores(con, source):
    con.execute("""CREATE VIEW v AS SELECT * FROM t;
        CREATE FUNCTION f() RETURNS SETOF t LANGUAGE SQL AS 'SELECT * FROM t';
        CREATE TABLE parted (LIKE t) PARTITION BY RANGE (a);
        ALTER TABLE parted ATTACH PARTITION t DEFAULT""")
    for into in ("t", "parted"):
        with pytest.raises(SqlTreeError, match="the source reads it"):
            sqltree.score(TREE, source, into, con=con, keep="a", replace=True)

    assert one(con, "SELECT count(y) FROM t") == (40,)


def test_a_table_that_others_inherit_from_is_not_replaced(con):
    con.execute("CREATE TABLE o (z int); CREATE TABLE child () INHERITS (o)")
    with pytest.raises(SqlTreeError, match="inherit"):
        sqltree.score(TREE, "t", "o", con=con, replace=True)


def test_one_name_means_one_table(con):
    con.execute(
        "DROP SCHEMA IF EXISTS me CASCADE; CREATE SCHEMA me; CREATE TABLE o (z int);"
        "SET search_path = me, public"
    )
    with pytest.raises(SqlTreeError, match=r"'public\.o' exists"):
        sqltree.score(TREE, "t", "o", con=con)
    sqltree.score(TREE, "t", "o", con=con, replace=True)

    assert one(con, "SELECT to_regclass('me.o'), count(prediction) FROM public.o") == (None, 40)


RIGHTS = """
    SELECT name, owner, ARRAY(SELECT unnest(acl)::text ORDER BY 1), row_security, options FROM (
        SELECT relname, relowner, COALESCE(relacl, acldefault('r', relowner)), relrowsecurity, reloptions
        FROM pg_class
        UNION ALL
        SELECT proname, proowner, COALESCE(proacl, acldefault('f', proowner)), NULL, NULL FROM pg_proc
    ) AS objects (name, owner, acl, row_security, options)
    WHERE name ~ '^(m_|scores|mine)' ORDER BY name"""
RETRAINED = {
    "alike": lambda: fit_tiny(FRAME[::-1], features=["a", "b"], max_depth=1),
    "other features": lambda: fit_tiny(FRAME, features=["c", "b"]),
    "other classes": lambda: fit_tiny(FRAME.assign(y=FRAME.y.replace({"s": "a"})), features=["a", "b"]),
}


@pytest.mark.parametrize("change", RETRAINED)
def test_rights_owners_and_views_survive_a_retraining(con, change):
    sqltree.install(TREE, "m", con=con, source="t")
    sqltree.score(TREE, "t", "scores", con=con)
    con.execute("""
        GRANT SELECT ON m_rules, m_scored, scores TO analyst WITH GRANT OPTION;
        REVOKE EXECUTE ON FUNCTION m_predict FROM PUBLIC; GRANT EXECUTE ON FUNCTION m_predict TO analyst;
        ALTER TABLE scores ENABLE ROW LEVEL SECURITY; ALTER VIEW m_scored SET (security_barrier);
        ALTER TABLE scores OWNER TO keeper; ALTER VIEW m_scored OWNER TO keeper;
        ALTER FUNCTION m_predict OWNER TO keeper;
        CREATE VIEW mine WITH (security_barrier) AS
            SELECT DISTINCT s.a, s.b, s.c, s.prediction, o.prediction AS stored
            FROM m_scored AS s JOIN m_rules USING (leaf) JOIN scores AS o USING (a, b)""")
    before, tree = con.execute(RIGHTS).fetchall(), RETRAINED[change]()
    sqltree.install(tree, "m", con=con, source="t", replace=True)
    sqltree.score(tree, "t", "scores", con=con, replace=True)
    found = pd.DataFrame(con.execute("SELECT * FROM mine").fetchall(), columns=[*"abc", "now", "stored"])

    assert con.execute(RIGHTS).fetchall() == before
    assert list(found.now) == list(found.stored) == list(tree.predict(found))
    assert one(con, "SELECT count(*) FROM pg_class WHERE relname ~ '^sqltree'") == (0,)


def test_an_old_call_keeps_its_meaning_or_fails(con):
    sqltree.install(TREE, "m", con=con)
    con.execute("CREATE VIEW mine AS SELECT m_predict(2, 99) AS answer")
    sqltree.install(fit_tiny(FRAME.assign(y=FRAME.b.astype(str)), features="b"), "m", con=con, replace=True)
    assert one(con, "SELECT answer FROM mine") == ("99",)

    with pytest.raises(SqlTreeError, match=r"Nothing was replaced.*mine"):
        sqltree.install(RETRAINED["other features"](), "m", con=con, replace=True)
    con.execute("DROP VIEW mine")
    sqltree.install(RETRAINED["other features"](), "m", con=con, replace=True)
    with pytest.raises(psycopg.errors.UndefinedFunction):
        con.execute("SELECT m_predict(2, 99)")


def test_a_progress_function_may_read_the_connection_but_not_write(con):
    con.execute("CREATE TABLE log (at timestamp)")
    assert sqltree.fit("t", "y", con=con, progress=lambda _: one(con, "SELECT 1")).n_leaves > 1
    with pytest.raises(SqlTreeError, match="a connection of its own"):
        sqltree.fit(
            "t",
            "y",
            con=con,
            progress=lambda _: con.execute("INSERT INTO log VALUES (%s)", [dt.datetime.now()]),
        )


def test_threads_take_turns_on_one_connection(con, postgres_url):
    with psycopg.connect(postgres_url) as own, ThreadPoolExecutor(2) as pool:
        trees = set(pool.map(lambda _: str(sqltree.fit("t", "y", con=own)), range(4)))

        assert len(trees) == 1
        assert own.info.transaction_status == psycopg.pq.TransactionStatus.IDLE


def test_a_deep_fit_frees_the_disk_of_the_tables_that_it_drops(con, postgres_url):
    con.execute("DROP TABLE t")
    into_postgres(con, "t", pa.table(mixed_table(0, 20_000)))
    query = """SELECT COALESCE(sum((pg_stat_file(folder || file, true)).size), 0)
        FROM (SELECT 'base/' || oid || '/' AS folder FROM pg_database WHERE datname = 'postgres') AS d,
            pg_ls_dir(folder) AS file
        WHERE file LIKE 't%' OR substring(file FROM '^[0-9]+')::oid NOT IN (
            SELECT pg_relation_filenode(oid) FROM pg_class WHERE pg_relation_filenode(oid) IS NOT NULL
        ) AND substring(file FROM '^[0-9]+')::oid > pg_relation_filenode('t')"""
    sizes = []
    sqltree.fit(
        "t",
        "y",
        con=postgres_url,
        prune=None,
        max_depth=12,
        progress=lambda _: sizes.append(one(con, query)[0]),
    )

    assert max(sizes) < 2.5 * float(min(filter(None, sizes)))
