"""The `hostlib` program, which is also `python -m hostlib`."""

import os
from typing import NoReturn

from hostlib.cli import main


def run() -> NoReturn:
    status = main()
    # The command has cleaned up. A normal exit would also free every object and module, which takes
    # a tenth of a command's time.
    os._exit(status)


if __name__ == "__main__":
    run()
