"""What a column is taken for: a count or classes, an identifier, a duration, a leak."""

import datetime as dt
from decimal import Decimal

import duckdb
import numpy as np
import pandas as pd
import polars as pl
import pyarrow as pa
import pytest

import sqltree
from sqltree import Cart, SqlTreeError
from tests.helpers import (
    PENGUINS,
    fit_tiny,
    mixed_table,
    noise_table,
    public_table,
    reference_table,
    run_sql,
    scored,
    tiny,
)

RNG = np.random.default_rng(0)
DIAMONDS = public_table("ggplot2", "diamonds")
STUMP = {"max_depth": 1, "prune": None}


def with_target(values):
    return pd.DataFrame({"x": np.arange(len(values)) % 7, "y": values})


COUNTS = {
    **{f"Poisson {mean}": RNG.poisson(mean, 1000) for mean in (0.45, 1, 3, 8)},
    "inflated zeros": RNG.poisson(3, 2000) * (RNG.random(2000) < 0.1),
    "negative binomial": RNG.negative_binomial(1, 0.5, 500),
    "a second peak at zero": RNG.poisson(5, 5000) * (RNG.random(5000) < 0.9),
    "doubles": RNG.poisson(0.6, 1000).astype(float),
}
CODES = {
    "iris": np.repeat([0, 1, 2], 50),
    "wine": np.repeat([0, 1, 2], [59, 71, 48]),
    "glass": np.repeat([1, 2, 3, 5, 6, 7], [70, 76, 17, 13, 9, 29]),
    "cover types": np.repeat(range(1, 8), [2118, 2833, 357, 27, 95, 174, 205]),
    "digits": RNG.integers(0, 10, 500),
    "rare flag": np.repeat([0, 1], [990, 10]),
    "statuses": np.repeat([200, 301, 404, 500], [900, 60, 35, 5]),
    "signs": np.repeat([-1, 0, 1], [50, 900, 50]),
}


@pytest.mark.parametrize("name", COUNTS)
def test_a_count_is_regressed(name):
    frame = with_target(COUNTS[name])

    assert sqltree.fit(frame, "y", **STUMP).predict(frame).sum() == pytest.approx(frame.y.sum())


def test_doctor_visits_add_up():
    frame = public_table("AER", "DoctorVisits")

    assert sqltree.fit(frame, "visits").predict(frame).sum() == pytest.approx(1566)


@pytest.mark.parametrize("name", CODES)
def test_codes_stay_classes(name):
    assert sqltree.fit(with_target(CODES[name]), "y", **STUMP).classes == sorted(set(CODES[name]))


def test_what_may_be_either_stops_unless_an_option_tells():
    frame = with_target(np.repeat([0, 1, 2], [700, 220, 80]))
    with pytest.raises(SqlTreeError, match=r"count or the codes.*task"):
        sqltree.fit(frame, "y")

    for option in ({"task": "classification"}, {"label": 2}, {"priors": "equal"}, {"method": "c45"}):
        assert sqltree.fit(frame, "y", **STUMP, **option).classes == [0, 1, 2]


@pytest.mark.parametrize(
    "values",
    [
        pytest.param(np.repeat(range(6), [9650, 110, 90, 80, 45, 50]), id="rare kinds of failure"),
        pytest.param(np.minimum(RNG.poisson(2, 2000), 4), id="a capped count"),
        pytest.param(public_table("wooldridge", "wage1").educ, id="years of schooling"),
        pytest.param(
            public_table("datasets", "InsectSprays").query("spray in ['A', 'B', 'F']")["count"].to_numpy(),
            id="insects",
        ),
    ],
)
def test_what_cannot_be_told_is_not_guessed(values):
    with pytest.raises(SqlTreeError, match="task"):
        sqltree.fit(with_target(values), "y")


def test_a_target_that_is_declared_categorical_is_classes():
    frame = with_target(np.arange(600) % 30)
    arrow = pa.table({"x": frame.x, "y": pa.array(frame.y).dictionary_encode()})
    for source, options in [
        (frame, {"categorical": "y"}),
        (frame.astype({"y": "category"}), {}),
        (arrow, {}),
    ]:
        assert sqltree.fit(source, "y", **STUMP, **options).classes == list(range(30))


@pytest.mark.parametrize(
    ("name", "type_", "rows"),
    [
        ("line", "BIGINT", "WHERE cut = 'Ideal'"),
        ("line", "DOUBLE", "WHERE cut = 'Ideal'"),
        ("line", "DECIMAL(38, 0)", "WHERE hash(n) % 20 = 0"),
        ("diamond_id", "INTEGER", "WHERE hash(n) % 200 = 0"),
        ("order_no", "INTEGER", "WHERE hash(n) % 200 = 0"),
        ("DiamondId", "INTEGER", ", range(3) WHERE hash(n) % 200 = 0"),
    ],
)
def test_the_row_id_of_a_filtered_table_is_left_out(name, type_, rows):
    con = duckdb.connect()
    con.register("diamonds", DIAMONDS.assign(n=range(len(DIAMONDS))))
    query = f"SELECT n::{type_} AS {name}, carat, color, price FROM diamonds {rows}"

    assert sqltree.fit(query, "price", con=con, **STUMP).features == ["carat", "color"]


