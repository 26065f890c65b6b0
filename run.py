"""Sets up a virtual environment in .venv, if need be, and runs something in it.

python3 run.py            the app
python3 run.py test       the tests; further arguments go to pytest
python3 run.py COMMAND    any `klar` command, such as `train pharmkg`
"""

import hashlib
import os
import subprocess
import sys
import venv
from pathlib import Path

ROOT = Path(__file__).resolve().parent
ENVIRONMENT = ROOT / ".venv"
PYTHON = ENVIRONMENT / ("Scripts/python.exe" if os.name == "nt" else "bin/python")


def install(extras: str) -> None:
    """Does nothing if this very pyproject.toml is already installed from this folder."""
    digest = hashlib.sha256(
        bytes(ROOT) + (ROOT / "pyproject.toml").read_bytes() + extras.encode()
    ).hexdigest()
    stamp = ENVIRONMENT / f"installed-{digest[:16]}"
    if stamp.exists():
        return
    print("Installing into .venv. The first time, this takes a few minutes.", file=sys.stderr)
    if not PYTHON.exists():
        venv.create(ENVIRONMENT, with_pip=True, symlinks=os.name != "nt")
    if subprocess.call([PYTHON, "-m", "pip", "install", "--editable", f"{ROOT}{extras}"], stdout=sys.stderr):
        sys.exit("The installation failed: see pip's message above.")
    stamp.touch()


def main(arguments: list[str]) -> int:
    if sys.version_info < (3, 11):  # noqa: UP036 - this script runs before pip can say so
        sys.exit("KLaR Explorer needs Python 3.11 or later.")
    testing = arguments[:1] == ["test"]
    install("[dev]" if testing else "")
    try:
        if testing:
            return subprocess.call([PYTHON, "-m", "pytest", *arguments[1:]], cwd=ROOT)
        return subprocess.call([PYTHON, "-m", "klar_explorer", *(arguments or ["app"])])
    except KeyboardInterrupt:
        return 130


if __name__ == "__main__":
    sys.exit(main(sys.argv[1:]))
