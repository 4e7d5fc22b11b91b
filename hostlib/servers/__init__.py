"""MCP and LSP: thin layers over the methods, which parse only in supervised workers."""
