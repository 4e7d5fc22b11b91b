"""What a text means to its language's own parser."""

from benches.oracle.parsers.languages import LANGUAGES, Language, meaning
from benches.oracle.parsers.tools import ParserFailedError, UnavailableError

__all__ = ["LANGUAGES", "Language", "ParserFailedError", "UnavailableError", "meaning"]
