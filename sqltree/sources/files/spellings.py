"""What a column of text holds: numbers, dates or times in some spelling, or just text.

A spelling is one of those in sql_templates/files/spellings.sql. Nothing is guessed: a column that
could be read in two ways stays text, with a warning that stops whoever would use it.
"""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, replace

from sqltree.arrays import batched
from sqltree.engines.engine import Engine, ParseWarning
from sqltree.model.columns import Column, Kind
from sqltree.sources.files.options import File

_NUMBERS = ("plain", "point", "comma")
_OTHERS = (
    "boolean",
    "season",
    "zoned",
    "ymd",
    "dmy",
    "mdy",
    "named",
    "time",
    "measure",
    "duration",
    "datelike",
)
_SUSPECT_SHARE, _GRAVE_SHARE = 0.5, 0.9  # of the values, that fit one spelling
_STRAY_WORDS = 3
_MAY_BE_CLASSES = ("none", "nil", "missing", "-", "--", "?", ".")
_MOST_CATEGORIES = 10  # that may be numbers beside a word, such as 1, 2, 3 and "4+"
_COLUMNS_PER_QUERY = 20  # planning a longer query takes more than its share of time
_BIGINT_DIGITS = 18
_FIRST_DOUBTFUL_YEAR = 2040  # of two digits: it may as well be a year of birth


@dataclass(frozen=True)
class Reading:
    spelling: str = "text"
    kind: Kind = Kind.TEXT
    has_placeholders: bool = False
    digits: int = 0  # of the longest value
    warning: ParseWarning | None = None
    shows_point: bool = False  # some value's decimal point could not part thousands

    @property
    def is_done(self) -> bool:
        """Whether the cells already have their type."""
        return self.spelling in ("text", "parsed")

    def as_parsed(self) -> "Reading | None":
        """If these are plain numbers that no further plain number could give another reading."""
        is_sure = self.shows_point or (self.kind is Kind.INTEGER and self.digits <= _BIGINT_DIGITS)
        return replace(self, spelling="parsed") if self.spelling == "plain" and is_sure else None


@dataclass(frozen=True)
class _TypeCounts:
    """See files/type_counts.sql."""

    filled: int
    placeholders: int
    plain: int
    fractional: bool
    surely_point: bool
    padded: str | None
    longest: int
    may_be_spelled: bool
    placeholder: str | None

    @property
    def values(self) -> int:
        return self.filled - self.placeholders


@dataclass(frozen=True)
class _Trial:
    """See files/trial.sql."""

    fitting: int
    misfit: str | None
    example: str | None
    is_finer: bool
    distinct: int
    distinct_misfits: int
    latest_short_year: int | None


