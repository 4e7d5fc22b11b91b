"""A summary tells all that its lines change about what is installed, and from where."""

import json

import pytest

import hostlib
from tests.review.analysis.lock_samples import (
    ALPHA,
    BETA,
    BUMPED,
    FORMATS,
    GAMMA,
    NEW_BETA,
    NPM,
    OLD,
    Pkg,
    berry,
    bun,
    bundler,
    cargo,
    composer,
    go,
    npm,
    pnpm,
    poetry,
    uv,
    yarn,
)
from tests.review.analysis.test_locks import seen

LOW, HIGH = Pkg("qs", "2.0.0"), Pkg("qs", "6.13.0")
USER = Pkg("user", "1.0.0", ("qs",))
PYPI = 'source = { registry = "https://pypi.org/simple" }'


def pinned(name, version, locked, user=USER):
    """A file in which `user` gets one of the `locked` versions of qs."""
    path, write = FORMATS[name]
    text = write([GAMMA, *locked, user])
    last = locked[-1].version
    for old, new in (
        (f"qs: {last}\n", f"qs: {version}\n"),
        (f'"qs {last}"', f'"qs {version}"'),
        ('{ name = "qs" }', f'{{ name = "qs", version = "{version}", {PYPI} }}'),
    ):
        text = text.replace(old, new)
    return path, text


PINNING = ["pnpm 5", "pnpm 6", "pnpm 9", "cargo 1", "cargo 3", "uv"]


@pytest.mark.parametrize("name", PINNING)
def test_a_dependant_that_falls_to_another_locked_version_is_no_removal(name):
    (path, before), (_, after) = pinned(name, "6.13.0", [LOW, HIGH]), pinned(name, "2.0.0", [LOW])
    found = seen(path, before, after)
    assert found.summaries == ["qs: 6.13.0 → 2.0.0"]
    assert "2.0.0" in found.shown


@pytest.mark.parametrize("name", PINNING)
def test_a_dependant_that_rises_to_another_locked_version_is_folded(name):
    (path, before), (_, after) = pinned(name, "2.0.0", [LOW, HIGH]), pinned(name, "6.13.0", [HIGH])
    assert seen(path, before, after) == (["qs: 2.0.0 → 6.13.0"], "", "")


@pytest.mark.parametrize("name", PINNING)
def test_a_new_version_may_not_take_an_old_dependency_unseen(name):
    path, before = pinned(name, "6.13.0", [LOW, HIGH])
    _, after = pinned(name, "2.0.0", [LOW, HIGH], USER._replace(version="1.1.0"))
    summaries = ["qs: 6.13.0 → 2.0.0 for user", "user: 1.0.0 → 1.1.0"]
    assert seen(path, before, after) == (summaries, "", "")


@pytest.mark.parametrize("name", PINNING)
def test_an_added_version_says_who_gets_it(name):
    path, before = pinned(name, "6.13.0", [HIGH])
    _, after = pinned(name, "2.0.0", [LOW, HIGH])
    assert seen(path, before, after).summaries == ["qs: 6.13.0 → 2.0.0 for user"]


@pytest.mark.parametrize(("write", "prefix"), [(yarn, "qs@"), (berry, "qs@npm:")])
def test_a_yarn_range_that_passes_to_another_version_is_told(write, prefix):
    def lock(*entries):
        text = write([package for package, _ in entries])
        for _, ranges in entries:
            text = text.replace(f"{prefix}*", ", ".join(prefix + each for each in ranges), 1)
        return text

    before = lock((LOW, ["^2"]), (HIGH, ["^6", "~6.13"]))
    assert seen("yarn.lock", before, lock((LOW, ["^2", "^6", "~6.13"]))).summaries == [
        "qs: 6.13.0 → 2.0.0"
    ]
    found = seen("yarn.lock", before, lock((LOW, ["^2", "^6"]), (HIGH, ["~6.13"])))
    assert found.summaries == ["qs: 6.13.0 → 2.0.0 for ^6"]
    assert "^6" in found.shown


