import json
from base64 import b64decode, b64encode

import pytest
from harness.mock_server import Reply
from harness.plugins import failure, value

from .declare import parts, row, tool

PNG = b"\x89PNG\r\n\x1a\n" + bytes(range(256))
ENCODED = b64encode(PNG).decode()
FILE_TYPES = ["File", "Image", "Doc", "Code", "PPT", "TXT", "Excel", "Audio", "Zip", "Video"]


def test_every_file_type_uploads_as_a_part(service, mock):
    call = service(
        tool("POST /", *(row(kind, kind) for kind in FILE_TYPES)), headers={"Content-Type": "application/json"}
    )
    call({kind: {"name": f"{kind}.bin", "mimeType": "application/x-test", "data": ENCODED} for kind in FILE_TYPES})
    assert parts(mock.requests[0]) == [(kind, f"{kind}.bin", "application/x-test", PNG) for kind in FILE_TYPES]


def test_files_come_in_several_forms_beside_other_fields(service, mock):
    call = service(tool("POST /", row("files", "Array", None, row("file", "File")), row("note"), row("meta", "Object")))
    files = [ENCODED, f"data:image/x-own;base64,{ENCODED}", {"name": '报告 "1".csv', "text": "a,é\r\n"}]
    call({"files": files, "note": "two\r\n--lines", "meta": {"a": 1}})
    assert parts(mock.requests[0]) == [
        ("files", "file.png", "image/png", PNG),
        ("files", "file.png", "image/x-own", PNG),
        ("files", "报告 %221%22.csv", "text/csv", "a,é\r\n".encode()),
        ("note", None, "text/plain", b"two\r\n--lines"),
        ("meta", None, "application/json", b'{"a":1}'),
    ]


def test_a_file_may_be_the_whole_body_or_base64_in_json(service, mock):
    inline = tool("POST /", row("photo", "Image"), name="inline", bodyEncoding="json")
    call = service(tool("PUT /", row("photo", "Image", wholeBody=True)), inline)
    for name in ("t", "inline"):
        call({"photo": f"data:image/png;base64,{ENCODED}"}, name)
    raw, in_json = mock.requests
    assert (raw.headers["Content-Type"], raw.body) == ("image/png", PNG)
    assert json.loads(in_json.body) == {"photo": ENCODED}


def test_a_file_argument_is_content_and_never_a_place(service, mock, tmp_path):
    own = tmp_path / "own.txt"
    own.write_text("private")
    call = service(tool("POST /", row("file", "File")))
    for given, cause in [
        (str(own), "not a path or a link"),
        (own.as_uri(), "not a path or a link"),
        *((path, "not a path or a link") for path in ("/srv/reports", "docs/Report1", "Makefile")),
        ({"data": "/srv/reports"}, "not a path or a link"),
        (mock.url, "not a path or a link"),
        ({"path": str(own)}, 'a file has no "path"'),
        ({"text": "a", "name": "a\r\nb"}, "control character"),
        ({"text": "a", "mimeType": "text/plain\r\nX-Extra: 1"}, "no media type"),
    ]:
        assert cause in failure(call({"file": given}))
    assert not mock.requests
    # Content that only looks like a path: the start of a JPEG, text, and anything in a data: URI.
    for given in ("/9j/4AAQ", "Pz8/", "data:;base64,/srv/reports"):
        assert not call({"file": given})["isError"], given


@pytest.mark.parametrize(
    ("stated", "kind", "media_type"),
    [
        ("image/png", "image", "image/png"),
        ("audio/mpeg", "audio", "audio/mpeg"),
        ("application/octet-stream", "image", "image/png"),
    ],
)
def test_pictures_and_sound_download_as_their_own_blocks(service, mock, stated, kind, media_type):
    mock.routes["/"] = Reply(PNG, headers={"Content-Type": stated})
    assert service(tool("GET /"))()["content"][0] == {"type": kind, "mimeType": media_type, "data": ENCODED}


def test_other_files_download_as_named_resources(service, mock):
    disposition = "attachment; filename=\"a.pdf\"; filename*=UTF-8''..%2F%E6%8A%A5%E5%91%8A.pdf"
    pdf = b"%PDF-1.7\n\xff\x00"
    mock.routes["/pdf"] = Reply(pdf, headers={"Content-Type": "application/pdf", "Content-Disposition": disposition})
    mock.routes["/csv"] = Reply("a,b\r\n", headers={"Content-Type": "text/csv"})
    call = service(tool("GET /{kind}", row("kind"), reply=[row("report", "Doc")]))

    result = call({"kind": "pdf"})
    assert b64decode(result["content"][0]["resource"]["blob"]) == pdf
    assert value(result) == {"report": {"name": "报告.pdf", "mimeType": "application/pdf", "size": len(pdf)}}
    resource = {"uri": "download:download.csv", "mimeType": "text/csv", "text": "a,b\r\n"}
    assert call({"kind": "csv"})["content"][0] == {"type": "resource", "resource": resource}
