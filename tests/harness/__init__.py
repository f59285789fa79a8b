"""Drives the real `mortise` binary."""
