import json

import pytest
from clients.messages import ECHO
from harness.host import REPO, run
from harness.plugins import EXAMPLES, failure, value


@pytest.fixture
def call(tmp_path):
    return lambda *arguments, **options: run("call", *arguments, "--plugins", EXAMPLES, data=tmp_path, **options)


@pytest.mark.parametrize("argument", ['{"text": "世界"}', "-"])
def test_call_prints_the_result_and_exits_with_0(call, argument):
    done = call("example.echo__echo", argument, input='\ufeff{"text": "世界"}\r\n')
    assert (done.returncode, value(json.loads(done.stdout))) == (0, {"text": "世界"})


@pytest.mark.parametrize(
    ("arguments", "cause"),
    [
        ([ECHO], '"text"'),
        ([ECHO, "{text: 1}"], "not valid JSON"),
        (["echo"], f'did you mean "{ECHO}"'),
        (["example.notes__add_note", '{"text": "milk"}'], "storage"),
    ],
)
def test_call_prints_an_error_result_and_exits_with_1(call, arguments, cause):
    done = call(*arguments)
    assert done.returncode == 1
    assert cause in failure(json.loads(done.stdout))


@pytest.mark.parametrize(
    ("arguments", "cause"),
    [
        ([], "<TOOL>"),
        ([ECHO, "--limit", "patience=1"], "time-ms"),
        ([ECHO, "--limit", "time-ms=0"], "time-ms must be from 1"),
        ([ECHO, "--limit", "time-ms"], "NAME=NUMBER"),
        ([ECHO, "--plugins", "no/such/folder"], "no/such/folder"),
        ([ECHO, "-", "--limit", "request-bytes=1024"], "request-bytes"),
    ],
)
def test_call_exits_with_2_when_it_cannot_run(call, arguments, cause):
    done = call(*arguments, input=json.dumps({"text": "x" * 1024}))
    assert (done.returncode, done.stdout) == (2, "")
    assert cause in done.stderr


def test_the_published_schema_is_the_one_that_the_binary_prints(tmp_path):
    published = (REPO / "docs/manifest.schema.json").read_text()
    assert run("schema", data=tmp_path).stdout == published, "run `mortise schema > docs/manifest.schema.json`"