def choose_readings(
    engine: Engine,
    table: str,
    names: Sequence[str],
    expected: Sequence[Column | None],
    file: File,
    delimiter: str,
    settled: Mapping[int, Reading],
) -> list[Reading]:
    counts: dict[int, _TypeCounts] = {}
    for batch in batched([i for i in range(len(names)) if i not in settled], _COLUMNS_PER_QUERY):
        [values] = engine.records("files/type_counts.sql", table=table, columns=batch)
        found = batched(values, len(values) // len(batch))
        counts |= {i: _TypeCounts(*fields) for i, fields in zip(batch, found, strict=True)}
    odd = [i for i, c in counts.items() if c.plain < c.values and (c.plain or c.may_be_spelled)]
    trials = _try_spellings(engine, table, odd)
    fits = {i: _fitting(c, trials.get(i, {})) for i, c in counts.items()}

    # The user's word settles a column that could be either, and else the file's other columns do.
    only = {found[0] for found in fits.values() if len(found) == 1}
    shows_point = {i for i, c in counts.items() if fits[i] == ["plain"] and c.surely_point}
    if shows_point or any(reading.shows_point for reading in settled.values()):
        only.add("point")
    mark = {".": "point", ",": "comma"}[file.decimal] if file.decimal else _one_of(only, "point", "comma")
    order = file.dates or _one_of(only, "dmy", "mdy")
    readings = {
        i: replace(
            _reading(names[i], c, fits[i], trials.get(i, {}), expected[i], mark, order, delimiter),
            has_placeholders=c.placeholders > 0,
            shows_point=i in shows_point,
        )
        for i, c in counts.items()
    }
    return [settled.get(i) or readings[i] for i in range(len(names))]


def _fitting(counts: _TypeCounts, trials: Mapping[str, _Trial]) -> list[str]:
    """The spellings that read every value."""
    if counts.plain and counts.plain == counts.values:
        return ["plain"]
    return [spelling for spelling, trial in trials.items() if trial.fitting == counts.values]


def _one_of(shown: set[str], *rivals: str) -> str | None:
    found = shown.intersection(rivals)
    return found.pop() if len(found) == 1 else None


def _try_spellings(engine: Engine, table: str, columns: Sequence[int]) -> dict[int, dict[str, _Trial]]:
    """Each spelling is tried on a few values, and those that do well on all."""
    spellings, trials = (*_NUMBERS[1:], *_OTHERS), dict[int, dict[str, _Trial]]()
    for batch in batched(columns, 50):
        for column, *shares in engine.records(
            "files/sample.sql", table=table, columns=batch, spellings=spellings
        ):
            hopeful = [
                s for s, share in zip(spellings, shares, strict=True) if share >= max(*shares, 0.2) / 2
            ]
            if hopeful:
                [values] = engine.records("files/trial.sql", table=table, column=column, spellings=hopeful)
                trials[column] = {
                    s: _Trial(*found) for s, found in zip(hopeful, batched(values, 7), strict=True)
                }
    return trials


def _reading(
    name: str,
    counts: _TypeCounts,
    fits: Sequence[str],
    trials: Mapping[str, _Trial],
    expected: Column | None,
    mark: str | None,
    order: str | None,
    delimiter: str,
) -> Reading:
    if not counts.values and expected:
        return Reading("nothing", expected.kind)
    if not fits:
        return Reading(warning=_warning_about_text(name, counts, trials))
    spelling = fits[0]
    if spelling == "season":  # 2010-11 is no month if the next is 2011-12
        return Reading()
    if spelling == "datelike":
        return Reading(warning=_warning_about_dates(name, counts, trials))
    if spelling == "measure":
        message = (
            f"Column {name!r} has numbers with units, such as {trials[spelling].example!r}, so it is text."
        )
        remedy = "Remove the units or, if the values are categories, name the column in --categorical."
        return Reading(
            warning=ParseWarning(f"{message} {remedy}", trials[spelling].distinct > _MOST_CATEGORIES)
        )
    if spelling == "plain":
        if counts.padded and not counts.fractional and not expected:
            message = (
                f"Column {name!r} has codes with leading zeros, such as {counts.padded!r}, so it is text."
            )
            return Reading(warning=ParseWarning(message, is_grave=False))
        # 1.234 may be a thousand and more where commas are the decimal mark, as semicolons suggest.
        if counts.fractional and not counts.surely_point and mark != "point" and (mark or delimiter == ";"):
            return Reading("comma", Kind.INTEGER) if mark else _ambiguous_numbers(name, "1.234")
        is_whole = not counts.fractional and counts.longest <= 38
        return Reading("plain", Kind.INTEGER if is_whole else Kind.FLOAT, digits=counts.longest)
    example = trials[spelling].example or ""
    if {"point", "comma"} <= set(fits):
        if mark is None and trials["point"].is_finer != trials["comma"].is_finer:
            return _ambiguous_numbers(name, example)
        spelling = mark or spelling
    if {"dmy", "mdy"} <= set(fits):
        if order is None and "." not in example.partition(" ")[0]:
            message = f"Column {name!r} has dates such as {example!r}, with the day or the month first."
            return Reading(
                warning=ParseWarning(
                    f"{message} Pass --dates dmy or --dates mdy (in Python, sqltree.File).", True
                )
            )
        spelling = order or "dmy"
    is_finer = trials[spelling].is_finer
    if spelling in _NUMBERS:
        return Reading(
            spelling, Kind.FLOAT if is_finer or counts.longest > 38 else Kind.INTEGER, digits=counts.longest
        )
    kinds = {"boolean": Kind.BOOLEAN, "zoned": Kind.TIMESTAMPTZ, "time": Kind.TIME, "duration": Kind.DURATION}
    kind = kinds.get(spelling, Kind.TIMESTAMP if is_finer else Kind.DATE)
    if (year := trials[spelling].latest_short_year or 0) >= _FIRST_DOUBTFUL_YEAR:
        message = f"Column {name!r} has years of two digits, and {year % 100} may be {year - 100} or {year}."
        return Reading(
            warning=ParseWarning(f"{message} Save the file with the years in full.", is_grave=True)
        )
    message = (
        f"Column {name!r} has years of two digits, which were read as 1969 to {_FIRST_DOUBTFUL_YEAR - 1}."
    )
    return Reading(spelling, kind, warning=ParseWarning(message, is_grave=False) if year else None)


def _ambiguous_numbers(name: str, example: str) -> Reading:
    message = (
        f"Column {name!r} has numbers such as {example!r}, in which the mark may part decimals or thousands."
    )
    return Reading(
        warning=ParseWarning(f"{message} Pass --decimal . or --decimal , (in Python, sqltree.File).", True)
    )


def _warning_about_dates(name: str, counts: _TypeCounts, trials: Mapping[str, _Trial]) -> ParseWarning:
    """As categories, they would say nothing of any later date."""
    partly = [trial for trial in trials.values() if 0 < trial.fitting < counts.values]
    example = max(partly, key=lambda trial: trial.fitting).misfit if partly else trials["datelike"].example
    return ParseWarning(
        f"Column {name!r} has dates or times such as {example!r}, which cannot be read. Save them as in "
        "2024-01-31 or, if the values are categories, name the column in --categorical.",
        is_grave=True,
    )


def _warning_about_text(name: str, counts: _TypeCounts, trials: Mapping[str, _Trial]) -> ParseWarning | None:
    spelling = max(trials, key=lambda spelling: trials[spelling].fitting, default=None)
    if spelling and (share := trials[spelling].fitting / counts.values) >= _SUSPECT_SHARE:
        trial, what = trials[spelling], "numbers" if spelling in (*_NUMBERS, "measure") else "dates or times"
        if spelling != "boolean":
            return ParseWarning(
                f"Column {name!r} holds mostly {what} such as {trial.example!r}, but also {trial.misfit!r}, "
                "and so is text. If that means missing, pass it as --na (in Python, sqltree.File); if the "
                "values are categories, name the column in --categorical.",
                is_grave=(share >= _GRAVE_SHARE or trial.distinct_misfits <= _STRAY_WORDS)
                and (trial.distinct > _MOST_CATEGORIES or what != "numbers"),
            )
    if counts.placeholder and counts.values:
        text = counts.placeholder
        return ParseWarning(
            f"In column {name!r}, {text!r} is a category. If it means missing, pass --na {text!r}; if not, "
            "name the column in --categorical.",
            is_grave=False,
            is_grave_in_target=text.casefold() not in _MAY_BE_CLASSES,
        )
    return None