def in_folders(name, folders):
    """A file with each package in a folder, such as `user/qs` for the qs that only user sees."""
    path, write = FORMATS[name]
    if name == "bun":
        text = write([GAMMA, *folders.values()])
        for folder, p in folders.items():
            text = text.replace(
                f'"{p.name}": ["{p.name}@{p.version}', f'"{folder}": ["{p.name}@{p.version}', 1
            )
        return path, text
    lock = json.loads(write([GAMMA]))
    for folder, p in folders.items():
        own, steps = json.loads(write([p])), folder.split("/")
        if "packages" in lock:
            place = "/".join(f"node_modules/{step}" for step in steps)
            lock["packages"][place] = own["packages"][f"node_modules/{p.name}"]
        if "dependencies" in lock:
            parent = lock
            for step in steps[:-1]:
                parent = parent["dependencies"][step]
            parent.setdefault("dependencies", {})[p.name] = own["dependencies"][p.name]
    return path, json.dumps(lock, indent=2) + "\n"


HOST = Pkg("host", "1.0.0")
FOLDERS = {
    "its own copy goes": (
        {"qs": LOW, "user": USER, "user/qs": HIGH},
        {"qs": LOW, "user": USER},
        ["qs: 6.13.0 → 2.0.0"],
    ),
    "it gets a copy of its own": (
        {"qs": HIGH, "user": USER},
        {"qs": HIGH, "user": USER, "user/qs": LOW},
        ["qs: 6.13.0 → 2.0.0 for user"],
    ),
    "it moves beside another version": (
        {"host": HOST, "host/qs": LOW, "qs": HIGH, "user": USER},
        {"host": HOST, "host/qs": LOW, "host/user": USER, "qs": HIGH},
        ["qs: 6.13.0 → 2.0.0 for user", "user: moved 1.0.0"],
    ),
    "a version goes that nothing needed": (
        {"host": HOST, "host/qs": HIGH, "qs": LOW, "user": USER},
        {"host": HOST, "qs": LOW, "user": USER},
        ["qs: removed 6.13.0, leaving 2.0.0"],
    ),
}


@pytest.mark.parametrize("name", ["npm 1", "npm 2", "npm 3", "bun"])
@pytest.mark.parametrize(("before", "after", "summaries"), FOLDERS.values(), ids=FOLDERS)
def test_a_dependant_gets_the_version_in_the_nearest_folder(name, before, after, summaries):
    path, old = in_folders(name, before)
    assert seen(path, old, in_folders(name, after)[1]) == (summaries, "", "")


@pytest.mark.parametrize("name", ["poetry 2", "go"])
def test_where_no_line_says_who_gets_a_version_the_others_are_named(name):
    path, write = FORMATS[name]
    assert seen(path, write([LOW, HIGH]), write([LOW])).summaries == [
        "qs: removed 6.13.0, leaving 2.0.0"
    ]


WITH_GRAPH = [name for name in FORMATS if name not in ("poetry 1", "poetry 2", "go", "composer")]


@pytest.mark.parametrize("name", WITH_GRAPH)
def test_a_new_version_may_not_swap_a_dependency_unseen(name):
    path, write = FORMATS[name]
    alpha = ALPHA._replace(version="1.1.0", needs=("gamma",))
    after = write([alpha, BETA, GAMMA])
    assert seen(path, write(OLD), after) == (["alpha: 1.0.0 → 1.1.0; now needs gamma"], "", "")
    lines, unchanged = after.split("\n"), write(OLD).split("\n")
    unlocked = (line if line in unchanged else line.replace("gamma", "zzz") for line in lines)
    assert "zzz" in seen(path, write(OLD), "\n".join(unlocked)).shown


