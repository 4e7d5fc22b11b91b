"""`since` shows the edits that the author made after an earlier head, and nothing of the base's."""

import json
import random
import shutil

import pytest

import hostlib
from tests.repository import Repo
from tests.sources.helpers import catch_up, diverge, listed, paths, review, state_of, text
from tests.support import own_schema, run_hostlib

BASE_SIDE, OWN_SIDE = "kept the base's side", "kept the earlier head's side"


def since(repo, old, **options):
    return review(repo, "main...HEAD", since=old, **options)


def sides(found):
    return {file.path: (file.before.decode(), file.after.decode()) for file in found.files}


@pytest.mark.parametrize("seed", range(12))
def test_a_planted_edit_is_shown_alone(repo, seed):
    """Both sides edit, add, delete and rename at random, and git itself brings them together."""
    rng = random.Random(seed)
    names = [f"f{n}_" for n in range(8)]
    repo.commit({f"{name}.py": text(name) for name in names})
    repo.git("branch", "topic")
    rng.shuffle(names)
    for branch, rows, own in (("main", (2, 10), names[:3]), ("topic", (6, 14), names[3:6])):
        repo.git("checkout", "-q", branch)
        for row in rows:
            for name in rng.sample([own[0], *names[6:], names[0], names[3]], 3):
                path = repo.path / f"{name}.py"
                new = rng.choice(["", f"{name}{row} = 'new'\n", f"{branch}()\n{name}{row} = 0\n"])
                path.write_text(path.read_text().replace(f"{name}{row} = {row}\n", new))
            repo.commit({f"{branch}{row}.py": text(f"{branch}{row}_")})
        repo.git("mv", f"{own[0]}.py", f"{branch}_moved.py")
        old = repo.commit({f"{own[1]}.py": None})
    repo.git(rng.choice(["rebase", "merge"]), "main", GIT_EDITOR="true")
    assert since(repo, old).files == ()
    path = rng.choice(sorted(repo.path.glob("*.py")))
    before = path.read_text()
    lines = before.splitlines(keepends=True)
    lines[rng.randrange(len(lines))] = rng.choice(["", "planted = 1\n"])
    repo.commit({path.name: "".join(lines)})
    if rng.random() < 0.5:
        repo.git("reset", "--soft", "main")
        repo.commit()
    assert sides(since(repo, old)) == {path.name: (before, "".join(lines))}


def test_the_review_names_its_commits_and_keeps_the_pull_requests_patch(repo):
    old = diverge(
        repo,
        {"a.py": text()},
        {"a.py": text(x9="o"), "b.py": "b\n"},
        {"a.py": "import u\n" + text()},
    )
    catch_up(repo, by_hand={"a.py": "import u\n" + text(x9="o", x15="new")})
    found = since(repo, old[:8])
    assert [found.base, found.head, found.since] == [
        *repo.git("rev-parse", "main", "HEAD").split(),
        old,
    ]
    assert found.git_patch().decode().strip() == repo.git("diff", "main...HEAD")
    assert [change.after.start_row for change in found.files[0].structural_diff.changes] == [16]
    request = json.dumps({"base": "main...HEAD", "since": old})
    answer = run_hostlib("call", "review.diff", stdin=request, cwd=repo.path).stdout
    assert json.loads(answer) == found.to_dict()
    own_schema("review.diff.response").validate(found.to_dict())
    done = run_hostlib("review", "main...HEAD", "--since", old, "--exit-code", cwd=repo.path)
    assert (done.returncode, done.stdout) == (1, hostlib.render_review(found, "terminal"))


def test_a_plain_push_and_a_dropped_commit(repo):
    first = diverge(repo, {"a.py": text()}, {"a.py": text(x1="o")}, {"u.py": "u\n"})
    second = repo.commit({"b.py": "b\n"})
    assert listed(since(repo, first)) == [("b.py", "added", "text")]
    repo.git("reset", "--hard", first)
    catch_up(repo)
    assert listed(since(repo, second)) == [("b.py", "deleted", "text")]


