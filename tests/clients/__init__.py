"""MCP clients: the official ones, and messages written out by hand."""
