"""A component that was built once, which every later host must run."""

import hashlib
import json

from .projects import FROZEN


def test_it_has_not_been_rebuilt():
    digest = hashlib.sha256((FROZEN / "frozen.wasm").read_bytes()).hexdigest()
    assert digest == "e9fe9609b2c0b296bd53d5d4fcd445210c3635814c337a9db488fd0ffd39f162"


def test_every_import_answers_as_it_did(mortise):
    report = json.loads(mortise("test", FROZEN, "--json").stdout)
    assert (report["passed"], report["failed"]) == (8, 0)
    assert [line for case in report["cases"] for line in case["log"]][-3:] == ["logged", "told", "printed"]


def test_its_handler_serves(serve):
    assert serve("--plugins", FROZEN).http.get("/plugins/test.frozen/anything").status_code == 202
