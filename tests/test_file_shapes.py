"""Encodings, totals, headers, dates and folders: read right, or refused with the flag that helps."""

import datetime as dt

import duckdb
import numpy as np
import pandas as pd
import pytest

import sqltree
from sqltree import File, SqlTreeError
from tests.test_files import any_size, european, saved  # noqa: F401

RNG = np.random.default_rng(0)
SALES = pd.DataFrame(
    {
        "shop": RNG.choice(["Nord", "Süd", "West"], 120),
        "units": RNG.integers(1, 900, 120),
        "y": RNG.lognormal(6, 1, 120).round(2),
    }
)


def root_of(source, **options):
    root = sqltree.fit(source, "y", max_depth=0, prune=None, **options).nodes[0]
    return root.rows, pytest.approx(root.mean)


@pytest.mark.parametrize(
    ("encoding", "cities"),
    [("gbk", ["北京", "上海"]), ("cp1251", ["Москва", "Омск"]), ("cp1252", ["São", "€"])],
)
@pytest.mark.parametrize("n_plain_rows", [0, 6000])
def test_an_encoding_is_never_guessed(encoding, cities, n_plain_rows, tmp_path):
    text = "x,y\n" + "0,Rome\n" * n_plain_rows + "".join(f"{i},{city}\n" for i, city in enumerate(cities))
    path = saved(tmp_path, text.encode(encoding))
    with pytest.raises(SqlTreeError, match="--encoding"):
        sqltree.fit(path, "y")

    assert set(cities) <= set(sqltree.fit(File(path, encoding=encoding), "y", prune=None).classes)


SUMS, MEANS = f"{SALES.units.sum()},{SALES.y.sum():.2f}", f"{SALES.units.mean():.1f},{SALES.y.mean():.2f}"


@pytest.mark.parametrize(
    "footer",
    [
        f"Summe,{SUMS}",
        f"合计,{SUMS}",
        f",{SUMS}",
        f"Итого,,{SALES.y.sum():.0f}",
        f"Mittelwert,{MEANS}",
        f"Summe,{SUMS}\nMittelwert,{MEANS}\n\nQuelle: unser Laden",
        f'Somme,"{SALES.units.sum():,}","${SALES.y.sum():,.2f}"',
        f"Summe,{SUMS}\nAnzahl,120,120\nVertraulich,,\n" + "".join(f"note{i},,\n" for i in range(7)),
        f"Min,1,2.5\nMax,899,7000\nSumme,{SUMS}",
        f"Mean,{MEANS}\nSD,260.1,812.25",
        "\n(120 rows affected)",
    ],
)
@pytest.mark.usefixtures("any_size")
def test_a_row_of_sums_or_means_is_told_by_its_numbers(footer, tmp_path):
    assert root_of(saved(tmp_path, SALES.to_csv(index=False) + footer + "\n")) == (120, SALES.y.mean())


def test_sums_on_top_in_another_spelling_or_under_numbers(tmp_path):
    total = pd.DataFrame([{"shop": "Gesamt", "units": SALES.units.sum(), "y": round(SALES.y.sum(), 2)}])
    below = pd.concat([SALES, total])
    for text in (
        pd.concat([total, SALES]).to_csv(index=False),
        below.assign(units=below.units.map(european), y=below.y.map(european)).to_csv(index=False, sep=";"),
        below.assign(shop=[*range(120), "Σ"]).to_csv(index=False),
        below.drop(columns="shop").to_csv(index=False),
    ):
        assert root_of(saved(tmp_path, text)) == (120, SALES.y.mean())


def test_subtotals_stop_the_fit(tmp_path):
    parts = SALES.groupby("shop", as_index=False).sum().assign(shop=lambda f: f.shop + " Ergebnis")
    text = pd.concat([SALES, parts]).sort_values("shop").to_csv(index=False) + f"Gesamt,{SUMS}\n"
    with pytest.raises(SqlTreeError, match="subtotals"):
        sqltree.fit(saved(tmp_path, text), "y")


@pytest.mark.parametrize("seed", range(15))
def test_an_ordinary_last_row_stays(seed, tmp_path):
    rng = np.random.default_rng(seed)
    n_rows = int(rng.integers(4, 40))
    frame = pd.DataFrame({"name": [f"n{i}" for i in range(n_rows)], "rare": rng.poisson(0.2, n_rows)})
    frame = frame.assign(likert=rng.integers(1, 6, n_rows), y=rng.lognormal(0, 2, n_rows).round(1))

    assert root_of(saved(tmp_path, frame.to_csv(index=False)), task="regression")[0] == n_rows


MOMENT = dt.datetime(2024, 1, 18, 22, 5, 7)
MINUTE, DAY, MONTH, ZONED = (
    MOMENT.replace(second=0),
    MOMENT.date(),
    dt.date(2024, 1, 1),
    MOMENT.replace(tzinfo=dt.UTC),
)


