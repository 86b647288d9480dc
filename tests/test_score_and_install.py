"""Writing to the database and to files: whole or not at all, and replacing nothing unasked."""

import io

import duckdb
import pandas as pd
import pytest

import sqltree
from sqltree import SqlTreeError
from sqltree.export.cases import Cases
from tests.helpers import fit_tiny, mixed_table, tiny

FRAME = mixed_table(0, 400).assign(id=range(400))


@pytest.fixture(scope="module")
def tree():
    return sqltree.fit(FRAME, "y", max_depth=3, prune=None)


@pytest.fixture
def con(tmp_path):
    with duckdb.connect(tmp_path / "w.duckdb") as con:
        con.register("frame", FRAME)
        con.execute("CREATE TABLE t AS FROM frame").unregister("frame")
        yield con


def objects(con):
    return con.execute("SELECT table_name FROM information_schema.tables ORDER BY 1").fetchall()


def test_a_table_a_file_and_a_stream_get_the_same_scores(tree, con, tmp_path):
    expected = FRAME[["id"]].assign(prediction=tree.predict(FRAME))
    expected[["probability_0", "probability_1"]], expected["leaf"] = (
        tree.predict_proba(FRAME),
        tree.apply(FRAME),
    )
    for into in ("scores", tmp_path / "s.parquet", f"{tmp_path}/s.csv.gz", stream := io.StringIO()):
        assert sqltree.score(tree, "t", into, con=con, keep=["ID"]) == 400
    stream.seek(0)

    for found in (
        con.sql("FROM scores").df(),
        pd.read_parquet(tmp_path / "s.parquet"),
        pd.read_csv(tmp_path / "s.csv.gz"),
        pd.read_csv(stream),
    ):
        pd.testing.assert_frame_equal(found, expected, check_dtype=False)


