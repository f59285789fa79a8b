"""The view that `mortise new --template app` writes."""

from agent.providers import Call, Say
from harness.host import run
from playwright.sync_api import expect

from .probe_view import view_in
from .test_chat import say


def test_it_draws_what_the_model_hands_it(start, model, console, tmp_path):
    assert run("new", tmp_path / "chart", "--template", "app", data=tmp_path / "unused").returncode == 0
    bars = [{"label": "<i>茶</i>", "value": 3}, {"label": "Coffee", "value": 4.5}]
    model.script(Say(calls=[Call("chart__show_chart", {"bars": bars})]))
    page = console(start("--plugins", tmp_path / "chart").host, "/chat", color_scheme="dark")
    say(page, "Compare them")
    view = view_in(page)
    expect(view.locator("span")).to_have_text(["<i>茶</i>", "Coffee"])
    expect(view.get_by_role("meter", name="Coffee")).to_have_attribute("value", "4.5")
    expect(view.locator("html")).to_have_css("color-scheme", "dark")
