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
    rates = [*map(wording.label, classes), *["with priors"] * has_priors]
    header = ["leaf", "rows", "predicts", *rates, lift, "rule", *["equation"] * has_equations]
    rows = [
        [
            str(rule.leaf),
            wording.count(rule.rows),
            wording.label(rule.prediction) if rule.shares else wording.number(rule.prediction),
            *(wording.percent(rule.shares[label]) for label in classes),
            *([wording.percent(rule.probabilities[rule.prediction])] if has_priors else []),
            f"{rule.lift:.2f}",
            rule.where if as_sql else rule.description,
            *[rule.equation or ""] * has_equations,
        ]
        for rule in rules
    ]
    right = [0, 1, *range(3, len(rates) + 4)]
    if format == "table":
        return wording.table(header, rows, right)
    rule = ["--:" if column in right else "---" for column in range(len(header))]
    lines = [list(map(_markdown_text, header)), rule, *(list(map(_markdown_text, row)) for row in rows)]
    return "\n".join(f"| {' | '.join(line)} |" for line in lines)


def spreadsheet_text(cell: object) -> object:
    """An apostrophe keeps a spreadsheet from running text as a formula."""
    is_formula = (
        isinstance(cell, str) and cell.lstrip().startswith(tuple("=+-@")) and not _NUMBER.fullmatch(cell)
    )
    return f"'{cell}" if is_formula else cell


def _csv(rules: Sequence[Rule], has_priors: bool, has_equations: bool) -> str:
    text = io.StringIO()
    writer = csv.writer(text, lineterminator="\n")
    kinds = ["probability", *["observed_share"] * has_priors]
    names = [f"{kind}_{name}" for kind in kinds for name in _by_name(rules[0].shares)]
    writer.writerow(
        [
            "leaf",
            "rows",
            "prediction",
            *names,
            "lift",
            "rule",
            "where",
            *["equation"] * has_equations,
            *["label"] * bool(names),
        ]
    )
    for rule in rules:
        rates = [*rule.probabilities.values(), *list(rule.shares.values()) * has_priors]
        texts = [rule.description, rule.where, *[rule.equation] * has_equations]
        texts += [wording.name_of(rule.label)] if names else []
        writer.writerow(
            map(
                spreadsheet_text,
                [rule.leaf, rule.rows, wording.name_of(rule.prediction), *rates, rule.lift, *texts],
            )
        )
    return text.getvalue().removesuffix("\n")


def _by_name(by_class: Mapping[object, float]) -> dict[str, float]:
    return {wording.name_of(label): value for label, value in by_class.items()}


def _markdown_text(text: str) -> str:
    """Only what could be read as markup is escaped, so that the source stays readable too."""
    escaped = re.sub(r"[\\`*\[\]|&~$]|<(?![ =])|(?<![^\W_])_|_(?![^\W_])", r"\\\g<0>", text)
    return " ".join(escaped.splitlines())
