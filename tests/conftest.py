import os
import shutil
import textwrap
from collections import Counter

import pytest
from hypothesis import HealthCheck, settings

from tests.repository import Repo

settings.register_profile(
    "seeded",
    derandomize=True,
    database=None,
    deadline=None,
    max_examples=100,
    suppress_health_check=[HealthCheck.too_slow],
)
settings.load_profile("seeded")


@pytest.fixture
def repo(tmp_path, monkeypatch):
    if not shutil.which("git"):
        pytest.skip("git is not installed")
    monkeypatch.setenv("GIT_CONFIG_GLOBAL", os.devnull)
    monkeypatch.setenv("GIT_CEILING_DIRECTORIES", str(tmp_path))
    return Repo(tmp_path / "repo")


@pytest.fixture
def unsafe_grammars(tmp_path, monkeypatch):
    """Two languages whose grammar kills its process (`.crash`) or never returns (`.hang`)."""
    for name in ("crash", "hang"):
        profile = f'extensions = [".{name}"]\nparser = {{ module = "tests.unsafe_grammars", function = "{name}" }}\n'
        (tmp_path / f"{name}.toml").write_text(profile)
    monkeypatch.setenv("HOSTLIB_GRAMMARS", str(tmp_path))


def pytest_terminal_summary(terminalreporter):
    """The reasons for skipping, in a few lines. `-rs` lists the tests themselves."""
    skipped = terminalreporter.stats.get("skipped", [])
    reasons = Counter(report.longrepr[2].removeprefix("Skipped: ") for report in skipped)
    if reasons:
        listed = "; ".join(f"{reason} ({count})" for reason, count in reasons.most_common())
        terminalreporter.line(textwrap.fill(f"Skipped: {listed}", 100))
