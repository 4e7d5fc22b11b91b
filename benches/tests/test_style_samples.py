"""What the tests call style means the same to each language's own parser."""

import pytest

from benches.oracle.parsers import LANGUAGES, UnavailableError, meaning
from tests.review.analysis.samples import STYLE
from tests.support import sides


@pytest.mark.parametrize(("path", "rule", "edit"), STYLE)
def test_the_languages_own_parser_agrees(path, rule, edit):
    language = next(name for name, each in LANGUAGES.items() if each.matches(path))
    try:
        before, after = (meaning(language, path, text + "\n") for text in sides(edit))
    except UnavailableError:
        pytest.skip("a parser of `make oracle` is not installed")
    assert before is not None and before == after
