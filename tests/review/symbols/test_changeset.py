import pytest

import hostlib
from tests.samples import SAMPLES
from tests.support import own_schema


def summary(*files):
    params = {
        "files": [dict(zip(("path", "before", "after"), file, strict=True)) for file in files]
    }
    response = hostlib.call("ast.changeset_summary", params)
    own_schema("ast.changeset_summary.response").validate(response)
    assert "None" not in repr(response)
    return response


def changes(response):
    return [
        (c["kind"], *(c[side]["name"] for side in ("before", "after") if side in c))
        for c in response["changes"]
    ]


def test_every_kind_of_change():
    before = "pub fn keep(a: u8) {}\nfn old(b: u8) {}\nfn leave(c: i8) {}\nfn gone() -> u8 { 1 }\nfn body() { 1; }\n"
    after = "pub fn keep(a: u16) {}\nfn new(b: u8) {}\nfn body() { 2; }\nstruct Fresh;\n"
    response = summary(("a.rs", before, after), ("b.rs", None, "fn leave(c: i8) { 3; }\n"))
    assert changes(response) == [
        ("signature_changed", "keep", "keep"),
        ("renamed", "old", "new"),
        ("added", "Fresh"),
        ("removed", "gone"),
        ("moved", "leave", "leave"),
    ]
    assert response["changes"][0]["after"] == {
        "name": "keep",
        "kind": "function",
        "path": "a.rs",
        "line": 1,
        "signature": "pub fn keep(a: u16)",
        "access_level": "pub",
        "exported": True,
    }
    assert (response["schema"], response["status"]) == ("harn.review_changeset.v1", "complete")
    assert list(response["counts"].values()) == [2, 0, 0, 0, 1, 1, 1, 1, 1, 1]


def test_a_method_has_its_container_and_a_wrapped_signature_is_the_same():
    before = "class A:\n    def f(self, a):\n        def local(): pass\n    def _g(self): pass\n"
    after = "class A:\n    def f(\n        self,  # me\n        a,\n    ):\n        pass\n    def _g(self, b): pass\n"
    [change] = summary(("a.py", before, after))["changes"]
    assert [change["after"][key] for key in ("kind", "container", "signature", "exported")] == [
        "method",
        "A",
        "def _g(self, b)",
        False,
    ]


def test_a_rename_may_cross_files_but_one_in_its_own_file_comes_first():
    gone, far = ("a.py", "def old(x): pass\n", ""), ("b.py", "", "def far(x): pass\n")
    assert changes(summary(gone, far)) == [("renamed", "old", "far")]
    near = (*gone[:2], "def near(x): pass\n")
    assert changes(summary(near, far)) == [("renamed", "old", "near"), ("added", "far")]


def test_a_rename_that_could_be_either_is_not_guessed():
    response = summary(("a.py", "def a(): pass\ndef b(): pass\n", "def c(): pass\n"))
    assert sorted(kind for kind, *_ in changes(response)) == ["added", "removed", "removed"]


@pytest.mark.parametrize("language", sorted(set(SAMPLES) - {"json", "yaml", "toml", "html", "css"}))
def test_each_language_names_its_definitions(language):
    text, extension = SAMPLES[language]
    assert changes(summary((f"a.{extension}", text, text.replace("total", "sum_up")))) == [
        ("renamed", "total", "sum_up")
    ]
    assert changes(summary((f"a.{extension}", text, text.replace("41", "42")))) == []


@pytest.mark.parametrize(
    ("file", "classification", "warning"),
    [
        (("a.py", "a=1", "a=1"), "unchanged", None),
        (("a.py", "a=1", "a = 1"), "reshaped_only", None),
        (("a.py", "", None), "unchanged", None),
        (("a.txt", None, ""), "unchanged", None),
        (("a.py", None, "a"), "structural", None),
        (("a.json", "1", "2"), "structural", "symbol_projection_unavailable"),
        (("a.py", None, None), "degraded", "missing_comparison_images"),
        (("a.py", "a", "\0"), "degraded", "binary_input"),
        (("a.py", "a", "'\x1b'"), "degraded", "unsafe_control_character"),
        (("a.py", "a", "("), "degraded", "parse_error"),
        (("a.txt", "a", "b"), "degraded", "unsupported_language"),
        pytest.param(
            ("a.py", "", "#" * (21 << 20)),
            "degraded",
            "changeset_total_byte_limit_exceeded",
            id="large",
        ),
    ],
)
def test_a_file_is_classed(file, classification, warning):
    response = summary(file)
    assert response["files"][0]["classification"] == classification
    assert [each["reason"] for each in response["warnings"]] == ([warning] if warning else [])
    assert response["status"] == ("degraded" if warning else "complete")


@pytest.mark.parametrize("files", [[("", "a", "b")], [("a.py", "a", "b")] * 101])
def test_a_bad_request_is_refused(files):
    with pytest.raises(hostlib.HostlibError) as raised:
        summary(*files)
    assert raised.value.kind == "invalid_parameter"
