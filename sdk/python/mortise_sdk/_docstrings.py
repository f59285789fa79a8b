"""Reads docstrings in the Google, NumPy and Sphinx styles."""

import inspect
import re

_HEADING = r"(?:Args|Arguments|Parameters|Keyword Args|Attributes)"
# Each pair finds a list of parameters, and then the name and the text of each entry in it.
_STYLES = [
    (rf"^{_HEADING}:\n((?:(?: +.*)?(?:\n|\Z))+)", r"^( +)(?P<name>\w+)(?: \(.*?\))?:(?P<text>.*(?:\n\1 +.*)*)"),
    (rf"^{_HEADING}\n-+\n((?:(?!.*\n-+$).*(?:\n|\Z))+)", r"^(?P<name>\w+)(?: *:.*)?(?P<text>(?:\n +.*)*)"),
    (r"^(:\w+[^:\n]*:.*(?:\n +.*)*\n?)", r"^:(?:param|ivar) (?:[^:\n]* )?(?P<name>\w+):(?P<text>.*(?:\n +.*)*)"),
]


def read(documented: object) -> tuple[str, dict[str, str]]:
    """The description, and that of each parameter or attribute."""
    text = inspect.cleandoc(documented.__doc__ or "")
    # A dataclass with no docstring is given its signature as one.
    if isinstance(documented, type) and text.startswith(f"{documented.__name__}("):
        return "", {}
    described = {}
    for section, entry in _STYLES:
        for body in re.findall(section, text, re.MULTILINE):
            for found in re.finditer(entry, body, re.MULTILINE):
                described[found["name"]] = " ".join(found["text"].split())
        text = re.sub(section, "", text, flags=re.MULTILINE)
    return text.strip(), described