@pytest.mark.parametrize("how", ["rebase", "merge"])
def test_what_the_author_undid_of_the_bases_changes_is_shown(repo, how):
    start = {"a.py": text(), "b.py": text("b"), "gone.py": text("g"), "run": "r\n"}
    upstream = {"a.py": text(x1="u"), "b.py": text("b", b1="u"), "gone.py": None, "new.py": "n\n"}
    old = diverge(repo, start, {"a.py": text(x9="o")}, upstream)
    repo.git("checkout", "-q", "main")
    (repo.path / "run").chmod(0o755)
    repo.commit()
    repo.git("checkout", "-q", "topic")
    catch_up(repo, how)
    repo.git("read-tree", "--reset", "-u", old)
    repo.commit()
    found = since(repo, old)
    assert sides(found) == {
        "a.py": (text(x1="u", x9="o"), text(x9="o")),
        "b.py": (text("b", b1="u"), text("b")),
        "gone.py": ("", text("g")),
        "new.py": ("n\n", ""),
        "run": ("r\n", "r\n"),
    }
    assert (found.files[-1].old_mode, found.files[-1].new_mode) == ("100755", "100644")


@pytest.mark.parametrize(
    ("ours", "theirs", "resolved", "before", "remark"),
    [
        ("o", "u", "o", "u", OWN_SIDE),
        ("o", "u", "u", "o", BASE_SIDE),
        ("o", "u", "u\nx9 = o", "u", "kept both sides"),
        ("o", "u", "u + o", "o\nx9 = u", "rewritten"),
        ("o", "u", 9, "o\nx9 = u", "rewritten"),
        ("o", None, "o", None, OWN_SIDE),
        ("o", None, None, "o", BASE_SIDE),
        (None, "u", "u", None, BASE_SIDE),
        (None, "u", None, "u", OWN_SIDE),
        ("o\ncheck()", "u", "u\nx9 = o", "o\ncheck()", BASE_SIDE),
    ],
)
def test_a_conflict_shows_what_was_not_kept(repo, ours, theirs, resolved, before, remark):
    old = diverge(
        repo, {"a.py": text()}, {"a.py": text(x9=ours)}, {"a.py": text(x1="u", x9=theirs)}
    )
    catch_up(repo, by_hand={"a.py": text(x1="u", x9=resolved)})
    [file] = since(repo, old).files
    assert file.before.decode() == text(x1="u", x9=before)
    assert (file.remark, file.classification) == (f"conflict resolved by hand: {remark}", "changed")


@pytest.mark.parametrize("taken", [1, 2])
@pytest.mark.parametrize(
    "versions",
    [
        (b"\0", b"\0o", b"\0u"),
        (text(), None, text(x1="u")),
        (text(), text(x1="o"), None),
        (None, "o = 1\n", "u = 1\n"),
        ("a = 0", "a = 1", "a = 2"),
        ("# a\n", "# b\n", "# c\n"),
        ("=======\na\n", "=======\n<<<<<<<< b\n", "=======\nc\n"),
    ],
)
def test_taking_either_side_whole_is_shown(repo, versions, taken):
    old = diverge(repo, *({"a.py": each} if each or versions[0] else {} for each in versions))
    catch_up(repo, "merge", {"a.py": versions[taken]})
    for found in (since(repo, old), since(repo, old, paths=["*.py"])):
        [file] = found.files
        other = versions[3 - taken] or b""
        assert (
            file.before.rstrip() == (other if isinstance(other, bytes) else other.encode()).rstrip()
        )
        assert "conflict" in file.remark and found.classification == "changed"
    assert since(repo, old, paths=["other"]).files == ()


@pytest.mark.parametrize("mode", ["120000", "160000"])
def test_links_and_submodules(repo, mode):
    def point(**targets):
        for name, target in targets.items():
            repo.write({".git/target": target})
            object_name = repo.git("hash-object", "-w", ".git/target")
            repo.git("update-index", "--add", "--cacheinfo", f"{mode},{object_name},{name}")
        repo.git("commit", "-qm", "point")
        return repo.git("rev-parse", "HEAD")

    start = point(both="0", theirs="0", undone="0")
    old = point(both="ours")
    repo.git("reset", start)
    base = point(both="theirs", theirs="1", undone="1")
    point(both="ours", undone="0")
    found = review(repo, base, "HEAD", since=old)
    assert [(file.path, "conflict" in file.remark) for file in found.files] == [
        ("both", True),
        ("undone", False),
    ]


