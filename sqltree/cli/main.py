"""The `sqltree` program. Results go to stdout; progress, notices and errors to stderr."""

import gc
import logging
import sys
from contextlib import redirect_stderr
from typing import TextIO, cast

import typer

from sqltree.cli import inspect, train, use
from sqltree.errors import SqlTreeError, without_passwords
from sqltree.progress import notice_log

app = typer.Typer(
    help="Decision trees trained in the database, and exported as SQL.",
    no_args_is_help=True,
    add_completion=False,
    rich_markup_mode=None,
    pretty_exceptions_enable=False,
    context_settings={"help_option_names": ["-h", "--help"]},
)
for command in (
    *(train.fit, train.cluster, inspect.show, inspect.sql, inspect.rules),
    *(use.score, use.evaluate, use.verify, use.install, use.report),
):
    app.command()(command)


class _WithoutPasswords:
    """A stream. Typer quotes the arguments that it cannot parse."""

    def __init__(self, stream: TextIO) -> None:
        self._stream = stream

    def write(self, text: str) -> int:
        return self._stream.write(without_passwords(text))

    def __getattr__(self, name: str) -> object:
        return getattr(self._stream, name)


def main() -> None:
    gc.freeze()  # what is imported lasts to the end, and searching it for garbage slows a small fit
    # Trees are drawn with box characters, and labels may be in any script.
    sys.stdout.reconfigure(encoding="utf-8")  # type: ignore[union-attr]
    notices = logging.StreamHandler()
    erase = "\r\033[K" if sys.stderr.isatty() else ""
    notices.setFormatter(logging.Formatter(f"{erase}Note: %(message)s"))
    notice_log.addHandler(notices)
    try:
        has_password = any(without_passwords(argument) != argument for argument in sys.argv)
        with redirect_stderr(cast(TextIO, _WithoutPasswords(sys.stderr)) if has_password else sys.stderr):
            app()
    except SqlTreeError as error:
        sys.exit(f"Error: {error}")
    except MemoryError:
        sys.exit("Error: Out of memory. Try a lower --max-depth, or fewer features.")
    except OSError as error:
        sys.exit(f"Error: {error.strerror or error}.")
