"""The page that shows what the model would see."""

from agent.client import skill, write_pack
from playwright.sync_api import expect


def test_the_preview_follows_the_surface_and_the_scope(serve, plugins, compiled_data, console):
    scoped = skill("tables", scope={"nodeType": "table"}, persona={"text": "TABLE-PERSONA"}, quickChips=["Sum it"])
    write_pack(plugins, "acme.pack", skill("everywhere", description="<i>Plain</i> text."), scoped)
    page = console(serve("--plugins", plugins, data=compiled_data), "/skills")
    shown, others, prompt, tools = (
        page.get_by_role("region", name=name, exact=True)
        for name in ("Skills shown here", "Other skills", "System prompt", "Tools")
    )
    expect(shown).to_contain_text("<i>Plain</i> text.")
    expect(tools).to_contain_text("activate_skill")
    expect(others).to_contain_text("acme.pack/tables")
    expect(prompt).not_to_contain_text("TABLE-PERSONA")

    page.get_by_role("combobox", name="Node type").fill("table")
    expect(prompt).to_contain_text("TABLE-PERSONA")
    expect(shown.get_by_role("article", name="acme.pack/tables")).to_contain_text("Persona")
    expect(page.get_by_role("region", name="Quick prompts")).to_contain_text("Sum it")

    page.keyboard.press("Escape")
    others.get_by_role("article", name="formula-tips").get_by_role("button", name="Preview").click()
    expect(prompt).to_contain_text("Completing formulas")
    expect(tools).to_contain_text("The model has no tools here.")
    expect(page.get_by_role("combobox", name="Field type")).to_have_value("formula")


def test_a_skill_beyond_the_first_page_of_the_list_is_named(serve, plugins, compiled_data, console):
    for pack in range(11):
        write_pack(plugins, f"acme.many{pack}", *(skill(f"s{n}", scope={"nodeType": "other"}) for n in range(100)))
    write_pack(plugins, "zeta.pack", skill("last", name="The very last"))
    page = console(serve("--plugins", plugins, data=compiled_data), "/skills")
    expect(page.get_by_role("region", name="Skills shown here")).to_contain_text("The very last")
    others = page.get_by_role("region", name="Other skills")
    others.get_by_role("button", name="Show more").click()
    expect(others.get_by_role("article")).to_have_count(108)