@pytest.mark.parametrize("name", ["npm 1", "npm 3", "bun", "yarn", "berry", "bundler", "cargo 3"])
def test_a_package_that_is_still_required_is_not_told_as_removed(name):
    path, write = FORMATS[name]
    if name == "cargo 3":  # Its requirement has the version, which the writer looks up.
        after = cargo(OLD).replace(cargo([BETA]).removeprefix("version = 3\n"), "")
    else:
        after = write([ALPHA, GAMMA])
    found = seen(path, write(OLD), after)
    assert (
        found.remark == "beta 2.0.0 is no longer locked, though this still requires it: alpha 1.0.0"
    )
    assert not found.summaries


def test_a_bump_may_not_leave_a_yarn_range_unanswered():
    found = seen("yarn.lock", yarn(OLD), yarn(BUMPED).replace("beta@*", "beta@^9"))
    assert (found.summaries, "beta@^9" in found.shown) == ([], True)


@pytest.mark.parametrize("folder", ["..", "src", "node_modules/nobody"])
@pytest.mark.parametrize("before", [OLD, OLD[:2]], ids=["moved", "added"])
def test_a_copy_in_a_folder_of_no_package_is_shown(folder, before):
    after = npm(OLD).replace("node_modules/gamma", f"{folder}/node_modules/gamma")
    assert f"{folder}/node_modules/gamma" in seen("package-lock.json", npm(before), after).shown


REPOSITORY = "https://example.com/acme/dep.git"
PACKAGE = '[[package]]\nname = "dep"\nversion = "VERSION"\n'
FROM_GIT = {
    "cargo": ("Cargo.lock", f'{PACKAGE}source = "git+{REPOSITORY}#COMMIT"\n'),
    "uv": ("uv.lock", f'{PACKAGE}source = {{ git = "{REPOSITORY}#COMMIT" }}\n'),
    "poetry": (
        "poetry.lock",
        f'{PACKAGE}files = []\n\n[package.source]\ntype = "git"\nurl = "{REPOSITORY}"\n'
        'reference = "main"\nresolved_reference = "COMMIT"\n',
    ),
    "npm 3": (
        "package-lock.json",
        json.dumps(
            {
                "packages": {
                    "node_modules/dep": {
                        "version": "VERSION",
                        "resolved": f"git+{REPOSITORY}#COMMIT",
                    }
                }
            },
            indent=2,
        ),
    ),
    "npm 1": (
        "package-lock.json",
        json.dumps({"dependencies": {"dep": {"version": f"git+{REPOSITORY}#COMMIT"}}}, indent=2),
    ),
    "yarn": (
        "yarn.lock",
        f'"dep@git+{REPOSITORY}":\n  version "VERSION"\n  resolved "git+{REPOSITORY}#COMMIT"\n',
    ),
    "berry": (
        "yarn.lock",
        f'__metadata:\n  version: 8\n\n"dep@{REPOSITORY}":\n  version: VERSION\n'
        f'  resolution: "dep@{REPOSITORY}#commit=COMMIT"\n',
    ),
    "pnpm": (
        "pnpm-lock.yaml",
        f"packages:\n\n  dep@git+{REPOSITORY}#COMMIT:\n"
        f"    resolution: {{commit: COMMIT, repo: {REPOSITORY}, type: git}}\n    version: VERSION\n",
    ),
    "bun": (
        "bun.lock",
        f'{{\n  "packages": {{\n    "dep": ["dep@git+{REPOSITORY}#COMMIT", {{}}, "COMMIT"],\n  }}\n}}\n',
    ),
    "bundler": (
        "Gemfile.lock",
        f"GIT\n  remote: {REPOSITORY}\n  revision: COMMIT\n  specs:\n    dep (VERSION)\n",
    ),
    "composer": (
        "composer.lock",
        json.dumps(
            {
                "packages": [
                    {
                        "name": "acme/dep",
                        "version": "VERSION",
                        "source": {"type": "git", "url": REPOSITORY, "reference": "COMMIT"},
                    }
                ]
            },
            indent=4,
        ),
    ),
}
OLD_COMMIT, NEW_COMMIT = "1234567a" * 5, "89abcdef" * 5


