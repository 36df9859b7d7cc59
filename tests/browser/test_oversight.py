"""The supervisor's, the auditor's and the admin's pages."""

import re
from datetime import timedelta

import pytest
from django.utils import timezone
from playwright.sync_api import expect

from ai_runs.models import AutoSend, Confirmation
from desk import actions
from oversight.alerts import check_alerts
from tests.conftest import make_ticket
from tests.support.desk import QUESTION, REFUND, TicketClient, claim, perform
from tests.workbench.shop import DRAFT
from tickets.models import Action

pytestmark = pytest.mark.browser

PHONE = {"width": 390, "height": 844}
SCRIPT = '<script>window.ran=1</script><img src=x onerror="window.ran=1">'


@pytest.fixture
def desk(api, agent):
    return lambda ticket: TicketClient(api(agent), ticket.pk)


@pytest.fixture
def edited(drafted, desk):
    """A ticket whose draft was changed and sent."""
    ticket = drafted()
    answer = desk(ticket).decide(final_reply=DRAFT.replace("return it", "send it back"))
    perform(answer.json()["reply_id"])
    return ticket


def doubt_a_refund(client):
    refund_id = client.reply(**REFUND).json()["depends_on_id"]
    actions.mark_unknown(claim(refund_id), code="TIMEOUT")
    return Action.objects.get(pk=refund_id)


def test_a_supervisor_reads_and_exports_the_dashboard(visit, axe, edited, supervisor):
    page = visit(supervisor, "/dashboard/")
    sources = page.get_by_role("region", name="Most rewritten sources")
    expect(sources.locator("tbody td")).to_have_text(["1", "0%", "100%", "0%", "0%"])
    expect(page.get_by_text("Not earned yet")).to_be_visible()
    axe(page)

    page.get_by_label("Period").select_option("7")
    page.wait_for_url("**days=7")
    with page.expect_download() as download:
        page.get_by_role("link", name="CSV").click()
    exported = download.value.path().read_text()
    assert "source,returns,edited,1" in exported
    assert exported.count(",opened,") == 7


def test_a_supervisor_follows_an_alert_and_settles_an_unknown_refund(
    visit, axe, drafted, desk, supervisor
):
    refund = doubt_a_refund(desk(drafted()))
    check_alerts()
    page = visit(supervisor, "/dashboard/")
    page.get_by_role("link", name="See alerts").click()
    alert = page.get_by_role("link", name="An action's outcome is unknown")
    expect(alert).to_be_visible()
    axe(page)

    alert.click()
    expect(page.get_by_text("Refund $49.00")).to_be_visible()
    axe(page)
    page.get_by_role("button", name="Settle").click()
    page.get_by_label("How you know").fill("It is on the bank's statement")
    page.get_by_label("Its reference").fill("re_123")
    axe(page)
    # Enter must not choose an outcome: a refund wrongly settled as failed could be paid twice.
    page.keyboard.press("Enter")
    page.get_by_label("It happened", exact=True).check()
    page.get_by_role("button", name="Record").click()

    expect(page.get_by_text("The outcome is on the record.")).to_be_visible()
    refund.refresh_from_db()
    assert (refund.status, refund.reference) == ("SUCCEEDED", "re_123")


def test_a_supervisor_turns_earned_auto_send_on_and_off(visit, drafted, desk, supervisor, settings):
    settings.AUTO_SEND_CONFIRMATIONS = 1
    desk(drafted()).decide()
    Confirmation.objects.update(created_at=timezone.now() - timedelta(days=20))
    desk(drafted()).decide()

    page = visit(supervisor, "/dashboard/")
    page.get_by_role("table").get_by_role("button", name="Turn on").click()
    expect(page.get_by_role("table").get_by_role("button", name="Turn off")).to_be_visible()
    assert AutoSend.objects.get().enabled
    page.get_by_role("table").get_by_role("button", name="Turn off").click()
    expect(page.get_by_role("table").get_by_role("button", name="Turn on")).to_be_visible()
    assert not AutoSend.objects.get().enabled


