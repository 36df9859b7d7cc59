import random
from itertools import count

import pytest

from tests.assistant.desk import REFUND, stage, use
from tests.assistant.test_gates import customer_writes, gone_idle

STRICT, SECOND, ASSENT = ["confirm send", "确认发送"], "confirm 20.00 A1023", ["ok", "好的"]
WORDS = [
    *STRICT,
    SECOND,
    SECOND,
    *ASSENT,
    "shorter",
    "shorter, that's all",
    "就这些",
    "discard",
    "no",
]
INTENTS = ["SUBMIT", "SUBMIT", "SUBMIT", "CHANGE", "OTHER", "PREVIEW_AGAIN", "junk"]
ACTS = ["wait"] * 14 + ["hurry"] * 3 + ["idle", "customer"]


@pytest.mark.parametrize("seed", range(2))
def test_only_the_preview_last_shown_is_ever_committed(new_desk, seed):
    chance, serial, commits = random.Random(seed), count(), 0
    for _conversation in range(4):
        desk = new_desk()
        shown = {desk.run_id: desk.ticket.runs.get().suggestion["draft_reply"]}
        typed = {}
        desk.say("shorter", "CHANGE")
        for _turn in range(25):
            money = REFUND if chance.random() < 0.3 and not commits else {}
            said = {"draft_reply": f"Hello {next(serial)}. {money.get('draft_reply', '')}".strip()}
            desk.model.intent = chance.choice(INTENTS)
            desk.model.steps = chance.choice(
                [[use("list_orders"), stage(**money | said)]] * 3
                + [[use("answer", text="Shall I also change the amount?")]]
            )
            act = chance.choice(ACTS)
            if act == "idle":
                gone_idle(desk, new_desk)
            elif act == "customer":
                customer_writes(desk, new_desk)
            posted = desk.post(chance.choice(WORDS)).json()
            typed[posted.get("id")] = desk.run_id
            if act != "hurry":
                desk.work()
            state = desk.state()
            desk.version = state["ticket_version"]
            for turn in state["turns"]:
                if turn["kind"] == "preview":
                    desk.run_id = turn["ai_run_id"]
                    shown[desk.run_id] = turn["preview"]["body"]
            if desk.ticket.confirmations.exists():
                commits += 1
                check_commit(desk, state["turns"], typed, shown)
                break
            assert desk.approved() == []
    assert commits


def check_commit(desk, turns, typed, shown):
    [at] = [index for index, turn in enumerate(turns) if turn["kind"] == "committed"]
    last_shown = max(index for index in range(at) if turns[index]["kind"] == "preview")
    commit, preview, between = turns[at], turns[last_shown], turns[last_shown + 1 : at]
    confirmation = desk.ticket.confirmations.get()
    assert str(confirmation.run_id) == preview["ai_run_id"] == typed[commit["id"]]
    assert confirmation.final_reply == shown[preview["ai_run_id"]]
    assert "noted" not in [turn["kind"] for turn in between]
    if preview["preview"]["action"] != "reply":
        assert (commit["text"], between[-1]["kind"]) == (SECOND, "confirm_again")
    else:
        assert commit["text"] in STRICT or (commit["text"] in ASSENT and not between)
