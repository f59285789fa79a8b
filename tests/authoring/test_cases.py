"""`mortise test`."""

import json
import shutil

import pytest
from harness.mock_server import MockServer
from harness.plugins import EXAMPLES, write_plugin

from .projects import FROZEN, edit_json

ROOM = {"call": "get_room", "arguments": {"id": 7}}
BOOKING = {"call": "book_room", "arguments": {"id": 7, "day": "2030-01-31"}}
BASE = "https://rooms.acme.example/v1"


def answered(body, **response):
    return {**ROOM, "http": [{"request": {"url": "/v1/rooms/7"}, "response": {"body": body, **response}}]}


def write_cases(folder, *cases, file="a", **suite):
    (folder / "tests").mkdir(exist_ok=True)
    (folder / f"tests/{file}.test.json").write_text(json.dumps({**suite, "cases": cases}, indent=2))


@pytest.fixture
def project(mortise, tmp_path):
    """A plugin from a template, without its cases."""

    def create(template):
        mortise("new", "p", "--template", template)
        for path in (tmp_path / "p/tests").iterdir():
            path.unlink()
        return tmp_path / "p"

    return create


@pytest.fixture
def failures(mortise):
    def of(folder, *cases, **suite):
        write_cases(folder, *cases, **suite)
        report = json.loads(mortise("test", folder, "--json", status=1).stdout)
        return [case["failures"] for case in report["cases"]]

    return of


def test_a_failure_shows_its_place_and_each_difference(mortise, project):
    wrong = {"name": "Attic", "seats": [1, 2], "floor": 3}
    write_cases(
        project("http"),
        {"name": "wrong", **answered({"name": "阁楼", "seats": [1], "wing": None}), "result": wrong},
        {"name": "right", **answered({"seats": 2.0, "more": 1}), "includes": {"seats": 2}},
    )
    assert mortise("test", "p", status=1).stdout.splitlines() == [
        "FAIL  wrong (p/tests/a.test.json:3)",
        '      result.name: expected "Attic", got "阁楼"',
        "      result.seats[1]: expected 2, but it is missing",
        "      result.floor: expected 3, but it is missing",
        "      result.wing: did not expect null",
        "ok    right",
        "1 passed, 1 failed",
    ]


def test_every_kind_of_expectation_can_fail(project, failures):
    long = "x" * 500
    assert failures(
        project("http"),
        {**answered({"a": 1}), "result": None},
        {**answered({"a": {"b": 1}}), "includes": {"a": {"b": 2}}},
        {**answered("tea"), "text": "coffee"},
        {**answered("tea"), "result": {}},
        {**answered("tea"), "error": "no"},
        {**answered({"s": long + "a"}), "result": {"s": long + "b"}},
        {"call": "get_rom"},
    ) == [
        ['result: expected null, got {"a":1}'],
        ["result.a.b: expected 2, got 1"],
        ['expected "coffee" in "tea"'],
        ['expected JSON, got the text "tea"'],
        ['expected an error with "no", but it returned "tea"'],
        [f'result.s, from character 480: expected "{long[:20]}b", got "{long[:20]}a"'],
        ['there is no tool "p__get_rom"; did you mean "p__get_room"?'],
    ]


def test_requests_must_be_the_expected_ones(project, failures):
    request = {"method": "post", "url": f"{BASE}/rooms/7/bookings", "headers": {"X-Key": "k"}, "body": {"day": "1"}}
    other, differing, failed = failures(
        project("http"),
        {**ROOM, "http": [{"request": {"url": "/v1/rooms/8"}}], "error": "no reply"},
        {**BOOKING, "http": [{"request": request}]},
        answered("gone", status=404),
    )
    assert other == [
        f'GET {BASE}/rooms/7 was requested, but is not in the case\'s "http"',
        "GET /v1/rooms/8 was not requested",
    ]
    assert differing == [
        f'POST {BASE}/rooms/7/bookings: headers.X-Key: expected "k", but it is missing',
        f'POST {BASE}/rooms/7/bookings: body.day: expected "1", got "2030-01-31"',
    ]
    assert failed[0].startswith("it failed: ") and "404" in failed[0]


def test_a_listening_service_hears_nothing(project, failures):
    with MockServer() as service:
        folder = project("http")
        runtime = {"baseUrl": f"{service.url}/v1", "query": {"b": "x y", "a": "1"}}
        edit_json(folder / "manifest.json", lambda manifest: manifest["runtime"].update(runtime))
        mocked, unmocked = failures(folder, {**ROOM, "http": [{"request": {"url": "/v1/rooms/7?b=x%20y&a=1"}}]}, ROOM)
        assert (mocked, bool(unmocked), service.requests) == ([], True, [])


