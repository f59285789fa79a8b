"""MCP Apps, without a browser."""
