"""Scores and printed rules mean what they seem to."""

import io
import json
import re
import sqlite3

import duckdb
import numpy as np
import pandas as pd
import polars as pl
import pyarrow as pa
import pytest

import sqltree
from sqltree import SqlTreeError
from tests.helpers import ROOT, fit_tiny, mixed_table, public_table, run_sql, scored, tiny

JOBS = tiny(200, job=["Gov", "Private"], x=[1.5, 2.5], y="ab")
USES = {
    "predict": lambda tree, rows, **options: tree.predict(rows, **options),
    "score": lambda tree, rows, **options: sqltree.score(tree, rows, io.StringIO(), **options),
    "evaluate": sqltree.evaluate,
    "verify": sqltree.verify,
}


@pytest.mark.parametrize("use", USES)
@pytest.mark.parametrize(
    ("feature", "changed", "message"),
    [
        ("job", " " + JOBS.job, "400 new, such as ' Gov'"),
        ("job", JOBS.job.str.upper(), "400 new, such as 'GOV'"),
        ("x", JOBS.x.where(JOBS.index < 100), "300 missing"),
    ],
)
def test_scoring_stops_if_training_saw_few_of_a_features_values(use, feature, changed, message, caplog):
    tree, rows = sqltree.fit(JOBS, "y", features=feature), JOBS.assign(**{feature: changed})
    with pytest.raises(SqlTreeError, match=f"'{feature}'.*{message}.*allow_unseen"):
        USES[use](tree, rows)

    USES[use](tree, rows, allow_unseen=True)
    assert message in caplog.text


def test_a_few_new_values_are_counted_and_answered():
    tree = sqltree.fit(JOBS, "y", features="job")
    rows = JOBS.assign(job=["Army"] * 3 + [None] * 2 + list(JOBS.job[5:]))

    for found in (sqltree.evaluate(tree, rows), sqltree.verify(tree, rows)):
        assert [(u.feature, u.rows, u.new, u.missing) for u in found.unseen] == [("job", 400, 3, 2)]
    assert scored(tree, rows[:1]) == ["a"]


def test_nulls_are_no_news_where_training_had_some():
    frame = tiny(50, k=["a", "b", None, None, None], y="pqppp")
    tree = sqltree.fit(frame, "y")

    assert sqltree.evaluate(tree, frame).unseen == ()
    with pytest.raises(SqlTreeError, match="100 of the 100 values"):
        tree.predict(frame.assign(k=frame.k.str.upper()))


@pytest.mark.parametrize("title", ["", "Jobs\n\n"])
def test_a_file_with_spaces_is_scored_right_however_it_is_read(title, tmp_path):
    padded = tiny(50, x=[1] * 4, job=[" Gov", " Private ", " ", "Gov"], y="abca")
    (tmp_path / "t.csv").write_text(title + padded.to_csv(index=False))
    from_file, from_frame = sqltree.fit(tmp_path / "t.csv", "y"), sqltree.fit(padded, "y")

    assert scored(from_file, padded) == list(padded.y)
    assert sqltree.verify(from_file, padded).mismatches == 0
    assert sqltree.evaluate(from_file, padded).accuracy == 1
    assert sqltree.evaluate(from_frame, tmp_path / "t.csv").accuracy == 1


@pytest.mark.parametrize("convert", [pd.DataFrame, pl.from_pandas, pa.table, lambda f: f.to_dict("records")])
def test_times_with_a_zone_and_without_are_not_mixed(convert):
    naive = pd.DataFrame({"t": pd.date_range("2024-01-01", periods=400, freq="h"), "y": np.arange(400) > 200})
    zoned = naive.assign(t=naive.t.dt.tz_localize("Asia/Tokyo"))
    for trained, other in [(naive, zoned), (zoned, naive)]:
        tree = fit_tiny(trained, method="cart")

        assert list(tree.predict(convert(trained))) == list(trained.y)
        with pytest.raises(SqlTreeError, match="time zone"):
            tree.predict(convert(other))


def test_a_retrained_function_keeps_the_meaning_of_old_calls():
    con, frame = duckdb.connect(), tiny(a=[1, 1, 3, 3], b=[80, 99, 80, 99], c=[0, 1, 1, 1], y="pqrs")
    sqltree.install(fit_tiny(frame, features=["a", "b"]), "m", con=con)
    sqltree.install(fit_tiny(frame.assign(y=frame.b), features=["b"]), "m", con=con, replace=True)
    assert con.execute("SELECT m_predict(2, 99), m_probability(2, 99, 99)").fetchall() == [(99, 1)]

    made = sqltree.install(fit_tiny(frame, features=["c", "b"]), "m", con=con, replace=True)
    assert "m_predict(a, b, c)" in made
    with pytest.raises(duckdb.BinderException):
        con.execute("SELECT m_predict(2, 99)")


