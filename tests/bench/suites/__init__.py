"""Each module here is a suite, selected by its name. Its `run(timing)` returns a `Report`."""
