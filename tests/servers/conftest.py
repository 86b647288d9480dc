"""Each server is started once, on a private socket or on loopback, and stopped at the end."""

import glob
import os
import shutil
import subprocess
import tempfile
import time
from pathlib import Path

import psycopg
import pymysql
import pytest


@pytest.fixture(scope="session")
def postgres_url():
    programs = Path(max(glob.glob("/usr/lib/postgresql/*/bin/initdb"))).parent
    user = "postgres" if os.geteuid() == 0 else None
    with tempfile.TemporaryDirectory() as folder:
        if user:
            shutil.chown(folder, user)

        def run(program, *arguments):
            subprocess.run(
                [programs / program, "-D", f"{folder}/data", *arguments],
                user=user,
                cwd=folder,
                check=True,
                stdout=subprocess.DEVNULL,
            )

        run("initdb", "-U", "owner", "-E", "UTF8", "--locale=C.UTF-8", "--no-sync", "--auth=reject")
        Path(folder, "data/pg_hba.conf").write_text("local all owner trust\nlocal all all scram-sha-256\n")
        run(
            "pg_ctl",
            "-w",
            "-l",
            f"{folder}/log",
            "-o",
            f"-k {folder} -c listen_addresses= -c fsync=off",
            "start",
        )
        yield f"postgresql://owner@/postgres?host={folder}"
        run("pg_ctl", "-m", "immediate", "stop")


@pytest.fixture
def postgres(postgres_url):
    with psycopg.connect(postgres_url, autocommit=True) as connection:
        connection.execute("DROP SCHEMA public CASCADE; CREATE SCHEMA public")
        yield connection


@pytest.fixture(scope="session")
def mariadb():
    with tempfile.TemporaryDirectory() as folder:
        options = [
            "--no-defaults",
            f"--datadir={folder}/data",
            f"--tmpdir={folder}",
            *["--user=root"] * (os.geteuid() == 0),
        ]
        subprocess.run(["mariadb-install-db", *options, "--skip-test-db"], check=True, capture_output=True)
        program = shutil.which("mariadbd", path=f"{os.environ['PATH']}:/usr/sbin")
        command = [program, *options, f"--socket={folder}/socket", "--skip-networking", "--skip-grant-tables"]
        with subprocess.Popen(command, stderr=subprocess.DEVNULL) as server:
            while not os.path.exists(f"{folder}/socket") and server.poll() is None:
                time.sleep(0.1)
            connection = pymysql.connect(unix_socket=f"{folder}/socket", autocommit=True, charset="utf8mb4")
            connection.query("CREATE DATABASE tests CHARACTER SET utf8mb4")
            connection.select_db("tests")
            yield connection
            server.kill()


def spark_builder(folder):
    from pyspark.sql import SparkSession

    os.environ["SPARK_LOCAL_IP"] = "127.0.0.1"
    settings = {
        "ui.enabled": "false",
        "ui.showConsoleProgress": "false",
        "sql.warehouse.dir": str(folder),
        "driver.memory": "3g",
    }
    return SparkSession.builder.config(map={f"spark.{name}": value for name, value in settings.items()})


@pytest.fixture(scope="session")
def spark(tmp_path_factory):
    session = spark_builder(tmp_path_factory.mktemp("spark")).master("local[2]").getOrCreate()
    session.sparkContext.setLogLevel("OFF")
    session.conf.set("spark.sql.session.timeZone", "Asia/Tokyo")
    yield session
    session.stop()


@pytest.hookimpl(tryfirst=True)
def pytest_collection_modifyitems(items):
    """One process runs all that needs Spark, so that only one starts it."""
    for item in items:
        if "spark" in item.nodeid:
            item.add_marker(pytest.mark.xdist_group("spark"))
