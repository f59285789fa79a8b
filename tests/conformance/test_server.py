"""The official suite's scored server scenarios, against a Wasm plugin: directly, and through a second host."""

import json
import re
import subprocess

import pytest
from clients.messages import ERAS, HANDSHAKE, MODERN
from harness.host import REPO

from .peer import Peer

SUITE = REPO / "tests/node_modules/@modelcontextprotocol/conformance"
SCORED = {MODERN: 37, HANDSHAKE: 30}
PASSING = ("SUCCESS", "INFO")

# The suite accepts any text in these checks, even that of an error.
TEXTS = {
    MODERN: {
        "tools-call-simple-text": "This is a simple text response for testing.",
        "tools-call-error": "This tool intentionally returns an error for testing",
        "sep-2322-elicitation-complete": "Hello, Alice!",
        "sep-2322-sampling-complete": "The capital of France is Paris.",
        "sep-2322-list-roots-complete": "Roots: file:///test/root",
        "sep-2322-request-state-complete": r"state-ok: ticket \d+, confirmed true",
        "sep-2322-multiple-inputs-complete": "Hello there! Alice works in file:///test/root",
        "sep-2322-multi-round-r3": "Alice likes blue",
        "sep-2322-ignore-unexpected-params": "Hello, Alice!",
    },
    HANDSHAKE: {
        "tools-call-simple-text": "This is a simple text response for testing.",
        "tools-call-error": "This tool intentionally returns an error for testing",
        "tools-call-sampling": "LLM response: This is a test response from the client",
        "tools-call-elicitation": r'User response: \{"username":"testuser","email":"test@example.com"\}',
    },
}
# And any error in these.
ERRORS = {
    MODERN: {
        "sep-2322-reject-tampered-state": "the requestState was changed",
        "sep-2322-validate-input-responses": "inputResponses must be an object",
    },
    HANDSHAKE: {},
}
# In this scenario the suite waits only about a second for each message, which a loaded machine can miss.
IMPATIENT = "server-stateless"


def run_suite(url, folder, *selection):
    """The checks of each scenario."""
    command = ["node", SUITE / "dist/index.js", "server", "--url", url, "--timeout", "180000", "-o", folder, *selection]
    done = subprocess.run(command, capture_output=True, text=True, timeout=900, check=False)
    results = {
        re.fullmatch(r"server-(.+)-\d{4}-\d\d-\d\dT.+", path.parent.name)[1]: json.loads(path.read_text())
        for path in folder.glob("*/checks.json")
    }
    assert results, done.stdout + done.stderr
    return results


def faults(checks):
    """A warning or a skipped check counts too, and so does a scenario that checked nothing."""
    found = [f"{c['id']}: {c['status']}: {c.get('errorMessage')}" for c in checks if c["status"] not in PASSING]
    return found if any(check["status"] == "SUCCESS" for check in checks) else [*found, "nothing was checked"]


@pytest.mark.parametrize("revision", ERAS)
def test_every_scored_scenario_passes(endpoint, revision, tmp_path):
    # Compiling the component is not what the suite's short waits are for.
    Peer(endpoint.host, MODERN, endpoint.path).call("test_simple_text")
    listed = re.search(r"^server:\n((?:  - .+\n)+)", (SUITE / f"requirements/{revision}.yaml").read_text(), re.M)
    scored = re.findall(r"- (\S+)", listed[1])
    assert len(scored) == SCORED[revision]

    url = endpoint.host.url + endpoint.path
    results = run_suite(url, tmp_path / "all", "--requirements", revision)
    for attempt in range(5):
        if IMPATIENT in scored and faults(results[IMPATIENT]):
            results |= run_suite(url, tmp_path / str(attempt), "--scenario", IMPATIENT, "--spec-version", revision)
    assert {name: faults(results[name]) for name in scored} == {name: [] for name in scored}

    details = {check["id"]: check.get("details") for name in scored for check in results[name]}
    for check, text in TEXTS[revision].items():
        result = details[check]["result"]
        assert re.fullmatch(text, result["content"][0]["text"]), check
        assert result["isError"] == (check == "tools-call-error")
    for check, text in ERRORS[revision].items():
        assert text in json.dumps(details[check])
    assert details["completion-complete"]["result"]["completion"]["values"] == ["test", "testing"]

    if revision == MODERN:
        unscored = ["http-header-validation", "http-custom-header-server-validation"]
        assert [faults(results[name]) for name in unscored] == [[], []]
