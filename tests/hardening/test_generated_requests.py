"""schemathesis finds no 5xx. MORTISE_EXAMPLES and MORTISE_SEED make a longer or another run; -s shows its report."""

import json
import os
import re
import subprocess
import sys

import pytest
from harness.host import REPO, TOKEN

from .routes import api_requests
from .steering import PLAN, pinned

EXAMPLES, SEED = os.environ.get("MORTISE_EXAMPLES", "8"), os.environ.get("MORTISE_SEED", "1")
# The coverage phase tries every boundary of every field, which is too slow for each change.
PHASES = "coverage,fuzzing" if "MORTISE_EXAMPLES" in os.environ else "fuzzing"
OPERATORS_ROUTES = "^/api/v1/(organisations|apps)"


def generate(tenant, folder, *selection):
    """Returns the number of requests that were generated. They bear the operator's token, which none can revoke."""
    (folder / "openapi.json").write_text(json.dumps(tenant.host.api("GET", "openapi.json")))
    requests = api_requests(tenant).items()
    valid = {name: (parts, None if isinstance(body, bytes) else body) for name, (_, parts, body) in requests}
    plan = json.dumps({"mock": tenant.service.url, "valid": valid})
    hooks = {"SCHEMATHESIS_HOOKS": "hardening.steering", "PYTHONPATH": str(REPO / "tests"), PLAN: plan}
    url = f"{tenant.host.url}/orgs/{tenant.name}"
    command = [sys.executable, "-m", "schemathesis.cli", "run", "openapi.json", "--url", url, *selection]
    command += ["--header", f"Authorization: Bearer {TOKEN}", "--checks=not_a_server_error", f"--phases={PHASES}"]
    command += [f"--seed={SEED}", f"--max-examples={EXAMPLES}", "--generation-database=none", "--request-timeout=120"]
    command += ["--suppress-health-check=all", "--no-color"]
    done = subprocess.run(
        command, cwd=folder, env=os.environ | hooks | {"NO_PROXY": "*"}, capture_output=True, text=True
    )
    print(done.stdout[-20_000:], done.stderr)
    assert done.returncode == 0 and "Authentication failed" not in done.stdout
    return int(re.search(r"(\d+) generated", done.stdout).group(1))


@pytest.mark.usefixtures("each_database")
def test_generated_requests_find_no_server_error(furnish, tmp_path):
    # North's allowance is the mock alone, so no command runs. Only `default` has the files that apps open.
    default, north = furnish("default"), furnish("north")
    assert generate(north, tmp_path, "--exclude-path-regex", OPERATORS_ROUTES) > 300
    assert generate(default, tmp_path, "--include-path-regex", OPERATORS_ROUTES) > 50
    assert "panicked" not in north.host.log.read_text()


def test_generated_addresses_and_commands_are_replaced():
    generated = {"url": " HT\ttps:a.invalid", "args": ["http://b.invalid", "c"], "runtime": {"command": "d"}, "n": 1}
    expected = {"url": "mock", "args": ["mock", "c"], "runtime": {"command": "/nonexistent/program"}, "n": 1}
    assert pinned(generated, "mock") == expected
