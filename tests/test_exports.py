"""Dialects, statements, tables and pictures. tests/servers runs the SQL on real engines."""

import csv
import io
import json
import sqlite3
import xml.etree.ElementTree as ET

import duckdb
import jinja2
import pytest
import sqlglot
from sqlglot import exp

import sqltree
from sqltree.dialects.catalog import DIALECTS
from tests.generated import SETTINGS, TEXTS, VALUES_BY_TYPE, create_tables, fit_generated
from tests.helpers import chain_table, fit_tiny, mixed_table, tiny

HOSTILE = ["</script>", "=1+1", "{{ x }}", "{% endraw %}", 'a"b\\', "a|b`*", "<b>&amp;"]
NOT_RUN = {
    "snowflake": "snowflake",
    "bigquery": "bigquery",
    "redshift": "redshift",
    "trino": "trino",
    "sqlserver": "tsql",
}


@pytest.fixture(scope="module")
def hostile():
    frame = tiny(**{"<i>{{ k }}": HOSTILE}, y=HOSTILE)
    return frame, fit_tiny(frame)


@pytest.mark.parametrize("seed", range(len(SETTINGS)))
def test_sqlglot_parses_the_dialects_that_cannot_be_run(seed):
    con = duckdb.connect()
    create_tables(con, seed, tuple(VALUES_BY_TYPE), n_rows=120)
    tree = fit_generated(con, seed, max_depth=2)
    for dialect, theirs in NOT_RUN.items():
        parsed = sqlglot.parse_one(tree.to_sql(dialect, form="select", source="t", keep=[]), theirs)
        names = {column.name for column in parsed.find_all(exp.Column)} - {"sqltree_score"}

        assert names <= set(tree.features)
        assert len(parsed.selects) == len(tree.classes) + 1 + ("target" in SETTINGS[seed])


@pytest.mark.parametrize("dialect", NOT_RUN)
def test_sqlglot_reads_text_back_unchanged(dialect):
    for text in [*TEXTS, *HOSTILE, "a\\'b"]:
        assert (
            sqlglot.parse_one(f"SELECT {DIALECTS[dialect].string(text)}", NOT_RUN[dialect]).selects[0].name
            == text
        )


@pytest.mark.parametrize(
    "options", [{"method": "cart"}, {"method": "cart", "missing": "surrogate"}, {"method": "c45"}], ids=str
)
def test_a_deep_tree_stays_within_nesting_limits(options):
    frame = chain_table(25)
    tree, con = sqltree.fit(frame, "y", prune=None, **options), sqlite3.connect(":memory:")
    frame.to_sql("t", con)

    def nesting(case):
        outer = case.find_ancestor(exp.Case)
        return 1 + (nesting(outer) if outer else 0)

    assert tree.depth == 25
    assert max(map(nesting, sqlglot.parse_one(tree.to_sql("sqlserver"), "tsql").find_all(exp.Case))) <= 10
    assert [y for (y,) in con.execute(f"SELECT {tree.to_sql('sqlite')} FROM t")] == list(frame.y)


def test_a_select_a_view_and_a_dbt_model_give_the_same_rows(hostile):
    frame, tree = hostile
    con = duckdb.connect()
    con.execute("CREATE SCHEMA s; CREATE TABLE s.t AS FROM frame")
    con.execute(tree.to_sql(form="view", source="s.t"))
    dbt = jinja2.Template(tree.to_sql(form="dbt", source="t"), undefined=jinja2.StrictUndefined)

    for query in (tree.to_sql(form="select", source="s.t"), "FROM s.t_scored", dbt.render(ref="s.{}".format)):
        assert list(con.sql(query).df().prediction) == list(frame.y)


def test_rules_in_every_format(hostile, cli):
    _, tree = hostile
    tree.save("m.json")
    rules = tree.rules()
    rows = list(csv.DictReader(io.StringIO(cli("rules", "m.json", "--format", "csv").out)))
    markdown = cli("rules", "m.json", "--format", "markdown").out

    assert [row["where"] for row in rows] == [rule.where for rule in rules]
    assert sorted(row["prediction"] for row in rows) == sorted(
        "'" * (text == "=1+1") + text for text in HOSTILE
    )
    assert [r["probabilities"] for r in json.loads(cli("rules", "m.json", "--format", "json").out)] == [
        r.probabilities for r in rules
    ]
    assert {line.replace("\\\\", "").replace("\\|", "").count("|") for line in markdown.splitlines()} == {7}
    assert "<b>" not in markdown.replace("\\<", "")


def test_pictures_keep_text_as_text(hostile):
    _, tree = hostile
    picture = ET.fromstring(tree.to_svg())

    assert {element.tag.partition("}")[2] for element in picture.iter()} == {
        "svg",
        "g",
        "rect",
        "text",
        "path",
        "title",
    }
    assert set(HOSTILE) <= {element.text for element in picture.iter()}
    assert not set("<{&`") & set(tree.to_mermaid().replace("<br>", ""))
    assert tree.to_graphviz().count(" -> ") == tree.to_mermaid().count(" -->") == len(tree.nodes) - 1


def test_a_notebook_shows_the_top_of_a_large_tree():
    tree = sqltree.fit(mixed_table(0, 5000), "y", prune=None)

    assert tree._repr_svg_().count("<g ") < 80 < tree.to_svg().count("<g ") == len(tree.nodes)


def test_names_keep_to_what_an_engine_documents():
    tree = fit_tiny(tiny(x=[1, 2], y=["0.5", "a (b)"]))
    view = tree.to_sql("sqlserver", form="view", source="db.dbo.t")

    assert "`probability_0U+002E5`" in tree.to_sql("bigquery", form="select", source="t")
    assert view.startswith("CREATE VIEW [dbo].[t_scored]")
    assert "FROM [db].[dbo].[t]" in view