@pytest.mark.parametrize("into", ["scores", "scores.csv"])
def test_nothing_is_replaced_unasked_or_by_a_failure(tree, con, into, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    sqltree.score(tree, "FROM t LIMIT 5", into, con=con)
    before = objects(con), sorted(tmp_path.iterdir())
    for source, options, message in [
        ("t", {}, "exists. To replace it"),
        ("SELECT * EXCLUDE (a) FROM t", {"replace": True}, "no column 'a'"),
        (
            "SELECT * REPLACE (a::VARCHAR AS a) FROM t",
            {"replace": True},
            "held float values in training, and now has the type VARCHAR",
        ),
        ("SELECT *, CASE WHEN id > 300 THEN error('full') END AS z FROM t", {"replace": True}, "full"),
    ]:
        with pytest.raises(SqlTreeError, match=message):
            sqltree.score(tree, source, into, con=con, **options)

    assert (objects(con), sorted(tmp_path.iterdir())) == before
    assert con.execute(f'SELECT count(*) FROM "{into}"').fetchall() == [(5,)]


@pytest.mark.parametrize("name", ["s.parquet.gz", "s.json"])
def test_a_file_of_another_format_is_refused(tree, con, tmp_path, name):
    with pytest.raises(SqlTreeError, match="its name must end in"):
        sqltree.score(tree, "t", tmp_path / name, con=con)


def test_a_write_joins_the_callers_transaction(tree, con):
    con.begin()
    sqltree.score(tree, "t", "scores", con=con)
    assert objects(con) == [("scores",), ("t",)]
    con.rollback()

    assert objects(con) == [("t",)]


def test_scoring_guards_against_types_and_collations_that_training_lacked():
    tree = fit_tiny(tiny(n=[1, 1, 1, 2, 2], k="aabaa", y="ppqrr"))
    query = "SELECT 'nan'::DOUBLE AS N, 'B' COLLATE NOCASE AS k"
    sqltree.score(tree, query, stream := io.StringIO())

    assert stream.getvalue().splitlines()[1].split(",")[2] == tree.predict([{"n": None, "k": "B"}])[0] == "p"


def test_a_csv_is_typed_as_training_was(tmp_path):
    tree = fit_tiny(tiny(zip=["01", "20", "20"], x=[1.5, 1.5, 2.5], y="abc"))
    (tmp_path / "new.csv").write_text("zip,x\n20,\n")
    sqltree.score(tree, tmp_path / "new.csv", stream := io.StringIO())

    assert stream.getvalue().splitlines()[1].split(",")[2] == tree.predict([{"zip": "20", "x": None}])[0]


def test_a_scored_csv_runs_no_formula():
    frame = tiny(x=range(5), y=["=1+1", "@SUM(A1)", "-", "-5", "+44 20"])
    sqltree.score(fit_tiny(frame), frame[:5], stream := io.StringIO(), keep=[])

    assert [line.split(",")[0] for line in stream.getvalue().splitlines()[1:]] == [
        "'=1+1",
        "'@SUM(A1)",
        "-",
        "-5",
        "+44 20",
    ]


def test_an_analyst_with_a_console_can_score_and_ask_why(tree, con):
    sqltree.install(tree, "churn", con=con, source="t")
    arguments = ", ".join(tree.features[feature] for feature in tree.model.used_features)
    leaves, first = tree.apply(FRAME), tree.rules()[tree.apply(FRAME)[0] - 1]

    def column(sql):
        return [value for (value,) in con.execute(sql).fetchall()]

    assert column(f"SELECT churn_predict({arguments}) FROM t") == list(tree.predict(FRAME))
    assert column(f"SELECT churn_probability({arguments}, 1) FROM t") == list(tree.predict_proba(FRAME)[:, 1])
    assert (
        column(f"SELECT churn_leaf({arguments}) FROM t")
        == column("SELECT leaf FROM churn_score('t')")
        == list(leaves)
    )
    assert column("SELECT rule FROM churn_scored JOIN churn_rules USING (leaf) WHERE id = 0") == [
        first.description
    ]
    steps = column(
        f"SELECT n_rows FROM churn_nodes WHERE {first.leaf} BETWEEN first_leaf AND last_leaf ORDER BY depth"
    )
    assert (len(steps), steps[0], steps[-1]) == (4, 400, first.rows)
    assert sqltree.load("churn", con=con).model == tree.model


def test_install_writes_nothing_unless_it_can_write_everything(tree, con):
    con.execute("CREATE MACRO taken_leaf() AS 1; CREATE VIEW narrow AS SELECT b FROM t")
    before = objects(con)
    for name, source, message in [
        ("taken", None, "'taken_leaf' exists"),
        ("m", "narrow", "no column"),
        ("m", "FROM t", "table or view"),
    ]:
        with pytest.raises(SqlTreeError, match=message):
            sqltree.install(tree, name, con=con, source=source)

    assert objects(con) == before


def test_verify_finds_an_exporter_that_writes_less_than(monkeypatch):
    frame = tiny(x=[1.0, 3.0, 3.0], y=[0, 1, 1])
    tree, honest = fit_tiny(frame), Cases._predicate
    assert sqltree.verify(tree, frame).mismatches == 0
    monkeypatch.setattr(Cases, "_predicate", lambda *arguments: honest(*arguments).replace("<=", "<"))
    found = sqltree.verify(tree, frame)

    assert (found.rows, found.examples[0]) == (30, {"x": 2.0})


def test_the_commands(tree, con, cli):
    con.close()
    tree.save("churn.json")
    db = ["--db", "w.duckdb"]

    assert "churn_rules" in cli("install", "churn.json", *db).out
    assert cli("show", "churn", *db).out == f"{tree}\n"
    assert "agree on all 400 rows" in cli("verify", "churn", "t", *db).out
    assert cli("score", "churn.json", "t", *db, "--keep", "id").out.startswith("id,prediction,probability_0")
    assert cli("score", "churn", "t", *db, "--into", "s").err == "Wrote 400 rows to s.\n"
    assert "needs a database" in cli("score", "churn.json", "t.csv", "--into", "s").err
