import logging
from dataclasses import dataclass

from mortise_sdk import Error, tool


@dataclass
class Greeting:
    greeting: str


@tool
def greet(name: str) -> Greeting:
    """Greets a person by name. Use it when the user asks you to say hello to someone.

    Args:
        name: The name of the person to greet.
    """
    if not name.strip():
        # The model reads this, so say what would be right.
        raise Error("the name is empty; give the name of a person")
    logging.info("greeting %s", name)
    return Greeting(f"Hello, {name}!")
