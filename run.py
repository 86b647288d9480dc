"""Run a command in the project's own environment, which is made on first use.

python3 run.py sqltree --help
python3 run.py pytest
"""

import os
import subprocess
import sys
import venv
from pathlib import Path

ROOT = Path(__file__).resolve().parent
ENVIRONMENT = ROOT / ".venv"
PROGRAMS = ENVIRONMENT / ("Scripts" if os.name == "nt" else "bin")
EXTRA_FOR = {
    "pytest": "test",
    "ruff": "lint",
    "mypy": "lint",
    "lint-imports": "lint",
    "pyproject-build": "lint",
    "python": "benchmark",
}


def install(extra: str) -> None:
    """Install the project with one extra, unless that was done for this pyproject.toml."""
    wanted = (ROOT / "pyproject.toml").read_bytes()
    receipt = ENVIRONMENT / f"installed-{extra or 'core'}"
    if receipt.exists() and receipt.read_bytes() == wanted:
        return
    print("Installing into .venv ...", file=sys.stderr)
    if not PROGRAMS.exists():
        venv.create(ENVIRONMENT, with_pip=True)
    project = f".[{extra}]" if extra else "."
    pip = [PROGRAMS / "python", "-m", "pip", "install", "--quiet", "--editable", project]
    subprocess.run(pip, cwd=ROOT, stdout=sys.stderr, check=True)
    receipt.write_bytes(wanted)


if __name__ == "__main__":
    if sys.version_info < (3, 15):  # noqa: UP036
        sys.exit("sqltree needs Python 3.15 or later.")
    if len(sys.argv) < 2:
        sys.exit(__doc__)
    program, *arguments = sys.argv[1:]
    install(EXTRA_FOR.get(program, ""))
    sys.exit(subprocess.call([PROGRAMS / program, *arguments]))
