"""What the engines that run in another process share."""

import re
from abc import abstractmethod
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from decimal import Decimal
from pathlib import Path
from typing import Any
from urllib.parse import unquote

from sqltree.engines.engine import Engine, Source
from sqltree.errors import SqlTreeError

_SECRETS = re.compile(r"://[^:/@]*:(.+)@|(?:password|token)=([^&;]+)", re.IGNORECASE)


class Server(Engine):
    @abstractmethod
    def _fetch(self, sql: str) -> list[Sequence[Any]]: ...

    @abstractmethod
    def dump(self, source: Source, path: Path) -> None:
        """As CSV without a header, in which an empty text is quoted."""

    def records(self, template: str, /, **context: Any) -> list[tuple[Any, ...]]:
        rows = self._fetch(self.dialect.render(template, **context))
        return [tuple(_number(v) if isinstance(v, Decimal) else v for v in row) for row in rows]

    def _subquery(self, query: str) -> str:
        return self.dialect.render("source/subquery.sql", query=re.sub(r"[\s;]+$", "", query))


@contextmanager
def importing(extra: str) -> Iterator[None]:
    try:
        yield
    except ImportError as error:
        raise SqlTreeError(
            f"This database needs a driver ({error}). Install sqltree with its extra: sqltree-ml[{extra}]."
        ) from None


def without_secrets(message: str, con: object) -> str:
    """Drivers quote a URL that they cannot parse."""
    matches = _SECRETS.findall(con) if isinstance(con, str) else []
    found = [secret for match in matches for secret in match if secret]
    pieces = {
        piece for secret in found for piece in (secret, unquote(secret), *re.split(r"[@/:?#&%\s]", secret))
    }
    for piece in sorted(filter(None, pieces), key=len, reverse=True):
        message = re.sub(rf"(?<!\w){re.escape(piece)}(?!\w)", "***", message)
    return message


def not_in_database(source: object, engine: str) -> SqlTreeError:
    return SqlTreeError(
        f"On {engine} the source is a table's name or a SELECT, not a {type(source).__name__}. "
        "To read a file or a frame, leave con and --db out."
    )


def _number(value: Decimal) -> int | float:
    return int(value) if value.is_finite() and value == value.to_integral_value() else float(value)
