import os
import subprocess

from harness.host import REPO

CONSOLE = REPO / "host/console"


def test_the_generated_types_match_the_api(serve):
    document = serve().http.get("/api/v1/openapi.json").text
    made = subprocess.run(
        ["node", CONSOLE / "api-types.js"], input=document, stdout=subprocess.PIPE, encoding="utf-8", check=True
    ).stdout
    kept = CONSOLE / "src/api/schema.d.ts"
    if os.environ.get("MORTISE_UPDATE_TYPES"):
        kept.write_text(made, encoding="utf-8")
    is_current = kept.read_text(encoding="utf-8") == made
    assert is_current, "run this test with MORTISE_UPDATE_TYPES=1, and then host/console/bundle"
