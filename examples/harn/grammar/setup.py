"""Compiles harn's grammar, whose C source cargo fetches from the registry."""

import json
import shutil
import subprocess
import sys
import tempfile
from pathlib import Path

from setuptools import Extension, setup

CRATE = "tree-sitter-harn"


def fetch_crate() -> dict:
    if not shutil.which("cargo"):
        sys.exit(f"cargo is needed, to fetch the crate {CRATE}")
    with tempfile.TemporaryDirectory() as folder:
        for command in ("init --lib --vcs none --name fetch", f"add {CRATE}@0.10"):
            subprocess.run(["cargo", *command.split()], cwd=folder, check=True)
        listing = subprocess.check_output(["cargo", "metadata", "--format-version=1"], cwd=folder)
    return next(each for each in json.loads(listing)["packages"] if each["name"] == CRATE)


crate = fetch_crate()
source = Path(crate["manifest_path"]).parent / "src"
grammar = Extension(
    "tree_sitter_harn._grammar", sorted(map(str, source.glob("*.c"))), include_dirs=[str(source)]
)
setup(version=crate["version"], ext_modules=[grammar])