@pytest.mark.parametrize(
    "naming",
    [
        {"rownames": range(1, 25)},
        {"X": range(1, 25)},
        {"n": range(24)},
        {"id": list("abcdefghijklmnopqrstuvwx")},
    ],
)
def test_the_row_names_of_a_small_cross_table_are_left_out(naming):
    admissions = public_table("datasets", "UCBAdmissions")[["Admit", "Gender", "Dept", "Freq"]]

    named = sqltree.fit(admissions.assign(**naming), "Admit", count="Freq")

    assert named.to_sql() == sqltree.fit(admissions, "Admit", count="Freq").to_sql()


def test_the_months_of_a_table_of_means_stay():
    frame = pd.DataFrame({"month": range(1, 13), "sales": np.arange(12) * 1.5, "n": 40})

    assert sqltree.fit(frame, "sales", count="n", **STUMP).features == ["month"]


def test_whole_numbers_that_chance_would_not_repeat_stay():
    frame = mixed_table(0, 300).assign(salary=np.random.default_rng(0).choice(100_000, 300, replace=False))

    assert "salary" in sqltree.fit(frame, "y", **STUMP).features


@pytest.mark.parametrize(
    ("usual", "rare"),
    [(1, 1.4), (Decimal("1.0"), Decimal("1.04")), (dt.date(2024, 1, 1), dt.datetime(2024, 1, 1, 9))],
)
def test_a_rare_type_in_an_object_column_is_not_rounded(usual, rare, tmp_path):
    values = [usual] * 20_003
    values[10_001:10_004] = [rare] * 3
    frame = pd.DataFrame({"x": pd.Series(values, dtype=object), "y": [value is rare for value in values]})
    con = duckdb.connect()
    tree = fit_tiny(frame, con=con)
    sqltree.score(tree, frame, tmp_path / "s.parquet")
    written = pd.read_parquet(tmp_path / "s.parquet")

    assert list(written.prediction) == list(frame.y) == list(tree.predict(frame))
    assert written.x[10_001] == rare
    assert con.execute("SELECT current_setting('pandas_analyze_sample')").fetchall() == [(1000,)]


def test_a_duration_is_cut_as_one(tmp_path):
    frame = tiny(wait=pd.to_timedelta(["-30h", "-2h", "1h", "3 days", None]), y="abbcb")
    tree = fit_tiny(frame, method="cart")
    tree.save(tmp_path / "m.json")
    frame.to_csv(tmp_path / "t.csv", index=False)

    assert [rule.description for rule in tree.rules()] == [
        "wait <= -16:00:00",
        "-16:00:00 < wait <= 1 day 12:30:00 or missing",
        "wait > 1 day 12:30:00",
    ]
    assert scored(sqltree.load(tmp_path / "m.json"), frame) == list(frame.y)
    assert list(tree.predict(pl.from_pandas(frame))) == list(frame.y)
    assert list(tree.predict([{"wait": dt.timedelta(days=2)}])) == ["c"]
    assert sqltree.verify(tree, frame).mismatches == 0
    assert fit_tiny(tmp_path / "t.csv", method="cart").to_sql() == tree.to_sql()
    with pytest.raises(SqlTreeError, match="cannot be written for sqlite"):
        tree.to_sql("sqlite")


def test_intervals_of_months_and_years_are_cut_as_sql_compares_them():
    query = (
        "SELECT to_months(n % 30) + to_days(n % 7) AS age, age > INTERVAL 365 DAYS AS y FROM range(210) t(n)"
    )
    tree = fit_tiny(query.replace("(n %", "(n::INT %"), method="cart")

    assert tree.n_leaves == 2
    assert sqltree.verify(tree, query.replace("(n %", "(n::INT %")).mismatches == 0


def test_a_linear_leaf_stays_within_what_training_saw():
    train, test = DIAMONDS[::2], DIAMONDS[1::2]
    tree = sqltree.fit(train, "price", method=Cart(leaves="linear"), max_leaves=8)
    predicted = tree.predict(test)

    assert train.price.min() <= predicted.min() < predicted.max() <= train.price.max()
    assert run_sql(tree.to_sql(), test) == pytest.approx(predicted)


@pytest.mark.parametrize(
    ("frame", "options", "reason"),
    [
        (
            tiny(8, x=[1, 2], y="ab"),
            {},
            "a split needs 20 rows (min_samples_split and min_samples_leaf), and there are 16",
        ),
        (tiny(10, x=[1, 2], y="ab"), {}, "validation leaves 18"),
        (tiny(20, x=[1, 2], y="aa"), {}, "the target never varies"),
        (tiny(20, x=[1, 1], y="ab"), {}, "no feature varies"),
        (tiny(20, x=[1, 2], y="ab"), {"max_depth": 0}, "max_depth"),
        (tiny(1, x=[1] * 30 + [2], y="a" * 30 + "b"), {}, "leaves 7 rows in a leaf"),
        (noise_table(np.random.default_rng(0), 300), {}, "no split survived pruning"),
    ],
)
def test_a_tree_of_one_leaf_says_why(frame, options, reason):
    tree = sqltree.fit(frame, "y", **options)

    assert tree.n_leaves == 1
    assert reason in str(tree).splitlines()[1] in tree.notices


@pytest.mark.parametrize("method", ["quest", "cart", "c45", "chaid"])
def test_a_leak_is_named_wherever_it_stands_in_the_tree(method):
    frame = public_table("AER", "CreditCard").drop(columns="expenditure")

    assert "'share' alone all but gives" in "".join(sqltree.fit(frame, "card", method=method).notices)


def test_a_strong_feature_is_no_leak():
    for source, target in [reference_table("iris"), (PENGUINS, "species"), (DIAMONDS[::10], "price")]:
        assert "all but" not in "".join(sqltree.fit(source, target).notices)
