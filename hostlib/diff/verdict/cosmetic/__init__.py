"""Changes that keep what the code does: to comments, to style, and to the order of keys."""

from hostlib.diff.verdict.cosmetic.judging import Cosmetic, cosmetics_of

__all__ = ["Cosmetic", "cosmetics_of"]
