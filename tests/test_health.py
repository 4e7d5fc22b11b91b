"""What newer harn asks of a diff: its `health`, and whole floats for integers."""

import pytest

import hostlib
from tests.support import own_schema


def diff(language, before="a", after="b", **more):
    response = hostlib.call(
        "ast.diff_text", {"before": before, "after": after, "language": language, **more}
    )
    own_schema("ast.diff_text.response").validate(response)
    return response


@pytest.mark.parametrize(
    ("language", "more", "expected"),
    [
        ("python", {}, "supported verified clean"),
        ("python", {"after": "("}, "supported partial errors"),
        ("python", {"after": "(", "on_parse_error": "tolerate"}, "supported partial errors"),
        ("python", {"max_bytes": 1}, "supported unavailable not_observed"),
        ("scheme", {}, "supported inconclusive clean"),
        ("no-such", {}, "unsupported unavailable not_observed"),
    ],
)
def test_health_is_added_on_request_and_claims_no_more_than_was_seen(language, more, expected):
    response = diff(language, **more, health=True)
    health = response.pop("health")
    assert response == diff(language, **more)
    assert [
        health["support"],
        health["coverage"],
        health["source"]["observation"],
    ] == expected.split()


@pytest.mark.parametrize(
    ("language", "package"), [("python", "language-pack"), ("yaml", "yaml"), ("zig", "zig")]
)
def test_health_names_the_package_of_the_grammar(language, package):
    assert (
        diff(language, health=True)["health"]["grammar"]["package"]["name"]
        == f"tree-sitter-{package}"
    )


def test_a_whole_float_is_an_integer():
    assert repr(diff("python", max_bytes=1048576.0)["limits"]["max_bytes"]) == "1048576"
    for wrong in (
        {"max_bytes": 1.5},
        {"max_bytes": -1.0},
        {"max_nodes": float("inf")},
        {"isolate": 1.0},
    ):
        with pytest.raises(hostlib.HostlibError, match=next(iter(wrong))):
            diff("python", **wrong)
