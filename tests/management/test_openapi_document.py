import re

from harness.plugins import EXAMPLES
from jsonschema import Draft202012Validator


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


def test_the_document_is_whole(host):
    text = host.http.get("/api/v1/openapi.json").text
    schemas = host.api("GET", "openapi.json")["components"]["schemas"]
    assert set(re.findall(r'"\$ref":"([^"]+)"', text)) == {f"#/components/schemas/{name}" for name in schemas}
    for schema in schemas.values():
        Draft202012Validator.check_schema(schema)
