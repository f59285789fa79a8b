"""The official suite's scored client scenarios, with the host as the client of each one's server."""

import json
import os
import re
import shlex
import subprocess
import sys
from pathlib import Path

import pytest
from clients.messages import HANDSHAKE, MODERN
from harness.host import REPO

SUITE = REPO / "tests/node_modules/@modelcontextprotocol/conformance"
HERE = Path(__file__).parent

# The suite passes these whenever no token is asked for, which a client that merely crashes also achieves.
REFUSALS = {
    "auth/scope-retry-limit": "wants a sign-in with the scope|HTTP 410",
    "auth/resource-mismatch": "resource mismatch",
    "auth/iss-supported-missing": "missing required issuer",
    "auth/iss-wrong-issuer": "issuer mismatch",
    "auth/iss-unexpected": "issuer mismatch",
    "auth/iss-normalized": "issuer mismatch",
    "auth/metadata-issuer-mismatch": "issuer mismatch",
}


def scored(revision):
    listed = re.search(r"^client:\n((?:  - .+\n)+)", (SUITE / f"requirements/{revision}.yaml").read_text(), re.M)
    return [(revision, scenario) for scenario in re.findall(r"- (\S+)", listed[1])]


def test_the_suite_has_the_scenarios_that_the_manual_counts():
    assert (len(scored(MODERN)), len(scored(HANDSHAKE))) == (32, 18)


@pytest.mark.parametrize(("revision", "scenario"), scored(MODERN) + scored(HANDSHAKE))
def test_scenario(revision, scenario, tmp_path):
    driver = shlex.join([sys.executable, str(HERE / "client_driver.py")])
    command = ["node", "--import", HERE / "loopback.ts", SUITE / "dist/index.js", "client", "--command", driver]
    command += ["--scenario", scenario, "--spec-version", revision, "--timeout", "180000", "--output-dir", tmp_path]
    environment = {**os.environ, "PYTHONPATH": str(REPO / "tests")}
    done = subprocess.run(command, capture_output=True, text=True, env=environment, timeout=300, check=False)
    assert done.returncode == 0, done.stderr

    (results,) = tmp_path.rglob("checks.json")
    verdicts = {check["status"] for check in json.loads(results.read_text())}
    assert verdicts - {"INFO", "SKIPPED"} == {"SUCCESS"}
    outcome = "".join(results.with_name(name).read_text() for name in ("stdout.txt", "stderr.txt"))
    assert re.match(f"refused: .*({REFUSALS[scenario]})" if scenario in REFUSALS else "completed", outcome), outcome
