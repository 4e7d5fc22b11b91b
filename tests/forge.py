"""GitHub's rules for a review, which share no code with hostlib. Run as a script, it is `gh`."""

import json
import os
import re
import sys
from pathlib import Path


def commentable(patch):
    """The hunk of each path, side and line that takes a comment. Names must need no quotes."""
    found = {}
    for file in re.split(r"(?m)^diff --git ", patch)[1:]:
        head, *hunks = re.split(r"(?m)^@@ ", file)
        paths = re.findall(r"(?m)^(?:--- a|\+\+\+ b)/([^\t\n]*)", head)
        for number, hunk in enumerate(hunks):
            header, *lines = hunk.split("\n")
            old, new = map(int, re.match(r"-(\d+)\S* \+(\d+)", header).groups())
            for sign in (line[:1] for line in lines):
                if sign in ("-", "+", " "):
                    found[paths[-1], *(("LEFT", old) if sign == "-" else ("RIGHT", new))] = number
                    old, new = old + (sign != "+"), new + (sign != "-")
    return found


def objection(request, places):
    """Why GitHub would answer 422, if it would."""
    if not all(0 < len(each["body"]) <= 65_536 for each in (request, *request.get("comments", ()))):
        return "a body is empty or too long"
    for comment in request.get("comments", ()):
        path, side, line = comment["path"], comment["side"], comment["line"]
        first = comment.get("start_side", side), comment.get("start_line", line)
        if places.get((path, side, line), "none") != places.get((path, *first)):
            return f"not in one hunk: {comment}"
        if "start_line" in comment and first[1] >= line:
            return "start_line must precede line"
    return None


def gh(state, arguments):
    """`state` holds the pull request's `diff`, and a file for each way to fail."""
    patch = (state / "diff").read_text("utf-8")
    if arguments[:2] == ["pr", "diff"]:
        if (state / "406").exists():
            sys.exit("could not find pull request diff: HTTP 406: the diff is too large")
        print(patch[:-20] if (state / "cut").exists() else patch, end="")
        return
    request = json.load(sys.stdin)
    if (state / "403").exists():
        sys.exit("gh: Resource not accessible by integration (HTTP 403)")
    if objection(request, {} if (state / "422").exists() else commentable(patch)):
        sys.exit("gh: Unprocessable Entity (HTTP 422)")
    with (state / "posted").open("a") as posted:
        print(json.dumps(request), file=posted)


if __name__ == "__main__":
    gh(Path(os.environ["FORGE"]), sys.argv[1:])
