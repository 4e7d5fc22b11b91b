"""`--isolate` and `--jobs` decide together whether a command parses in its own process."""

import pytest

from hostlib.cli import main
from hostlib.diff import attempt


@pytest.mark.parametrize(
    ("arguments", "parses_here"),
    [
        ("old/a.py new/a.py", True),
        ("old/a.py new/a.py --isolate -j0", False),
        ("old/a.py new/a.py -j2", False),
        ("old/a.py new/a.py --format=json", True),
        ("old/a.py new/a.py --format=json -j2", False),
        ("old new -j0", True),
        ("old new --isolate -j0", False),
    ],
)
def test_where_the_files_are_parsed(arguments, parses_here, tmp_path, monkeypatch, capfd):
    for folder, text in (("old", "x = 41\n"), ("new", "x = 42\n")):
        (tmp_path / folder).mkdir()
        (tmp_path / folder / "a.py").write_text(text)
    monkeypatch.chdir(tmp_path)
    calls, match = [], attempt.match

    def counted_match(*args):
        calls.append(args)
        return match(*args)

    monkeypatch.setattr(attempt, "match", counted_match)
    assert main(["diff", *arguments.split()]) == 0
    assert "42" in capfd.readouterr().out
    assert bool(calls) == parses_here
