"""A column as the model knows it, and the stored form of its values.

Every value has a stored form that JSON holds exactly: text, a boolean, a double, or a whole
number of ticks. A tick is the type's smallest step: 1 for integers, 10^-scale for decimals, a day
since 1970 for dates, and 10^-scale seconds for durations and for times, since 1970 or since midnight.
"""

import datetime as dt
from decimal import Decimal
from enum import StrEnum
from typing import Annotated, Literal

import numpy as np
from msgspec import Meta, Struct

Stored = bool | int | float | str


def plain(text: str) -> str:
    """Text that cannot move a terminal's cursor or be mistaken for nothing."""
    return text if text and text.isprintable() and text == text.strip() else repr(text)


class Kind(StrEnum):
    FLOAT = "float"
    INTEGER = "integer"
    DECIMAL = "decimal"
    DATE = "date"
    TIME = "time"
    TIMESTAMP = "timestamp"
    TIMESTAMPTZ = "timestamptz"
    DURATION = "duration"
    BOOLEAN = "boolean"
    TEXT = "text"

    @property
    def is_number(self) -> bool:
        return self in (Kind.FLOAT, Kind.INTEGER, Kind.DECIMAL)

    @property
    def is_ordered(self) -> bool:
        return self not in (Kind.BOOLEAN, Kind.TEXT)

    @property
    def stored_as(self) -> type[Stored]:
        return {Kind.FLOAT: float, Kind.BOOLEAN: bool, Kind.TEXT: str}.get(self, int)


class Column(Struct, frozen=True, cache_hash=True, omit_defaults=True, forbid_unknown_fields=True):
    name: str
    kind: Kind
    scale: Annotated[int, Meta(ge=0, le=38)] = 0
    levels: tuple[Stored, ...] = ()  # the categories, sorted, or in rank order if ordinal
    collated: bool = False  # the database would equate 'a' with 'A' or 'á'; the model does not
    # Where spaces mean nothing: after a char(n), or around the cells of a file, which may then be empty.
    padding: Literal["none", "after", "around"] = "none"

    def spell(self, value: Stored) -> str:
        """The exact value as people write it."""
        match self.kind:
            case Kind.TEXT:
                return str(value)
            case Kind.BOOLEAN:
                return "true" if value else "false"
            case Kind.FLOAT | Kind.INTEGER:
                return repr(value)
            case Kind.DECIMAL:
                return format(Decimal(f"{value}e-{self.scale}"), "f")
            case Kind.DATE:
                return str(np.datetime64(int(value), "D"))
            case Kind.DURATION:
                days, rest = divmod(abs(int(value)), 86_400 * 10**self.scale)
                parts = [f"{days} {'day' if days == 1 else 'days'}"] if days else []
                parts += [Column(self.name, Kind.TIME, self.scale).spell(rest)] if rest or not days else []
                return " ".join(f"-{part}" if int(value) < 0 else part for part in parts)
        seconds, fraction = divmod(int(value), 10**self.scale)
        decimals = f".{fraction:0{self.scale}}".rstrip(".0") if fraction else ""
        if self.kind is Kind.TIME:
            return f"{seconds // 3600:02}:{seconds // 60 % 60:02}:{seconds % 60:02}{decimals}"
        zone = "+00:00" if self.kind is Kind.TIMESTAMPTZ else ""
        return str(np.datetime64(seconds, "s")).replace("T", " ") + decimals + zone

    def shown(self, value: Stored) -> str:
        return plain(self.spell(value))

    def native(self, value: Stored) -> object:
        """The value as the Python object that a database driver would return."""
        match self.kind:
            case Kind.DECIMAL:
                return Decimal(self.spell(value))
            case Kind.DATE:
                return dt.date.fromisoformat(self.spell(value))
            case Kind.TIME:
                return dt.time.fromisoformat(self.spell(value))
            case Kind.TIMESTAMP | Kind.TIMESTAMPTZ:
                return dt.datetime.fromisoformat(self.spell(value))
            case Kind.DURATION:
                return dt.timedelta(microseconds=int(value))
        return value
