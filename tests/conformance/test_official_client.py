"""The official Python client on the endpoints that serve every plugin, which the suite cannot reach."""

import anyio
import pytest
from harness.host import BINARY
from mcp import Client, StdioServerParameters, types

from .peer import FIXTURE


async def elicit(_, params):
    (field,) = params.requested_schema["properties"]
    return types.ElicitResult(
        action="accept", content={field: {"name": "艾达", "color": "red", "context": "tea"}[field]}
    )


async def sample(_, params):
    content = types.TextContent(type="text", text=f"({params.messages[0].content.text})")
    return types.CreateMessageResult(role="assistant", content=content, model="none")


async def list_roots(_):
    return types.ListRootsResult(roots=[types.Root(uri="file:///work")])


async def tour(server, mode):
    callbacks = {"elicitation_callback": elicit, "sampling_callback": sample, "list_roots_callback": list_roots}
    async with Client(server, mode=mode, read_timeout_seconds=120, **callbacks) as client:
        tools = {tool.title: tool.name for tool in (await client.list_tools()).tools if "conformance" in tool.name}

        async def call(title, **arguments):
            return (await client.call_tool(tools[title], arguments)).content[0]

        async def read(uri):
            return (await client.read_resource(str(uri))).contents[0].text

        assert (await call("test_input_required_result_multi_round")).text == "艾达 likes red"
        together = await call("test_input_required_result_multiple_inputs")
        assert together.text == "(Generate a greeting) 艾达 works in file:///work"
        assert (await call("mirrored", region="华东")).text == "华东"
        assert "Data for ID: 7" in await read((await call("link_to", uri="test://template/7/data")).uri)
        assert await read("test://test.conformance/visitors-book") == "Signed by 艾达"

        prompt = "test_conformance__test_input_required_result_prompt"
        assert prompt in [each.name for each in (await client.list_prompts()).prompts]
        assert (await client.get_prompt(prompt)).messages[0].content.text == "Use this context: tea"
        template = (await client.list_resource_templates()).resource_templates[0].uri_template
        reference = types.ResourceTemplateReference(type="ref/resource", uri=template)
        completed = await client.complete(reference, {"name": "id", "value": "99"})
        assert completed.completion.values == ["99", *map(str, range(990, 1000))]


@pytest.mark.parametrize("mode", ["auto", "legacy"])
def test_over_http(either, mode):
    anyio.run(tour, f"{either.url}/mcp", mode)


@pytest.mark.parametrize("mode", ["auto", "legacy"])
def test_over_stdio(tmp_path, mode):
    arguments = ["stdio", "--data", str(tmp_path), "--plugins", str(FIXTURE)]
    anyio.run(tour, StdioServerParameters(command=BINARY, args=arguments), mode)
