"""The default fit on a large table, beside the fastest way of exporting it, with accuracy on new rows.

python3 run.py python benchmarks/default_fit.py duckdb|parquet|spark|postgresql://... [MILLIONS] [TABLE ...]

A TABLE is standard or skewed. On PostgreSQL it makes and drops sqltree_benchmark.
"""

import io
import os
import sys
import tempfile
from functools import partial

import duckdb
import lightgbm
import pandas as pd
from common import create_table, race
from processes import run

import sqltree

N_NEW_ROWS, N_SAMPLED = 1_000_000, 666_667
TIMED_FIT = "import sqltree, sys; sqltree.fit(sys.argv[1], 'y').save(sys.argv[2])"


def with_categories(frame):
    return frame.astype(dict.fromkeys(frame.select_dtypes(exclude="number"), "category"))


def to_frame(rows):
    return rows.to_arrow_table().to_pandas(strings_to_categorical=True)


def lightgbm_tree(frame, new_rows):
    """Its best 256 leaves, at any depth."""
    y, settings = frame.pop("y").to_numpy(), {"objective": "binary", "num_leaves": 256, "learning_rate": 1}
    model = lightgbm.train(settings | {"verbose": -1}, lightgbm.Dataset(frame, y), 1)
    return lambda: f"{((model.predict(new_rows.drop(columns='y')) > 0.5) == new_rows.y).mean():.4f}"


def described(tree, new_rows):
    return f"{(tree.predict(new_rows) == new_rows.y).mean():.4f}, {tree.n_leaves:,} leaves"


def ours(source, con, new_rows, **options):
    return partial(described, sqltree.fit(source, "y", con=con, **options), new_rows)


def on_duckdb(title, duck, n_rows, new_rows, folder):
    sample = f"FROM benchmark USING SAMPLE {100 * N_SAMPLED / n_rows} PERCENT (bernoulli)"
    runners = {
        "LightGBM": lambda: lightgbm_tree(to_frame(duck.table("benchmark")), new_rows),
        "LightGBM on a sample": lambda: lightgbm_tree(to_frame(duck.sql(sample)), new_rows),
        "sqltree": partial(ours, "benchmark", duck, new_rows),
        "sqltree, sample=None": partial(ours, "benchmark", duck, new_rows, sample=None),
    }
    race(title, runners, ["LightGBM"], repeats=2, longest_repeated=20, described="accuracy on new rows")


def on_parquet(title, duck, n_rows, new_rows, folder):
    """As a whole process, for its peak memory."""

    def fit():
        peak = run("-c", TIMED_FIT, f"{folder}/t.parquet", f"{folder}/model.json")
        return lambda: f"{described(sqltree.load(f'{folder}/model.json'), new_rows)}, {peak()}"

    duck.execute(f"COPY benchmark TO '{folder}/t.parquet'")
    race(title, {"sqltree": fit}, [], repeats=1, described="accuracy on new rows")


def on_postgres(url, title, duck, n_rows, new_rows, folder):
    import psycopg

    def copied(sampling=""):
        text, query = io.BytesIO(), f"SELECT * FROM sqltree_benchmark {sampling}"
        with con.cursor().copy(f"COPY ({query}) TO STDOUT (FORMAT CSV, HEADER)") as rows:
            text.writelines(rows)
        text.seek(0)
        return lightgbm_tree(with_categories(pd.read_csv(text, engine="pyarrow")), new_rows)

    duck.execute(f"COPY benchmark TO '{folder}/t.csv' (HEADER false)")
    described_columns = duck.sql("DESCRIBE benchmark").fetchall()
    columns = [f"{name} {type_.replace('DOUBLE', 'FLOAT8')}" for name, type_, *_ in described_columns]
    with psycopg.connect(url, autocommit=True) as con, open(f"{folder}/t.csv", "rb") as file:
        with con.transaction():
            con.execute(f"CREATE UNLOGGED TABLE sqltree_benchmark ({', '.join(columns)})")
            with con.cursor().copy("COPY sqltree_benchmark FROM STDIN (FORMAT CSV, FREEZE)") as rows:
                while block := file.read(2**20):
                    rows.write(block)
        try:
            con.execute("ANALYZE sqltree_benchmark")
            runners = {
                "LightGBM": copied,
                "LightGBM on a sample": partial(
                    copied, f"TABLESAMPLE BERNOULLI ({100 * N_SAMPLED / n_rows})"
                ),
                "sqltree": partial(ours, "sqltree_benchmark", con, new_rows),
            }
            race(title, runners, ["LightGBM"], repeats=1, described="accuracy on new rows")
        finally:
            con.execute("DROP TABLE sqltree_benchmark")


