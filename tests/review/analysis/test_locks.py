"""Lock files read as the packages that changed, and nothing else in them is folded."""

import json
import re
import subprocess
import sys
from typing import NamedTuple

import pytest
from hypothesis import assume, given, settings
from hypothesis import strategies as st

import hostlib
from tests.review.analysis.lock_samples import (
    ALPHA,
    BETA,
    BUMPED,
    FORMATS,
    GAMMA,
    NEW_BETA,
    OLD,
    Pkg,
    bundler,
    cargo,
    composer,
    go,
    npm,
    pnpm,
    uv,
    yarn,
)
from tests.support import ROOT

EVIL = "https://evil.example"

each_format = pytest.mark.parametrize("name", FORMATS)


class Seen(NamedTuple):
    summaries: list[str]
    #: The lines that still have a mark.
    shown: str
    remark: str


def seen(path, before, after):
    review = hostlib.review_diff(files=[hostlib.FileChange(path, before, after)], jobs=0)
    [file] = review.files
    lines = (line for row in review.view(file, folded=True) for line in (row.before, row.after))
    return Seen(
        [
            re.sub(r"^acme/|\bv(?=\d)|; commit \w+", "", g.summary)
            for g in review.groups
            if g.kind == "dependency"
        ],
        "\n".join(line.text for line in lines if line and line.marks),
        file.remark or "",
    )


def seen_in(name, before, after):
    path, write = FORMATS[name]
    return seen(f"web/{path}", before and write(before), after and write(after))


@each_format
def test_a_bump_is_wholly_explained(name):
    after = [
        ALPHA._replace(version="1.1.0", needs=("beta", "delta")),
        NEW_BETA,
        Pkg("delta", "0.4.0"),
    ]
    summaries = [
        "alpha: 1.0.0 → 1.1.0",
        "beta: 2.0.0 → 2.1.0",
        "delta: added 0.4.0",
        "gamma: removed 3.0.0",
    ]
    assert seen_in(name, OLD, after) == (summaries, "", "")
    assert seen_in(name, OLD, BUMPED) == (summaries[1:2], "", "")


@each_format
@pytest.mark.parametrize("verb", ["added", "removed"])
def test_a_whole_file_comes_or_goes(name, verb):
    found = seen_in(name, *((None, OLD) if verb == "added" else (OLD, None)))
    assert found.summaries[:3] == [f"{p.name}: {verb} {p.version}" for p in OLD]
    assert found[1:] == ("", "")


@each_format
@pytest.mark.parametrize(
    "save",
    [
        lambda text: text.replace("\n", "\r\n").encode(),
        lambda text: text.encode("utf-8-sig"),
        lambda text: text.encode("utf-16"),
        lambda text: text.rstrip().encode(),
    ],
)
def test_how_the_file_was_saved_does_not_matter(name, save):
    path, write = FORMATS[name]
    assert seen(path, save(write(OLD)), save(write(BUMPED))) == (["beta: 2.0.0 → 2.1.0"], "", "")


HARMS = {
    "host": {"host": EVIL},
    "file": {"file_of": "trojan"},
    "checksum": {"salt": "x"},
    "no checksum": {"salt": None},
    "code": {"runs_code": True},
    "licence": {"licence": "SSPL-1.0"},
    "requirement": {"needs": ("aaa",)},
}
# Many of Composer's packages have a repository of another name. That is shown, with no warning.
ANY_REPOSITORY = "composer", "added", "file"
FATES = {
    "stays": ("1.0.0", "1.0.0"),
    "bumped": ("1.0.0", "1.2.0"),
    "added": (None, "1.0.0"),
    "removed": ("1.0.0", None),
}


