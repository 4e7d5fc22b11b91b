"""Whether a difference is only layout, or only comments. `decide` is the one judge of that."""
