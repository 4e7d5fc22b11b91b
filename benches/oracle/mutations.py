"""Making random edits to a text."""

import random
import re
from collections import defaultdict
from collections.abc import Callable, Mapping
from typing import Final

Mutation = Callable[[str, random.Random], str]

#: Any place that is not inside a word.
BOUNDARY: Final = r"(?<!\w)|(?!\w)"


def splice(pattern: str, *replacements: str) -> Mutation:
    """Replace one match. Each kind of surroundings is as likely, so rare syntax gets its turn."""

    def mutate(text: str, rng: random.Random) -> str:
        shape = re.sub(r"\w", "a", text)
        places = defaultdict(list)
        for match in re.finditer(pattern, text):
            start, end = match.span()
            places[shape[max(start - 1, 0) : start], shape[end : end + 1]].append((start, end))
        if not places:
            return text
        start, end = rng.choice(rng.choice(list(places.values())))
        return text[:start] + rng.choice(replacements) + text[end:]

    return mutate


def mutants(
    text: str, table: Mapping[str, Mutation], count: int, rng: random.Random
) -> dict[str, str]:
    """Up to `count` distinct mutated texts, each with the name of its mutation."""
    found: dict[str, str] = {}
    for name in rng.choices(list(table), k=count * 3):
        if len(found) < count and (mutant := table[name](text, rng)) != text:
            found.setdefault(mutant, name)
    return found
