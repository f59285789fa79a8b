"""Chat Completions, with OpenAI's rules and those of a chat template that wants alternating roles."""

import itertools
import json
from collections.abc import Iterator
from typing import Any

from .provider import (
    CACHED_TOKENS,
    INPUT_TOKENS,
    OUTPUT_TOKENS,
    Provider,
    Say,
    Seen,
    pieces,
    require,
    require_fields,
    require_tools,
)


class Completions(Provider):
    name = "openai-compatible"
    path = "/v1/chat/completions"
    too_long = "This model's maximum context length is 8192 tokens. Please reduce the length of the messages."

    def read(self, seen: Seen) -> None:
        body, (system, *messages) = seen.body, seen.body["messages"]
        require_fields(body, "model messages", "stream stream_options tools tool_choice max_completion_tokens")
        require(body.get("tools") != [], "tools cannot be empty")
        functions = [tool["function"] for tool in body.get("tools", []) if tool["type"] == "function"]
        require_tools([(function["name"], function["parameters"]) for function in functions])
        require(system["role"] == "system" and messages[0]["role"] == "user", "start with system, then user")
        seen.system, seen.tools = system["content"], [function["name"] for function in functions]

        unanswered: list[str] = []
        for previous, message in itertools.pairwise([system, *messages]):
            role = message["role"]
            if role == "tool":
                require_fields(message, "role tool_call_id content")
                require(unanswered and message["tool_call_id"] == unanswered.pop(0), "a tool message answers no call")
                seen.add_flagged_result(message["content"])
                continue
            require(not unanswered, "tool_calls must be followed by tool messages responding to each tool_call_id")
            require(role in ("user", "assistant") and role != previous["role"], "roles must alternate")
            require_fields(message, "role content", "tool_calls reasoning_content" if role == "assistant" else "")
            require(message.get("tool_calls", message["content"]), "a message needs content or tool_calls")
            for call in message.get("tool_calls", []):
                require_fields(call, "id type function")
                require(isinstance(json.loads(call["function"]["arguments"]), dict), "arguments must be an object")
                unanswered.append(call["id"])
            seen.reasonings += "reasoning_content" in message
            getattr(seen, role).extend(filter(None, [message["content"]]))
        require(not unanswered and messages[-1]["role"] != "assistant", "the last message must be for the model")

    def encode(self, event: Any) -> bytes:
        return f"data: {event if isinstance(event, str) else json.dumps(event, ensure_ascii=False)}\n\n".encode()

    def stream(self, say: Say, seen: Seen) -> Iterator[Any]:
        head = {"id": self.new_id("chatcmpl"), "object": "chat.completion.chunk", "created": 1, "model": "mock-model"}
        for delta in self.deltas(say):
            yield {**head, "choices": [{"index": 0, "delta": delta, "finish_reason": None}], "usage": None}
        if say.fails:
            yield {"error": {"type": "server_error", "message": "Overloaded"}}
            return
        finish = "length" if say.cut_off else "tool_calls" if say.calls else "stop"
        yield {**head, "choices": [{"index": 0, "delta": {}, "finish_reason": finish}]}
        if seen.body.get("stream_options", {}).get("include_usage"):
            cached = {"cached_tokens": CACHED_TOKENS}
            usage = {"prompt_tokens": INPUT_TOKENS, "prompt_tokens_details": cached, "completion_tokens": OUTPUT_TOKENS}
            yield {**head, "choices": [], "usage": usage}
        yield "[DONE]"

    def deltas(self, say: Say) -> Iterator[Any]:
        yield {"role": "assistant", "content": ""}
        if say.reasons:
            yield {"content": None, "reasoning_content": "让我想想"}
        yield from ({"content": piece} for piece in pieces(say.text))
        for index, call in enumerate(say.calls):
            function = {"name": call.name, "arguments": ""}
            yield {
                "tool_calls": [{"index": index, "id": self.new_id("call"), "type": "function", "function": function}]
            }
        # The arguments of parallel calls arrive interleaved.
        for round_ in itertools.zip_longest(*(pieces(call.text) for call in say.calls)):
            yield {"tool_calls": [{"index": i, "function": {"arguments": p}} for i, p in enumerate(round_) if p]}
