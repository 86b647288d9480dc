"""The manual's examples run, and it names every option."""

import inspect
import re
import shlex
import shutil

import pytest

import sqltree
from tests.helpers import ROOT

PAGES = {path.name: path.read_text() for path in [ROOT / "README.md", *sorted(ROOT.glob("docs/*.md"))]}
BLOCK = re.compile(r"```(python|sh|sql)\n(.*?)```", re.DOTALL)
RESULTS = (sqltree.Rule, sqltree.RuleSet, sqltree.SqlTreeError, sqltree.Tree)  # users never construct these


@pytest.mark.parametrize("page", [name for name, text in PAGES.items() if BLOCK.search(text)])
def test_the_examples_run(page, cli):
    shutil.copytree(ROOT / "examples", "examples")
    names = {}
    for language, code in BLOCK.findall(PAGES[page]):
        if language == "python":
            exec(code, names)
        elif language == "sql":
            assert all(names["con"].execute(query).fetchall() for query in code.split(";")[:-1])
        for line in code.splitlines() if language == "sh" else ():
            program, *arguments = shlex.split(line.removeprefix("python3 run.py "), comments=True)
            if program == "sqltree":
                outcome = cli(*arguments)
                assert not outcome.failed, outcome.err


def names_in(text):
    """The whole names and flags in code spans. Appearing in an example does not document one."""
    spans = re.findall(r"`([^`]+)`", re.sub(r"(?s)```.*?```", "", text))
    return set(re.findall(r"[\w-]+", " ".join(spans)))


def public_callables():
    exported = [getattr(sqltree, name) for name in sqltree.__all__]
    methods = [
        method
        for kind in (sqltree.Tree, sqltree.RuleSet)
        for name, method in vars(kind).items()
        if inspect.isfunction(method) and not name.startswith("_")
    ]
    return [each for each in exported if each not in RESULTS] + methods


def test_only_a_whole_name_in_a_code_span_counts():
    text = "seed, `max_depth`, `f(cp=0)` and `--no-guards`\n```python\nalpha = 1\n```\n"

    assert names_in(text) == {"max_depth", "f", "cp", "0", "--no-guards"}


def test_every_option_is_documented():
    """In a section that also names its function, since many functions have a `source` or a `label`."""
    sections = [names_in(part) for page in PAGES.values() for part in page.split("\n## ")]
    missing = [
        f"{function.__qualname__}: {option}"
        for function in public_callables()
        for option in inspect.signature(function).parameters
        if option != "self" and not any({function.__name__, option} <= names for names in sections)
    ]

    assert missing == []


def test_every_command_and_flag_is_documented(cli):
    commands = re.findall(r"^  (\w+)  ", cli("--help").out.partition("Commands:")[2], re.MULTILINE)
    # A flag's line starts with its spellings: "-o, --output" or "--guards / --no-guards".
    flags = {
        flag
        for command in commands
        for line in re.findall(r"^  (-.*?)(?:  |$)", cli(command, "--help").out, re.MULTILINE)
        for flag in re.findall(r"(?<!\S)-[\w-]+", line)
    }

    assert {"-o", "--output", "--no-guards", "--json"} <= flags
    assert sorted({*commands, *flags} - set().union(*map(names_in, PAGES.values()))) == []


def test_every_link_leads_to_a_file():
    for name, text in PAGES.items():
        folder = ROOT if name == "README.md" else ROOT / "docs"
        assert [link for link in re.findall(r"\]\(([^)#]+)", text) if not (folder / link).exists()] == []
