"""`python -m hostlib`."""

import sys

from hostlib.cli import main

sys.exit(main())
