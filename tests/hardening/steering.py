"""schemathesis's hook. It steers requests to real ids, and keeps the host from reaching for anything but the mock."""

import itertools
import json
import os
import re
from typing import Any

import schemathesis

PLAN = "MORTISE_STEERING"
"""Holds the mock's URL, and the parts of the path and the body of a valid request to each operation."""
turns = itertools.count()


def pinned(value: Any, mock: str, key: str = "") -> Any:
    if isinstance(value, dict):
        return {name: pinned(item, mock, name) for name, item in value.items()}
    if isinstance(value, list):
        return [pinned(item, mock, key) for item in value]
    if not isinstance(value, str):
        return value
    if key == "command":
        return "/nonexistent/program"
    # A URL's parser passes over tabs and line breaks.
    return mock if re.search(r"https?:", re.sub(r"\s", "", value), re.IGNORECASE) else value


@schemathesis.hook
def before_call(_context: Any, case: Any, _options: Any) -> None:
    plan, turn = json.loads(os.environ[PLAN]), next(turns)
    operation = case.operation.definition.raw["operationId"]
    parts, body = plan["valid"][operation]
    if turn % 4 and case.path_parameters:
        case.path_parameters.update({name: parts[name] for name in case.path_parameters if name in parts})
    if turn % 3 and isinstance(case.body, dict) and isinstance(body, dict):
        # One generated field in a valid body gets much further than many do.
        case.body = body | dict(itertools.islice(case.body.items(), turn % 2, turn % 2 + 1))
    case.body, case.query = pinned(case.body, plan["mock"]), pinned(case.query, plan["mock"])
    if operation == "importOpenApi" and isinstance(case.body, dict):
        # A description can name its server without a scheme.
        case.body["baseUrl"] = plan["mock"]