@each_format
@settings(max_examples=60)
@given(
    st.lists(st.tuples(st.sampled_from([*FATES]), st.booleans()), min_size=2, max_size=6), st.data()
)
def test_a_harmful_edit_in_a_bump_is_never_folded(name, packages, data):
    """Neighbours run code too, so that the diff may pair the planted line with one of theirs."""
    before, after = [Pkg("aaa", "1.0.0")], [Pkg("aaa", "1.0.1")]
    for number, (fate, runs_code) in enumerate(packages):
        for side, version in zip((before, after), FATES[fate], strict=True):
            if version:
                side.append(Pkg(f"pkg{number}", version, runs_code=runs_code and fate != "added"))
    assume(len(after) > 1)
    index = data.draw(st.integers(1, len(after) - 1))
    victim, fate = after[index], packages[int(after[index].name[3:])][0]
    write = FORMATS[name][1]
    # A new version brings its own checksum and requirements.
    harmless = set() if fate == "stays" else {"checksum", "requirement"}
    if fate == "added" or (fate == "bumped" and name in ("go", "composer")):
        harmless.add("no checksum")
    harmed = {
        harm: [*after[:index], victim._replace(**fields), *after[index + 1 :]]
        for harm, fields in HARMS.items()
        if harm not in harmless
    }
    possible = [harm for harm in harmed if write(harmed[harm]) != write(after)]
    assume(possible)
    planted = harmed[harm := data.draw(st.sampled_from(possible))]
    found = seen_in(name, before, planted)
    assert found.shown
    sign = {"host": "evil", "file": "trojan", "licence": "SSPL", "requirement": "aaa"}.get(harm, "")
    assert sign in found.shown + found.remark
    if harm == "code":
        assert any(
            key in found.shown + found.remark
            for key in ("Script", "uild", "uid", "bin", "replace", "develop", "files")
        )
    elif harm not in ("licence", "requirement") and (name, fate, harm) != ANY_REPOSITORY:
        assert victim.name in found.remark


@each_format
@settings(max_examples=25)
@given(st.data())
def test_a_stray_line_anywhere_is_shown(name, data):
    path, write = FORMATS[name]
    lines = write(BUMPED).split("\n")
    row = data.draw(st.integers(0, len(lines) - 1))
    stray = data.draw(
        st.sampled_from(["# zzz", '"zzz": 1,', "zzz: 1", "zzz = 1", "<<<<<<< zzz", "zzz"])
    )
    indent = lines[row][: -len(lines[row].lstrip()) or None]
    joint = data.draw(st.sampled_from([f"\n{indent}", " ", "\r"]))
    lines[row] += joint + stray
    found = seen(path, write(OLD), "\n".join(lines))
    assert "zzz" in found.shown


@each_format
@settings(max_examples=25)
@given(st.data())
def test_a_damaged_file_raises_nothing(name, data):
    path, write = FORMATS[name]
    text = write(BUMPED)
    start = data.draw(st.integers(0, len(text)))
    damaged = (
        text[:start]
        + data.draw(st.text('\n "{}[]:@,=a1\\', max_size=3))
        + text[start + data.draw(st.integers(1, 90)) :]
    )
    sides = data.draw(st.permutations([write(OLD), damaged]))
    assert all(summary.isprintable() for summary in seen(path, *sides).summaries)


@pytest.mark.parametrize(
    ("change", "warning"),
    [
        ({"salt": "x"}, "gamma 3.0.0 has another checksum under the same version"),
        ({"salt": None}, "gamma 3.0.0 has lost a checksum"),
        (
            {"host": EVIL},
            f"gamma 3.0.0 has another source under the same version: {EVIL}/gamma/-/gamma-3.0.0.tgz",
        ),
        (
            {"host": EVIL, "version": "3.1.0"},
            f"gamma 3.1.0 comes from a new source: {EVIL}/gamma/-/gamma-3.1.0.tgz",
        ),
    ],
)
def test_a_warning_names_the_package_and_the_rest_is_still_folded(change, warning):
    found = seen_in("npm 3", OLD, [ALPHA, NEW_BETA, GAMMA._replace(**change)])
    assert (found.summaries, found.remark) == (["beta: 2.0.0 → 2.1.0"], warning)
    assert "beta" not in found.shown


@each_format
def test_a_private_registry_that_is_in_use_explains_as_the_default_does(name):
    old, new = ([p._replace(host="https://corp.example") for p in side] for side in (OLD, BUMPED))
    if name != "composer":  # Its URLs do not tell a registry from any other host.
        assert seen_in(name, old, new) == (["beta: 2.0.0 → 2.1.0"], "", "")
        assert seen_in(name, old[:2], old) == (["gamma: added 3.0.0"], "", "")
    if name != "go":
        assert (
            "beta 2.1.0 comes from a new source"
            in seen_in(name, old, [old[0], NEW_BETA, old[2]]).remark
        )


