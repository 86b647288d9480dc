"""The one exception that sqltree raises, and helpers for its messages."""

import difflib
import math
import re
from collections.abc import Collection, Iterable
from numbers import Integral, Real

_NAMES_LISTED = 12
_PASSWORD = re.compile(
    r"(:/+[^\s:/@]*:).+(?=@)"  # scheme://user:password@, also as a path keeps it, with one slash
    r"|(\w:)(?!/+[^\s:]*@)\S(?:[^'\n]*|\S*)(?=@)"  # user:password@
    r"|((?:password|passwd|pwd|token|secret)\s*=\s*)(?:\\?'[^']*'|[^\s&;]+)",
    re.IGNORECASE,
)


class SqlTreeError(Exception):
    """Bad input or a database failure. The message names the cause and the way out."""

    def __init__(self, message: str) -> None:
        super().__init__(without_passwords(message))


def without_passwords(text: str) -> str:
    """A URL may be given anywhere that a name or a path is wanted, and messages quote what was given."""
    return _PASSWORD.sub(lambda found: f"{found[1] or found[2] or found[3]}***", text)


def unknown(what: str, name: object, known: Iterable[str]) -> SqlTreeError:
    """The error for a name that is not among `known`, with the near miss or the choices."""
    by_folded = {choice.casefold(): choice for choice in known}
    message = f"There is no {what} {name!r}."
    if near := difflib.get_close_matches(str(name).casefold(), by_folded, n=1):
        return SqlTreeError(f"{message} Did you mean {by_folded[near[0]]!r}?")
    if not by_folded:
        return SqlTreeError(message)
    return SqlTreeError(f"{message} Choose from: {listing(by_folded.values())}.")


def listing(names: Collection[str]) -> str:
    """Quoted names, cut short where there are many."""
    shown = ", ".join(repr(name) for name in list(names)[:_NAMES_LISTED])
    hidden = len(names) - _NAMES_LISTED
    return f"{shown} and {hidden:,} more" if hidden > 0 else shown


def check_choice(option: str, value: object, choices: Collection[str]) -> None:
    if not isinstance(value, str) or value not in choices:
        raise unknown(option, value, choices)


def check_number(
    option: str,
    value: object,
    least: float,
    most: float = math.inf,
    *,
    whole: bool = False,
    required: bool = False,
) -> None:
    """Refuse anything but a finite number in range or, unless one is required, None."""
    if value is None and not required:
        return
    is_number = isinstance(value, Integral if whole else Real) and not isinstance(value, bool)
    if not (is_number and least <= value <= most and value < math.inf):  # type: ignore[operator]
        bounds = f"of at least {least:,}" if most == math.inf else f"from {least:,} to {most:,}"
        kind = "whole number" if whole else "number"
        raise SqlTreeError(f"{option} must be a {kind} {bounds}, not {value!r}.")