def test_a_mock_does_not_stand_in_for_a_right(tmp_path, failures):
    folder = write_plugin(tmp_path / "p", "p", runtime={"kind": "wasm", "component": "plugin.wasm"})
    (folder / "plugin.wasm").write_bytes((FROZEN / "frozen.wasm").read_bytes())
    edit_json(folder / "manifest.json", lambda manifest: manifest.update(contributes={"tools": [{"name": "wasi"}]}))
    case = {"call": "wasi", "http": [{"request": {"url": "/tea"}}], "text": "missing right `http:https://api.acme"}
    assert failures(folder, case) == [["GET /tea was not requested"]]


def test_a_failure_shows_the_log_of_its_own_call(mortise, tmp_path):
    folder = shutil.copytree(FROZEN, tmp_path / "p")
    write_cases(folder, {"call": "converse"}, {"call": "look", "error": "never"}, file="log")
    shown = mortise("test", folder, "--only", "log.test", status=1).stdout
    assert [line.strip() for line in shown.splitlines() if "log: " in line] == ["log: logged"]


def test_storage_lasts_for_one_file_and_stays_out_of_the_data_folder(mortise, tmp_path):
    folder = write_plugin(tmp_path / "p", "p", like=EXAMPLES / "notes")
    empty, add = {"call": "list_notes", "result": {"notes": []}}, {"call": "add_note", "arguments": {"text": "milk"}}
    write_cases(folder, empty, add, {"call": "list_notes", "text": "milk"}, file="a")
    write_cases(folder, empty, file="b")
    assert mortise("test", folder).stdout.endswith("4 passed, 0 failed\n")
    assert [entry.name for entry in (tmp_path / "data").iterdir()] == ["cache"], "only compiled code is kept"


def test_a_skill_is_tested_by_what_finds_it_and_what_it_says(project, failures):
    unfound, outranked, absent, silent = failures(
        project("skill"),
        {"search": "zebra", "finds": "release-notes"},
        {"search": "formula", "finds": "release-notes"},
        {"skill": "release-notes", "doc": "absent"},
        {"skill": "release-notes", "text": "zebra"},
    )
    assert unfound == ["expected to find p/release-notes, but no description has these words"]
    assert outranked[0].startswith("expected to find p/release-notes first, but found mortise.formula-tips/")
    assert 'has no doc "absent"' in absent[0]
    assert silent[0].startswith('expected "zebra" in ')


def test_an_mcp_server_is_never_started(tmp_path, failures):
    runtime = {"kind": "mcp", "command": "touch", "args": [str(tmp_path / "started")]}
    [[failure]] = failures(write_plugin(tmp_path / "p", "p", runtime=runtime), {"call": "any"})
    assert "outside the sandbox" in failure
    assert not (tmp_path / "started").exists()


@pytest.mark.parametrize(
    ("text", "message"),
    [
        (None, "there is no file p/tests/*.test.json"),
        ('{"cases": []}', "there is no case to run"),
        ('{"cases": [\n{"call": "a", "reslt": 1}]}', "a.test.json: unknown field `reslt`"),
        ('{"cases": [\n{"call": "a"},]}', "a.test.json:2: invalid JSON: trailing comma"),
        ('{"cases": [\n{"call": "a", "result": {"k": 1, "k": 2}}]}', 'a.test.json:2: the key "k" appears twice'),
        ('{"cases": [\n{"result": 1}]}', "a.test.json:2: a case needs exactly one of"),
        ('{"cases": [\n{"search": "a"}]}', '"search" and "finds" go together'),
        ('{"settings": {"a": 1}, "cases": [{"call": "a"}]}', "p declares no settings"),
    ],
)
def test_unusable_cases_are_no_pass(mortise, project, text, message):
    folder = project("http")
    if text:
        (folder / "tests/a.test.json").write_text(text)
    assert message in mortise("test", "p", status=2).stderr


@pytest.mark.parametrize("encoding", ["utf-8-sig", "utf-16"])
def test_the_way_a_file_is_saved_changes_nothing(mortise, project, encoding):
    text = json.dumps({"cases": [{**answered("阁楼"), "text": "阁楼"}]}, indent=2, ensure_ascii=False)
    (project("http") / "tests/a.test.json").write_text(text, encoding=encoding, newline="\r\n")
    assert mortise("test", "p").stdout == "ok    get_room\n1 passed, 0 failed\n"


def test_a_broken_plugin_fails_with_its_problems(mortise, project):
    write_cases(folder := project("app"), {"call": "show_chart"})
    (folder / "view.html").unlink()
    assert "view.html" in mortise("test", "p", status=1).stderr
    assert "view.html" in mortise("test", "p", "--no-build", status=2).stderr
