"""The manual's examples run, and it names every option."""

import dataclasses
import inspect
import re
import shlex
import shutil

import pytest

import sqltree
from sqltree.builder.plan import METHODS, PRUNERS
from tests.helpers import ROOT

PAGES = {path.name: path.read_text() for path in [ROOT / "README.md", *sorted(ROOT.glob("docs/*.md"))]}
BLOCK = re.compile(r"```(python|sh|sql)\n(.*?)```", re.DOTALL)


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


def test_every_option_is_documented():
    options = [
        name for function in (sqltree.fit, sqltree.cluster) for name in inspect.signature(function).parameters
    ]
    options += [
        field.name for kind in (*METHODS.values(), *PRUNERS.values()) for field in dataclasses.fields(kind)
    ]

    assert [name for name in options if f"`{name}" not in "".join(PAGES.values())] == []


def test_every_link_leads_to_a_file():
    for name, text in PAGES.items():
        folder = ROOT if name == "README.md" else ROOT / "docs"
        assert [link for link in re.findall(r"\]\(([^)#]+)", text) if not (folder / link).exists()] == []