def test_renames_on_any_side_are_followed(repo):
    start = {name + ".py": text(name) for name in "abc"}
    ours = {"a.py": text("a", a9="o"), "b.py": None, "b2.py": text("b"), "c.py": text("c", c9="o")}
    upstream = {
        "a.py": None,
        "sub/a2.py": text("a"),
        "b.py": text("b", b1="u"),
        "c.py": text("c", c1="u"),
    }
    old = diverge(repo, start, ours, upstream)
    new = {
        "sub/a2.py": text("a", a9="o", a15="new"),
        "c.py": None,
        "c2.py": text("c", c1="u", c9="o"),
    }
    catch_up(repo, by_hand=new)
    assert listed(since(repo, old)) == [
        ("c2.py", "renamed", "text"),
        ("sub/a2.py", "modified", "text"),
    ]
    inside = hostlib.review_diff("main...", repo=repo.path / "sub", since=old, paths=["."], jobs=0)
    assert sides(inside) == {"sub/a2.py": (text("a", a9="o"), new["sub/a2.py"])}


def test_two_new_names_for_one_file(repo):
    old = diverge(
        repo, {"a.py": text()}, {"a.py": None, "o.py": text()}, {"a.py": None, "u.py": text()}
    )
    catch_up(repo, "merge", {"u.py": None})
    [file] = since(repo, old).files
    assert (file.old_path, file.path) == ("u.py", "o.py") and "renamed differently" in file.remark


@pytest.mark.parametrize(("taken", "expected"), [("main", ["x/y"]), ("topic", ["x"])])
def test_a_file_and_a_folder_of_one_name(repo, taken, expected):
    old = diverge(repo, {}, {"x/y": "y\n"}, {"x": "x\n"})
    head = repo.git("commit-tree", taken + "^{tree}", "-p", "main", "-m", "resolved")
    found = review(repo, "main", head, since=old, paths=["x"])
    assert [file.path for file in found.files if file.status == "deleted"] == expected


@pytest.mark.parametrize("codec", ["utf-8", "utf-8-sig", "utf-16"])
@pytest.mark.parametrize("converted", [False, True])
def test_line_ends_and_encodings_are_no_conflict(repo, codec, converted):
    def saved(content, is_plain=False):
        return {
            "a.py": content.encode() if is_plain else content.replace("\n", "\r\n").encode(codec)
        }

    old = diverge(
        repo, saved(text(), converted), saved(text(x9="o"), converted), saved(text(x3="u"))
    )
    catch_up(repo, "merge", saved(text(x3="u", x9="o", x15="new")))
    [file] = since(repo, old).files
    assert (file.before, file.remark) == (saved(text(x3="u", x9="o"))["a.py"], None)


def test_one_stray_line_end_is_no_conflict(repo):
    def saved(tail="", **values):
        return {"a.py": text(**values).replace("\n", "\r\n") + tail}

    old = diverge(repo, saved(), saved("stray\n"), saved(x3="u"))
    catch_up(repo)
    assert since(repo, old).files == ()


def test_a_side_that_repeats_its_neighbours_is_not_taken_for_kept(repo):
    block = "def twice():\n    pass\n"

    def version(first, middle):
        return {"a.py": f"a = {first}\n{text()}{middle}{block}{text('y')}"}

    old = diverge(repo, version(0, "b = 0\n"), version(1, ""), version(2, block))
    catch_up(repo, "merge", version(1, ""))
    assert since(repo, old).files[0].before.decode() == version(2, block)["a.py"]


