"""Scoring passes every row and value on, and nothing is destroyed, leaked or left behind."""

import csv
import io
import os
import random
import signal
import subprocess
import sys
import time
from concurrent.futures import ThreadPoolExecutor
from decimal import Decimal

import duckdb
import pandas as pd
import polars as pl
import pyarrow as pa
import pytest
from pyarrow.dataset import dataset

import sqltree
from sqltree import SqlTreeError
from tests.helpers import PENGUINS, fit_tiny, mixed_table, tiny


@pytest.fixture(scope="module")
def tree():
    return fit_tiny(tiny(x=[1, 2], y="ab"))


@pytest.fixture
def con(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    con = duckdb.connect()
    con.execute("CREATE TABLE t AS SELECT range AS id, range % 2 + 1 AS x FROM range(10)")
    return con


def as_text(con, relation, names):
    cells = ", ".join(f'"{name}"::VARCHAR' for name in names)
    return con.execute(f"SELECT {cells} FROM {relation}").fetchall()


@pytest.mark.parametrize("into", ["s", "s.parquet", "s.csv"])
def test_every_type_passes_through(tree, con, into):
    # Parquet has no tuple or union, and gives back their values in a struct.
    con.execute(
        'CREATE TABLE every AS SELECT 1 AS x, * EXCLUDE (tuple, "union", empty_struct) FROM test_all_types()'
    )
    con.execute(f"ALTER TABLE every ADD total HUGEINT DEFAULT {10**30 + 1}")
    con.execute("ALTER TABLE every ADD early INTERVAL DEFAULT INTERVAL '-3 days'")
    names = [name for name in con.table("every").columns if name not in ("varchar", "blob")]
    written = (
        "read_csv('s.csv', all_varchar = true, allow_quoted_nulls = false)" if "csv" in into else f'"{into}"'
    )

    assert sqltree.score(tree, "every", into, con=con) == 3
    assert as_text(con, written, names) == as_text(con, "every", names)


CELLS = [
    ["1", "-20", "300"],
    ["4000000000000000001", "4000000000000000002"],
    ["9" * 30, "9" * 29 + "8"],
    ["9" * 45, "9" * 44 + "8"],
    ["0.1234567890123456789", "0.1234567890123456788"],
    ["1.10", "1.1"],
    ["1.10", "2.25"],
    ["0.5", "1e-05"],
    ["007", "7"],
    ["+14155550123", "+14155550124"],
    ["1E5", "2E3"],
    ["5", "NA", "none"],
    ["$5", "(12)", "45%"],
    ["01/02/2024", "1/31/55"],
    ["2024-01-31", "2024-02-01"],
    ["2024-01-31 10:00:00+09:00", "2024-02-01 10:00:00-05:00"],
    [" a", "b ", " ", 'c,"d"\ne'],
    ["Total", "Ed Fo"],
]


@pytest.mark.parametrize("into", ["s", "s.parquet", "s.csv"])
@pytest.mark.parametrize("seed", range(6))
def test_a_csv_gives_a_row_for_each_row_with_its_cells_unchanged(tree, con, into, seed):
    rng = random.Random(seed)
    pools = [*rng.sample(CELLS, len(CELLS) if seed < 2 else 2), ["1", "2"]]
    names = [*(f"c{i}" for i in range(len(pools) - 1)), "x"]
    rows = [tuple(rng.choice([*pool, None]) for pool in pools) for _ in range(60)]
    with open("in.csv", "w", newline="") as file:
        csv.writer(file).writerows([["A title"]] * (seed % 2) + [names, *rows])
    written = "read_csv('s.csv', all_varchar = true)" if "csv" in into else f'"{into}"'

    assert sqltree.score(tree, "in.csv", into, con=con) == 60
    assert as_text(con, written, names) == rows


def test_a_csvs_other_columns_get_a_type_where_that_loses_nothing(tree, con, tmp_path):
    (tmp_path / "in.csv").write_text(
        "x,n,ratio,price,day,flag,code\n1,5,2,1.50,2024-01-31,True,01\n2,,0.5,2.25,,False,2\n"
    )
    sqltree.score(tree, "in.csv", "s", con=con)

    assert list(map(str, con.table("s").types[1:7])) == [
        "BIGINT",
        "DOUBLE",
        "DECIMAL(38,2)",
        "DATE",
        "BOOLEAN",
        "VARCHAR",
    ]


@pytest.mark.parametrize(
    ("content", "first_cells"),
    [
        ("x\n1\n\n2\n\n1\n", ["1", "", "2", "", "1"]),
        ("Title\n\nx\n1\n\n2\n", ["1", "", "2"]),
        ("name,x,z\nAl Bo,1,2\nCy Do,2,3\nEd Fo,,\n", ["Al Bo", "Cy Do", "Ed Fo"]),
        ("name,x\nAl,1\n\n,\nTotal,\n\n", ["Al", "", "Total"]),
        ('x,z\n"$1,200",1\n 2 ,1\nNA,1\n', ["$1,200", " 2 ", "NA"]),
    ],
)
def test_a_row_comes_out_for_each_that_goes_in(tree, content, first_cells, tmp_path):
    (tmp_path / "in.csv").write_text(content)
    source = sqltree.File(tmp_path / "in.csv", header_row=3 if "Title" in content else None, decimal=".")
    sqltree.score(tree, source, stream := io.StringIO())

    assert [row[0] for row in csv.reader(stream.getvalue().splitlines()[1:])] == first_cells


@pytest.mark.parametrize(
    "claims",
    [
        [1] * 5 + [0] * 95 + [5],
        [1] * 10 + [0] * 90 + [5],
        [1, 2, 1, 3, 2, 9],
        [9, 1, 2, 1, 3, 2],
        [1.25, 9.5, 5.375],
    ],
)
def test_a_row_that_is_a_sum_or_a_mean_by_chance_is_scored(tree, claims, tmp_path):
    pd.DataFrame({"name": [f"n{i}" for i in range(len(claims))], "claims": claims, "x": 1}).to_csv(
        tmp_path / "in.csv", index=False
    )

    assert sqltree.score(tree, tmp_path / "in.csv", io.StringIO()) == len(claims)


def test_a_frames_finest_values_pass_through(tree):
    values = [pd.Timestamp("2024-01-01 00:00:00.123456789", tz="UTC"), pd.Timedelta(1500), Decimal("9" * 43)]
    sqltree.score(tree, pd.DataFrame([[*values, 1]], columns=list("abcx")), stream := io.StringIO())

    assert stream.getvalue().splitlines()[1].split(",")[:3] == list(map(str, values))


def test_a_file_that_is_read_indirectly_is_not_written(tree, con):
    con.execute("COPY t TO 'a.parquet'; CREATE MACRO m() AS TABLE FROM 'a.parquet'")
    for source in (
        pl.scan_parquet("a.parquet"),
        dataset("a.parquet"),
        "FROM m()",
        "FROM read_parquet('a' || '.parquet')",
    ):
        with pytest.raises(SqlTreeError, match="takes it in"):
            sqltree.score(tree, source, "a.parquet", con=con, keep="id", replace=True)


def test_a_stream_of_batches_is_scored_whole(tree):
    assert sqltree.score(tree, pa.table({"x": [1, 2] * 50}).to_reader(), io.StringIO()) == 100


@pytest.mark.parametrize(
    "source",
    [
        "t",
        "main.T",
        "FROM t WHERE id > 100",
        "other.v",
        "relation",
        "FROM query_table('t')",
        "FROM query('FROM w')",
    ],
)
@pytest.mark.parametrize("keep", [None, "id"])
def test_a_table_is_not_replaced_by_its_own_scores(tree, con, source, keep):
    con.execute(
        "CREATE SCHEMA other; CREATE VIEW w AS FROM t; "
        "CREATE VIEW other.v AS FROM w JOIN w AS u USING (id, x)"
    )
    with pytest.raises(SqlTreeError, match="the source reads it"):
        sqltree.score(
            tree, con.sql("FROM w") if source == "relation" else source, "t", con=con, keep=keep, replace=True
        )

    assert con.table("t").shape == (10, 2)


@pytest.mark.parametrize(
    "source",
    ["d/*.parquet", "d", "**/*.parquet", "FROM 'd/*.parquet'", "FROM read_parquet(['d/?.parquet'])", "v"],
)
@pytest.mark.parametrize("into", ["d/a.parquet", "d/../d/b.parquet"])
def test_a_file_that_the_source_takes_in_is_not_written(tree, con, source, into):
    os.mkdir("d")
    con.execute("COPY t TO 'd/a.parquet'; CREATE VIEW v AS FROM 'd/*.parquet'")
    with pytest.raises(SqlTreeError, match="takes it in"):
        sqltree.score(tree, source, into, con=con, keep="id", replace=True)

    assert (os.listdir("d"), con.sql("FROM v").shape) == (["a.parquet"], (10, 2))


def test_one_name_means_one_table(tree, con):
    con.execute("CREATE SCHEMA me; CREATE SCHEMA far; CREATE TABLE o (z INT); CREATE TABLE far.p (z INT)")
    con.execute("SET search_path = 'me,main'")
    sqltree.score(tree, "t", "o", con=con, replace=True)
    sqltree.score(tree, "t", "p", con=con)

    assert con.execute(
        "SELECT schema_name, table_name, estimated_size FROM duckdb_tables() ORDER BY ALL"
    ).fetchall() == [
        ("far", "p", 0),
        ("main", "o", 10),
        ("main", "t", 10),
        ("me", "p", 10),
    ]


@pytest.mark.parametrize(
    "url",
    [
        "postgresql://ann:s3cret@127.0.0.1/db",
        "mysql://ann:a@b/s3cret@127.0.0.1/db",
        "ann:s3cret@127.0.0.1/db",
        "postgresql:/ann:s3cret@127.0.0.1/db",
        "ann:my s3cret@127.0.0.1/db",
        "PGPASSWORD=s3cret",
        "host=127.0.0.1 password=s3cret",
        "Server=127.0.0.1;PWD=s3cret;",
    ],
)
def test_a_password_in_the_wrong_place_is_not_printed(tree, url, cli):
    tree.save("m.json")
    commands = [
        ("fit", url, "--target", "y"),
        ("show", url),
        ("show", "m.json", url),
        ("score", "m.json", url),
    ]
    commands += [("score", "m.json", PENGUINS, "--into", url), ("fit", PENGUINS, "--target", url)]
    if not url.startswith("postgresql://"):
        commands += [("fit", "t", "--target", "y", "--db", url), ("install", url, "--db", "w.duckdb")]
    for command in commands:
        outcome = cli(*command)
        assert outcome.failed
        assert "s3cret" not in outcome.out + outcome.err, command


@pytest.mark.parametrize("into", ["'s.csv'", "sys.stdout"])
def test_nothing_remains_after_sigterm(tree, tmp_path, into):
    (temporary := tmp_path / "tmp").mkdir()
    tree.save(tmp_path / "m.json")
    endless = "SELECT 1 AS x, sleep_ms(1) IS NULL AS slow FROM range(1000000)"
    script = f"import sys, sqltree; sqltree.score(sqltree.load('m.json'), '{endless}', {into})"
    with subprocess.Popen(
        [sys.executable, "-c", script], cwd=tmp_path, env=os.environ | {"TMPDIR": str(temporary)}
    ) as run:
        while run.poll() is None and not list(tmp_path.rglob("*.csv")):
            time.sleep(0.02)
        run.terminate()

    assert run.returncode == -signal.SIGTERM
    assert sorted(path.name for path in tmp_path.rglob("*")) == ["m.json", "tmp"]


def test_what_a_progress_function_writes_is_kept(con):
    con.execute("CREATE TABLE log (step TEXT)")
    steps = []

    def note(step):
        steps.append((step,))
        con.execute("INSERT INTO log VALUES (?)", [step])

    sqltree.fit(mixed_table(0, 200), "y", con=con, progress=note)

    assert con.execute("FROM log").fetchall() == steps != []
    assert con.execute("SELECT table_name FROM information_schema.tables ORDER BY 1").fetchall() == [
        ("log",),
        ("t",),
    ]


def test_threads_take_turns_on_one_connection(con):
    frame = mixed_table(0, 300)
    with ThreadPoolExecutor(3) as pool:
        trees = set(pool.map(lambda _: str(sqltree.fit(frame, "y", con=con)), range(3)))

    assert trees == {str(sqltree.fit(frame, "y"))}


def test_a_heading_runs_no_formula(tree):
    sqltree.score(tree, pd.DataFrame({"=1+1": [[1]], "x": [1]}), stream := io.StringIO())

    assert stream.getvalue().startswith("'=1+1,x,")
