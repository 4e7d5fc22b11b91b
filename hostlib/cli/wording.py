"""An error in a command's own words: `--max-nodes`, where the library says `max_nodes`."""

import re
from typing import Final

# The places where a message names a parameter. Elsewhere a word may be the user's own text.
_PARAMETER: Final = r"""(?x)
    ^ (?: \w+ (?= \ must\  | :\  ) | `\w+` )
  | (?<= ^invalid\ ) parameter\ '\w+ (?: \.\d+ )? '
  | ^ (?: invalid\ request:\ )? '\w+' (?= \ must\ be\  | \ cannot\ be\ given\ with\  )
  | (?<= \ cannot\ be\ given\ with\ ) '\w+' (?: \ or\ '\w+' )?
"""


def with_flags(cause: str, argv: list[str]) -> str:
    """Only a flag that was given is named: the same word may be a key of the JSON input."""
    given = {word.partition("=")[0] for word in argv}

    def as_flag(found: re.Match[str]) -> str:
        names = re.findall(r"'(\w+)", found[0]) or [found[0].strip("`")]
        flags = ("--" + name.removesuffix("_id").replace("_", "-") for name in names)
        return next((flag for flag in flags if flag in given), found[0])

    return re.sub(_PARAMETER, as_flag, cause)
