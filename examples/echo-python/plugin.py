from typing import TypedDict

from mortise_sdk import tool


class Echo(TypedDict):
    text: str


@tool
def echo(text: str) -> Echo:
    """Returns the text that it is given.

    Args:
        text: Any text.
    """
    return {"text": text}
