"""One engine's spelling of names and values, and the templates rendered with it."""

import math
import re
from functools import cached_property
from types import SimpleNamespace
from typing import Any, ClassVar

import jinja2

from sqltree.errors import SqlTreeError
from sqltree.model.columns import Column, Kind, Stored


class Dialect:
    """Names and values reach SQL only through `identifier`, `string`, `double` and `literal`.

    This is the standard's spelling. What is not a name or a value is in sql_templates/dialects/.
    """

    name: ClassVar[str]
    quotes: ClassVar[str] = '""'
    max_case_depth: ClassVar[int] = 60
    time_digits: ClassVar[int] = 6  # after the second
    may_be_infinite: ClassVar[tuple[Kind, ...]] = (Kind.FLOAT,)  # or NaN
    time_literals: ClassVar[dict[Kind, str]] = {
        Kind.DATE: "DATE {}",
        Kind.TIME: "TIME {}",
        Kind.TIMESTAMP: "TIMESTAMP {}",
        Kind.TIMESTAMPTZ: "TIMESTAMPTZ {}",
    }
    # Added to both sides of a comparison of text, where the engine would ignore trailing spaces.
    text_ending: ClassVar[str] = ""
    # What a column that we name may not hold. Several engines refuse an emoji or a last space.
    not_in_names: ClassVar[str] = r"[^ -\uffff]| $"
    view_name_parts: ClassVar[int | None] = None  # the most that a view's name may have

    def identifier(self, name: str) -> str:
        opening, closing = self.quotes[0], self.quotes[1]
        return opening + self._without_nul(name).replace(closing, closing * 2) + closing

    def column_name(self, text: str) -> str:
        """With each character that the engine refuses written as its code point."""
        return re.sub(self.not_in_names, lambda match: f"U+{ord(match[0]):04X}", text)

    def string(self, text: str) -> str:
        return "'" + self._without_nul(text).replace("'", "''") + "'"

    def double(self, value: float) -> str:
        if not math.isfinite(value):
            return str(self.fragments.double(self.string(repr(float(value)).replace("inf", "Infinity"))))
        # Without an exponent the literal is a DECIMAL, and a FLOAT column might compare in 4 bytes.
        text = repr(float(value))
        return text if "e" in text else text + "e0"

    def typed_double(self, value: float) -> str:
        """For arithmetic between literals, which an engine may otherwise do in slow decimals."""
        return str(self.fragments.as_double(self.double(value)))

    def decimal(self, text: str, scale: int) -> str:
        # A bare literal this long would be read as a double.
        return f"CAST({self.string(text)} AS DECIMAL(38, {scale}))" if len(text) > 38 else text

    def moment(self, ticks: int, column: Column) -> str:
        """A date or time. It is rounded down to what the engine holds, which keeps `<=` exact."""
        self._check_has(column)
        ticks -= ticks % 10 ** max(column.scale - self.time_digits, 0)
        return self.time_literals[column.kind].format(self.string(column.spell(ticks)))

    def literal(self, value: Stored, column: Column) -> str:
        """A stored value as a literal of its column's own type."""
        match column.kind:
            case Kind.FLOAT:
                return self.double(float(value))
            case Kind.TEXT:
                return self.string(str(value))
            case Kind.BOOLEAN:
                return str(self.fragments.boolean(value))
            case Kind.INTEGER:
                return column.spell(value)
            case Kind.DECIMAL:
                return self.decimal(column.spell(value), column.scale)
        return self.moment(int(value), column)

    def operand(self, value: Stored, column: Column) -> str:
        """The same, to compare with what the fragment `comparable` makes of the column."""
        return self.literal(f"{value}{self.text_ending}" if column.kind is Kind.TEXT else value, column)

    def render(self, template: str, /, **context: Any) -> str:
        return self._templates.get_template(template).render(context).strip()

    def macros(self, template: str) -> Any:
        """A template's macros, as functions that return SQL."""
        return self._templates.get_template(template).module

    @property
    def fragments(self) -> Any:
        """What templates see as `db`."""
        return self._templates.globals["db"]

    def _check_has(self, column: Column) -> None:
        if column.kind not in self.time_literals:
            raise SqlTreeError(
                f"Column {column.name!r} holds {column.kind} values, which cannot be written for "
                f"{self.name}. Fit on a number derived from it, such as its seconds."
            )

    def _without_nul(self, text: str) -> str:
        if "\0" in text:
            raise SqlTreeError(f"{text!r} holds a NUL character, which cannot be written for {self.name}.")
        return text

    @cached_property
    def _templates(self) -> jinja2.Environment:
        templates = jinja2.Environment(
            loader=jinja2.PackageLoader("sql_templates", "."),
            undefined=jinja2.StrictUndefined,
            trim_blocks=True,
            lstrip_blocks=True,
            auto_reload=False,
        )
        spellings = ("identifier", "string", "double", "typed_double", "literal", "operand")
        templates.filters.update({name: getattr(self, name) for name in spellings})
        templates.globals["db"] = db = SimpleNamespace(may_be_infinite=self.may_be_infinite)
        for name in ("standard", self.name):
            module = templates.get_template(f"dialects/{name}.sql").module
            vars(db).update({key: value for key, value in vars(module).items() if not key.startswith("_")})
        return templates
