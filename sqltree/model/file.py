"""The model file: versioned JSON, checked when it is read and replaced whole when it is written."""

import os
from pathlib import Path
from typing import Literal

import msgspec
from msgspec.structs import replace

from sqltree.errors import SqlTreeError
from sqltree.files import check_replaceable, no_such_file, replace_file
from sqltree.model.checks import check_model
from sqltree.model.labels import named_class
from sqltree.model.model import Model
from sqltree.model.record import Record
from sqltree.model.tasks import Classification

VERSION = 2
MAX_BYTES = 256 * 2**20


class _Header(msgspec.Struct):
    format: Literal["sqltree"]
    version: int


class _File(Record, frozen=True):
    format: str
    version: int
    model: Model


def encode(model: Model) -> bytes:
    return msgspec.json.encode(_File("sqltree", VERSION, model)) + b"\n"


def decode(content: bytes, origin: str) -> Model:
    try:
        version = msgspec.json.decode(content, type=_Header).version
        if not 1 <= version <= VERSION:
            raise SqlTreeError(
                f"{origin} has model format {version}; this sqltree reads 1 to {VERSION}. Upgrade sqltree."
            )
        model = msgspec.json.decode(content, type=_File).model
        check_model(model)
    except (ValueError, OverflowError, RecursionError) as error:
        raise SqlTreeError(f"{origin} is not a sqltree model, or is damaged: {error}.") from None
    return _from_format_1(model) if version == 1 else model


def _from_format_1(model: Model) -> Model:
    """Format 2 only adds fields. Format 1 had no label, and took the second of two classes."""
    task = model.task
    if isinstance(task, Classification) and task.n_classes == 2 and named_class(task) != 1:
        return replace(model, task=replace(task, label=1))
    return model


def check_destination(path: str | os.PathLike[str]) -> None:
    check_replaceable(path, "model", b'"sqltree"')


def save(model: Model, path: str | os.PathLike[str]) -> None:
    check_destination(path)
    replace_file(path, encode(model))


def load(path: str | os.PathLike[str]) -> Model:
    try:
        with Path(path).open("rb") as file:
            content = file.read(MAX_BYTES + 1)
    except FileNotFoundError:
        raise no_such_file("model file", os.fspath(path)) from None
    except OSError as error:
        raise SqlTreeError(f"Cannot read {os.fspath(path)!r}: {error.strerror}.") from None
    if len(content) > MAX_BYTES:
        raise SqlTreeError(f"{os.fspath(path)!r} is over the {MAX_BYTES >> 20} MB that a model may take.")
    return decode(content, repr(os.fspath(path)))
