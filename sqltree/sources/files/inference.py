"""What a column of text holds: numbers, dates or times in some format, or just text.

Nothing is guessed: a column that could be read in two ways stays text, with a warning that stops whoever
would use it. DuckDB's sniffer would take 01/02/2024 for February, 1.234 for a fraction and 0x10 for 16.
"""

from collections.abc import Mapping, Sequence
from typing import NamedTuple

from sqltree.engines.engine import Engine, ParseWarning
from sqltree.model.columns import Kind
from sqltree.sources.files.cells import Field, any_cell
from sqltree.sources.files.options import File

# Macros of files/formats.sql. Of those that read a whole column, the first is taken.
_DATES = ("zoned", "ymd", "dmy", "mdy", "month_name")
_FORMATS = ("point", "comma", "boolean", "season", *_DATES, "time", "with_unit", "duration", "datelike")
_TYPES = {"boolean": "BOOLEAN", "zoned": "TIMESTAMPTZ", "time": "TIME", "duration": "INTERVAL"}
_KINDS = {Kind.FLOAT: "DOUBLE", Kind.DECIMAL: "DOUBLE", Kind.INTEGER: "BIGINT", Kind.DURATION: "INTERVAL"}
_SUSPECT_SHARE, _GRAVE_SHARE = 0.5, 0.9  # of the values, that fit one format
_STRAY_WORDS = 3
_MAY_BE_CLASSES = ("none", "nil", "missing", "-", "--", "?", ".")
_MOST_CATEGORIES = 10  # that may be numbers beside a word, such as 1, 2, 3 and "4+"
_FIRST_DOUBTFUL_YEAR = 2040  # of two digits: it may as well be a year of birth
_IN_PYTHON = "(in Python, sqltree.File)"
_OR_CATEGORICAL = "if the values are categories, name the column in --categorical."


class Conversion(NamedTuple):
    format: str = "as_is"
    type: str = "VARCHAR"
    warning: ParseWarning | None = None
    is_sure: bool = False  # plain numbers, whose type no more numbers of that type could change


class _Profile(NamedTuple):  # see files/profile.sql
    n_values: int = 0
    is_plain: bool = False
    has_fraction: bool = False
    has_decimal_point: bool = False  # unlike the point in 1.234, which may part thousands
    leading_zero: str | None = None
    longest: int = 0
    na_word: str | None = None
    may_have_format: bool = False


class _Match(NamedTuple):  # see files/match.sql
    n_read: int
    n_distinct: int
    n_distinct_misfits: int
    example: str
    misfit: str
    has_fraction: bool
    has_time: bool
    latest_short_year: int | None


def infer_types(
    engine: Engine, table: str, fields: Sequence[Field], file: File, numbers: Mapping[str, str]
) -> dict[str, Conversion]:
    """By key. `numbers` has the types of the columns that are cast already."""
    conversions = {field.key: Conversion(type=numbers.get(field.key, "VARCHAR")) for field in fields}
    unknown = {field.key: field for field in fields if not field.is_text and field.key not in numbers}
    if not unknown:
        return conversions
    values = engine.scratch("files/values.sql", table=table, keys=unknown)
    profiles = {key: _Profile(*row) for key, *row in engine.records("files/profile.sql", values=values)}
    odd = [key for key, profile in profiles.items() if profile.may_have_format and not profile.is_plain]
    matches = _match_formats(engine, values, odd) if odd else {}
    engine.drop(values)

    # The user's word settles a column that could be read in two ways, and else the other columns do.
    shown = {formats[0] for formats in map(_fitting, matches.values()) if len(formats) == 1}
    if "DOUBLE" in numbers.values() or any(p.is_plain and p.has_decimal_point for p in profiles.values()):
        shown.add("point")
    mark = {".": "point", ",": "comma"}[file.decimal] if file.decimal else _one_of(shown, "point", "comma")
    order = file.dates or _one_of(shown, "dmy", "mdy")
    for key, field in unknown.items():
        profile, found = profiles.get(key, _Profile()), matches.get(key, {})
        if field.expected and not profile.n_values:
            conversions[key] = Conversion("nothing", _KINDS.get(field.expected.kind, field.expected.kind))
        elif profile.is_plain:
            conversions[key] = _plain_numbers(field, profile, mark, file.delimiter)
        elif not _fitting(found):
            conversions[key] = _text(field.name, profile, found)
        elif _fitting(found)[0] in ("point", "comma"):
            conversions[key] = _formatted_numbers(field.name, profile, found, mark)
        else:
            conversions[key] = _others(field.name, found, order)
    return conversions


def lossless_type(engine: Engine, table: str, key: str) -> str:
    """For a column that is only passed on: the first type that would print every cell as it is now."""
    cell = any_cell(engine, table, key)
    decimal = f"DECIMAL(38, {min(len(cell.partition('.')[2]), 38)})"
    for type_ in ("BIGINT", "DOUBLE", decimal, "BOOLEAN", "DATE", "TIMESTAMP", "TIME"):
        if cell and not engine.records("files/changed_cell.sql", table=table, key=key, type=type_):
            return type_
    return "VARCHAR"


def _match_formats(engine: Engine, values: str, keys: list[str]) -> dict[str, dict[str, _Match]]:
    """By key and format. Each is tried on some of a column's values and, if it does well, on all."""
    samples = engine.records("files/sample.sql", values=values, keys=keys, formats=_FORMATS)
    matches: dict[str, dict[str, _Match]] = {key: {} for key in keys}
    for position, format in enumerate(_FORMATS):
        hopeful = [key for key, *n_read in samples if 2 * n_read[position] >= max(*n_read, 1)]
        if format == "datelike":
            hopeful = [key for key in hopeful if not _fitting(matches[key])]
        if hopeful:
            for key, *row in engine.records("files/match.sql", values=values, keys=hopeful, format=format):
                matches[key][format] = _Match(*row)
    return matches


