"""The assistant under real workers, one of which dies while the model is thinking."""

import os
import signal
import threading

import pytest

from tests.assistant.desk import Model, stage, use
from tests.fakes.model_server import ModelServer, Reply
from tests.support.processes import wait_until

pytestmark = pytest.mark.chaos

SHORT = "You have 30 days to return it."


def test_a_killed_worker_ends_its_turn_and_the_next_one_stages_a_preview(installation):
    model = Model()
    model.steps = [use("list_orders"), stage(draft_reply=SHORT)]
    thinking = threading.Event()

    def never_answer(call):
        thinking.set()
        return Reply(gate=threading.Event())

    with ModelServer() as server:
        server.script(model)
        installation.settings |= server.environment() | {
            "SIGNOFF_MODEL_DEADLINE_SECONDS": 20,
            "SIGNOFF_LEASE_MARGIN_SECONDS": 1,
            "SIGNOFF_WEB_WORKERS": 1,
        }
        installation.set_up()
        service = installation.serve()
        agent = installation.client(service, "agent")
        ticket = agent.drafted(agent.open_ticket())
        path, first_draft = f"tickets/{ticket['id']}/", ticket["run"]["id"]

        def say(text, run_id=first_draft):
            seen = {"expected_version": ticket["version"], "ai_run_id": run_id}
            return agent.post(f"{path}assistant/", text=text, **seen)

        def answered():
            wait_until(lambda: not agent.get(f"{path}assistant/")["busy"], 120)
            return agent.get(f"{path}assistant/")

        say("Make it shorter")
        assert answered()["changes"] == ["Make it shorter"]

        server.script(never_answer, model)
        say("That's all")
        assert thinking.wait(60)
        os.killpg(service.role("ai").pid, signal.SIGKILL)
        # These wait behind the dead turn. The first must not send the draft without its changes.
        say("confirm send"), say("That's all")

        state = answered()
        assert [(turn["kind"], turn["code"]) for turn in state["turns"][1:]] == [
            ("refused", "INTERRUPTED"),
            ("refused", "CHANGES_PENDING"),
            ("preview", ""),
        ]
        preview = state["turns"][-1]["preview"]
        assert (preview["body"], preview["ai_run_id"]) == (SHORT, state["staged_run_id"])
        assert agent.get(path)["actions"] == []

        assert say("confirm send", state["staged_run_id"])["kind"] == "committed"
        assert [action["payload"]["body"] for action in agent.get(path)["actions"]] == [SHORT]
        assert "Traceback" not in service.output()