@pytest.mark.parametrize(
    ("cell", "value"),
    [
        ("2024年1月18日", DAY),
        ("2024년 1월 18일", DAY),
        ("2024. 1. 18.", DAY),
        ("2024年1月18日 22:05", MINUTE),
        ("2024年1月18日22时05分", MINUTE),
        ("2024年1月18日 22時5分7秒", MOMENT),
        ("2024年1月", MONTH),
        ("2024-01", MONTH),
        ("January 2024", MONTH),
        ("2024 Jan", MONTH),
        ("Thursday, January 18, 2024", DAY),
        ("18th January 2024", DAY),
        ("18JAN2024", DAY),
        ("18JAN2024:22:05:07", MOMENT),
        ("18-JAN-24 10.05.07.000000 PM", MOMENT),
        ("2024-01-18-22.05.07.000000", MOMENT),
        ("Jan 18 2024 10:05PM", MINUTE),
        ("Jan 18 2024 10:05:07:000PM", MOMENT),
        ("2024-01-18 22:05:07.0000000", MOMENT),
        ("2024-01-18 10:05:07 PM", MOMENT),
        ("1/18/2024 10:05:07\u202fPM", MOMENT),
        ("Thu Jan 18 22:05:07 2024", MOMENT),
        ("2024-01-18 23:05:07.000 +0100", ZONED),
        ("2024-01-18 23:05:07.0000000 +01:00", ZONED),
        ("2024-01-18 22:05:07 UTC", ZONED),
        ("Thu, 18 Jan 2024 22:05:07 GMT", ZONED),
        ("Thu Jan 18 22:05:07 UTC 2024", ZONED),
        ("Thu, 18 Jan 2024 23:05:07 +0100", ZONED),
        ("1 day, 2:00:00", dt.timedelta(hours=26)),
        ("36:15:00", dt.timedelta(hours=36.25)),
    ],
)
def test_times_as_programs_export_them(cell, value, tmp_path):
    path = saved(tmp_path, f'x,y\n1,"{cell}"\n')

    assert sqltree.fit(path, "y", task="classification", prune=None).classes == [value]


@pytest.mark.parametrize(
    "spelling",
    [
        *(
            "{}. Januar 2024",
            "{} de enero de 2024",
            "{} января 2024 года",
            "2024-W{:02}",
            "2024-01-{:02} 10:00 PST",
        ),
        *("{}元", "{}万円", "{}kr", "{}.5K", "R$ {},50", "₩{}", "{} zł"),
    ],
)
def test_times_and_amounts_that_cannot_be_read_stop_the_fit(spelling, tmp_path):
    path = saved(tmp_path, "x;y\n" + "".join(f"{spelling.format(i % 28 + 1)};{i % 2}\n" for i in range(56)))
    with pytest.raises(SqlTreeError, match=r"Column 'x'.*--categorical"):
        sqltree.fit(path, "y")


@pytest.mark.parametrize(
    "spelling", ["INV-2024-{:03}", "A{}", "{}C", "Civic 20{:02}", "19{0:02}-19{0:02}", "v1.{}", "{}th"]
)
def test_codes_are_neither(spelling, tmp_path):
    path = saved(tmp_path, "x;y\n" + "".join(f"{spelling.format(i % 28 + 1)};{i % 2}\n" for i in range(56)))

    assert sqltree.fit(path, "y", prune=None).features == ["x"]


@pytest.mark.parametrize("first", [2000, 2005])
def test_seasons_are_not_months(first, tmp_path):
    rows = [f"{year}-{year + 1 - 2000:02},{year % 2}\n" for year in range(first, first + 10)]

    assert sqltree.fit(saved(tmp_path, "x,y\n" + "".join(rows) * 9), "y").n_leaves == 2


def test_a_word_for_missing_stops_the_fit_however_common_and_in_the_target(tmp_path):
    common = SALES.copy()
    common["units"] = [units if i % 3 else "k.A." for i, units in enumerate(SALES.units)]
    for frame in (common, SALES.assign(y=["p", "q", "NA"] * 40)):
        with pytest.raises(SqlTreeError, match="--na"):
            sqltree.fit(saved(tmp_path, frame.to_csv(index=False)), "y")


@pytest.mark.parametrize("row", ["{0}.5,2.0,{1}", "{0},{1}", "n{0},2024-01-{0:02},{1}", "big,{1}"])
def test_a_file_without_a_header_stops_and_a_flag_reads_it(row, cli, tmp_path):
    saved(tmp_path, "".join(row.format(i % 30 + 1, ["red", "blue", "blue"][i % 3]) + "\n" for i in range(60)))
    target = f"column{row.count(',') + 1}"

    assert "--header-row 0" in cli("fit", "t.csv", "--target", "red").err
    assert "60 rows" in cli("fit", "t.csv", "--target", target, "--header-row", 0).out


