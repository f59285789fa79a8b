import socket
import subprocess
from pathlib import Path

import pytest
from harness.mock_server import MockServer
from harness.plugins import PROBE

from .issuer import Issuer

SECRET = {"MORTISE_OIDC_CLIENT_SECRET": "console secret+/"}
RULES = ["--oidc-scope", "groups", "--oidc-role", "owners=administrator", "--oidc-role", "staff=user"]


@pytest.fixture
def issuer():
    with Issuer() as started:
        yield started


@pytest.fixture
def service():
    with MockServer() as started:
        yield started


@pytest.fixture
def start_provider(tmp_path):
    """Starts npm's oidc-provider for a console with the given redirect address, and returns its issuer."""
    started = []

    def start(redirect):
        with (tmp_path / "provider.log").open("w") as log:
            command = ["node", Path(__file__).with_name("provider.ts"), redirect]
            started.append(subprocess.Popen(command, stdout=subprocess.PIPE, stderr=log, text=True))
        issuer = next((line.strip() for line in started[-1].stdout if line.startswith("http://")), None)
        assert issuer, (tmp_path / "provider.log").read_text()
        return issuer

    yield start
    for process in started:
        process.kill()
        process.communicate()


@pytest.fixture
def reserved_port():
    """A port that refuses connections, and that the system gives to nobody else. A host may still listen on it."""
    with socket.socket() as holder:
        holder.setsockopt(socket.SOL_SOCKET, socket.SO_REUSEADDR, 1)
        holder.bind(("127.0.0.1", 0))
        yield holder.getsockname()[1]


@pytest.fixture
def provider_flags(start_provider, reserved_port):
    public = f"http://127.0.0.1:{reserved_port}"
    issuer = start_provider(f"{public}/auth/oidc/callback")
    return [
        "--public-url",
        public,
        "--oidc-default-role=readonly",
        "--oidc-issuer",
        issuer,
        "--oidc-client-id",
        "console",
        "--oidc-name",
        "Acme",
        *RULES,
    ]


@pytest.fixture
def provider_host(serve, provider_flags, reserved_port):
    return serve(*provider_flags, "--listen", f"127.0.0.1:{reserved_port}", "--plugins", PROBE, env=SECRET)
