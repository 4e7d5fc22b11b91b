"""The `hostlib` program, which is also `python -m hostlib`."""

import os
from typing import NoReturn

from hostlib.cli import main


def run() -> NoReturn:
    status = main()
    # The command has cleared up. To free each object and module too would take a tenth of its time.
    os._exit(status)


if __name__ == "__main__":
    run()
