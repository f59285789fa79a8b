"""The host as its clients see it: MCP, REST and the command line."""
