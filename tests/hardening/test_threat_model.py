import re

from harness.host import REPO


def test_every_test_that_the_threat_model_names_exists():
    rows = [line for line in (REPO / "docs/security.md").read_text().splitlines() if line.startswith("| ")]
    named = {name for row in rows for name in re.findall(r"`([a-z0-9]+(?:_[a-z0-9]+){3,})`", row)}
    sources = [*REPO.glob("tests/*/test_*.py"), *REPO.glob("host/*/src/**/*.rs"), *REPO.glob("host/*/tests/**/*.rs")]
    test = re.compile(r"(?:^def (?=test_)|test\]\s*(?:async )?fn )(\w+)", re.MULTILINE)
    assert len(named) > 40
    assert named - {name for path in sources for name in test.findall(path.read_text())} == set()
