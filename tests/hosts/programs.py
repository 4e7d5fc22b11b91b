import os
import shutil

import pytest

#: `make test-hosts` has installed them all, so none may be skipped.
ARE_REQUIRED = bool(os.environ.get("HOSTLIB_REQUIRE_HOSTS"))


def needs(*programs):
    missing = [name for name in programs if not shutil.which(name)]
    is_skipped = missing and not ARE_REQUIRED
    return pytest.mark.skipif(
        bool(is_skipped), reason="a host of `make test-hosts` is not installed"
    )
