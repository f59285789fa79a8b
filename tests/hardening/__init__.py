"""Checks that hold for every route and every input."""