@pytest.mark.parametrize("dialect", ["duckdb", "sqlite"])
def test_an_old_column_of_scores_does_not_hide_the_new(dialect):
    tree = fit_tiny(tiny(x=[1, 2], y="ab"))
    con = duckdb.connect() if dialect == "duckdb" else sqlite3.connect(":memory:")
    con.execute("CREATE TABLE t AS SELECT 2 AS x, 'old' AS Prediction")

    def prediction(**options):
        con.execute("DROP VIEW IF EXISTS t_scored")
        con.execute(tree.to_sql(dialect, form="view", source="t", **options))
        return con.execute("SELECT prediction FROM t_scored").fetchall()

    assert prediction(keep="x") == [("b",)]
    with pytest.raises((duckdb.Error, sqlite3.Error), match=r"(?i)ambiguous"):
        prediction()


def test_score_and_install_refuse_to_hide_the_new_scores():
    tree, con = fit_tiny(tiny(x=[1, 2], y="ab")), duckdb.connect()
    con.execute("CREATE TABLE t AS SELECT 2 AS x, 'old' AS prediction")
    with pytest.raises(SqlTreeError, match=r"already has 'prediction'.*keep"):
        sqltree.score(tree, "t", "s", con=con)
    with pytest.raises(SqlTreeError, match="already has 'prediction'"):
        sqltree.install(tree, "m", con=con, source="t")

    sqltree.score(tree, "t", "s", con=con, keep="prediction")
    assert con.execute("SELECT prediction, prediction_2 FROM s").fetchall() == [("old", "b")]


def selected(description, frame):
    """The rows that a reader of the rule would pick."""
    rows = pd.Series(True, frame.index)
    for part in description.split(" and "):
        test, or_missing, _ = part.strip("()").partition(" or missing")
        [name] = [word for word in test.split() if word in frame.columns][:1]
        if test.endswith(("is missing", "is known")):
            meets = frame[name].isna() == test.endswith("missing")
        elif listed := re.fullmatch(r"\w+ (?:=|in) \{?(.*?)\}?", test):
            meets = frame[name].isin(listed[1].split(", "))
        else:
            meets = frame.eval(test)
        rows &= meets | (frame[name].isna() & bool(or_missing))
    return rows


@pytest.mark.parametrize("options", [{}, {"prune": None}, {"max_bins": 64}, {"method": "chaid"}, None])
def test_a_printed_rule_selects_the_printed_rows(options):
    ames = public_table("modeldata", "ames")[["Latitude", "Longitude", "Sale_Price"]]
    ames["ratio"] = (
        ames.Sale_Price**0.1 / ames.Latitude * np.random.default_rng(0).lognormal(0, 0.1, len(ames))
    )
    tree = (
        sqltree.cluster(ames)
        if options is None
        else sqltree.fit(ames, "Sale_Price", max_leaves=16, **options)
    )
    descriptions = [rule.description for rule in tree.rules()]

    assert [selected(text, ames).sum() for text in descriptions] == [rule.rows for rule in tree.rules()]
    assert options == {"prune": None} or not re.search(r"\d{11}", "".join(descriptions))


def test_a_printed_rule_names_the_values_of_the_held_out_rows_too():
    frame = mixed_table(0, 12_000).drop(columns="flag")
    frame["k"] = frame.k.fillna("p").where(np.arange(12_000) % 1500 > 0).replace({"r": "q", "t": "q"})
    frame.loc[1:1500:500, "k"] = ["one", "two", "three"][:3]
    frame["b"] = frame.b.fillna(1).where(np.arange(12_000) % 1100 > 0)
    tree = sqltree.fit(frame, "y")

    assert [selected(r.description, frame).sum() for r in tree.rules()] == [r.rows for r in tree.rules()]


def test_a_cut_just_below_a_value_is_printed_as_less_than():
    frame = tiny(x=[0.0, 1.0, 2.5, 2.5], y="aabb")

    assert [r.description for r in fit_tiny(frame, method=sqltree.Quest(guards=False)).rules()] == [
        "x < 2.5",
        "x >= 2.5",
    ]


