import random
import shutil
import subprocess
from itertools import pairwise

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

import hostlib
from hostlib.diff.sequence import heaviest_chain, matching_blocks, pair_by_key

needs_patch = pytest.mark.skipif(not shutil.which("patch"), reason="patch is not installed")
texts = st.lists(
    st.sampled_from(["a", "b\n", "\n", "é\r\n", "\r", "\f", "-- x\n", "\\ y\n", "\ufeff"]),
    max_size=25,
).map("".join)


def patched(folder, before, diff):
    (folder / "file").write_bytes(before.encode())
    if diff:
        subprocess.run(
            ["patch", "--binary", "-s", "-F0", folder / "file"], input=diff.encode(), check=True
        )
    return (folder / "file").read_bytes().decode()


def test_the_diff_has_gits_form():
    diff = hostlib.diff_text("a\nb", "a\nc\n", path_a="x", path_b="x")
    assert diff.line_diff == hostlib.LineDiff(
        "x", "--- a/x\n+++ b/x\n@@ -1,2 +1,2 @@\n a\n-b\n\\ No newline at end of file\n+c\n", 1, 1
    )
    assert (diff.summary.line_insertions, diff.summary.line_deletions) == (1, 1)
    assert hostlib.diff_text("", "a\n").line_diff.diff.startswith("--- a/before..after\n")


def test_a_binary_file_gets_one_line():
    assert hostlib.diff_text(b"a\0", b"b\0").line_diff.diff.count("\n") == 1


def test_a_name_cannot_forge_a_hunk():
    name = "a\n@@ -1 +1 @@"
    assert (
        hostlib.diff_text("a\n", "b\n", path_a=name, path_b=name).line_diff.diff.count("\n@@") == 1
    )


@needs_patch
@settings(max_examples=60)
@given(texts, texts)
def test_patch_gives_back_the_after_file(tmp_path_factory, before, after):
    diff = hostlib.diff_text(before, after).line_diff.diff
    assert patched(tmp_path_factory.mktemp("patch"), before, diff) == after


@needs_patch
@pytest.mark.parametrize("shape", ["distinct", "repetitive", "periodic"])
def test_a_large_file_gets_a_small_diff(tmp_path, shape):
    rng = random.Random(0)
    pick = {
        "distinct": int,
        "repetitive": lambda _: rng.randrange(20),
        "periodic": lambda n: n % 20,
    }
    before = [f"row {pick[shape](n)}\n" for n in range(30_000)]
    after = [f"new {n}\n" if rng.random() < 0.01 else row for n, row in enumerate(before)]
    edits = sum(old != new for old, new in zip(before, after, strict=True))
    after[9000:9000] = [f"added {n}\n" for n in range(3000)]
    lines = hostlib.diff_text("".join(before), "".join(after)).line_diff
    assert lines.lines_removed <= 1.2 * edits
    assert patched(tmp_path, "".join(before), lines.diff) == "".join(after)


@given(st.lists(st.integers(-2, 3)), st.lists(st.integers(-2, 3)))
def test_blocks_are_equal_and_in_order(before, after):
    blocks = matching_blocks(before, after)
    assert all(before[i : i + n] == after[j : j + n] != [] for i, j, n in blocks)
    assert all(a[0] + a[2] <= b[0] and a[1] + a[2] <= b[1] for a, b in pairwise(blocks))
    assert bool(blocks) == bool(set(before) & set(after))


def test_the_heaviest_chain_is_not_the_longest():
    assert heaviest_chain([(0, 2, 3.0), (1, 0, 1.0), (2, 1, 1.0), (3, 3, 1.0)]) == [(0, 2), (3, 3)]


def test_keys_pair_in_any_order():
    assert pair_by_key("abca", "caax") == [(2, 0), (0, 1), (3, 2)]
