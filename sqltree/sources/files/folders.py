"""A table saved as a folder of parts, perhaps in subfolders such as region=north."""

import glob
import os
from collections import Counter
from pathlib import Path
from urllib.parse import unquote

from sqltree.errors import SqlTreeError

_NULLS = ("__HIVE_DEFAULT_PARTITION__", "NULL")


def files_in(folder: str) -> tuple[list[str], str]:
    """The parts, and a glob for them. As in Spark, names that start with _ or . are not data."""
    if os.path.isdir(os.path.join(folder, "_delta_log")):
        raise SqlTreeError(
            f"{folder!r} is a Delta table, whose files hold old rows too. Read it in a SELECT."
        )
    found = glob.glob(os.path.join("**", "*"), root_dir=folder, recursive=True)
    names = [name for name in found if not any(part.startswith("_") for part in Path(name).parts)]
    paths = sorted(path for name in names if os.path.isfile(path := os.path.join(folder, name)))
    endings = Counter("".join(Path(path).suffixes[-2 if path.endswith(".gz") else -1 :]) for path in paths)
    if not paths:
        raise SqlTreeError(f"The folder {folder!r} has no files.")
    pattern = os.path.join(glob.escape(folder), "**", "*" + endings.most_common(1)[0][0])
    if len(endings) > 1:
        raise SqlTreeError(f"The folder {folder!r} has several kinds of file. Name one, as in {pattern!r}.")
    return paths, pattern


def partition_values(path: str) -> dict[str, str]:
    """The columns that the names of a file's folders give. NULL is an empty value."""
    pairs = [part.split("=") for part in Path(path).parent.parts if part.count("=") == 1]
    return {unquote(name): "" if value in _NULLS else unquote(value) for name, value in pairs}