def risk_table(bad, good):
    return tiny(1, x=[1] * 800 + [2] * 200, y=[bad] * 10 + [good] * 790 + [bad] * 40 + [good] * 160)


@pytest.mark.parametrize(
    ("bad", "good"), [("bad", "good"), ("churned", "stayed"), ("yes", "no"), ("Yes", "no"), (True, False)]
)
def test_every_lift_gain_and_picture_is_for_one_class(bad, good):
    frame, con = risk_table(bad, good), duckdb.connect()
    tree, name = sqltree.fit(frame, "y"), str(bad).replace("True", "true")
    sqltree.install(tree, "m", con=con)
    page, found = sqltree.report(tree), sqltree.evaluate(tree, frame)

    assert [rule.lift for rule in tree.rules()] == pytest.approx([0.25, 4])
    assert con.execute("SELECT label, round(lift, 9) FROM m_rules").fetchall() == [(name, 0.25), (name, 4)]
    assert [rule.lift for rule in tree.rules(label=good)] == pytest.approx([0.9875 / 0.95, 0.8 / 0.95])
    assert (tree.label, found.label, found.gains[0].lift) == (bad, bad, pytest.approx(4))
    assert all(f"(20.0% {name})" in text for text in (page, tree.to_svg(), tree.to_graphviz()))
    assert f"lift for {name}" in page
    assert ("the rarer class" in page) == (name in ("bad", "churned"))


def test_a_bare_probability_is_of_the_label_or_asks_for_one(tmp_path):
    frame = risk_table("bad", "good")
    sqltree.fit(frame, "y", label="bad").save(tmp_path / "m.json")

    assert run_sql(sqltree.load(tmp_path / "m.json").to_sql(output="probability"), frame)[-1] == 0.2
    assert run_sql(sqltree.fit(risk_table("yes", "no"), "y").to_sql(output="probability"), frame)[-1] == 0.2
    for unclear in (frame, risk_table("Yes", "no")):
        with pytest.raises(SqlTreeError, match="Pass label"):
            sqltree.fit(unclear, "y").to_sql(output="probability")


def test_a_model_of_format_1_keeps_its_probability_of_the_second_class(tmp_path):
    document = json.loads((ROOT / "tests/models/v1-surrogates.json").read_text())
    document["model"]["task"]["target"] |= {"kind": "text", "levels": ["bad", "good"]}
    (tmp_path / "m.json").write_text(json.dumps(document))
    tree = sqltree.load(tmp_path / "m.json")

    assert tree.to_sql(output="probability") == tree.to_sql(output="probability", label="good")


@pytest.mark.parametrize("categorical", [None, "x"])
@pytest.mark.parametrize(
    "values",
    [
        "DATE '2024-01-01', DATE '2024-03-01', DATE 'infinity', DATE '-infinity'",
        "TIMESTAMP '2024-01-01', TIMESTAMP '2024-03-01', TIMESTAMP 'infinity', TIMESTAMP '-infinity'",
        "DATE '2024-01-01', DATE '9999-12-31', DATE '12024-03-01', DATE '0001-01-01'",
        "TIME '01:00', TIME '24:00:00', TIME '23:59:59.999999', TIME '00:00'",
        f"1::UHUGEINT, {2**127 + 5}::UHUGEINT, {2**128 - 1}::UHUGEINT, {2**128 - 2}::UHUGEINT",
        f"1::HUGEINT, {2**127 - 1}::HUGEINT, {1 - 2**127}::HUGEINT, 2::HUGEINT",
    ],
)
def test_the_ends_of_a_types_range(values, categorical):
    query = f"SELECT [{values}][n % 4 + 1] AS x, n % 4 = 1 AS y FROM range(40) AS t (n)"
    tree = fit_tiny(query, method="cart", categorical=categorical)

    assert sqltree.evaluate(tree, query).accuracy == 1
    assert sqltree.verify(tree, query).mismatches == 0


def test_a_threshold_beyond_any_double(tmp_path):
    fit_tiny(tiny(x=[1, 3], y="ab"), method="cart").save(path := tmp_path / "m.json")
    path.write_text(path.read_text().replace('"breaks":[2]', f'"breaks":[{10**400}]'))

    for rows in ({"x": np.array([5.0])}, {"x": np.array([5])}, [{"x": 5}]):
        assert list(sqltree.load(path).predict(rows)) == ["a"]
