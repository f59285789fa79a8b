"""`mortise chat`."""

import os
import signal
import subprocess
import threading

import pytest
from harness.host import BINARY, TOKEN, eventually, run

from .client import LAYERED, activate, write_pack
from .providers import KEY, Say
from .test_tools import ADD_NOTE, NOTES, has_note


def test_it_works_with_no_server(compiled_data, plugins, model):
    def chat(*arguments, **options):
        return run("chat", "--plugins", plugins, *arguments, data=compiled_data, **options)

    unconfigured = chat("Hi")
    assert (unconfigured.returncode, "mortise chat --provider" in unconfigured.stderr) == (2, True)

    write_pack(plugins, "acme.billing", LAYERED)
    model.script(Say(calls=[activate("invoices")]), Say("你好\x1b[2J"))
    setup = ["--provider", model.name, "--model", "mock-model", "--base-url", model.server.url, "--api-key-env", "K"]
    first = chat(*setup, input="One\r\n\r\nTwo\r\n", env={**os.environ, "K": KEY})
    assert (first.returncode, first.stdout) == (0, "你好\\u{1b}[2J\nok\n")
    assert "activated the skill acme.billing/invoices" in first.stderr

    conversation, title = chat("--list").stdout.split()
    assert (title, chat("--resume", conversation, "Three").stdout) == ("One", "ok\n")
    assert model.seen[-1].user == ["One", "Two", "Three"]
    assert "no conversation" in chat("--resume", "typo", "Four").stderr

    model.script(model.error(400, "No."))
    assert chat("Five").returncode == 1


@pytest.mark.parametrize(("answer", "written"), [("y\n", True), ("n\n", False), ("", False)])
def test_it_asks_before_a_write(start, model, tmp_path, answer, written):
    model.script(Say(calls=[ADD_NOTE]))
    agent = start(*NOTES)
    environment = {**os.environ, "MORTISE_TOKEN": TOKEN}
    chat = run("chat", "--url", agent.host.url, "Note it", data=tmp_path / "unused", input=answer, env=environment)
    assert (chat.returncode, chat.stdout, has_note(agent)) == (0, "ok\n", written)
    assert 'mortise.agent asks to run example.notes__add_note with {\n  "text": "Buy milk"' in chat.stderr


def test_an_interrupt_stops_the_answer_and_the_chat_goes_on(start, model):
    release = threading.Event()
    model.respond = lambda seen: Say("ok") if seen.user == ["Two"] else release.wait(120) and None
    command = [BINARY, "chat", "--url", start().host.url, "--data", "unused"]
    pipes = dict.fromkeys(["stdin", "stdout", "stderr"], subprocess.PIPE)
    with subprocess.Popen(command, text=True, env={**os.environ, "MORTISE_TOKEN": TOKEN}, **pipes) as chat:
        print("One", file=chat.stdin, flush=True)
        eventually(lambda: model.seen)
        chat.send_signal(signal.SIGINT)
        assert "stopped" in chat.stderr.readline()
        assert chat.communicate("Two\n", timeout=120)[0] == "ok\n"
    release.set()
