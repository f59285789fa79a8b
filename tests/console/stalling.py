"""An answer of the mock model that a test can interrupt."""

import threading

from agent.providers import Say


def stalling(release: threading.Event) -> Say:
    """Says `Begun`, and the rest only once released."""

    def deliver(events):
        for event in events:
            yield event
            if b"Begun" in event:
                release.wait(120)

    return Say("Begun and finished", deliver=deliver)
