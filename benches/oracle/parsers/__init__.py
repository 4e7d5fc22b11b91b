"""What a text means to its language's own parser."""

from benches.oracle.parsers.language import Language
from benches.oracle.parsers.languages import LANGUAGES, meaning
from benches.oracle.parsers.tools import ParserFailedError, UnavailableError

__all__ = ["LANGUAGES", "Language", "ParserFailedError", "UnavailableError", "meaning"]
