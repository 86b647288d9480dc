"""Files as people save them give the tree of the clean file, or a message that names the cause."""

import datetime as dt
import gzip
import io
import logging
import random
import re

import numpy as np
import pandas as pd
import pytest

import sqltree
from sqltree import File, SqlTreeError
from sqltree.sources.files import reading

RNG = np.random.default_rng(0)
CLEAN = pd.DataFrame(
    {
        "price": (RNG.normal(size=240) * 900).round(2),
        "units": RNG.integers(0, 5000, 240),
        "day": [dt.date(2024, 1, 1) + dt.timedelta(int(n)) for n in RNG.integers(0, 300, 240)],
        "städte": RNG.choice(["Köln", "NA", "€ zone", "a, b"], 240),
        "zip": RNG.choice(["01067", "10115", "1067"], 240),
    }
)
CLEAN["y"] = np.array(list("abcdef"))[
    (CLEAN.price > 0) * 1
    + (CLEAN.units > 2500)
    + (CLEAN.day > dt.date(2024, 6, 1))
    + (CLEAN["städte"] == "NA")
    + (CLEAN.zip == "01067")
]
CLEAN.loc[::17, "price"] = np.nan
TEXT = CLEAN.to_csv(index=False)
HEADER, _, BODY = TEXT.partition("\n")


def sql_of(source, target="y"):
    return sqltree.fit(source, target, prune=None, max_depth=5).to_sql(output="leaf")


def respelled(sep=",", **columns):
    changed = {name: CLEAN[name].map(spell, na_action="ignore") for name, spell in columns.items()}
    return CLEAN.assign(**changed).to_csv(index=False, sep=sep)


def european(number):
    return f"{number:,}".translate(str.maketrans(",.", ".,"))


SAVED = {
    "semicolons and decimal commas": CLEAN.to_csv(index=False, sep=";", decimal=","),
    "tabs": CLEAN.to_csv(index=False, sep="\t"),
    "byte-order mark": TEXT.encode("utf-8-sig"),
    "CRLF": TEXT.replace("\n", "\r\n"),
    "mixed line ends": TEXT.replace("\n", "\r\n", 9),
    "UTF-16": CLEAN.to_csv(index=False, sep="\t").encode("utf-16"),
    "title": f"Sales, by day\n\n{TEXT}",
    "padded title": f"Sales,,,,,\nExported:,today,,,,\n,,,,,\n{TEXT}",
    "separator line": "sep=;\n" + CLEAN.to_csv(index=False, sep=";"),
    "empty rows": TEXT.replace("\n", "\n\n,,,,,\n", 5) + "\n\n",
    "repeated header": TEXT + HEADER + "\n",
    "total and note": TEXT + "Total,600000,,,,\nSource: our shop\n",
    "trailing delimiter": TEXT.replace("\n", ",\n"),
    "spaces": HEADER.replace(",", " , ")
    + "\n"
    + respelled(y=" {} ".format, units="{:6}".format).partition("\n")[2],
    **{
        f"{token} for missing": CLEAN.to_csv(index=False, na_rep=token)
        for token in ("NA", "#N/A", "null", "NaN", "-", "\\N")
    },
    "thousands": respelled(price="{:,}".format, units="{:,}".format),
    "European thousands": respelled(";", price=european, units=european),
    "currency": respelled(price=lambda v: f"${v:,}" if v >= 0 else f"(${-v:,})"),
    "exponents": respelled(price="{:E}".format),
    **{
        f"dates as {spelling}": respelled(day=lambda day, spelling=spelling: day.strftime(spelling))
        for spelling in ("%d/%m/%Y", "%-m/%-d/%Y", "%d.%m.%y", "%Y/%m/%d", "%d-%b-%Y", "%B %-d, %Y")
    },
}


@pytest.fixture(scope="module")
def expected():
    sql = sql_of(CLEAN)
    assert all(f'"{name}"' in sql for name in CLEAN.columns[:-1])
    return sql


def saved(folder, content, name="t.csv"):
    (folder / name).write_bytes(content if isinstance(content, bytes) else content.encode())
    return folder / name


@pytest.fixture(params=["small", "large"])
def any_size(request, monkeypatch):
    """A large file's numbers are parsed on the evidence of its first rows."""
    if request.param == "large":
        monkeypatch.setattr(reading, "_BYTES_WORTH_A_SAMPLE", 0)
        monkeypatch.setattr(reading, "_SAMPLE_ROWS", 5)


