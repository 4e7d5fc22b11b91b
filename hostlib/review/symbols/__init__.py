"""Which definitions were added, removed, renamed, moved or given a new signature."""