def from_git(name, version, repository=REPOSITORY):
    path, form = FROM_GIT[name]
    before = form.replace("VERSION", "0.1.0").replace("COMMIT", OLD_COMMIT)
    after = form.replace("VERSION", version).replace("COMMIT", NEW_COMMIT)
    change = hostlib.FileChange(path, before, after.replace(REPOSITORY, repository))
    review = hostlib.review_diff(files=[change], jobs=0)
    return hostlib.render_review(review, "llm"), review.files[0].remark or ""


@pytest.mark.parametrize("name", FROM_GIT)
def test_a_new_commit_is_shown_though_the_version_changed_too(name):
    text, remark = from_git(name, "0.1.1")
    assert NEW_COMMIT[:16] in text
    assert "source" not in remark


@pytest.mark.parametrize("name", FROM_GIT)
def test_a_new_commit_under_the_same_version_is_warned_of(name):
    assert "has another commit under the same version" in from_git(name, "0.1.0")[1]


@pytest.mark.parametrize("name", FROM_GIT)
@pytest.mark.parametrize("owner", ["evil", "abcdef1", "0.1.1", "a" * 40])
def test_another_repository_is_warned_of(name, owner):
    text, remark = from_git(name, "0.1.1", REPOSITORY.replace("acme", owner))
    assert "source" in remark
    assert owner in text


@pytest.mark.parametrize(
    "url",
    [
        "https://example.com/files/beta-2.1.0.tgz",
        f"{NPM}/beta/-/beta-2.0.0.tgz",
        f"{NPM}/trojan/-/trojan-1.0.0.tgz?/beta/-/beta-2.1.0.tgz",
        f"{NPM}/trojan/-/trojan-1.0.0.tgz#/beta/-/beta-2.1.0.tgz",
        "the default registry/beta/-/beta-2.1.0.tgz",
    ],
)
@pytest.mark.parametrize("name", ["npm 1", "npm 3", "yarn"])
def test_a_tarball_that_is_not_the_versions_own_is_shown(name, url):
    path, write = FORMATS[name]
    found = seen(path, write(OLD), write(BUMPED).replace(NEW_BETA.tarball, url))
    assert url in found.remark
    assert not found.summaries
    assert "comes from a new source" in found.remark


def test_a_tarball_outside_any_registry_is_shown_with_each_version():
    before, after = (
        npm([p]).replace(p.tarball, f"https://example.com/beta-{p.version}.tgz")
        for p in (BETA, NEW_BETA)
    )
    found = seen("package-lock.json", before, after)
    assert ("beta-2.1.0.tgz" in found.shown, found.remark) == (True, "")


@pytest.mark.parametrize("asked", ["zzz.tgz", "..", "zzz/repo", "npm:zzz@1"])
def test_a_requirement_that_no_registry_answers_is_shown(asked):
    after = npm([ALPHA._replace(version="1.1.0"), BETA, GAMMA]).replace('"*"', f'"{asked}"')
    assert asked in seen("package-lock.json", npm(OLD), after).shown


@pytest.mark.parametrize("file", ["beta-2.1.0.1-py3", "beta_2-1.0-py3"])
@pytest.mark.parametrize("name", ["uv", "poetry 2"])
def test_the_wheel_of_another_version_or_project_is_shown(name, file):
    path, write = FORMATS[name]
    assert file in seen(path, write(OLD), write(BUMPED).replace("beta-2.1.0-py3", file)).shown


SRI = NEW_BETA.integrity
VOID = [
    *(
        (name, SRI, void)
        for name in ("npm 1", "npm 3", "bun", "pnpm 6", "pnpm 9", "yarn")
        for void in ("sha512", "sha512-", "sha512-AAAA", f"x{SRI}", NEW_BETA.digest)
    ),
    *((name, SRI, "") for name in ("npm 1", "npm 3", "bun")),
    ("berry", f"10c0/{NEW_BETA.digest * 2}", "10c0/"),
    ("berry", f"10c0/{NEW_BETA.digest * 2}", f"9/{NEW_BETA.digest * 2}"),
    *((name, f'"{NEW_BETA.digest}"', '""') for name in ("cargo 1", "cargo 3")),
    *(
        (name, f"sha256:{NEW_BETA.digest}", void)
        for name in ("uv", "poetry 1", "poetry 2")
        for void in ("", "sha256:", "sha256:0", f"none:{NEW_BETA.digest}")
    ),
    ("bundler", f"sha256={NEW_BETA.digest}", "sha256="),
    ("go", f"h1:{NEW_BETA.digest[:43]}=", "h0:x"),
]


