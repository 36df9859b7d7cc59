import pytest
from playwright.sync_api import expect

from desk.signatures import save_signature
from tests.delivery.desk import deliver, save_mailbox
from tests.delivery.letters import SUPPORT, file_part, letter, multipart, part
from tests.support.desk import perform
from tests.workbench.test_photos import picture
from tickets.models import Action

pytestmark = pytest.mark.browser


def test_a_damage_claim_from_its_photo_to_the_carrier_and_back(visit, axe, agent, supervisor, team):
    save_signature(actor=supervisor, team=team.slug, text="Best wishes,\n{agent}, Lamp Shop")
    mailbox = save_mailbox(team=team, address=SUPPORT)
    photo = file_part(picture("HEIF", (320, 240)), "IMG_1.HEIC", "image/heic")
    claim = letter(*multipart(part("The lamp came broken."), photo), cc="kim@example.org")
    ticket = deliver(mailbox, claim).ticket
    page = visit(agent, f"/tickets/{ticket.pk}/")
    expect(page.locator(".photo img")).to_have_js_property("naturalWidth", 320)

    page.keyboard.press("o")
    dialog = page.locator("#dialog")
    dialog.get_by_label("To", exact=True).fill("ada@example.com")
    dialog.get_by_label("Subject").fill("Damaged parcel")
    dialog.locator("[name=side_body]").fill("Please open a claim.")
    dialog.get_by_label("IMG_1.HEIC").check()
    dialog.get_by_role("button", name="Send to ada@example.com").click()
    expect(dialog.get_by_role("alert")).to_contain_text("the customer’s address")
    dialog.get_by_label("To", exact=True).fill("depot@example.net")
    axe(page)
    dialog.get_by_role("button", name="Send to depot@example.net").click()
    expect(page.locator(".entry.side .file")).to_contain_text("IMG_1.HEIC")
    asked = perform(Action.objects.get().pk)
    subject = f"Re: [S-{asked.payload['thread']}]"
    deliver(mailbox, body="Claim 7 is open.", from_="depot@example.net", subject=subject)
    deliver(mailbox, body="Any news?", from_="Kim <kim@example.org>", subject=f"[{ticket}]")

    page.reload()
    page.keyboard.press("l")
    page.locator("#body").fill("We are sorry about the lamp.")
    expect(page.locator("#confirm")).to_contain_text("Cc kim@example.org")
    axe(page)
    page.locator("#confirm").click()
    expect(page.get_by_text("Reply to Ada Bell approved.")).to_be_visible()
    reply = Action.objects.get(kind="reply")
    assert reply.recipients == ["ada@example.com", "kim@example.org"]
    assert reply.text.endswith("lamp.\n\nBest wishes,\nAgent, Lamp Shop")
