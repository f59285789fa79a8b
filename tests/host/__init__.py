"""Plugins, contribution points and the sandbox, through the real binary."""
