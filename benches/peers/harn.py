"""harn's built-in and hostlib, both called from one harn script on the same edits."""

import json
import os
import shutil
import subprocess
import sysconfig
import tempfile
from argparse import Namespace
from collections import Counter
from collections.abc import Iterator
from pathlib import Path
from typing import Final

from benches.audit.faults import faults
from benches.cost import Json, fewest_tokens, response_marks
from benches.inputs import Pair, edited_library, read_cases, real_pairs
from benches.measure import print_table

_ROOT: Final = Path(__file__).parents[2]
_SCRIPTS: Final = Path(__file__).with_name("side_by_side.harn"), _ROOT / "examples/harn/diff.harn"
_TOOLS: Final = {"theirs": "harn's built-in", "ours": "hostlib"}
#: What the script's wrapper adds, and what each tool fills in its own way.
_EXTRA_KEYS: Final = ("ok", "structural", "provenance", "health")


def run(args: Namespace) -> None:
    if not shutil.which("harn"):
        print("\nharn is skipped: `harn` is not on the PATH. See `make hosts`.")
        return
    pairs = list(
        filter(_is_utf8, real_pairs(args.sources, args.limit) or edited_library(args.limit))
    )
    answers = side_by_side(pairs)
    print_table(
        f"{len(pairs)} edited files, under harn",
        ("Tool", "By syntax", "By line", "Untrue", "Changes", "Moves", "Reading cost"),
        (_row(tool, pairs, answers) for tool in _TOOLS),
    )
    print_table(
        "Where the answers differ",
        ("Difference", "Files"),
        Counter(_differences(answers)).most_common(),
    )
    cases = read_cases(_ROOT / "tests/data/verdicts.json")
    harmful = side_by_side([pair for pair, case in cases if case["expect"].get("changed")])
    print_table(
        "Changes of meaning",
        ("Tool", "Compared by syntax", "Called unchanged"),
        (
            (
                name,
                sum(each[tool]["mode"] == "structural" for each in harmful),
                sum(not each[tool]["changed"] for each in harmful),
            )
            for tool, name in _TOOLS.items()
        ),
    )


def side_by_side(pairs: list[Pair]) -> list[Json]:
    """harn reads only inside its project, so the scripts and the files share a folder."""
    with tempfile.TemporaryDirectory() as folder:
        listing = []
        for number, pair in enumerate(pairs):
            paths = [Path(f"{number}{side}", Path(pair.name).name) for side in "ab"]
            for path, content in zip(paths, (pair.before, pair.after), strict=True):
                (folder / path.parent).mkdir()
                (folder / path).write_bytes(content)
            listing.append({"name": pair.name, "path_a": str(paths[0]), "path_b": str(paths[1])})
        Path(folder, "pairs.json").write_text(json.dumps(listing))
        for script in _SCRIPTS:
            shutil.copy(script, folder)
        # The script starts `hostlib`, which is not on the PATH unless its environment is active.
        env = {
            **os.environ,
            "PATH": os.environ["PATH"] + os.pathsep + sysconfig.get_path("scripts"),
        }
        output = subprocess.check_output(["harn", "run", _SCRIPTS[0].name], cwd=folder, env=env)
    return list(map(json.loads, output.splitlines()))


def shape_of(value: object, path: str = "") -> set[str]:
    """The path and the type of each value in it that is not null."""
    if isinstance(value, dict):
        return {each for key, item in value.items() for each in shape_of(item, f"{path}.{key}")}
    if isinstance(value, list):
        return {each for item in value for each in shape_of(item, f"{path}[]")}
    return set() if value is None else {f"{path}: {type(value).__name__}"}


def _is_utf8(pair: Pair) -> bool:
    return all(side == side.decode(errors="replace").encode() for side in (pair.before, pair.after))


def _row(tool: str, pairs: list[Pair], answers: list[Json]) -> tuple[object, ...]:
    """The counts of changes and the cost are over the files that both compared by syntax."""
    own = [{k: v for k, v in each[tool].items() if k not in _EXTRA_KEYS} for each in answers]
    reasons = Counter((each["fallback_reason"] or "").partition(":")[0] for each in own)
    shared = [
        (pair, response)
        for pair, response, both in zip(pairs, own, answers, strict=True)
        if all(both[name]["mode"] == "structural" for name in _TOOLS)
    ]
    marks = [response_marks(*each) for each in shared]
    return (
        _TOOLS[tool],
        reasons.pop("", 0),
        ", ".join(f"{count} {reason}" for reason, count in reasons.most_common()),
        sum(bool(faults(*each)) for each in zip(pairs, own, strict=True)),
        sum(each.changes for each in marks),
        sum(each.moves for each in marks),
        sum(each.cost for each in marks) / max(sum(fewest_tokens(pair) for pair, _ in shared), 1),
    )


def _differences(answers: list[Json]) -> Iterator[str]:
    for ours, theirs in (("ours", "theirs"), ("our_summary", "their_summary")):
        one, other = (shape_of([each[key] for each in answers]) for key in (ours, theirs))
        yield from (f"Only hostlib ever has `{path[3:]}`" for path in one - other)
        yield from (f"Only harn ever has `{path[3:]}`" for path in other - one)
    for each in answers:
        yield from (
            f"`{key}`"
            for key in ("language", "changed")
            if each["ours"][key] != each["theirs"][key]
        )
        summaries = each["our_summary"], each["their_summary"]
        classes = [summary["files"][0]["classification"] for summary in summaries]
        if classes[0] != classes[1]:
            yield f"A summary's file is `{classes[0]}`, and to harn `{classes[1]}`"
        elif _symbols(summaries[0]) != _symbols(summaries[1]):
            yield "A summary lists other symbols"


def _symbols(summary: Json) -> set[tuple[str, str]]:
    return {
        (each["kind"], (each.get("after") or each["before"])["name"]) for each in summary["changes"]
    }