def test_two_merge_bases_are_both_the_bases(repo):
    start = repo.commit({"a.py": text()})
    old = diverge(repo, {}, {"a.py": text(x9="o")}, {"a.py": text(x1="u")})
    repo.git("checkout", "-qb", "other", start)
    repo.commit({"a.py": text(x15="other")})
    for branch, merged in (("topic", "main"), ("topic", "other"), ("main", "other")):
        repo.git("checkout", "-q", branch)
        repo.git("merge", "--no-edit", merged)
    assert review(repo, "main...topic", since=old).files == ()


def test_every_way_to_name_the_sides_starts_where_the_branch_left_the_base(repo):
    old = diverge(repo, {"a.py": text()}, {"a.py": text(x9="o")}, {"a.py": text(x1="u")})
    catch_up(repo, by_hand={"pushed": "1"})
    repo.git("checkout", "-q", "main")
    repo.commit({"later": "2"})
    repo.git("checkout", "-q", "topic")
    repo.write({"staged": "3"})
    repo.git("add", "staged")
    repo.write({"a.py": text(x1="u", x9="o", x15="new"), "untracked": "4"})
    for revisions in (["main..topic"], ["main", "topic"]):
        assert paths(review(repo, *revisions, since=old)) == ["pushed"]
    assert paths(review(repo, "main", since=old, staged=True)) == ["pushed", "staged"]
    found = review(repo, "main", since=old, untracked=True)
    assert paths(found) == ["a.py", "pushed", "staged", "untracked"]
    assert found.files[0].before.decode() == text(x1="u", x9="o")


def test_what_has_no_answer_says_why(repo):
    old = repo.commit({"a": "1"})
    repo.commit({"a": "2"})
    for arguments, cause in (
        ({"base": "main...HEAD", "since": "1" * 40}, "not in this clone: fetch it"),
        ({"base": "main...HEAD", "since": "--all"}, "not in this clone"),
        ({"base": "main...HEAD", "since": old}, "already holds both"),
        ({"since": old}, "needs the branch's base"),
        ({"files": [], "since": old}, "cannot be combined"),
    ):
        with pytest.raises(hostlib.HostlibError, match=cause):
            review(repo, **arguments)


def test_nothing_is_written_and_no_merge_driver_runs(repo):
    start = {"a.py": text(), "b.py": text("b"), ".gitattributes": "* merge=own\n"}
    old = diverge(
        repo,
        start,
        {"a.py": text(x9="o"), "b.py": text("b", b1="o")},
        {"a.py": text(x1="u"), "b.py": text("b", b1="u")},
    )
    catch_up(repo, "merge", {"b.py": text("b", b1="o")})
    repo.configure({"merge.own.driver": "touch ran", "merge.conflictStyle": "diff3"})
    before = state_of(repo.path)
    assert sides(since(repo, old)) == {"b.py": (text("b", b1="u"), text("b", b1="o"))}
    assert state_of(repo.path) == before


@pytest.mark.parametrize("state", ["writable", "read-only", "offline"])
def test_a_partial_clone(repo, tmp_path, monkeypatch, state):
    start = {"a.py": text(), "b.py": text("b")}
    old = diverge(repo, start, {"a.py": text(x9="o")}, {"a.py": text(x1="u"), "b.py": "u\n"})
    catch_up(repo, "merge", {"a.py": text(x1="u", x9="o", x15="new")})
    repo.configure({"uploadpack.allowFilter": "true", "uploadpack.allowAnySHA1InWant": "true"})
    clone = Repo(tmp_path / "clone", "clone", "--bare", "--filter=blob:none", repo.path.as_uri())
    expected = sides(since(repo, old))
    if state == "read-only":
        monkeypatch.setattr("os.access", lambda *_: False)  # Permissions do not bind root.
        before = state_of(clone.path)
        assert sides(since(clone, old)) == expected and state_of(clone.path) == before
    elif state == "writable":
        assert sides(since(clone, old)) == expected
        missing = clone.git("rev-list", "--objects", "--missing=print", "main")
        assert "?" + clone.git("rev-parse", "main:b.py") in missing
    else:
        shutil.rmtree(repo.path)
        assert listed(since(clone, old)) == [("a.py", "modified", "unreadable")]