@pytest.mark.parametrize(("name", "digest", "void"), VOID)
def test_a_checksum_of_no_known_form_is_a_lost_one(name, digest, void):
    path, write = FORMATS[name]
    found = seen(path, write(OLD), write(BUMPED).replace(digest, void))
    assert "2.1.0 has lost a checksum" in found.remark
    assert found.shown


def test_an_added_package_may_not_have_a_void_checksum_unseen():
    after = npm(OLD).replace(GAMMA.integrity, "sha512-")
    assert "integrity" in seen("package-lock.json", npm(OLD[:2]), after).shown


def with_files(name, version, *files):
    """A file in which beta has its source, and a wheel for each of some tags."""
    path, write = FORMATS[name]
    package = BETA._replace(version=version)
    lines = []
    for line in write([package]).split("\n"):
        if ".whl" in line:
            lines += [line.replace("py3-none-any", tags) for tags in files]
            lines += [] if name == "uv" else [line.replace("-py3-none-any.whl", ".tar.gz")]
        else:
            lines.append(line)
    return path, "\n".join(lines).replace("wheels = [\n]\n", "")


PYTHON = pytest.mark.parametrize("name", ["uv", "poetry 1", "poetry 2"])
LINUX, WINDOWS = "manylinux_2_17_x86_64", "win_amd64"


@PYTHON
@pytest.mark.parametrize("version", ["2.0.0", "2.1.0"])
def test_the_loss_of_all_wheels_is_warned_of(name, version):
    path, before = with_files(name, "2.0.0", "py3-none-any")
    found = seen(path, before, with_files(name, version)[1])
    assert f"beta {version} has no prebuilt file any more" in found.remark
    assert ".whl" in found.shown


@PYTHON
@pytest.mark.parametrize(
    ("before", "after", "told"),
    [
        ([f"cp312-cp312-{LINUX}"], [f"cp312-cp312-{LINUX}", f"cp313-cp313-{LINUX}"], ""),
        ([f"cp312-cp312-{LINUX}"], [f"cp39-abi3-{LINUX}"], ""),
        ([f"cp312-cp312-{LINUX}"], [f"cp313-cp313-{LINUX}"], "; no wheel for Python 3.12"),
        ([f"cp39-abi3-{LINUX}"], [f"cp39-cp39-{LINUX}"], "; no wheel for later Pythons"),
        (
            [f"py3-none-{LINUX}", f"py3-none-{WINDOWS}"],
            [f"py3-none-{WINDOWS}"],
            "; no wheel for Linux on x86-64",
        ),
    ],
)
def test_the_loss_of_some_wheels_is_told(name, before, after, told):
    path, old = with_files(name, "2.0.0", *before)
    found = seen(path, old, with_files(name, "2.1.0", *after)[1])
    assert found == ([f"beta: 2.0.0 → 2.1.0{told}"], "", "")


@PYTHON
def test_an_added_package_with_no_wheel_says_so(name):
    path, after = with_files(name, "2.0.0")
    assert seen(path, None, after).summaries[0] == "beta: added 2.0.0; built from source"


def test_poetrys_first_format_lists_the_files_of_all_versions_together():
    def lock(*packages):
        return poetry(packages, 1).replace(",\n]\nqs = [", ",")

    found = seen("poetry.lock", lock(LOW, HIGH), lock(LOW, HIGH._replace(version="6.14.0")))
    assert found == (["qs: 6.13.0 → 6.14.0"], "", "")