@pytest.mark.parametrize(
    "header", ["0,1,2", "2021,2022,2023", "id,2020,2030", "1990,2000,2010", "400.5,401.0,401.5"]
)
def test_numbers_can_be_names(header, tmp_path):
    path = saved(tmp_path, header + "\n" + "1.5,2.5,3.5\n2.5,1.5,0.5\n" * 10)

    assert sqltree.cluster(path).features == header.split(",")


@pytest.mark.parametrize("format", ["csv", "parquet"])
def test_a_folder_is_read_with_its_partitions(format, tmp_path):
    frame = SALES.assign(shop=SALES.shop.replace({"West": None, "Nord": "a/b c"}))
    frame["y"] += 1e4 * frame.shop.isna() + 2e4 * (frame.shop == "Süd")
    duckdb.from_df(frame).query("f", f"COPY f TO '{tmp_path}/sales' (FORMAT {format}, PARTITION_BY shop)")
    (tmp_path / "sales" / "_SUCCESS").touch()
    expected = sqltree.fit(frame, "y", max_depth=2, prune=None).to_sql(output="leaf")

    for source in (tmp_path / "sales", f"{tmp_path}/sales/*/*.{format}"):
        assert sqltree.fit(source, "y", max_depth=2, prune=None).to_sql(output="leaf") == expected
    (tmp_path / "sales" / "notes.md").touch()
    with pytest.raises(SqlTreeError, match=rf"sales/\*\*/\*\.{format}"):
        sqltree.fit(tmp_path / "sales", "y")


@pytest.mark.parametrize("ruler", ["----,-----,-", "-----------,-----,----------", "-,-,-"])
def test_a_row_of_dashes_under_the_header_is_left_out(ruler, tmp_path):
    path = saved(tmp_path, SALES.to_csv(index=False).replace("\n", f"\n{ruler}\n", 1))

    assert sqltree.fit(path, "shop", prune=None).classes == ["Nord", "Süd", "West"]


@pytest.mark.parametrize("title", ["Sales", '"Sales" report', '"Sales\nby shop"', '5" pipes', "\n\nSales\n"])
def test_no_title_costs_a_row(title, tmp_path):
    assert root_of(saved(tmp_path, f"{title}\n{SALES.to_csv(index=False)}")) == (120, SALES.y.mean())


def test_a_table_beside_five_empty_columns(tmp_path):
    path = saved(tmp_path, "".join(f",,,,,{line}\n" for line in SALES.to_csv(index=False).splitlines()))

    assert root_of(path) == (120, SALES.y.mean())


def test_quotes_after_spaces_are_not_part_of_the_cell(tmp_path):
    path = saved(tmp_path, 'x,y\n1,   "a"\n22,  "b"\n')

    assert sqltree.fit(path, "y", prune=None).classes == ["a", "b"]


def test_one_column_shows_the_order_of_anothers_dates(tmp_path):
    path = saved(tmp_path, "x,y\n31/01/2024,01/02/2024\n")

    assert sqltree.fit(path, "y", task="classification", prune=None).classes == [dt.date(2024, 2, 1)]


def test_dates_are_found_in_a_short_file_that_starts_with_a_gap(tmp_path):
    path = saved(tmp_path, "x,y\n1,NA\n2,2024-01-18\n3,2024-01-18\n")

    assert sqltree.fit(path, "y", task="classification", prune=None).classes == [DAY]


def test_a_files_own_column_comes_before_its_folders_name(tmp_path):
    (tmp_path / "y=2024-01-18").mkdir()
    saved(tmp_path / "y=2024-01-18", f"x,y\n1,{MOMENT}\n")

    assert sqltree.fit(tmp_path, "y", task="classification", prune=None).classes == [MOMENT]


def test_a_table_on_a_later_sheet_is_pointed_to(tmp_path):
    with pd.ExcelWriter(tmp_path / "t.xlsx") as book:
        pd.DataFrame({"About": ["Sales by shop"]}).to_excel(book, sheet_name="Cover", index=False)
        SALES.to_excel(book, sheet_name="Sales", index=False)
    with pytest.raises(SqlTreeError, match="'Cover', 'Sales', pass --sheet"):
        sqltree.fit(tmp_path / "t.xlsx", "y")


def test_a_csv_inside_a_select_is_not_rounded(tmp_path):
    path = saved(tmp_path, "x,y\n" + "3,a\n" * 50_000 + "2.7,b\n")
    with pytest.raises(SqlTreeError, match=r"'x'.*sample_size = -1"):
        sqltree.fit(f"FROM '{path}'", "y")

    assert (
        sqltree.fit(
            f"FROM read_csv('{path}', sample_size = -1)", "y", prune=None, min_samples_leaf=1
        ).n_leaves
        == 2
    )


def test_a_column_of_mostly_empty_cells_keeps_its_type(tmp_path):
    rows = [f"{i}.5,2024-01-{i + 1:02},a" if i < 20 else ",,b" for i in range(200)]
    tree = sqltree.fit(saved(tmp_path, "\n".join(["amount,day,y", *rows]).encode()), "y")

    assert [column.kind for column in tree.model.features] == ["float", "date"]
