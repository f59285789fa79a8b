"""Sends the records of `logging` to the plugin's log, each at its level."""

import logging

from wit_world.imports import log


def level_of(number: int) -> log.Level:
    if number >= logging.WARNING:
        return log.Level.ERROR if number >= logging.ERROR else log.Level.WARN
    return log.Level.INFO if number >= logging.INFO else log.Level.DEBUG


class _Handler(logging.Handler):
    def emit(self, record: logging.LogRecord) -> None:
        log.write(level_of(record.levelno), self.format(record).encode(errors="replace").decode())


def install() -> None:
    """Not before the plugin is imported: there is no host to call during the build."""
    level = logging.root.level if logging.root.level != logging.WARNING else logging.INFO
    logging.basicConfig(level=level, format="%(message)s", handlers=[_Handler()], force=True)
