"""Writing files whole, and naming the ones that are not there."""

import difflib
import fnmatch
import glob
import os
import uuid
from collections.abc import Iterable, Iterator, Sequence
from contextlib import contextmanager
from pathlib import Path

from sqltree.errors import SqlTreeError, unknown
from sqltree.signals import unwinding_on_signals

_BYTES_TO_RECOGNISE = 200


@contextmanager
def replacing(path: str | os.PathLike[str]) -> Iterator[Path]:
    """A path to write to, which takes the place of `path` only if the block succeeds."""
    final = Path(os.path.realpath(path))
    if final.exists() and not final.is_file():
        raise SqlTreeError(f"Cannot write {os.fspath(path)!r}: it is not a regular file.")
    draft = final.with_name(f".{uuid.uuid4().hex[:12]}.{final.name}")
    try:
        with unwinding_on_signals():
            try:
                draft.touch(final.stat().st_mode if final.exists() else 0o666)
                yield draft
                draft.replace(final)
            finally:
                draft.unlink(missing_ok=True)
    except OSError as error:
        raise SqlTreeError(f"Cannot write {os.fspath(path)!r}: {error.strerror}.") from None


def check_writable(path: str | os.PathLike[str], unless: Iterable[object] = ()) -> None:
    """Refuse, before any long work, a path that cannot be written or that is one of the inputs."""
    final = Path(path)
    inputs = [other for other in unless if isinstance(other, str | os.PathLike) and os.path.exists(other)]
    if final.exists() and any(final.samefile(other) for other in inputs):
        raise SqlTreeError(f"Cannot write {os.fspath(path)!r}: it is one of the inputs.")
    if not final.parent.is_dir():
        raise SqlTreeError(f"Cannot write {os.fspath(path)!r}: there is no folder {str(final.parent)!r}.")


def check_not_read(path: str | os.PathLike[str], patterns: Iterable[str]) -> None:
    """Refuse a path that one of these globs takes in, or would once it is written."""
    wanted = os.path.realpath(path)
    for pattern in map(os.path.expanduser, patterns):
        is_read = any(os.path.realpath(found) == wanted for found in glob.iglob(pattern, recursive=True))
        if is_read or _matches(Path(wanted).parts, Path(os.path.realpath(pattern)).parts):
            raise SqlTreeError(f"Cannot write {os.fspath(path)!r}: the source {pattern!r} takes it in.")


def _matches(parts: Sequence[str], pattern: Sequence[str]) -> bool:
    if not parts or not pattern:
        return not parts and not pattern
    if pattern[0] == "**":
        return _matches(parts, pattern[1:]) or _matches(parts[1:], pattern)
    return fnmatch.fnmatch(parts[0], pattern[0]) and _matches(parts[1:], pattern[1:])


def check_replaceable(path: str | os.PathLike[str], what: str, mark: bytes) -> None:
    """A file may give way to another of its kind, which has `mark` near its start, and to nothing else."""
    check_writable(path)
    if os.path.isfile(path) and os.access(path, os.R_OK):
        with open(path, "rb") as file:
            start = file.read(_BYTES_TO_RECOGNISE)
        if start and mark not in start:
            raise SqlTreeError(
                f"Cannot write {os.fspath(path)!r}: it exists, and is not a sqltree {what}. "
                "Remove it, or choose another name."
            )


def replace_file(path: str | os.PathLike[str], content: bytes) -> None:
    with replacing(path) as draft:
        draft.write_bytes(content)


def no_such_file(what: str, path: str) -> SqlTreeError:
    folder, name = os.path.split(path)
    beside = [file.name for file in Path(folder or ".").glob("*")]
    near = difflib.get_close_matches(name, beside, n=1, cutoff=0.7)
    return unknown(what, path, [os.path.join(folder, name) for name in near])