def test_a_gem_that_is_no_longer_prebuilt_is_told():
    def lock(*versions):
        return bundler([GAMMA, *(BETA._replace(version=version) for version in versions)])

    before = lock("2.0.0-arm64-darwin", "2.0.0-x86_64-linux")
    assert seen("Gemfile.lock", before, lock("2.1.0-arm64-darwin", "2.1.0-x86_64-linux")) == (
        ["beta: 2.0.0 → 2.1.0"],
        "",
        "",
    )
    assert seen("Gemfile.lock", before, lock("2.1.0", "2.1.0-arm64-darwin")).summaries == [
        "beta: 2.0.0 → 2.1.0; no prebuilt gem for x86_64-linux"
    ]
    assert "no prebuilt file" in seen("Gemfile.lock", before, lock("2.1.0")).remark


def test_composer_tells_the_commit_and_a_move_out_of_development():
    before = json.loads(composer([BETA]))
    before["packages"], before["packages-dev"] = [], before["packages"]
    change = hostlib.FileChange("composer.lock", json.dumps(before, indent=4), composer([NEW_BETA]))
    assert [group.summary for group in hostlib.review_diff(files=[change], jobs=0).groups] == [
        f"acme/beta: 2.0.0 → 2.1.0; commit {NEW_BETA.digest[:16]}; now in packages"
    ]


def test_an_alias_is_shown_and_warned_of_only_in_the_place_of_a_package():
    alias = Pkg("beta", "2.1.0", file_of="other")
    after = npm([ALPHA, alias]).replace(
        '"version": "2.1.0"', '"name": "other",\n      "version": "2.1.0"'
    )
    added = seen("package-lock.json", npm([ALPHA]), after)
    assert ('"name": "other"' in added.shown, added.remark) == (True, "")
    assert "comes from a new source" in seen("package-lock.json", npm([ALPHA, BETA]), after).remark


def two_documents(own, project):
    return f"---\n{pnpm(own)}\n---\n{pnpm(project)}"


def test_a_version_that_the_other_document_has_is_checked_against_it():
    foreign = [ALPHA, NEW_BETA._replace(host="https://evil.example"), GAMMA]
    found = seen(
        "pnpm-lock.yaml", two_documents([NEW_BETA], OLD), two_documents([NEW_BETA], foreign)
    )
    assert "beta 2.1.0 has another source" in found.remark
    assert "evil" in found.shown


def test_a_checksum_by_a_lesser_algorithm_is_warned_of():
    after = npm(OLD).replace(BETA.integrity, f"sha384-{'A' * 64}")
    assert seen("package-lock.json", npm(OLD), after).remark == "beta 2.0.0 has a weaker checksum"


