"""From DuckDB's types to ours."""

from typing import Any

from sqltree.model.columns import Column, Kind

_INTEGERS = ("tinyint", "smallint", "integer", "bigint", "hugeint")
_KINDS_AND_SCALES = {
    **{sign + name: (Kind.INTEGER, 0) for name in _INTEGERS for sign in ("", "u")},
    **dict.fromkeys(["float", "double"], (Kind.FLOAT, 0)),
    **dict.fromkeys(["varchar", "enum", "uuid", "null"], (Kind.TEXT, 0)),
    **dict.fromkeys(["timestamp", "timestamp_s", "timestamp_ms"], (Kind.TIMESTAMP, 6)),
    "timestamp_ns": (Kind.TIMESTAMP, 9),
    "timestamp with time zone": (Kind.TIMESTAMPTZ, 6),
    "date": (Kind.DATE, 0),
    "time": (Kind.TIME, 6),
    "time_ns": (Kind.TIME, 9),
    "interval": (Kind.DURATION, 6),
    "boolean": (Kind.BOOLEAN, 0),
}


def typed_column(name: str, type_: Any) -> Column | None:
    if type_.id == "decimal":
        return Column(name, Kind.DECIMAL, dict(type_.children)["scale"])
    if type_.id not in _KINDS_AND_SCALES or str(type_) == "JSON":
        return None
    return Column(name, *_KINDS_AND_SCALES[type_.id])
