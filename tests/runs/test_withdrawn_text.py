"""What a draft took from a policy that is now withdrawn leaves only once a person corrects it."""

import pytest

from tests.fakes.model_server import draft
from tests.support.desk import QUESTION, RETURNS, TicketClient, publish_returns, refusal

WITHDRAWN = (409, "SOURCE_WITHDRAWN")
PACKAGING = "Items must come back in their original packaging."
WINDOW = "You can return it within 30 days of delivery."
DRAFT = f"Hello Pat,\n\nThank you for writing to us. {WINDOW} {PACKAGING}"
CHINESE_POLICY = "商品签收后30天内可以申请退货并获得全额退款。"
CHINESE_DRAFT = "您好，感谢您的来信。您可以在签收后30天内申请退货。祝您生活愉快！"


@pytest.fixture
def drafted(api, agent, model_server, work):
    def file(policy=f"{RETURNS} {PACKAGING}", text=DRAFT, question=QUESTION):
        publish_returns(policy)
        model_server.script(draft(draft_reply=text))
        ticket = TicketClient.file(api(agent), question)
        work()
        assert ticket.get()["run"]["status"] == "WAIT_CONFIRM"
        return ticket

    return file


@pytest.fixture
def disable(api, editor):
    return lambda: api(editor).post("/api/v1/documents/returns/disable/", {"reason": "Old"})


def shorten_the_window():
    publish_returns(f"{RETURNS} {PACKAGING}".replace("30", "14"))


def test_padding_or_rewording_is_no_correction(drafted):
    ticket = drafted()
    shorten_the_window()

    for text in (
        f"{DRAFT} Thanks!",
        f"Sorry that you had to wait so long for this, and thank you for your patience. {WINDOW}",
        DRAFT.replace("You can", "You are welcome to"),
        DRAFT.replace("30", "thirty"),
    ):
        assert refusal(ticket.reply(text, override_reason="I insist")) == WITHDRAWN, text
    told = ticket.reply(DRAFT).json()
    assert told["sentences"] == [WINDOW]
    assert WINDOW in told["detail"]
    assert ticket.actions() == []


@pytest.mark.parametrize(
    "text",
    [
        DRAFT.replace("30", "14"),
        DRAFT.replace(WINDOW, ""),
        "Our window has gone from 30 days to 14 days, I am afraid.",
    ],
)
def test_a_corrected_text_is_sent(drafted, text):
    ticket = drafted()
    shorten_the_window()
    assert ticket.reply(text).status_code == 201


def test_a_sentence_without_figures_needs_a_policy_in_force_too(drafted, disable):
    ticket = drafted()
    disable()
    corrected = DRAFT.replace("30", "14")
    assert ticket.reply(corrected).json()["sentences"] == [PACKAGING]
    assert ticket.reply(corrected.replace("must", "need not")).status_code == 201


def test_a_new_version_that_says_the_same_stops_nothing(drafted):
    ticket = drafted()
    publish_returns(f"{RETURNS} {PACKAGING} Gift cards are final sale.")
    assert ticket.reply(DRAFT).status_code == 201


def test_a_similar_new_draft_does_not_vouch_for_the_old_one(drafted, model_server, work):
    ticket = drafted()
    model_server.script(draft(draft_reply=DRAFT.replace("30", "14")))
    shorten_the_window()
    work()

    assert refusal(ticket.reply(DRAFT)) == WITHDRAWN
    assert refusal(ticket.decide(final_reply=DRAFT)) == WITHDRAWN
    sent = ticket.reply(f"{DRAFT} Thanks!".replace("30", "14")).json()
    assert sent["run_id"] == ticket.get()["run"]["id"]


def test_what_a_draft_in_force_repeats_may_be_sent(drafted, model_server, work):
    ticket = drafted()
    publish_returns("Returns are refunded for 30 days after delivery, if they are still boxed.")
    work()
    assert ticket.reply(f"{DRAFT} Thanks!").status_code == 201


def test_a_stopped_reply_is_judged_by_its_own_words(drafted):
    reworded = "Just post it back in the next 30 days and you will get your money."
    stale, ahead = drafted(), drafted()
    for ticket, text in [(stale, reworded), (ahead, DRAFT.replace("30", "14"))]:
        ticket.post(f"actions/{ticket.decide(final_reply=text).json()['reply_id']}/withdraw")
    shorten_the_window()

    assert refusal(stale.reply(f"{reworded} Thanks!")) == WITHDRAWN
    assert ahead.reply(DRAFT.replace("30", "14")).status_code == 201


def test_in_chinese(drafted):
    ticket = drafted(CHINESE_POLICY, CHINESE_DRAFT, "签收后多少天内可以申请退货退款？")
    publish_returns(CHINESE_POLICY.replace("30", "14"))

    for text in (f"{CHINESE_DRAFT}谢谢！", CHINESE_DRAFT.replace("您可以在", "亲，請在")):
        assert refusal(ticket.reply(text)) == WITHDRAWN, text
    assert ticket.reply(CHINESE_DRAFT.replace("30", "14")).status_code == 201


def test_a_translation_is_known_by_its_figure(drafted):
    ticket = drafted(text=CHINESE_DRAFT)
    shorten_the_window()
    assert refusal(ticket.reply(f"{CHINESE_DRAFT}谢谢！")) == WITHDRAWN
    assert ticket.reply(CHINESE_DRAFT.replace("30", "14")).status_code == 201


def test_a_translation_without_figures_must_be_rewritten(drafted, disable):
    ticket = drafted(text="您好！退回的商品需要保留原包装。")
    disable()
    assert refusal(ticket.reply("您好！退回的商品需要保留原包装。谢谢！")) == WITHDRAWN
    assert ticket.reply("您好！退回的商品不需要保留原包装。").status_code == 201
