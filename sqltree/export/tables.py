"""Rules as a table: for a terminal, or as CSV, JSON or Markdown."""

import csv
import io
import re
from collections.abc import Mapping, Sequence
from dataclasses import asdict

import msgspec

from sqltree.errors import check_choice
from sqltree.export import wording
from sqltree.export.rules import Rule

FORMATS = ("table", "csv", "json", "markdown")

_CLASSES_IN_COLUMNS = 4
_NUMBER = re.compile(r"[-+]?\d+\.?\d*(e[-+]?\d+)?")


def rules_table(rules: Sequence[Rule], format: str, as_sql: bool = False) -> str:
    """CSV and JSON have every figure in full, and each rule both in words and in SQL."""
    check_choice("format", format, FORMATS)
    if format == "json":
        records = [
            asdict(r) | {"probabilities": _by_name(r.probabilities), "shares": _by_name(r.shares)}
            for r in rules
        ]
        return msgspec.json.format(msgspec.json.encode(records), indent=2).decode()
    has_priors = any(abs(r.shares[label] - p) > 1e-9 for r in rules for label, p in r.probabilities.items())
    has_equations = any(rule.equation for rule in rules)
    if format == "csv":
        return _csv(rules, has_priors, has_equations)
    classes = list(rules[0].shares) if len(rules[0].shares) <= _CLASSES_IN_COLUMNS else [rules[0].label]
    lift = f"lift for {wording.label(rules[0].label)}" if classes else "lift"
    header = ["leaf", "rows", "predicts", *map(wording.label, classes)]
    header += ["with priors", lift] if has_priors else [lift]
    right = [0, 1, *range(3, len(header))]
    header += ["rule", "equation"] if has_equations else ["rule"]
    rows = []
    for rule in rules:
        prediction = wording.label(rule.prediction) if rule.shares else wording.number(rule.prediction)
        row = [str(rule.leaf), wording.count(rule.rows), prediction]
        row += [wording.percent(rule.shares[label]) for label in classes]
        if has_priors:
            row.append(wording.percent(rule.probabilities[rule.prediction]))
        row += [f"{rule.lift:.2f}", rule.where if as_sql else rule.description]
        if has_equations:
            row.append(rule.equation or "")
        rows.append(row)
    if format == "table":
        return wording.table(header, rows, right)
    ruler = ["--:" if column in right else "---" for column in range(len(header))]
    lines = [list(map(_markdown_text, header)), ruler, *(list(map(_markdown_text, row)) for row in rows)]
    return "\n".join(f"| {' | '.join(line)} |" for line in lines)


def spreadsheet_text(cell: object) -> object:
    """An apostrophe keeps a spreadsheet from running text as a formula."""
    is_formula = isinstance(cell, str) and cell.lstrip().startswith(tuple("=+-@"))
    return f"'{cell}" if is_formula and not _NUMBER.fullmatch(str(cell)) else cell


def _csv(rules: Sequence[Rule], has_priors: bool, has_equations: bool) -> str:
    text = io.StringIO()
    writer = csv.writer(text, lineterminator="\n")
    for rule in rules:
        cells = {"leaf": rule.leaf, "rows": rule.rows, "prediction": wording.name_of(rule.prediction)}
        cells |= {f"probability_{name}": p for name, p in _by_name(rule.probabilities).items()}
        if has_priors:
            cells |= {f"observed_share_{name}": share for name, share in _by_name(rule.shares).items()}
        cells |= {"lift": rule.lift, "rule": rule.description, "where": rule.where}
        if has_equations:
            cells["equation"] = rule.equation
        if rule.shares:
            cells["label"] = wording.name_of(rule.label)
        if rule is rules[0]:
            writer.writerow(cells)
        writer.writerow(map(spreadsheet_text, cells.values()))
    return text.getvalue().removesuffix("\n")


def _by_name(by_class: Mapping[object, float]) -> dict[str, float]:
    return {wording.name_of(label): value for label, value in by_class.items()}


def _markdown_text(text: str) -> str:
    """Only what could be read as markup is escaped, so that the source stays readable too."""
    escaped = re.sub(r"[\\`*\[\]|&~$]|<(?![ =])|(?<![^\W_])_|_(?![^\W_])", r"\\\g<0>", text)
    return " ".join(escaped.splitlines())
