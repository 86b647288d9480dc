"""Copying a DuckDB table into each engine, by the driver's own means and never by sqltree's literals."""

import math
import sqlite3

import pyarrow as pa

from tests.generated import quoted


def portable(con, table):
    """As Arrow, with enums and UUIDs as text, and the rows numbered."""
    relation = con.sql(f"FROM {table}")
    columns = [
        f"CAST({quoted(name)} AS VARCHAR) AS {quoted(name)}" if type_.id in ("enum", "uuid") else quoted(name)
        for name, type_ in zip(relation.columns, relation.types, strict=True)
    ]
    return con.sql(f"SELECT rowid AS row_number, {', '.join(columns)} FROM {table}").to_arrow_table()


def declared(rows, quote, types):
    def type_of(type_):
        if pa.types.is_decimal(type_):
            return f"DECIMAL({type_.precision}, {type_.scale})"
        name = (
            "timestamptz"
            if getattr(type_, "tz", None)
            else str(type_).partition("[")[0].removeprefix("large_")
        )
        return types.get(name, "BIGINT")

    return ", ".join(
        f"{quote}{f.name.replace(quote, quote * 2)}{quote} {type_of(f.type)}" for f in rows.schema
    )


def records(rows):
    return [tuple(row.values()) for row in rows.to_pylist()]


TYPES = {"double": "DOUBLE PRECISION", "float": "REAL", "string": "TEXT", "bool": "BOOLEAN", "date32": "DATE"}
TYPES |= {"time64": "TIME(6)", "timestamp": "TIMESTAMP", "timestamptz": "TIMESTAMPTZ", "duration": "INTERVAL"}


def into_postgres(connection, name, rows):
    connection.execute(f"DROP TABLE IF EXISTS {name}; CREATE TABLE {name} ({declared(rows, chr(34), TYPES)})")
    with connection.cursor().copy(f"COPY {name} FROM STDIN") as copy:
        for row in records(rows):
            copy.write_row(row)
    return lambda sql: connection.execute(sql).fetchall()


def into_sqlite(_, name, rows):
    connection = sqlite3.connect(":memory:")
    types = dict.fromkeys(TYPES, "TEXT") | {
        "double": "REAL",
        "float": "REAL",
        "bool": "INTEGER",
        "string": "TEXT COLLATE NOCASE",
    }
    connection.execute(f"CREATE TABLE {name} ({declared(rows, chr(34), types)})")
    stored = [
        [v.isoformat() if hasattr(v, "isoformat") else float(v) if hasattr(v, "quantize") else v for v in row]
        for row in records(rows)
    ]
    connection.executemany(f"INSERT INTO {name} VALUES ({', '.join('?' * rows.num_columns)})", stored)
    return lambda sql: connection.execute(sql).fetchall()


def into_mariadb(connection, name, rows):
    """It has no NaN or infinity, so those become NULL."""
    types = TYPES | {"float": "FLOAT", "timestamp": "DATETIME(6)", "timestamptz": "DATETIME(6)"}

    def run(sql):
        with connection.cursor() as cursor:
            cursor.execute(sql)
            return list(cursor.fetchall())

    run("SET time_zone = '+00:00'")
    run(f"CREATE OR REPLACE TABLE {name} ({declared(rows, '`', types)})")
    stored = [
        [None if isinstance(v, float) and not math.isfinite(v) else v for v in row] for row in records(rows)
    ]
    connection.cursor().executemany(
        f"INSERT INTO {name} VALUES ({', '.join(['%s'] * rows.num_columns)})", stored
    )
    return run


def into_spark(session, name, rows):
    naive = [pa.types.is_timestamp(field.type) and not field.type.tz for field in rows.schema]
    session.conf.set("spark.sql.timestampType", "TIMESTAMP_NTZ" if any(naive) else "TIMESTAMP_LTZ")
    session.createDataFrame(rows).createOrReplaceTempView(name)
    session.conf.unset("spark.sql.timestampType")
    return lambda sql: list(map(tuple, session.sql(sql).collect()))


def into_clickhouse(folder, name, rows):
    import chdb
    import pyarrow.parquet as pq

    pq.write_table(rows, folder / f"{name}.parquet")

    def run(sql):
        table = f"WITH {name} AS (SELECT * FROM file('{folder}/{name}.parquet'))"
        return records(chdb.query(f"{table} {sql}", "ArrowTable"))

    return run
