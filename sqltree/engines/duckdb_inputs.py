"""The tables and files that a DuckDB query reads, from its syntax and that of its views and macros."""

import json
from collections.abc import Iterator, Sequence
from typing import Any

import duckdb

from sqltree.dialects.names import name_parts
from sqltree.engines.catalog import named
from sqltree.engines.engine import Engine


class Inputs:
    def __init__(self, engine: Engine, source: str) -> None:
        self.tables: set[tuple[str, ...]] = set()  # and views, by full name
        self.files: list[str] = []  # whatever may be a path or a glob
        self.files_without_options: list[str] = []
        self._functions: set[str] = set()
        self._engine, self._catalog = engine, engine.records("duckdb/catalog.sql")
        self._read(engine.dialect.render("source/columns.sql", source=source, names=[]), ())

    def _read(self, query: str, schema: Sequence[str]) -> None:
        [(syntax,)] = self._engine.records("duckdb/syntax.sql", query=query)
        for node in _nodes(json.loads(syntax)):
            if node.get("type") == "BASE_TABLE":
                self._follow(node["qualified_name"]["path"], schema)
            elif node.get("type") == "TABLE_FUNCTION":
                self._follow_function(node["function"], schema)

    def _follow_function(self, call: dict[str, Any], schema: Sequence[str]) -> None:
        name = call["function_name"]
        texts = [part["text"] for part in _nodes(call) if part.get("kind") == "STRING"]
        if name == "query":
            self._read("".join(texts), schema)
        elif name not in self._functions and not name.startswith("read_"):
            self._functions.add(name)
            for (definition,) in self._engine.records("duckdb/macro.sql", name=name):
                self._read(definition, schema)
        if not name.startswith("read_"):
            for text in texts:
                self._follow(name_parts(text), schema)
        self.files += [*texts, "".join(texts)]  # which may be joined by ||
        if name.startswith("read_csv") and len(call["arguments"]) == 1:
            self.files_without_options += texts

    def _follow(self, parts: Sequence[str], schema: Sequence[str]) -> None:
        """A view looks for a name in its own schema first."""
        found = named(self._catalog, [*schema, *parts]) or named(self._catalog, parts)
        if not found:
            self.files.append(".".join(parts))
            self.files_without_options.append(".".join(parts))
        elif (name := tuple(found[0][:3])) not in self.tables:
            self.tables.add(name)
            for (definition,) in self._engine.records("duckdb/view.sql", name=name):
                if query := _query_of(definition or ""):
                    self._read(query, name[:2])


def _nodes(syntax: Any) -> Iterator[dict[str, Any]]:
    pending = [syntax]
    while pending:
        if isinstance(item := pending.pop(), dict):
            yield item
            pending += reversed(item.values())
        elif isinstance(item, list):
            pending += reversed(item)


def _query_of(view: str) -> str:
    text = view.encode()  # the offsets count bytes
    starts = (start for start, _ in duckdb.tokenize(view) if text[start : start + 3] == b"AS ")
    return text[next(starts, len(text)) + 3 :].decode()
