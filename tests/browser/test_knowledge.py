import shutil
from pathlib import Path

import pytest
from playwright.sync_api import expect

from knowledge.indexing import index_versions
from tests.support.knowledge import publish

pytestmark = pytest.mark.browser
SAMPLES = Path(__file__).parents[1] / "files" / "data"


def ask(page):
    page.get_by_role("navigation", name="Main").get_by_role("link", name="Try a question").click()
    page.get_by_label("What a customer might write").fill("How long do I have to return a product?")
    page.get_by_role("button", name="Search").click()
    return page.locator("#found")


def open_policy(page):
    page.goto("/knowledge/")
    page.get_by_role("link", name="Returns policy").click()


def test_an_editor_imports_changes_rolls_back_and_disables(visit, axe, editor, tmp_path):
    shutil.copytree(SAMPLES, tmp_path / "eu")
    (tmp_path / "logo.png").write_bytes(b"PNG")
    page = visit(editor, "/knowledge/")
    page.get_by_role("link", name="Import your first files").click()
    page.get_by_label("Choose a folder").set_input_files(tmp_path)
    expect(page.locator("#chosen li")).to_have_count(3)
    page.get_by_role("button", name="Import", exact=True).click()
    expect(page.get_by_role("row", name="eu/scanned.pdf")).to_contain_text("is a scan")
    expect(page.get_by_role("row", name="eu/encrypted.pdf")).to_contain_text("password")
    expect(page.get_by_text("Documents: 0 of 1")).to_be_visible()
    index_versions()
    expect(page.get_by_text("1 document is indexed.")).to_be_visible()
    axe(page)
    expect(ask(page)).to_contain_text("within 30 days")
    axe(page)

    open_policy(page)
    page.get_by_role("link", name="Edit", exact=True).click()
    axe(page)
    text = page.get_by_label("Text", exact=True)
    text.fill(text.input_value().replace("30 days", "14 days"))
    page.get_by_role("button", name="Save as a new version").click()
    expect(page.get_by_text("Indexing", exact=True).first).to_be_visible()
    index_versions()
    expect(page.get_by_text("Live", exact=True).first).to_be_visible()
    expect(page.get_by_text("Page 3")).to_be_visible()
    axe(page)

    page.get_by_role("link", name="History").click()
    expect(page.locator("del")).to_have_text("30")
    expect(page.locator("ins")).to_have_text("14")
    axe(page)
    page.get_by_role("button", name="Restore as a new version").click()
    expect(page.get_by_text("Saved as version 3.")).to_be_visible()
    index_versions()
    expect(ask(page)).to_contain_text("within 30 days")

    open_policy(page)
    page.get_by_role("button", name="Disable").click()
    page.get_by_label("Reason").fill("Superseded by law")
    page.get_by_role("dialog").get_by_role("button", name="Disable").click()
    expect(page.get_by_text("Version 3 is no longer used.")).to_be_visible()
    expect(ask(page)).to_contain_text("No reliable source.")


def test_the_editor_keeps_its_text_until_it_is_saved_or_discarded(visit, editor):
    publish("returns", "Returns", "30 days.")
    page = visit(editor, "/knowledge/documents/returns/edit/")
    text = page.get_by_label("Text", exact=True)
    text.fill("A thought.")
    page.reload()
    page.get_by_role("link", name="Discard them").click()
    expect(text).to_have_value("30 days.")

    text.fill("14 days.")
    page.get_by_label("Internal").check()
    publish("returns", "Returns", "21 days.")
    page.reload()
    expect(text).to_have_value("14 days.")
    expect(page.get_by_label("Internal")).to_be_checked()
    page.get_by_role("button", name="Save as a new version").click()
    expect(page.get_by_text("Someone saved version 2")).to_be_visible()
    page.get_by_role("button", name="Save as a new version").click()
    expect(page.get_by_text("Saved as version 3.")).to_be_visible()
    page.wait_for_load_state()
    page.goto("/knowledge/documents/returns/edit/")
    expect(text).to_have_value("21 days.")