def on_spark(title, duck, n_rows, new_rows, folder):
    from pyspark.ml import Pipeline
    from pyspark.ml.classification import DecisionTreeClassifier
    from pyspark.ml.feature import StringIndexer, VectorAssembler
    from pyspark.sql import SparkSession

    def mllib(rows):
        """With the default fit's depth and leaf size. It takes no NULL, so numbers get -1."""
        texts = [name for name, type_ in rows.dtypes if type_ == "string"]
        numbers, codes = [c for c in rows.columns if c not in (*texts, "y")], [f"{c}_code" for c in texts]
        stages = [
            StringIndexer(inputCols=texts, outputCols=codes, handleInvalid="keep"),
            VectorAssembler(inputCols=numbers + codes, outputCol="features"),
            DecisionTreeClassifier(labelCol="y", maxDepth=12, maxBins=255, minWeightFractionPerNode=0.0005),
        ]
        scored = Pipeline(stages=stages).fit(rows.fillna(-1)).transform(new_table.fillna(-1))
        return lambda: f"{scored.where('prediction = y').count() / N_NEW_ROWS:.4f}"

    os.environ["SPARK_LOCAL_IP"] = "127.0.0.1"
    settings = {"spark.driver.memory": "8g", "spark.ui.showConsoleProgress": "false"}
    spark = SparkSession.builder.master("local[*]").config(map=settings).getOrCreate()
    spark.sparkContext.setLogLevel("ERROR")
    duck.execute(f"COPY benchmark TO '{folder}/t.parquet'; COPY new_rows TO '{folder}/new.parquet'")
    table, new_table = (spark.read.parquet(f"{folder}/{name}.parquet") for name in ("t", "new"))
    mllib(table.limit(2_000))
    sqltree.fit(table.limit(2_000), "y", max_depth=2, prune=None)
    runners = {
        "MLlib": partial(mllib, table),
        "MLlib on a sample": partial(mllib, table.sample(N_SAMPLED / n_rows, seed=0)),
        "sqltree": partial(ours, table, spark, new_rows),
    }
    race(title, runners, ["MLlib"], repeats=1, described="accuracy on new rows")


def main(engine, millions=None, *tables):
    usual = {"duckdb": (on_duckdb, 20), "parquet": (on_parquet, 100), "spark": (on_spark, 10)}
    compare, usual_millions = usual.get(engine, (partial(on_postgres, engine), 5))
    n_rows = round(float(millions or usual_millions) * 1e6)
    for table in tables or ("standard", "skewed"):
        with tempfile.TemporaryDirectory() as folder, duckdb.connect(f"{folder}/t.duckdb") as duck:
            duck.execute("SET enable_progress_bar = false")
            create_table(duck, table, range(-N_NEW_ROWS, 0), "new_rows")
            # Only DuckDB's own fit needs the rows stored there.
            create_table(duck, table, range(n_rows), kind="TABLE" if engine == "duckdb" else "TEMP VIEW")
            compare(f"{table}, {n_rows:,} rows", duck, n_rows, to_frame(duck.table("new_rows")), folder)


if __name__ == "__main__":
    main(*sys.argv[1:])
