"""The micro channel."""

from .client import LAYERED, MICRO, call_tool, skill, write_pack
from .providers import Say

TIPS = "mortise.formula-tips"


def attempt(agent, **fields):
    return agent.request("POST", MICRO, {"message": "Hi", **fields})


def requests_by_account(agent):
    return {item.get("pluginId") or item["user"]: item["requests"] for item in agent.get("usage")["items"]}


def test_matching_instructions_are_inlined_and_only_text_comes_back(start, plugins, model, each_provider):
    write_pack(
        plugins,
        "acme.billing",
        {**LAYERED, "surfaces": ["micro-panel"], "scope": {"fieldType": "money"}},
        skill("dates", instructions="OTHER-SCOPE", scope={"fieldType": "date"}),
        skill("chat", instructions="OTHER-SURFACE", surfaces=["main-chat"]),
    )
    model.script(Say("{Net} * 1.2", [call_tool("acme_billing__echo", text="a")]))
    agent = start()
    turn = agent.turn("Add tax", MICRO, scope={"fieldType": "money"}, context={"fields": ["Net"]}, hints=["Be brief"])

    [seen] = model.seen
    assert "L1-INSTRUCTIONS" in seen.system and "OTHER-" not in seen.text and "tools" not in seen.body
    assert all(part in seen.user[0] for part in ("Add tax", '{"fields":["Net"]}', "Be brief"))
    assert (turn.text, {event["type"] for event in turn.events}) == ("{Net} * 1.2", {"text_delta", "done"})
    assert agent.get("conversations")["items"] == []
    assert agent.get("preview?surface=micro-panel&fieldType=money")["system"] == seen.system


def test_the_token_decides_whose_use_it_is(start, plugins):
    write_pack(plugins, "acme.other")
    administrator = start()
    tips, ada = administrator.for_user("ada", TIPS), administrator.for_user("ada")

    assert [attempt(caller, pluginId="acme.other").status_code for caller in (tips, ada)] == [403, 403]
    for caller, fields in [(tips, {}), (tips, {"pluginId": TIPS}), (ada, {}), (administrator, {"pluginId": "a.b"})]:
        assert caller.turn(route=MICRO, **fields).done
    assert requests_by_account(administrator) == {TIPS: 2, "ada": 1, "a.b": 1}
    assert requests_by_account(ada) == {"ada": 1}
    totals = {"requests": 2, "inputTokens": 200, "cachedTokens": 80, "outputTokens": 14}
    assert tips.get("usage")["items"] == [{"pluginId": TIPS, **totals}]
    assert tips.request("POST", "chat/turn", {"message": "Hi"}).status_code == 403


def test_each_plugin_has_its_own_rate_limit(start, plugins, model):
    write_pack(plugins, "acme.other")
    administrator = start(microTurnsPerMinute=2)
    ada, bob, other = (administrator.for_user(*who) for who in [("ada", TIPS), ("bob", TIPS), ("ada", "acme.other")])
    replies = [attempt(caller) for caller in (ada, bob, ada, other)]
    assert [reply.status_code for reply in replies] == [200, 200, 429, 200]
    assert 0 < int(replies[2].headers["Retry-After"]) <= 61 and "microTurnsPerMinute" in replies[2].text
    assert len(model.seen) == 3