@pytest.mark.parametrize("way", SAVED)
@pytest.mark.slow
def test_the_same_tree(way, expected, tmp_path, any_size):
    assert sql_of(saved(tmp_path, SAVED[way])) == expected


def test_gzip_spreadsheets_and_letter_case(expected, tmp_path):
    with pd.ExcelWriter(tmp_path / "t.xlsx") as book:
        pd.DataFrame().to_excel(book, sheet_name="empty")
        CLEAN.to_excel(book, sheet_name="sales", index=False, startrow=2, startcol=1)
        book.sheets["sales"]["A1"] = "Sales"

    assert sql_of(saved(tmp_path, gzip.compress(TEXT.encode("utf-16")), "t.CSV.gz"), "Y") == expected
    assert sql_of(tmp_path / "t.xlsx") == sql_of(File(tmp_path / "t.xlsx", sheet="sales")) == expected


@pytest.mark.parametrize(
    ("cells", "message", "flags", "threshold"),
    [
        (["01/02/2024", "03/04/2024"], "--dates dmy or --dates mdy", ["--dates", "dmy"], "2024-03-03"),
        (["1.200", "3.400"], "--decimal . or --decimal ,", ["--decimal", ","], "2300"),
        (["1,200", "3,400"], "--decimal . or --decimal ,", ["--decimal", ","], "2.3"),
        ([*range(20), "unknown"], "but also 'unknown'.*--na", ["--na", "unknown"], "9"),
    ],
)
def test_an_ambiguous_column_names_the_flag_that_settles_it(cells, message, flags, threshold, cli, tmp_path):
    saved(
        tmp_path,
        "x;z;y\n" + "".join(f"{cell};{i % 2};{i >= len(cells) // 2}\n" for i, cell in enumerate(cells)) * 20,
    )
    fit = ["fit", "t.csv", "--target", "y"]

    assert re.search(f"Error: Column 'x'.*{message}", cli(*fit).err)
    assert f"x <= {threshold} " in cli(*fit, *flags).out
    assert not cli(*fit, "--exclude", "x").failed
    assert not cli(*fit, "--categorical", "x").failed


@pytest.mark.parametrize(
    ("cells", "values"),
    [
        (["5%", "12.5%"], [0.05, 0.125]),
        (["TRUE", "false"], [True, False]),
        (["9007199254740993", "123456789012345678901"], [9007199254740993, 123456789012345678901]),
        (["1:05 PM", "23:59:59"], [dt.time(13, 5), dt.time(23, 59, 59)]),
        (["13/01/2024 10:30", "14/01/2024"], [dt.datetime(2024, 1, 13, 10, 30), dt.datetime(2024, 1, 14)]),
        (
            ["2024-01-01T10:00:00Z", "2024-01-01 13:00:00+02:00"],
            [dt.datetime(2024, 1, 1, h, tzinfo=dt.UTC) for h in (10, 11)],
        ),
        (["1.2.10", "1.3.11"], ["1.2.10", "1.3.11"]),
        (["yes", "no"], ["yes", "no"]),
        (["é😀", "Ã"], ["é😀", "Ã"]),
    ],
)
def test_values(cells, values, tmp_path):
    path = saved(tmp_path, "x,y\n" + "".join(f"{i},{cell}\n" for i, cell in enumerate(cells)))

    assert sqltree.fit(path, "y", task="classification", prune=None).classes == sorted(values)


@pytest.mark.parametrize(
    ("content", "name", "message"),
    [
        ("", "t.csv", "is empty"),
        ("x,y\n", "t.csv", "no rows"),
        (respelled(units="{} kg".format), "t.csv", "'units' has numbers with units"),
        ("x,y\n" + "1,a\n" * 300 + "1,a,b\n", "t.csv", "Line: 302"),
        ("x,y\n1,a\n1,a,b\n2,c\n", "t.csv", "more cells than"),
        ("x,y\n1/15/50,a\n1/15/99,b\n", "t.csv", "50 may be 1950 or 2050"),
        ("x,y\n" + "1,a\n" * 300 + "2," + "b" * 3_000_000 + "\n", "t.csv", "up to 2 MB"),
        ('x,y\n1,"a\n2,b\n', "t.csv", "quote"),
        (gzip.compress(TEXT.encode())[:200], "t.csv.gz", "Cannot read"),
        (TEXT, "t.xlsx", "as a spreadsheet"),
        (TEXT, "t.parquet", "magic bytes"),
    ],
    ids=range(11),
)
def test_a_damaged_file_names_its_fault(content, name, message, tmp_path):
    with pytest.raises(SqlTreeError, match=message):
        sqltree.fit(saved(tmp_path, content, name), "y")