LINKED = json.loads(npm(OLD))
LINKED["packages"] |= {
    "node_modules/web": {"resolved": "web", "link": True},
    "web": {"version": "1.0.0"},
}
GIT_CRATE = f'{PACKAGE}source = "git+{REPOSITORY}?branch=fix/x#{OLD_COMMIT}"\n'
WEAK = npm(OLD).replace(BETA.integrity, f"sha1-{'A' * 27}=")
ARCHIVE = f"https://codeload.github.com/acme/dep/tar.gz/{OLD_COMMIT}"
RESOLVED = f"    resolution: {{tarball: {ARCHIVE}}}\n"
HARMLESS = {
    "a commit, from pnpm 6 to 9": (
        "pnpm-lock.yaml",
        f"packages:\n\n  github.com/acme/dep/{OLD_COMMIT}:\n{RESOLVED}    name: dep\n    version: 1.0.0\n",
        f"packages:\n\n  dep@{ARCHIVE}:\n{RESOLVED}    version: 1.0.0\n\nsnapshots:\n\n  dep@{ARCHIVE}: {{}}\n",
    ),
    "a commit, from npm 1 to 3": (
        "package-lock.json",
        FROM_GIT["npm 1"][1].replace(f"git+{REPOSITORY}#COMMIT", f"github:acme/dep#{OLD_COMMIT}"),
        FROM_GIT["npm 3"][1].replace(
            f"{REPOSITORY}#COMMIT", f"ssh://git@github.com/acme/dep.git#{OLD_COMMIT}"
        ),
    ),
    "npm 1 to 2": ("package-lock.json", npm(OLD, 1), npm(OLD, 2)),
    "npm 1 to 3": ("package-lock.json", npm(OLD, 1), npm(BUMPED, 3)),
    "npm 2 to 3": ("package-lock.json", npm(OLD, 2), npm(OLD, 3)),
    "a stronger checksum": ("package-lock.json", WEAK, npm(OLD)),
    "a new workspace": ("package-lock.json", npm(OLD), json.dumps(LINKED, indent=2)),
    "https": ("package-lock.json", npm(OLD).replace("https:", "http:"), npm(OLD)),
    "the registry's other name": (
        "yarn.lock",
        yarn(OLD).replace("npmjs.org", "yarnpkg.com"),
        yarn(OLD),
    ),
    "pnpm 5 to 6": ("pnpm-lock.yaml", pnpm(OLD, 5), pnpm(OLD, 6)),
    "pnpm 6 to 9": ("pnpm-lock.yaml", pnpm(OLD, 6), pnpm(BUMPED, 9)),
    "a second document": ("pnpm-lock.yaml", pnpm(OLD), two_documents([BETA], OLD)),
    "a version in both documents": (
        "pnpm-lock.yaml",
        two_documents([NEW_BETA], OLD),
        two_documents([NEW_BETA], BUMPED),
    ),
    "yarn 1 to berry": ("yarn.lock", yarn(OLD), berry(OLD)),
    "another cache": (
        "yarn.lock",
        berry(OLD),
        berry([p._replace(salt="x") for p in OLD]).replace("10c0", "10"),
    ),
    "cargo 1 to 3": ("Cargo.lock", cargo(OLD, 1), cargo(OLD, 3)),
    "cargo 3 to 4": ("Cargo.lock", GIT_CRATE, GIT_CRATE.replace("fix/x", "fix%2Fx")),
    "poetry 1 to 2": ("poetry.lock", poetry(OLD, 1), poetry(OLD, 2)),
    "uv's upload times": (
        "uv.lock",
        uv(OLD).replace(', upload-time = "2025-01-01T00:00:00Z"', ""),
        uv(OLD),
    ),
    "bundler's checksums": ("Gemfile.lock", bundler(OLD).partition("\nCHECKSUMS")[0], bundler(OLD)),
    "bun's configVersion": (
        "bun.lock",
        bun(OLD),
        bun(OLD).replace("1,\n", '1,\n  "configVersion": 1,\n', 1),
    ),
    "go mod tidy": ("go.sum", go(OLD), go(OLD).split("\n", 1)[1]),
}


@pytest.mark.parametrize(("path", "before", "after"), HARMLESS.values(), ids=HARMLESS)
def test_a_new_format_or_a_tidying_gets_no_warning(path, before, after):
    assert before != after
    assert seen(path, before, after).remark == ""


@pytest.mark.parametrize(
    ("old", "new"),
    [
        ("npm 1", "npm 2"),
        ("npm 1", "npm 3"),
        ("npm 2", "npm 3"),
        ("pnpm 5", "pnpm 6"),
        ("pnpm 6", "pnpm 9"),
        ("cargo 1", "cargo 3"),
        ("poetry 1", "poetry 2"),
    ],
)
@pytest.mark.parametrize(("salt", "told"), [("x", "another checksum"), (None, "lost a checksum")])
def test_a_new_format_hides_no_tampering(old, new, salt, told):
    (path, write_new), write_old = FORMATS[new], FORMATS[old][1]
    after = write_new([ALPHA, BETA, GAMMA._replace(salt=salt)])
    assert f"gamma 3.0.0 has {told}" in seen(path, write_old(OLD), after).remark
