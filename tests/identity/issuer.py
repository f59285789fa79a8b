"""A provider whose tokens a test writes itself."""

import json
import time
from typing import Any

import jwt
from cryptography.hazmat.primitives.asymmetric import ec, ed25519, rsa
from harness.mock_server import MockServer, Reply
from http_plugins.declare import json_reply

AUDIENCE = "mortise-api"
METADATA = "/.well-known/openid-configuration"
NEW_KEY = {
    "ES256": lambda: ec.generate_private_key(ec.SECP256R1()),
    "EdDSA": ed25519.Ed25519PrivateKey.generate,
    "PS256": lambda: rsa.generate_private_key(65537, 2048),
}


class Issuer(MockServer):
    def __init__(self) -> None:
        super().__init__()
        self.keys: dict[str, tuple[str, Any]] = {}
        self.add_key("first")
        endpoints = {f"{name}_endpoint": f"{self.url}/{name}" for name in ("authorization", "token")}
        self.metadata = {"issuer": self.url, "jwks_uri": f"{self.url}/keys", **endpoints}
        self.routes = {METADATA: lambda _: json_reply(self.metadata), "/keys": lambda _: self._key_set()}
        self.flags = ["--oidc-issuer", self.url, "--oidc-audience", AUDIENCE, "--oidc-default-role", "readonly"]

    def add_key(self, name: str, algorithm: str = "ES256") -> None:
        self.keys[name] = (algorithm, NEW_KEY[algorithm]())

    def claims(self, **changes: Any) -> dict[str, Any]:
        """A claim that is given as None is left out."""
        usual = {"iss": self.url, "aud": AUDIENCE, "sub": "member", "exp": int(time.time()) + 3600}
        return {name: claim for name, claim in (usual | changes).items() if claim is not None}

    def token(self, key: str = "first", header: dict[str, Any] | None = None, **changes: Any) -> str:
        algorithm, private = self.keys[key]
        return jwt.encode(self.claims(**changes), private, algorithm, {"kid": key, **(header or {})})

    def fetches(self) -> int:
        return sum(request.path == "/keys" for request in self.requests)

    def _key_set(self) -> Reply:
        keys = [
            {**json.loads(jwt.get_algorithm_by_name(algorithm).to_jwk(private.public_key())), "kid": name}
            for name, (algorithm, private) in self.keys.items()
        ]
        return json_reply({"keys": [{"kty": "of the future"}, *keys]})