@pytest.mark.parametrize(
    ("first", "last", "classes"),
    [
        ("7", "1.5", [1.5, 7.0]),
        ("7", "007", ["007", "7"]),
        ("7", "0x10", ["0x10", "7"]),
        ("7", "1_0", ["1_0", "7"]),
        ("7", "9" * 20, [7, int("9" * 20)]),
        ("7", " 8 ", [7, 8]),
        ("7", "NA", [7]),
        ("1.5", "NaN", [1.5]),
        ("1.5", "1_0", ["1.5", "1_0"]),
        ("1.5", "$2", [1.5, 2.0]),
    ],
)
def test_the_last_row_counts_as_much_as_the_first(first, last, classes, tmp_path, any_size):
    path = saved(tmp_path, "x,y\n" + f"1,{first}\n" * 9 + f"2,{last}\n")

    assert sqltree.fit(path, "y", task="classification", prune=None).classes == classes


def test_a_word_for_missing_is_found_between_spaces(tmp_path, any_size):
    path = saved(tmp_path, "x,y\n" + "1,1.5\n2,2.5\n" * 9 + "3, -999\n")

    assert sqltree.fit(File(path, na="-999"), "y", prune=None).nodes[0].mean == 2


@pytest.mark.parametrize(("last", "n_rows"), [("-3,7", 4), ("2,7", 3), ("0.67,6", 3)])
def test_a_full_row_named_total_is_left_out_only_if_it_adds_up(last, n_rows, tmp_path, any_size):
    path = saved(tmp_path, f"y,x,z\nShell,1,5\nBP,-1,6\nEni,2,7\nTotal,{last}\n")
    tree = sqltree.fit(path, "y")

    assert tree.nodes[0].rows == n_rows
    assert "the row 'Total'" in tree.notices[0]


@pytest.mark.parametrize(
    ("content", "notice"),
    [("x,y\n007,a\n1,b\n", "leading zeros"), ("x,y\n1/15/99,a\n1/15/03,b\n", "1969 to 2039")],
)
def test_a_reading_that_others_may_not_share_gets_a_notice(content, notice, tmp_path):
    assert notice in " ".join(sqltree.fit(saved(tmp_path, content), "y").notices)


def test_one_column_beside_an_index(tmp_path):
    assert "x" in sqltree.cluster(saved(tmp_path, ",x\n0,0.5\n1,0.25\n2,1.5\n")).features


def test_a_scored_csv_keeps_the_other_cells(tmp_path):
    rows = ["1,+14155550123,1E5,1.10,$5,(12),1/31/55,-1e+05", "2,+14155550124,2E3,1.1,€5,7,2/28/99,NA"]
    path = saved(tmp_path, "\n".join(["x,a,b,c,d,e,f,g", *rows]))
    tree = sqltree.fit(pd.DataFrame({"x": [1, 2] * 20, "y": ["p", "q"] * 20}), "y")
    sqltree.score(tree, path, stream := io.StringIO())

    assert [line.rsplit(",", 4)[0] for line in stream.getvalue().splitlines()[1:]] == rows


def test_a_file_is_parsed_once(tmp_path, caplog):
    with caplog.at_level(logging.DEBUG, "sqltree.sql"):
        sqltree.fit(saved(tmp_path, TEXT), "y")

    assert caplog.text.count("t.csv") == 1


def test_a_mangled_file_is_read_or_refused(tmp_path):
    rng, outcomes = random.Random(0), set()
    for _ in range(40):
        content = bytearray(TEXT.encode()[: rng.choice([40, 400, 4000])])
        for _ in range(rng.randint(1, 6)):
            content[rng.randrange(len(content))] = rng.choice(b'\0\n\r",;\t\xff\x81 .0')
        try:
            outcomes.add(
                sqltree.fit(saved(tmp_path, bytes(content)), "y", max_depth=1, prune=None).n_leaves > 0
            )
        except SqlTreeError:
            outcomes.add(False)

    assert outcomes == {True, False}
