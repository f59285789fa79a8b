"""Turns against a real model server. docs/agent.md says how to start one and select these."""

import os

import pytest

from .client import LAYERED, MICRO, activate, write_pack
from .providers import Say

pytestmark = pytest.mark.real_model


def test_turns_stream_from_a_real_server(start, plugins, model, each_provider):
    write_pack(plugins, "acme.billing", LAYERED)
    # A tiny model makes no calls, so the mock begins the conversation, and the server must accept its history.
    model.script(Say(calls=[activate("invoices")]), Say("I am ready."))
    agent = start()
    assert agent.turn(conversationId="c").done

    server = {"baseUrl": os.environ["MORTISE_TEST_MODEL_URL"], "model": os.environ["MORTISE_TEST_MODEL"]}
    agent.configure(model, **server, apiKey=None, contextTokens=8192, maxOutputTokens=48, extraBody={"temperature": 0})
    question = "What is the capital of France? Answer in a full sentence."
    for turn in (agent.turn(question, conversationId="c"), agent.turn(question, MICRO)):
        assert turn.done["usage"]["outputTokens"] > 0
        assert "Paris" in turn.text and len(turn.of("text_delta")) > 1
