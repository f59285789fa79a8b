"""Anthropic Messages, for a model that binds its thinking to all that came before."""

import re
from collections.abc import Iterator
from typing import Any

from harness.mock_server import Request

from .provider import (
    CACHED_TOKENS,
    INPUT_TOKENS,
    OUTPUT_TOKENS,
    Provider,
    Say,
    Seen,
    digest,
    pieces,
    require,
    require_fields,
    require_tools,
)


def uncached(value: Any) -> Any:
    if isinstance(value, dict):
        return {key: uncached(inner) for key, inner in value.items() if key != "cache_control"}
    return [uncached(inner) for inner in value] if isinstance(value, list) else value


def signature(body: Any, messages_before: int) -> str:
    return digest(uncached([body.get("system"), body.get("tools"), body["messages"][:messages_before]]))


class Anthropic(Provider):
    name = "anthropic"
    path = "/v1/messages"
    too_long = "prompt is too long: 208310 tokens > 200000 maximum"

    def key_in(self, request: Request) -> str:
        return request.headers.get("x-api-key") or super().key_in(request)

    def read(self, seen: Seen) -> None:
        body, messages = seen.body, seen.body["messages"]
        require(seen.request.headers["anthropic-version"] in ("2023-06-01", "2026-10-21"), "anthropic-version")
        require_fields(body, "model max_tokens messages", "stream system tools tool_choice thinking")
        require(body.get("tool_choice", {"type": "auto"})["type"] in ("auto", "none"), "tool_choice cannot be forced")
        require(seen.text.count('"cache_control":') <= 4, "at most 4 blocks may have cache_control")
        for tool in body.get("tools", []):
            require_fields(tool, "name input_schema", "description cache_control")
        require_tools([(tool["name"], tool["input_schema"]) for tool in body.get("tools", [])])
        seen.tools = [tool["name"] for tool in body.get("tools", [])]
        seen.system = "".join(map(self.text_of, body["system"]))

        require(messages[0]["role"] == messages[-1]["role"] == "user", "the first and last message must be the user's")
        ids: list[str] = []
        unanswered: list[str] = []
        for position, message in enumerate(messages):
            require_fields(message, "role content")
            blocks = message["content"]
            require(blocks, "a message must have content")
            answered = [block.get("tool_use_id") for block in blocks[: len(unanswered)]]
            require(answered == unanswered, "tool_use ids were found without tool_result blocks immediately after")
            require(sum(block["type"] == "tool_result" for block in blocks) == len(answered), "unexpected tool_result")
            unanswered = [block["id"] for block in blocks if block["type"] == "tool_use"]
            ids += unanswered
            for block in blocks:
                self.read_block(seen, position, message["role"], block)
        require(len(set(ids)) == len(ids), "tool_use ids must be unique")

    def read_block(self, seen: Seen, position: int, role: str, block: Any) -> None:
        match role, block["type"]:
            case "user" | "assistant", "text":
                getattr(seen, role).append(self.text_of(block))
            case "user", "tool_result":
                require_fields(block, "type tool_use_id", "content is_error cache_control")
                require(block["content"] or not block.get("is_error"), "an error's content cannot be empty")
                seen.results.append((block["content"], block.get("is_error", False)))
            case "assistant", "tool_use":
                require_fields(block, "type id name input", "cache_control")
                require(re.fullmatch(r"[\w-]+", block["id"]) and isinstance(block["input"], dict), "invalid tool_use")
            case "assistant", "thinking":
                require_fields(block, "type thinking signature")
                require(block["thinking"] == "让我想想 first", "thinking blocks cannot be modified")
                require(block["signature"] == signature(seen.body, position), "Invalid signature in thinking block")
                seen.reasonings += 1
            case "assistant", "redacted_thinking":
                require(block == {"type": "redacted_thinking", "data": "opaque"}, "Invalid redacted_thinking block")
            case _:
                require(False, f"a {role} message cannot have {block['type']}")

    def text_of(self, block: Any) -> str:
        require_fields(block, "type text", "cache_control citations")
        require(block["text"].strip(), "text content blocks must contain non-whitespace text")
        return str(block["text"])

    def stream(self, say: Say, seen: Seen) -> Iterator[Any]:
        usage = {
            "input_tokens": INPUT_TOKENS - CACHED_TOKENS - 10,
            "cache_creation_input_tokens": 10,
            "cache_read_input_tokens": CACHED_TOKENS,
            "output_tokens": 1,
        }
        message = {"id": self.new_id("msg"), "type": "message", "role": "assistant", "model": "mock-model"}
        yield {"type": "message_start", "message": {**message, "content": [], "usage": usage}}
        yield {"type": "ping"}
        for index, (start, deltas) in enumerate(self.blocks(say, seen)):
            yield {"type": "content_block_start", "index": index, "content_block": start}
            yield from ({"type": "content_block_delta", "index": index, "delta": delta} for delta in deltas)
            yield {"type": "content_block_stop", "index": index}
        if say.fails:
            yield {"type": "error", "error": {"type": "overloaded_error", "message": "Overloaded"}}
            return
        stop = "max_tokens" if say.cut_off else "tool_use" if say.calls else "end_turn"
        usage_so_far = {"input_tokens": None, "output_tokens": OUTPUT_TOKENS}
        yield {"type": "message_delta", "delta": {"stop_reason": stop}, "usage": usage_so_far}
        yield {"type": "message_stop"}

    def blocks(self, say: Say, seen: Seen) -> Iterator[tuple[Any, list[Any]]]:
        if say.reasons:
            thoughts = [{"type": "thinking_delta", "thinking": piece} for piece in pieces("让我想想 first")]
            signed = {"type": "signature_delta", "signature": signature(seen.body, len(seen.body["messages"]))}
            yield {"type": "thinking", "thinking": "", "signature": ""}, [*thoughts, signed]
            yield {"type": "redacted_thinking", "data": "opaque"}, []
        yield {"type": "text", "text": ""}, [{"type": "text_delta", "text": piece} for piece in pieces(say.text)]
        for call in say.calls:
            start = {"type": "tool_use", "id": self.new_id("toolu"), "name": call.name, "input": {}}
            parts = pieces(call.text) if call.arguments else [""]
            yield start, [{"type": "input_json_delta", "partial_json": part} for part in parts]
