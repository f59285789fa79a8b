"""OpenAI Responses, for a reasoning model with nothing stored."""

from collections.abc import Iterator
from typing import Any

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


def sealed(body: Any, items_before: int) -> str:
    return digest(body.get("instructions"), body.get("tools"), body["input"][:items_before])


class Responses(Provider):
    name = "openai"
    path = "/v1/responses"
    too_long = "Your input exceeds the context window of this model. Please adjust your input and try again."

    def read(self, seen: Seen) -> None:
        body, items = seen.body, seen.body["input"]
        require_fields(body, "model input", "stream store include instructions tools tool_choice max_output_tokens")
        require(body["store"] is False and body["max_output_tokens"] >= 16, "invalid store or max_output_tokens")
        for tool in body.get("tools", []):
            require_fields(tool, "type name parameters strict", "description")
            closed = tool["parameters"].get("additionalProperties") is False
            require(closed or not tool["strict"], "a strict schema needs additionalProperties: false")
        require_tools([(tool["name"], tool["parameters"]) for tool in body.get("tools", [])])
        seen.system, seen.tools = body["instructions"], [tool["name"] for tool in body.get("tools", [])]

        for position, item in enumerate(items):
            # An item's id ends with that of the reasoning which it came with.
            if (needed := item.get("id", "").partition("+")[2]) and needed not in (one.get("id") for one in items):
                require(False, f"Item {item['id']} was provided without its required 'reasoning' item")
            self.read_item(seen, position, item)
        calls, outputs = (
            [item["call_id"] for item in items if item.get("type") == kind]
            for kind in ("function_call", "function_call_output")
        )
        require(calls == outputs and len(set(calls)) == len(calls), "No tool output found for a function call")

    def read_item(self, seen: Seen, position: int, item: Any) -> None:
        match item.get("type", "message"):
            case "message":
                require_fields(item, "role content", "type id status")
                require(item["role"] in ("user", "assistant"), "invalid role")
                text = item["content"]
                if not isinstance(text, str):
                    kind = "input_text" if item["role"] == "user" else "output_text"
                    require(all(part["type"] == kind for part in text), f"content must be {kind}")
                    text = "".join(part["text"] for part in text)
                getattr(seen, item["role"]).append(text)
            case "reasoning":
                require_fields(item, "type id summary encrypted_content")
                require(item["encrypted_content"] == sealed(seen.body, position), "invalid encrypted content")
                following = seen.body["input"][position + 1].get("id", "")
                require(following.endswith(item["id"]), "reasoning was provided without its required following item")
                seen.reasonings += 1
            case "function_call":
                require_fields(item, "type call_id name arguments", "id status")
                require(isinstance(item["arguments"], str), "arguments must be a string")
            case "function_call_output":
                require_fields(item, "type call_id output")
                seen.add_flagged_result(item["output"])
            case other:
                require(False, f"invalid item type {other}")

    def stream(self, say: Say, seen: Seen) -> Iterator[Any]:
        for number, event in enumerate(self.unnumbered(say, seen)):
            yield {**event, "sequence_number": number}

    def unnumbered(self, say: Say, seen: Seen) -> Iterator[Any]:
        response = {"id": self.new_id("resp"), "object": "response", "model": "mock-model", "output": []}
        yield {"type": "response.created", "response": {**response, "status": "in_progress"}}
        items = list(self.items(say, seen))
        for index, item in enumerate(items):
            place = {"item_id": item["id"], "output_index": index}
            blanks = {"content": [], "arguments": "", "encrypted_content": "incomplete"}
            added = {key: blanks.get(key, value) for key, value in item.items()}
            yield {"type": "response.output_item.added", "output_index": index, "item": added}
            if item["type"] == "message":
                place["content_index"] = 0
                yield {"type": "response.content_part.added", **place, "part": {**item["content"][0], "text": ""}}
                for piece in pieces(say.text):
                    yield {"type": "response.output_text.delta", **place, "delta": piece, "logprobs": []}
            for piece in pieces(item.get("arguments", "")):
                yield {"type": "response.function_call_arguments.delta", **place, "delta": piece}
            yield {"type": "response.output_item.done", "output_index": index, "item": item}
        if say.fails:
            error = {"code": "server_error", "message": "Overloaded"}
            yield {"type": "response.failed", "response": {**response, "status": "failed", "error": error}}
            return
        status = "incomplete" if say.cut_off else "completed"
        details = {"reason": "max_output_tokens"} if say.cut_off else None
        cached = {"cached_tokens": CACHED_TOKENS}
        usage = {"input_tokens": INPUT_TOKENS, "input_tokens_details": cached, "output_tokens": OUTPUT_TOKENS}
        ending = {"status": status, "incomplete_details": details, "output": items, "usage": usage}
        yield {"type": f"response.{status}", "response": {**response, **ending}}

    def items(self, say: Say, seen: Seen) -> Iterator[Any]:
        reasoning = self.new_id("rs") if say.reasons else ""
        if reasoning:
            content = sealed(seen.body, len(seen.body["input"]))
            yield {"type": "reasoning", "id": reasoning, "summary": [], "encrypted_content": content}
        if say.text:
            part = {"type": "output_text", "text": say.text, "annotations": []}
            item_id = f"{self.new_id('msg')}+{reasoning}"
            yield {"type": "message", "id": item_id, "role": "assistant", "status": "completed", "content": [part]}
        for call in say.calls:
            ids = {"id": f"{self.new_id('fc')}+{reasoning}", "call_id": self.new_id("call")}
            yield {"type": "function_call", **ids, "name": call.name, "arguments": call.text, "status": "completed"}