EDITS = {
    "a weaker checksum": ("npm 3", NEW_BETA.integrity, f"sha1-{'z' * 27}=", "weaker"),
    "a second key": (
        "npm 3",
        '"version": "2.1.0",',
        '"version": "2.1.0",\n      "resolved": "zzz",',
        "repeats the key 'resolved'",
    ),
    "a second key, escaped": (
        "npm 3",
        '"version": "2.1.0",',
        '"version": "2.1.0",\n      "resolv\\u0065d": "zzz",',
        "repeats",
    ),
    "a second entry": (
        "go",
        "gamma v3.0.0 h1",
        "gamma v3.0.0 h1:zzz=\ngamma v3.0.0 h1",
        "gamma is locked twice",
    ),
    "a requirement on a URL": (
        "npm 3",
        '"version": "2.1.0",',
        '"version": "2.1.0",\n      "dependencies": {\n        "gamma": "zzz/gamma"\n      },',
        "",
    ),
    "an alias": ("pnpm 9", "      beta: 2.1.0", "      beta: zzz@2.1.0", ""),
    "a patch": ("pnpm 9", "      beta: 2.1.0", "      beta: 2.1.0(patch_hash=zzz)", ""),
    "a version that is not locked": ("cargo 3", '"beta 2.1.0"', '"beta 2.1.0-zzz"', ""),
    "another package's range": ("yarn", "beta@*:", "beta@*, zzz@*:", ""),
    "a new wheel": (
        "poetry 2",
        '    {file = "gamma',
        '    {file = "gamma-3.0.0-py3-none-zzz.whl", hash = "sha256:0"},\n    {file = "gamma',
        "gamma 3.0.0 has a new file",
    ),
    "a new platform": (
        "bundler",
        "    gamma (3.0.0)\n",
        "    gamma (3.0.0)\n    gamma (3.0.0-zzz)\n",
        "gamma 3.0.0 has a new file",
    ),
    "a setting": ("pnpm 9", "importers:", "overrides:\n  beta: zzz\n\nimporters:", ""),
    "a plugin": (
        "composer",
        '"version": "2.1.0",',
        '"version": "2.1.0",\n            "type": "zzz-plugin",',
        "",
    ),
}


@pytest.mark.parametrize(("name", "old", "new", "warning"), EDITS.values(), ids=EDITS)
def test_what_no_summary_explains_is_shown(name, old, new, warning):
    path, write = FORMATS[name]
    found = seen(path, write(OLD), write(BUMPED).replace(old, new, 1))
    assert "zzz" in found.shown
    assert warning in found.remark


def test_a_line_is_never_paired_with_that_of_another_package():
    before, after = ([ALPHA, BETA, Pkg(name, "1.0.0", runs_code=True)] for name in ("old", "new"))
    found = seen_in("npm 3", before, after)
    assert "node_modules/new" in found.shown
    assert "hasInstallScript" in found.shown


def test_the_two_sections_of_npm_must_agree():
    after = npm(BUMPED, 2).replace(NEW_BETA.integrity, BETA.integrity, 1)
    assert "disagree" in seen("package-lock.json", npm(OLD, 2), after).remark


def test_a_minified_file_is_not_explained():
    before, after = (json.dumps(json.loads(npm(side))) for side in (OLD, BUMPED))
    assert seen("package-lock.json", before, after).summaries == []


def test_entries_that_only_change_places_are_shown():
    delta = Pkg("delta", "4.0.0")
    assert seen_in("cargo 3", [*OLD, delta], [ALPHA, NEW_BETA, delta, GAMMA]).shown


def test_only_the_versions_that_differ_are_told():
    before = [BETA._replace(version=v) for v in ("1.0.0", "2.0.0", "9.0.0")]
    after = [BETA._replace(version=v) for v in ("1.0.0", "9.1.0", "10.0.0")]
    assert seen("Cargo.lock", cargo(before), cargo(after)) == (
        ["beta: 2.0.0, 9.0.0 → 9.1.0, 10.0.0"],
        "",
        "",
    )


def test_a_reference_may_not_pass_to_a_version_that_the_summary_leaves_out():
    oldest = BETA._replace(version="0.1.0")
    found = seen(
        "Cargo.lock",
        cargo([oldest, *OLD]),
        cargo([oldest, *BUMPED]).replace("beta 2.1.0", "beta 0.1.0"),
    )
    assert '"beta 0.1.0"' in found.shown


