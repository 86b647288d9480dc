"""What a fit asks of the database, by level: queries, values fetched, and the working table's size.

python3 run.py python benchmarks/traffic.py
"""

import duckdb
from common import GAPPY, database

import sqltree
from sqltree.engines.duckdb import DuckDB

FITS = {
    "QUEST": ("benchmark", {}),
    "CART, 255 bins": ("benchmark", {"max_bins": 255}),
    "CART, exact": ("benchmark", {"method": "cart"}),
    "C4.5": ("benchmark", {"method": "c45"}),
    "C4.5, 10% NULL": ("gappy", {"method": "c45"}),
}
levels = []  # queries, values, stored rows


def counting(fetch):
    def counted(engine, template, *hint, **context):
        result = fetch(engine, template, *hint, **context)
        if template.startswith(("queries/", "training/move", "training/divide", "training/partitions")):
            levels[-1][0] += 1
            levels[-1][1] += sum(map(len, result))
        return result

    return counted


def measure(con, table, options):
    def step(text):
        if text.startswith("Depth"):
            [(name,)] = con.execute("SELECT table_name FROM duckdb_tables() WHERE temporary").fetchall()
            if not text.startswith("Depth 1:"):
                levels.append([0, 0, 0])
            levels[-1][2] = len(con.table(name))

    levels[:] = [[0, 0, 0]]
    sqltree.fit(table, "y", con=con, max_depth=8, prune=None, progress=step, **options)
    queries, values, stored = zip(*levels, strict=True)
    return f"{min(queries)} to {max(queries)} | {values[0]:,} | {values[-1]:,} | {stored[-1] / stored[0]:.2f}"


if __name__ == "__main__":
    DuckDB.arrays, DuckDB.records = counting(DuckDB.arrays), counting(DuckDB.records)
    print("| | queries a level | values, level 1 | level 8 | × stored rows |\n|---|--:|--:|--:|--:|")
    with database(gappy=GAPPY) as path, duckdb.connect(path) as con:
        con.execute("SET enable_progress_bar = false")
        for name, fit in FITS.items():
            print(f"| {name} | {measure(con, *fit)} |", flush=True)
