import re

import httpx
from harness.plugins import EXAMPLES
from jsonschema import Draft202012Validator

OPEN_TO_USERS = {"listTools", "callTool", "getMe", "issuePageToken", "listApprovals", "getApproval", "answerApproval"}
OPEN_TO_USERS |= {"listApps", "findAppFiles", "openApp", "launchApp", "relayAppRequest", "getAppFileEtag"}
OPEN_TO_USERS |= {"listCredentials", "getCredential", "setCredential", "removeCredential", "connectCredential"}


def operations(document):
    for path, methods in document["paths"].items():
        for method, operation in methods.items():
            url = path.format(id="rooms", tool="get_room", name="rooms__get_room")
            yield method.upper(), url, operation


def test_replies_fit_their_described_schemas(host, serve):
    host = serve("--plugins", EXAMPLES / "unit-converter")
    host.api("POST", "tokens", {"user": "ada"})
    document = host.api("GET", "openapi.json")
    statuses = []
    for method, url, operation in operations(document):
        if method != "DELETE":
            reply = host.http.request(method, url)
            described = operation["responses"].get(str(reply.status_code), operation["responses"]["default"])
            schema = described["content"]["application/json"]["schema"]
            Draft202012Validator({**schema, "components": document["components"]}).validate(reply.json())
            statuses.append(reply.status_code)
    assert statuses.count(200) >= 15
    assert max(statuses) < 500


def test_every_route_needs_a_token_and_management_needs_the_administrator(host):
    user = {"Authorization": f"Bearer {host.api('POST', 'tokens', {'user': 'ada'})['token']}"}
    for method, url, operation in operations(host.api("GET", "openapi.json")):
        assert httpx.request(method, host.url + url, trust_env=False).status_code == 401, url
        forbidden = host.http.request(method, url, headers=user).status_code == 403
        assert forbidden == (operation["operationId"] not in OPEN_TO_USERS), url


def test_the_document_is_whole(host):
    text = host.http.get("/api/v1/openapi.json").text
    schemas = host.api("GET", "openapi.json")["components"]["schemas"]
    assert set(re.findall(r'"\$ref":"([^"]+)"', text)) == {f"#/components/schemas/{name}" for name in schemas}
    for schema in schemas.values():
        Draft202012Validator.check_schema(schema)
