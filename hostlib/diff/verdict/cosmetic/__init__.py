"""Changes that keep what the code does: to comments, to style, and to the order of keys."""