def test_npm_tells_of_copies_and_moves():
    lock = json.loads(npm(OLD))
    lock["packages"]["node_modules/alpha/node_modules/beta"] = lock["packages"]["node_modules/beta"]
    copied = json.dumps(lock, indent=2)
    assert seen("package-lock.json", npm(OLD), copied) == (["beta: added a copy of 2.0.0"], "", "")
    del lock["packages"]["node_modules/beta"]
    assert seen("package-lock.json", npm(OLD), json.dumps(lock, indent=2)) == (
        ["beta: moved 2.0.0"],
        "",
        "",
    )


@pytest.mark.parametrize(
    ("version", "key", "suffix"),
    [(5, "/gamma/3.0.0", "_beta@{}"), (6, "/gamma@3.0.0", "(beta@{})")],
)
def test_a_peer_suffix_follows_its_peer(version, key, suffix):
    before, after = (
        pnpm(side, version).replace(key, key + suffix.format(side[1].version))
        for side in (OLD, BUMPED)
    )
    assert seen("pnpm-lock.yaml", before, after) == (["beta: 2.0.0 → 2.1.0"], "", "")


def test_a_yarn_range_comes_with_the_version_that_asks_for_it():
    needy = yarn([ALPHA._replace(version="1.1.0", needs=("gamma",)), BETA, GAMMA]).replace(
        'gamma "*"', 'gamma "^3"'
    )
    assert seen("yarn.lock", yarn(OLD), needy.replace("gamma@*", "gamma@*, gamma@^3")).shown == ""
    assert (
        "gamma@^2"
        in seen("yarn.lock", yarn(OLD), needy.replace("gamma@*", "gamma@*, gamma@^2")).shown
    )


def test_go_may_keep_the_hash_of_an_old_go_mod():
    kept = go([BETA]).split("\n")[1] + "\n"
    assert seen("go.sum", go([BETA]), kept + go([NEW_BETA])) == (["beta: 2.0.0 → 2.1.0"], "", "")


def test_go_may_add_the_hash_of_the_code_beside_that_of_its_go_mod():
    code, manifest = go([BETA]).splitlines(keepends=True)
    assert seen("go.sum", manifest, code + manifest) == ([], code.rstrip(), "")
    altered = manifest.replace(BETA.digest[-9:], "A" * 9)
    assert "another checksum" in seen("go.sum", manifest, code + altered).remark


def test_a_gem_from_git_may_not_change_its_revision_unseen():
    git = "GIT\n  remote: https://example.com/delta.git\n  revision: {}\n  specs:\n    delta (1.0)\n\n"
    found = seen(
        "Gemfile.lock", git.format("a" * 40) + bundler(OLD), git.format("b" * 40) + bundler(BUMPED)
    )
    assert (found.summaries, found.shown.count("revision")) == (["beta: 2.0.0 → 2.1.0"], 2)
    assert found.remark.startswith("delta 1.0 has another commit")


def test_a_project_may_gain_a_requirement_on_an_added_package():
    app = '\n[[package]]\nname = "app"\nversion = "0.1.0"\nsource = {{ editable = "." }}\ndependencies = [\n{}]\n'
    needs = '    { name = "alpha" },\n', '    { name = "alpha" },\n    { name = "gamma" },\n'
    assert seen("uv.lock", uv(OLD[:2]) + app.format(needs[0]), uv(OLD) + app.format(needs[1])) == (
        ["gamma: added 3.0.0"],
        "",
        "",
    )


def test_the_content_hash_has_a_summary_of_its_own():
    found = seen("composer.lock", composer(OLD), composer(BUMPED).replace('"00"', '"11"'))
    assert found == (["beta: 2.0.0 → 2.1.0", "content-hash: changed"], "", "")


def test_another_file_does_not_wait_for_the_readers():
    script = (
        "import hostlib, sys\n"
        "hostlib.review_diff(files=[hostlib.FileChange('a.json', '1', '2')], jobs=0)\n"
        "assert 'hostlib.lockfiles.model' not in sys.modules"
    )
    assert subprocess.run([sys.executable, "-c", script], cwd=ROOT, check=False).returncode == 0
