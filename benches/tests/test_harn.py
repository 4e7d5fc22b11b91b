"""The script that calls both harn's built-in and hostlib."""

from benches.inputs import Pair
from benches.peers.harn import shape_of, side_by_side
from tests.hosts.conftest import hostlib_on_the_path  # noqa: F401 - a fixture
from tests.hosts.programs import needs
from tests.support import own_schema

pytestmark = needs("harn")


def test_the_answers_have_the_built_ins_shape():
    [found] = side_by_side([Pair("a.rs", b"pub fn f(a: u8) {}", b"pub fn f(a: u16) {}")])
    own_schema("ast.structural_diff.response").validate(
        {k: v for k, v in found["theirs"].items() if k != "health"}
    )
    assert all(".health." in path for path in shape_of(found["theirs"]) - shape_of(found["ours"]))
    assert shape_of(found["their_summary"]) == shape_of(found["our_summary"])
    assert found["their_summary"]["counts"] == found["our_summary"]["counts"]
