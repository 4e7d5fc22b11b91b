"""What is found out about a change. `file` reads one file's trees; the rest look across files."""
