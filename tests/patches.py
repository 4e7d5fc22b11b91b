"""Commits with every kind of file in them, and git's patches of those."""

import os
import random
import subprocess

LINES = "".join(f"value_{n} = compute({n})\n" for n in range(40))
NOISE = random.Random(0).randbytes(3000) + b"\0"
MOVED = "def format_money(amount, currency):\n    rounded = round(amount, 2)\n    return f'{rounded:,.2f} {currency}'\n"
BEFORE = {
    "src/edited.py": LINES,
    "src/tidy.py": "a=1\nb=2\n",
    "src/taxes.py": f"RATE = 2\n\n\n{MOVED}\n\ndef gross(amt):\n    return amt + amt * RATE\n",
    "old name.py": LINES.replace("value", "other"),
    "same.txt": "only its name is new\n",
    "gone.txt": "gone\n",
    "empty and gone": "",
    "run.sh": "echo\n",
    "dos.py": "a = 1\r\nb = 2\r\n",
    "open.txt": "no end",
    "a b/c.txt": "one\n",
    'q"é\t.txt': "one\n",
    "latin.txt": b"caf\xe9\n",
    os.fsdecode(b"\xe9.txt"): "one\n",
    "image.bin": NOISE,
    "becomes_link": "text\n",
    "dashes.sql": "-- one\n-- two\nSELECT 1;\n",
}
AFTER = {
    "src/edited.py": LINES.replace("(3)", "(33)").replace("(30)", "(30, 1)"),
    "src/tidy.py": "a = 1\nb = 2\n",
    "src/taxes.py": "RATE = 2\n\n\ndef gross(net):\n    return net + net * RATE\n",
    "src/display.py": MOVED,
    "old name.py": None,
    "new name.py": LINES.replace("value", "other").replace("(7)", "(8)"),
    "same.txt": None,
    "docs/same.txt": "only its name is new\n",
    "gone.txt": None,
    "empty and gone": None,
    "dos.py": "a = 1\r\nb = 3\r\n",
    "open.txt": "no end\nyet",
    "a b/c.txt": "two\n",
    'q"é\t.txt': "two\n",
    "latin.txt": b"th\xe9\n",
    os.fsdecode(b"\xe9.txt"): "two\n",
    "image.bin": NOISE[:1500] + b"new" + NOISE[1500:],
    "added.bin": b"\0\1\2",
    "becomes_link": None,
    "dashes.sql": "++ one\n-- two\nSELECT 1;\n",
}


def varied_commit(repo):
    """Commit `BEFORE` and then `AFTER`, with a new mode and a link."""
    repo.commit(BEFORE)
    (repo.path / "run.sh").chmod(0o755)
    repo.write(AFTER)
    (repo.path / "becomes_link").symlink_to("run.sh")
    repo.commit()


def git_bytes(repo, *args, stdin=None):
    done = subprocess.run(
        ["git", *args], cwd=repo.path, input=stdin, capture_output=True, check=False
    )
    assert done.returncode == 0, done.stderr
    return done.stdout


def conflicted(repo):
    """A merge that stopped: both sides changed `total`, and each changed one more function."""
    base = "def total(a):\n    return a + 1\n\n\ndef tax(a):\n    return a * 2\n\n\n# Fees.\n\n\ndef fee(a):\n    return a - 3\n"
    repo.commit({"cart.py": base, "notes.txt": "one\n"})
    repo.git("switch", "-qc", "topic")
    repo.commit(
        {"cart.py": base.replace("+ 1", "+ 200").replace("- 3", "- 400"), "notes.txt": None}
    )
    repo.git("switch", "-q", "main")
    repo.commit(
        {"cart.py": base.replace("+ 1", "+ 100").replace("* 2", "* 300"), "notes.txt": "two\n"}
    )
    repo.git("merge", "topic", check=False)
    return base
