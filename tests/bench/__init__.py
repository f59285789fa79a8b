"""Benchmarks: Mortise beside a baseline, in one run on one machine."""
