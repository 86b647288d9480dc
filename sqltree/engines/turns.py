"""Threads that share a connection take turns, since it has one transaction."""

import threading
from collections.abc import Iterator
from contextlib import contextmanager
from weakref import WeakValueDictionary

_locks: WeakValueDictionary[int, threading.RLock] = WeakValueDictionary()
_registry = threading.Lock()


@contextmanager
def turn_on(connection: object) -> Iterator[None]:
    with _registry:
        lock = _locks.setdefault(id(connection), threading.RLock())
    with lock:
        yield
