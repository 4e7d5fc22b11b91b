import os
import shutil

import pytest


def needs(*programs):
    """Skips where one is missing, unless `make test-hosts` has promised them all."""
    missing = [name for name in programs if not shutil.which(name)]
    is_skipped = missing and not os.environ.get("HOSTLIB_REQUIRE_HOSTS")
    return pytest.mark.skipif(
        bool(is_skipped), reason=f"needs {', '.join(missing)}: see `make test-hosts`"
    )
