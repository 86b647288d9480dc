"""Notices, and progress on stderr for fits that take long enough to need it."""

import logging
import sys
import time
from collections.abc import Callable, Iterable, Iterator
from contextlib import contextmanager

Report = Callable[[str], None]

QUIET_SECONDS = 1.0


notice_log = logging.getLogger("sqltree.notices")


def tell(notices: Iterable[str]) -> None:
    for notice in notices:
        notice_log.warning("%s", notice)


@contextmanager
def reporting(progress: bool | Report) -> Iterator[Report]:
    """On a terminal each step overwrites the last; elsewhere it gets a line."""
    if callable(progress):
        yield progress
        return
    started, on_terminal = time.monotonic(), sys.stderr.isatty()
    erase = "\r\033[K" if on_terminal else ""

    def report(step: str) -> None:
        if progress and (elapsed := time.monotonic() - started) >= QUIET_SECONDS:
            line = f"{erase}[{elapsed:5.1f} s] {step}"
            print(line, end="" if on_terminal else "\n", file=sys.stderr, flush=True)

    try:
        yield report
    finally:
        if progress:
            print(erase, end="", file=sys.stderr, flush=True)
