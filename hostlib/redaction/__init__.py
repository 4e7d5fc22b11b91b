"""Replacing personal data with placeholders such as `[EMAIL]`.

A pattern finds what is spelt like an address or a number, a library says whether it could be a real
one, and the words before it settle the doubtful cases. Each library is imported when a text first
needs it, since most texts need none.
"""

from hostlib.redaction.replacing import Redacted, has_placeholder, redact

__all__ = ["Redacted", "has_placeholder", "redact"]
