"""A review as plain text for a language model."""

from hostlib.render.llm.document import llm_text

__all__ = ["llm_text"]
