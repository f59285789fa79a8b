import hashlib
import subprocess
import zipfile

import pytest

from .archives import manifest, sealed, zipped
from .commands import NOTES, upload


def minisign(*arguments, cwd):
    return subprocess.run(["minisign", *arguments], cwd=cwd, capture_output=True, check=False).returncode


def test_minisign_verifies_a_signature_and_its_keys_sign(cli, tmp_path):
    assert minisign("-G", "-W", "-s", "theirs", "-p", "theirs.pub", cwd=tmp_path) == 0
    cli.ok("trust", "theirs.pub")
    for key in (cli.key("ours"), tmp_path / "theirs"):
        package = cli.package(f"acme.{key.name}", key=key)
        statement, _, *signature = zipfile.ZipFile(package).comment.decode().splitlines(keepends=True)
        *_, length, digest = statement.split()
        assert hashlib.sha256(package.read_bytes()[: int(length)]).hexdigest() == digest
        (tmp_path / "statement.minisig").write_text("".join(signature))
        for text, status in [(statement, 0), (statement.replace(digest, "0" * 64), 1)]:
            (tmp_path / "statement").write_text(text)
            assert minisign("-V", "-m", "statement", "-p", f"{key}.pub", cwd=tmp_path) == status
        assert cli.ok("install", package)["publisher"]["name"] == key.name
    assert minisign("-S", "-m", "statement", "-s", "ours", cwd=tmp_path) == 0


def test_a_key_is_private_and_never_overwritten(cli):
    key = cli.key("k", trusted=False)
    assert key.stat().st_mode & 0o777 == 0o600
    assert "never overwritten" in cli.refused("keygen", "k")
    assert "not a minisign public key" in cli.refused("trust", "k")
    assert "this is a public key" in cli.refused("sign", cli.package("acme.p"), "--key", "k.pub")


def test_a_key_can_have_a_password(cli):
    package = cli.package("acme.p")
    cli.env["MORTISE_KEY_PASSWORD"] = "größe"
    cli.ok("sign", package, "--key", cli.key("k", trusted=False))
    cli.env["MORTISE_KEY_PASSWORD"] = "other"
    assert "Wrong password" in cli.refused("sign", package, "--key", "k")
    del cli.env["MORTISE_KEY_PASSWORD"]
    assert "set MORTISE_KEY_PASSWORD" in cli.refused("sign", package, "--key", "k")


def test_a_key_saved_by_a_windows_editor_works(cli, tmp_path):
    cli.key("k", trusted=False)
    for path in (tmp_path / "k", tmp_path / "k.pub"):
        path.write_bytes(path.read_text().replace("\n", "\r\n").encode("utf-8-sig"))
    cli.ok("trust", "k.pub")
    assert cli.ok("install", cli.package("acme.p", key=tmp_path / "k"))["publisher"]["trusted"]


def test_only_a_trusted_key_installs(cli, serve):
    key = cli.key("acme", trusted=False)
    package = cli.package("acme.p", key=key)
    assert "mortise trust RW" in cli.refused("install", package, "--grant", "acme.p", status=1)
    assert upload(serve(), package, approve=True).status_code == 409
    assert cli.installed() == {}

    cli.ok("trust", "acme.pub", "--name", "Acme / 研发 + co")
    assert [publisher["name"] for publisher in cli.ok("trust")["items"]] == ["Acme / 研发 + co"]
    cli.ok("install", package)
    cli.ok("untrust", "Acme / 研发 + co")
    assert "not trusted" in cli.refused("install", cli.package("acme.p", "2.0.0", key=key), status=1)
    assert cli.installed() == {"acme.p": "1.0.0"}


def test_no_byte_of_a_signed_package_can_change(cli, serve):
    content = cli.package("acme.p", key=cli.key("k")).read_bytes()
    host = serve()
    for at in range(len(content)):
        changed = content[:at] + bytes([content[at] ^ 1]) + content[at + 1 :]
        assert upload(host, changed, approve=True).status_code in (400, 409), at
    assert host.items("packages") == []
    assert upload(host, content).json()["outcome"] == "installed"


def test_a_signature_cannot_move_to_other_content(cli, serve):
    signed = zipfile.ZipFile(cli.package("acme.p", key=cli.key("k"))).comment
    host = serve()

    def with_comment(comment):
        return zipped([manifest("acme.p", "6.0.0")])[:-2] + len(comment).to_bytes(2, "little") + comment

    assert "does not match its checksum" in upload(host, with_comment(signed)).text
    statement = sealed(manifest("acme.p", "6.0.0")).rpartition(b"mortise-package")
    forged = with_comment(b"".join(statement[1:]) + signed.partition(b"\n")[2])
    assert upload(host, forged).status_code == 400


@pytest.mark.usefixtures("each_database")
def test_an_id_and_its_data_stay_with_their_publisher(cli):
    acme, rival = cli.key("acme"), cli.key("rival")
    cli.ok("install", cli.notes(key=acme), "--grant", NOTES)
    cli.ok("call", f"{NOTES}__add_note", '{"text": "private"}')
    theirs, unsigned = cli.notes("2.0.0", key=rival), cli.notes("2.0.0")
    for step in (["list"], ["remove", NOTES]):
        cli.ok(*step)
        assert "different publisher" in cli.refused("install", theirs, "--grant", NOTES)
        assert "is unsigned" in cli.refused("install", unsigned, "--grant", NOTES, "--change-publisher")

    cli.ok("install", cli.notes("1.1.0", key=acme), "--grant", NOTES)
    assert "private" in cli.stored_notes()
    cli.ok("remove", NOTES, "--purge")
    cli.ok("install", theirs, "--grant", NOTES)
    assert "private" not in cli.stored_notes()


def test_an_administrator_can_hand_a_plugin_to_a_new_key(cli):
    old, new = cli.key("old"), cli.key("new")
    cli.ok("install", cli.package("acme.p", key=old))
    cli.ok("install", cli.package("acme.p", "2.0.0", key=new), "--change-publisher")
    cli.ok("rollback", "acme.p")
    assert "different publisher" in cli.refused("install", cli.package("acme.p", "3.0.0", key=old))
