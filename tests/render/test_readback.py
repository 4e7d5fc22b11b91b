"""What each format shows is all that changed: `tests/readback.py` is the judge."""

import json

import pytest
from hypothesis import assume, given, settings
from hypothesis import strategies as st

import hostlib
from tests.readback import READERS, assert_context_is_shared, assert_tells_all, can_be_read_back
from tests.render.helpers import review_of
from tests.samples import SAMPLES
from tests.strategies import REAL_PYTHON, edited
from tests.support import ROOT, sides

CASES = [
    (case["file"], case["before"], case["after"])
    for name in ("cases", "pairing")
    for case in json.loads((ROOT / f"tests/data/{name}.json").read_bytes())
]
GUARD = sides("def purge(actor):\n«    if actor.may_purge:\n    ¦»    «¦return »drop(everything)\n")
BODY = "".join(f"    step_{n}(order, {n})\n" for n in range(6))
LONG = ", ".join(f"value_{n}" for n in range(200))


def rendered(format, name, before, after, **options):
    return hostlib.render_review(review_of((name, before, after)), format, syntax=False, **options)


def check(format, name, before, after):
    assert assert_tells_all(
        format, rendered(format, name, before, after, expand=True, context=0), before, after
    )
    assert_context_is_shared(
        format, rendered(format, name, before, after, context=3), before, after
    )


@st.composite
def random_edits(draw):
    texts = [*SAMPLES.values(), ("one two\nthree [-four-]\n\n  five\n", "txt")]
    texts += [(text[text.index("\n    def ") :][:1500], "py") for text in REAL_PYTHON]
    text, extension = draw(st.sampled_from(texts))
    pair = [text, draw(edited(text))]
    return f"a.{extension}", *draw(st.permutations(pair))


@pytest.mark.parametrize("format", READERS)
@given(pair=st.sampled_from(CASES) | random_edits())
@settings(max_examples=80)
def test_the_text_and_the_after_file_give_back_the_before_file(format, pair):
    assume(can_be_read_back(*pair))
    check(format, *pair)


@pytest.mark.parametrize("format", READERS)
@pytest.mark.parametrize(
    "edit",
    [
        "def purge(actor):\n«    if actor.may_purge:\n    ¦»    «¦return »drop(everything)\n",
        "send(order«, urgent=True¦»)\nlog(order)\n",
        "send(«order, items[-1], 3¦\n    order,\n    items[-1]\n»)\n",
        "«¦check(the_user, a_token)\n»run(«check(the_user, a_token), ¦»job)\n",
        f"«def ship(order):\n{BODY}¦»def keep():\n{BODY * 2}«¦def ship(order):\n{BODY.replace(', 3', '')}»",
        f"f({LONG}, «old¦new», {LONG})\n",
        "size = 1«\n¦  »# The size of all «used¦free» blocks\nrun()\n",
        "".join(f"«fetch¦load»({n})\n" for n in range(4))
        + "x = «1¦2»\ndef «fetch¦load»(n): pass\n",
    ],
    ids=[
        "guard",
        "loses a part",
        "wrapped",
        "a part moves",
        "moved and edited",
        "long",
        "a comment joins a line",
        "grouped",
    ],
)
def test_edits_that_a_format_could_lose(format, edit):
    check(format, "a.py", *sides(edit))


@pytest.mark.parametrize("format", READERS)
def test_the_reader_notices_what_a_text_leaves_out(format):
    before, after = GUARD
    text = rendered(format, "a.py", before, after, expand=True)
    with pytest.raises(AssertionError):
        assert_tells_all(format, text, f"audit()\n{before}", after)
    with pytest.raises(AssertionError):
        assert_tells_all(format, text, f"{before}audit()\n", after)
    text = rendered(format, "a.py", before, after, context=3)
    with pytest.raises(AssertionError, match="printed as context"):
        assert_context_is_shared(format, text, before.replace("purge(", "wipe("), after)


def test_an_edit_in_code_that_went_to_another_file_is_shown_in_both():
    function = f"def ship(order):\n{BODY}"
    moved = function.replace("order, 3", "order, 30").replace("order, 4", "order")
    text = hostlib.render_review(review_of(("a.py", function, ""), ("b.py", "", moved)), "llm")
    assert "step_3(order, [-3-]{+30+})" in text and "step_4(order[-, 4-])" in text
