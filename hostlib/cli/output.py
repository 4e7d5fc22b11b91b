"""Writing to the standard streams."""

import json
import sys


def write(text: str) -> None:
    """Always UTF-8, whatever the locale: the text is the user's own files."""
    sys.stdout.buffer.write(text.encode(errors="backslashreplace"))


def write_json(value: object) -> None:
    """One line, or indented for a person at a terminal. ASCII, so no control code gets through."""
    write(json.dumps(value, indent=2 if sys.stdout.isatty() else None) + "\n")


def complain(message: str) -> None:
    """One line on standard error, with no character that a terminal would act on."""
    print("".join(c if c.isprintable() else ascii(c)[1:-1] for c in message), file=sys.stderr)
