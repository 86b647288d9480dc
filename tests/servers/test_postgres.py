import logging
import signal
import subprocess
import sys
import threading
import time

import numpy as np
import pandas as pd
import psycopg
import pyarrow as pa
import pytest

import sqltree
from sqltree import SqlTreeError
from tests.helpers import mixed_table
from tests.servers.databases import into_postgres
from tests.servers.test_training import assert_same

FRAME = mixed_table(0, 500)
SHALLOW = {"max_depth": 3, "prune": None}


@pytest.fixture
def con(postgres):
    into_postgres(postgres, "t", pa.table(FRAME))
    return postgres


@pytest.fixture
def reader(con, postgres_url):
    """The URL of a role that may only read the table."""
    con.execute("""
        DO $$ BEGIN CREATE ROLE reader LOGIN PASSWORD 's3cret'; EXCEPTION WHEN duplicate_object THEN END $$;
        REVOKE TEMPORARY ON DATABASE postgres FROM PUBLIC;
        GRANT USAGE ON SCHEMA public TO reader; GRANT SELECT ON t TO reader""")
    return postgres_url.replace("owner", "reader:s3cret")


def state(con):
    return [
        con.execute(sql).fetchall()
        for sql in ("SELECT count(*) FROM pg_class", "SELECT name, setting FROM pg_settings")
    ]


@pytest.mark.parametrize("who", ["owner", "reader", "read committed"])
def test_one_snapshot_while_another_session_writes(con, postgres_url, reader, who):
    def write(step):
        con.execute("INSERT INTO t SELECT * FROM t LIMIT 50")

    with psycopg.connect(reader if who == "reader" else postgres_url) as own:
        if who == "read committed":
            own.execute("SELECT 1")
        tree = sqltree.fit("t", "y", con=own, progress=write, **SHALLOW)

    assert_same(tree, sqltree.fit(FRAME, "y", **SHALLOW))


def test_a_callers_read_only_transaction_works_or_says_that_the_rows_changed(con, postgres_url):
    with psycopg.connect(postgres_url) as own:
        own.execute("SET TRANSACTION READ ONLY")
        assert_same(sqltree.fit("t", "y", con=own, **SHALLOW), sqltree.fit(FRAME, "y", **SHALLOW))
        with pytest.raises(SqlTreeError, match="different rows"):
            sqltree.fit("t", "y", con=own, progress=lambda _: con.execute("UPDATE t SET a = -a"), **SHALLOW)
        with pytest.raises(SqlTreeError, match="different rows"):
            sqltree.fit("SELECT random() AS x, y FROM t", "y", con=own)
        assert own.info.transaction_status == psycopg.pq.TransactionStatus.INTRANS


def test_nothing_is_left_and_the_callers_transaction_lives(con):
    con.execute("BEGIN; DELETE FROM t WHERE flag")
    before = state(con)

    assert sqltree.fit("t", "y", con=con).nodes[0].rows == (~FRAME.flag).sum()
    with pytest.raises(SqlTreeError):
        sqltree.fit("SELECT * FROM t) AS t; DROP TABLE t; SELECT * FROM (SELECT 1", "y", con=con)
    assert state(con) == before
    con.execute("ROLLBACK")
    assert con.execute("SELECT count(*) FROM t").fetchall() == [(500,)]


def test_a_table_past_the_select_list_limit(postgres):
    rng = np.random.default_rng(0)
    frame = pd.DataFrame(
        rng.normal(size=(80, 1500)).astype(np.float32), columns=[f"f{i}" for i in range(1500)]
    )
    frame["y"] = frame.f1400 > frame.f3
    into_postgres(postgres, "wide", pa.table(frame))
    for method in ("quest", "cart"):
        options = {"method": method, "max_depth": 2, "prune": None}
        assert_same(sqltree.fit("wide", "y", con=postgres, **options), sqltree.fit(frame, "y", **options))


def test_ctrl_c_cancels_on_the_server(con, postgres_url):
    signal.signal(signal.SIGINT, signal.default_int_handler)
    threading.Timer(1, signal.pthread_kill, (threading.get_ident(), signal.SIGINT)).start()
    with psycopg.connect(postgres_url) as own:
        with pytest.raises(KeyboardInterrupt):
            sqltree.fit("SELECT a, y FROM t WHERE pg_sleep(1) IS NOT NULL", "y", con=own)

        assert con.execute(
            "SELECT count(*) FROM pg_stat_activity WHERE wait_event = 'PgSleep'"
        ).fetchall() == [(0,)]
        assert own.execute("SELECT 1").fetchall() == [(1,)]


def test_failures_are_named_and_passwords_are_not(con, reader, caplog, tmp_path):
    def disconnect(step):
        con.execute("SELECT pg_terminate_backend(pid) FROM pg_stat_activity WHERE usename = 'reader'")
        time.sleep(0.1)

    con.execute("CREATE TABLE private AS SELECT * FROM t")
    for source, url, options, message in [
        ("t", reader.replace("s3cret", "s3cret2"), {}, "password authentication failed"),
        ("t", reader.replace("s3cret", "s3cret%zz"), {}, "invalid percent-encoded"),
        ("t", reader + "/absent", {}, "connection"),
        ("private", reader, {}, "permission denied for table private"),
        ("t", reader, {"progress": disconnect}, "connection"),
    ]:
        with pytest.raises(SqlTreeError, match=message) as failure:
            sqltree.fit(source, "y", con=url, **options)
        assert "s3cret" not in str(failure.value)
    with caplog.at_level(logging.DEBUG):
        (tree := sqltree.fit("t", "y", con=reader, **SHALLOW)).save(tmp_path / "m.json")
        page = sqltree.report(tree, source="t", con=reader)
    assert "s3cret" not in caplog.text + page + (tmp_path / "m.json").read_text()


def test_a_missing_driver_names_the_extra():
    """In a new process, since this one has imported the driver."""
    program = "import sys; sys.modules['psycopg'] = None; from sqltree.cli.main import main; main()"
    arguments = ["fit", "t", "--target", "y", "--db", "postgresql:///absent"]
    done = subprocess.run([sys.executable, "-c", program, *arguments], capture_output=True, text=True)
    assert done.returncode == 1
    assert done.stderr.startswith("Error: ")
    assert "sqltree-ml[postgres]" in done.stderr


def test_install_and_score(con, postgres_url):
    tree = sqltree.fit(FRAME, "y", **SHALLOW)
    for _ in range(2):
        sqltree.install(tree, "m", con=postgres_url, source="t", replace=True)
        sqltree.score(tree, "t", "scores", con=postgres_url, replace=True)
    arguments = ", ".join(tree.features[feature] for feature in tree.model.used_features)
    query = f"""SELECT m_predict({arguments}), m_probability({arguments}, 1), n_rows
        FROM m_scored JOIN m_rules USING (leaf) ORDER BY a"""
    rows = FRAME.sort_values("a")

    assert con.execute(query).fetchall() == list(
        zip(
            tree.predict(rows),
            tree.predict_proba(rows)[:, 1],
            [tree.rules()[n - 1].rows for n in tree.apply(rows)],
            strict=True,
        )
    )
    assert [leaf for (leaf,) in con.execute("SELECT leaf FROM scores ORDER BY a")] == list(tree.apply(rows))
    assert sqltree.load("m", con=con).model == tree.model
    with pytest.raises(SqlTreeError, match="exists"):
        sqltree.install(tree, "m", con=con)
