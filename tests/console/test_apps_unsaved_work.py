"""What a view has not saved survives its page."""

import pytest
from apps.views import EDITOR
from playwright.sync_api import expect

from .controls import button
from .probe_view import view_in


@pytest.fixture
def file(tmp_path):
    (tmp_path / "shared").mkdir()
    for name in ("a.md", "b.md"):
        (tmp_path / "shared" / name).write_text(name)
    return tmp_path / "shared" / "a.md"


@pytest.fixture
def page(serve, console, file):
    """The list of files, after a.md was edited and left."""
    page = console(serve(*EDITOR, "--files", file.parent))
    reopen(page).get_by_label("Content").fill("mine")
    page.get_by_role("link", name="All files").click()
    expect(page.get_by_role("link", name="a.md")).to_contain_text("Unsaved changes")
    return page


def reopen(page, name="a.md"):
    page.get_by_role("group", name="Apps").get_by_role("link", name="Text editor").click()
    expect(page.locator("iframe")).to_have_count(0)
    page.get_by_role("link", name=name).click()
    return view_in(page)


def test_a_draft_comes_back_in_its_own_file_until_it_is_saved(page, file):
    expect(reopen(page, "b.md").get_by_label("Content")).to_have_value("b.md")
    page.get_by_role("link", name="Tokens").click()
    view = reopen(page)
    expect(view.get_by_label("Content")).to_have_value("mine")
    assert file.read_text() == "a.md"
    button(view, "Save").click()
    expect(button(view, "Save")).to_be_disabled()
    assert file.read_text() == "mine"
    file.write_text("later")
    expect(reopen(page).get_by_label("Content")).to_have_value("later")


def test_a_draft_of_a_file_that_has_changed_stays_in_conflict(page, file):
    file.write_text("theirs")
    for _ in range(2):
        view = reopen(page)
        expect(view.get_by_role("alert")).to_contain_text("Someone else has changed")
        expect(view.get_by_label("Content")).to_have_value("mine")
    button(view, "Save").click()
    expect(view.get_by_role("status")).to_have_text("Not saved")
    assert file.read_text() == "theirs"


def test_the_browser_asks_before_a_tab_with_a_draft_closes(page):
    with page.expect_event("dialog") as asked:
        page.close(run_before_unload=True)
    assert asked.value.type == "beforeunload"
    asked.value.dismiss()