def test_an_auditor_goes_from_an_event_to_a_printed_trace(visit, axe, edited, auditor):
    page = visit(auditor, "/audit/")
    page.get_by_label("Event").fill("reply.approved")
    page.get_by_role("button", name="Filter").click()
    expect(page.locator(".events tbody tr")).to_have_count(1)
    axe(page)

    page.locator(f".events a[href*='{edited.pk}']").click()
    expect(page.locator(".diff del").first).to_have_text("return")
    expect(page.locator(".diff ins").first).to_have_text("send")
    expect(page.get_by_text("receipt-1").first).to_be_visible()
    axe(page)

    seen_by_the_model = page.locator("pre", has_text=QUESTION).first
    assert not seen_by_the_model.evaluate("element => element.checkVisibility()")
    page.emulate_media(media="print")
    assert seen_by_the_model.evaluate("element => element.checkVisibility()")
    expect(page.get_by_role("navigation", name="Main")).to_be_hidden()


def test_a_customers_markup_stays_text_in_the_queue_and_the_trace(
    visit, drafted, desk, team, work, supervisor
):
    ticket = drafted(f"Returns {SCRIPT}", f"{QUESTION} {SCRIPT}")
    desk(ticket).decide(final_reply=f"{DRAFT} {SCRIPT}", keep_open=True)
    doubt_a_refund(desk(ticket))
    handed = make_ticket(team, f"{QUESTION} {SCRIPT}", subject=SCRIPT, customer_name=SCRIPT)
    work()
    assert desk(handed).decide("HUMAN_HANDOFF", reason=SCRIPT).status_code == 201

    page = visit(supervisor, "/escalations/")
    for path in ("/escalations/", f"/tickets/{ticket.pk}/trace/", f"/tickets/{handed.pk}/trace/"):
        page.goto(path)
        assert page.locator("main").inner_text().count(SCRIPT) >= 3
        expect(page.locator("main script, main img")).to_have_count(0)
        assert page.evaluate("window.ran") is None


def test_every_page_is_chinese_and_fits_a_phone_in_the_dark(visit, axe, drafted, desk, admin):
    ticket = drafted()
    doubt_a_refund(desk(ticket))
    check_alerts()
    page = visit(admin, "/setup/", locale="zh-CN", color_scheme="dark", viewport=PHONE)
    for path, heading in {
        "/setup/": "快速上手",
        "/dashboard/": "仪表盘",
        "/alerts/": "告警",
        "/escalations/": "升级队列",
        f"/tickets/{ticket.pk}/trace/": "追溯",
        "/audit/": "审计日志",
    }.items():
        page.goto(path)
        expect(page.locator("h1")).to_have_text(heading)
        assert page.evaluate("document.documentElement.scrollWidth") <= PHONE["width"], path
        axe(page)


def test_a_new_admin_gets_from_the_checklist_to_a_team_and_back(visit, axe, admin):
    page = visit(admin)
    expect(page.locator("h1")).to_have_text("Get started")
    axe(page)
    page.get_by_role("link", name="Add people").click()
    page.locator(".admin-section").get_by_role("link", name="Teams").click()
    page.locator("a[href$='/team/add/']").first.click()
    page.get_by_label("Slug").fill("care")
    page.get_by_label("Name").fill("Customer care")
    page.get_by_role("button", name="Save", exact=True).click()
    expect(page.locator("#result_list")).to_contain_text("Customer care")

    page.get_by_role("link", name="Back to Signoff").click()
    expect(page.locator("h1")).to_have_text("Get started")


def test_the_admin_follows_the_theme_and_lists_only_what_the_role_may_open(visit, supervisor):
    page = visit(supervisor, "/dashboard/")
    page.locator(".account summary").click()
    page.get_by_role("button", name="Light or dark").click()
    page.get_by_role("link", name="Admin").click()
    expect(page.locator("html")).to_have_class(re.compile("dark"))
    expect(page.locator(".admin-section b")).to_have_text(["Risk rules", "Model choices"])
