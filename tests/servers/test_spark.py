import datetime as dt
import os
import signal
import socket
import subprocess
import sys
import threading
import time
from decimal import Decimal

import pandas as pd
import pyarrow as pa
import pytest

import sqltree
from tests.helpers import ROOT, chain_table, mixed_table, tiny
from tests.servers.conftest import spark_builder
from tests.servers.test_training import assert_same

FRAME = mixed_table(0, 500)
SHALLOW = {"max_depth": 2, "prune": None}


@pytest.fixture
def table(spark):
    spark.createDataFrame(pa.table(FRAME)).write.saveAsTable("stored", mode="overwrite")
    return "stored"


def state(spark):
    cached = spark.sparkContext._jsc.getPersistentRDDs().size()
    return [table.name for table in spark.catalog.listTables()], spark.conf.getAll, cached


def test_one_snapshot_that_is_released(spark, table):
    before = state(spark)
    tree = sqltree.fit(
        table,
        "y",
        con=spark,
        progress=lambda _: spark.sql(f"INSERT INTO {table} SELECT * FROM {table} LIMIT 9"),
        **SHALLOW,
    )

    assert_same(tree, sqltree.fit(FRAME, "y", **SHALLOW))
    assert state(spark) == before


def test_ctrl_c_cancels_the_job(spark):
    def interrupt(thread):
        while not set(jobs()) - earlier:
            time.sleep(0.1)
        signal.pthread_kill(thread, signal.SIGINT)

    jobs = spark.sparkContext.statusTracker().getActiveJobsIds
    before, earlier = state(spark), set(jobs())
    threading.Thread(target=interrupt, args=[threading.get_ident()], daemon=True).start()
    with pytest.raises(KeyboardInterrupt):
        sqltree.fit("SELECT id AS a, id % 2 AS y FROM range(20000000000) WHERE hash(id) = 0", "y", con=spark)

    assert spark.range(3).count() == 3  # which needs a free core
    assert state(spark) == before


def test_a_deep_tree_from_a_data_frame(spark):
    frame, options = chain_table(16), {"method": "cart", "max_bins": 4, "prune": None}
    tree = sqltree.fit(spark.createDataFrame(pa.table(frame)), "y", **options)

    assert tree.depth == 16
    assert_same(tree, sqltree.fit(frame, "y", **options))


def test_install_and_score(spark, table):
    tree = sqltree.fit(FRAME, "y", **SHALLOW)
    sqltree.install(tree, "m", con=spark, source=table)
    for _ in range(2):
        sqltree.score(tree, table, "scores", con=spark, replace=True)

    for name in ("m_scored", "scores"):
        assert [row.leaf for row in spark.sql(f"SELECT leaf FROM {name} ORDER BY a").collect()] == list(
            tree.apply(FRAME.sort_values("a"))
        )
    assert sqltree.load("m", con=spark).model == tree.model
    sqltree.install(tree, "m", con=spark, source=table, replace=True)
    for source in ("scores", "SELECT * FROM scores WHERE a > 0"):
        with pytest.raises(sqltree.SqlTreeError, match="the source reads it"):
            sqltree.score(tree, source, "scores", con=spark, keep="a", replace=True)


def test_every_value_passes_through(spark, tmp_path):
    tree = sqltree.fit(tiny(x=[1, 2], y="ab"), "y", prune=None)
    values = {
        "CAST('4000000000000000001.5' AS DECIMAL(38, 1))": Decimal("4000000000000000001.5"),
        "9223372036854775807": 2**63 - 1,
        "X'00FF'": "00FF",
        "array('a, b', NULL)": '["a, b",null]',
        "TIMESTAMP_NTZ '2024-01-01 00:00:00.000001'": dt.datetime(2024, 1, 1, microsecond=1),
    }
    columns = ", ".join(f"{value} AS v{i}" for i, value in enumerate(values))
    sqltree.score(tree, f"SELECT {columns}, 1 AS x", tmp_path / "s.parquet", con=spark)

    assert list(pd.read_parquet(tmp_path / "s.parquet").iloc[0, : len(values)]) == list(values.values())


def test_two_executors_and_spark_connect(tmp_path):
    """In a process of its own, since a JVM has one Spark context."""
    import pyspark

    environment = os.environ | {
        "SPARK_HOME": pyspark.__path__[0],
        "SPARK_SCALA_VERSION": "2.13",
        "PYTHONPATH": str(ROOT),
    }
    command = [sys.executable, "-c", f"from {__name__} import on_a_cluster; on_a_cluster({str(tmp_path)!r})"]
    result = subprocess.run(
        command, env=environment, cwd=tmp_path, capture_output=True, text=True, timeout=400
    )

    assert result.returncode == 0, result.stderr[-3000:]


def on_a_cluster(folder):
    with socket.create_server(("127.0.0.1", 0)) as probe:
        port = probe.getsockname()[1]
    url, expected = f"sc://127.0.0.1:{port}", sqltree.fit(FRAME, "y", **SHALLOW)
    with pytest.raises(sqltree.SqlTreeError, match="Spark"):
        sqltree.fit("stored", "y", con=url)
    settings = {"spark.connect.grpc.binding.address": "127.0.0.1", "spark.connect.grpc.binding.port": port}
    settings["spark.plugins"] = "org.apache.spark.sql.connect.SparkConnectPlugin"
    spark = spark_builder(folder).config(map=settings).master("local-cluster[2,1,1024]").getOrCreate()
    spark.createDataFrame(pa.table(FRAME)).repartition(4).write.saveAsTable("stored")

    assert_same(sqltree.fit("stored", "y", con=spark, **SHALLOW), expected)
    assert spark.sparkContext._jsc.sc().getExecutorMemoryStatus().size() == 3  # with the driver
    assert_same(sqltree.fit("stored", "y", con=url, **SHALLOW), expected)
    spark.stop()
