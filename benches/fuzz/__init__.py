"""Random edits to real files, judged by what must hold for any input."""
