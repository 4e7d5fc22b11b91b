"""A whole change at once: many files, and what moved between them."""
