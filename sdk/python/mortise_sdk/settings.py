"""What an operator has set, under the schema in the manifest's `settings`."""

import json
from typing import Any

from wit_world.imports import settings as host


def read() -> dict[str, Any]:
    """The settings, with their defaults.

    A secret reads as a placeholder. Use it in a request header: the host puts the value in for the secret's origin.
    """
    return dict(json.loads(host.read()))