def _fitting(matches: Mapping[str, _Match]) -> list[str]:
    return [format for format, match in matches.items() if not match.n_distinct_misfits]


def _one_of(shown: set[str], *rivals: str) -> str | None:
    found = shown.intersection(rivals)
    return found.pop() if len(found) == 1 else None


def _plain_numbers(field: Field, profile: _Profile, mark: str | None, delimiter: str | None) -> Conversion:
    if profile.leading_zero and not profile.has_fraction and not field.expected:
        reason = f"has codes with leading zeros, such as {profile.leading_zero!r}, so it is text."
        return _stays_text(field.name, reason, is_grave=False)
    # 1.234 may be a thousand and more where commas are the decimal mark, as semicolons suggest.
    may_be_thousands = profile.has_fraction and not profile.has_decimal_point
    if may_be_thousands and mark == "comma":
        return Conversion("comma", "BIGINT")
    if may_be_thousands and mark is None and delimiter == ";":
        return _ambiguous_numbers(field.name, "1.234")
    type_ = _number_type(profile.has_fraction, profile.longest)
    return Conversion("plain", type_, is_sure=type_ == "BIGINT" or profile.has_decimal_point)


def _formatted_numbers(
    name: str, profile: _Profile, matches: dict[str, _Match], mark: str | None
) -> Conversion:
    format = _fitting(matches)[0]
    if {"point", "comma"} <= set(_fitting(matches)):
        if mark is None and matches["point"].has_fraction != matches["comma"].has_fraction:
            return _ambiguous_numbers(name, matches[format].example)
        format = mark or format
    return Conversion(format, _number_type(matches[format].has_fraction, profile.longest))


def _number_type(has_fraction: bool, n_digits: int) -> str:
    if has_fraction or n_digits > 38:
        return "DOUBLE"
    return "HUGEINT" if n_digits > 18 else "BIGINT"


def _ambiguous_numbers(name: str, example: str) -> Conversion:
    reason = f"has numbers such as {example!r}, in which the mark may part decimals or thousands."
    return _stays_text(name, f"{reason} Pass --decimal . or --decimal , {_IN_PYTHON}.")


def _others(name: str, matches: dict[str, _Match], order: str | None) -> Conversion:
    format = _fitting(matches)[0]
    match = matches[format]
    if format == "season":
        return Conversion()
    if format in _TYPES:
        return Conversion(format, _TYPES[format])
    if format == "with_unit":
        reason = f"has numbers with units, such as {match.example!r}, so it is text. Remove the units or,"
        return _stays_text(name, f"{reason} {_OR_CATEGORICAL}", match.n_distinct > _MOST_CATEGORIES)
    if format == "datelike":  # as categories, they would say nothing of any later date
        nearest = max(matches.values(), key=lambda other: (other is not match, other.n_read))
        reason = f"has dates or times such as {nearest.misfit or match.example!r}, which cannot be read."
        return _stays_text(name, f"{reason} Save them as in 2024-01-31 or, {_OR_CATEGORICAL}")
    if {"dmy", "mdy"} <= set(_fitting(matches)):
        if order is None and "." not in match.example.partition(" ")[0]:
            reason = f"has dates such as {match.example!r}, with the day or the month first."
            return _stays_text(name, f"{reason} Pass --dates dmy or --dates mdy {_IN_PYTHON}.")
        format = order or "dmy"
    type_, year = "TIMESTAMP" if match.has_time else "DATE", match.latest_short_year
    if not year:
        return Conversion(format, type_)
    if year >= _FIRST_DOUBTFUL_YEAR:
        reason = f"has years of two digits, and {year % 100} may be {year - 100} or {year}."
        return _stays_text(name, f"{reason} Save the file with the years in full.")
    notice = f"Column {name!r} has years of two digits, which were read as 1969 to 2039."
    return Conversion(format, type_, ParseWarning(notice, is_grave=False))


def _text(name: str, profile: _Profile, matches: dict[str, _Match]) -> Conversion:
    format = max(matches, key=lambda format: matches[format].n_read, default=None)
    if format and format != "boolean" and matches[format].n_read >= _SUSPECT_SHARE * profile.n_values:
        match, share = matches[format], matches[format].n_read / profile.n_values
        what = "numbers" if format in ("point", "comma", "with_unit") else "dates or times"
        has_strays = share >= _GRAVE_SHARE or match.n_distinct_misfits <= _STRAY_WORDS
        is_grave = has_strays and (what != "numbers" or match.n_distinct > _MOST_CATEGORIES)
        reason = f"holds mostly {what} such as {match.example!r}, but also {match.misfit!r}, and so is text."
        remedy = f"If that means missing, pass it as --na {_IN_PYTHON}; {_OR_CATEGORICAL}"
        return _stays_text(name, f"{reason} {remedy}", is_grave)
    if (word := profile.na_word) and profile.n_values:
        notice = f"In column {name!r}, {word!r} is a category. If it means missing, pass --na {word!r};"
        notice += " if not, name the column in --categorical."
        is_missing = word.casefold() not in _MAY_BE_CLASSES
        return Conversion(warning=ParseWarning(notice, is_grave=False, is_grave_in_target=is_missing))
    return Conversion()


def _stays_text(name: str, reason: str, is_grave: bool = True) -> Conversion:
    return Conversion(warning=ParseWarning(f"Column {name!r} {reason}", is_grave))
