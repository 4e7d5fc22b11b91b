"""Writing facts, and saying what each write did."""
